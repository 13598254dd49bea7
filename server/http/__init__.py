"""The server for a team: MCP over streamable HTTP, and the web page."""

from .serving import serve_http

__all__ = ["serve_http"]
