"""What every tool starts from."""

from typing import TYPE_CHECKING, Any

from mcp.server.mcpserver import Context

from .backend import Backend

if TYPE_CHECKING:
    from .handlers import Handlers

Call = Context[Backend, Any]
DEFAULT_WAIT_SECONDS = 45


async def handlers(call: Call) -> "Handlers":
    return await call.request_context.lifespan_context()
