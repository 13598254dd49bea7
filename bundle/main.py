"""What Claude Desktop starts."""

import sys

from prgate.server.cli.app import invoke

sys.exit(invoke(["serve"]))
