"""The command line. Commands import the pipeline, rich and the MCP SDK only when they run, to keep start-up short."""

import sys

from .app import invoke


def main() -> None:
    sys.exit(invoke())
