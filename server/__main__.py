"""`python -m prgate.server` is the `prgate` command."""

from .cli import main

main()
