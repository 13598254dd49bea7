"""The command line."""

import anyio

from ..mcp.server import build_server
from ..settings import load_settings


def main() -> None:
    anyio.run(build_server(load_settings()).run_stdio_async)
