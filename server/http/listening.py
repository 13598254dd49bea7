"""The listening socket, and uvicorn on it."""

import asyncio
import errno
import socket
from types import FrameType

import anyio
import uvicorn
from starlette.types import ASGIApp

from ...tools.errors import BadInputError
from .hosts import is_loopback

GRACE_SECONDS = 1  # for requests under way at shutdown; a long poll or a stream is then cut, and its client retries
KEEP_ALIVE_SECONDS = 75  # longer than a proxy's, which would otherwise send a request down a closing connection


def listen(host: str, port: int, *, loopback_only: bool) -> socket.socket:
    if not 0 <= port <= 65535:
        raise BadInputError(f"There is no port {port}: use one from 1 to 65535, or 0 for any that is free.")
    try:
        found = socket.getaddrinfo(host.strip("[]") or None, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if loopback_only and not is_loopback(str(address[0])):
            raise BadInputError(
                f"Other machines could reach {host or 'every address'}, so callers need tokens: "
                "set PRGATE_HTTP_TOKENS to `name:token,...`, or listen on 127.0.0.1."
            )
        both = address[0] == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server(address, family=family, backlog=2048, dualstack_ipv6=both)
    except (OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise BadInputError(f"Port {port} is already in use: stop what uses it, or give another --port.") from None
        raise BadInputError(f"Cannot listen on {host}:{port} ({error}): check --host and --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets of its own
    return listener


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


class HttpServer(uvicorn.Server):
    def __init__(self, app: ASGIApp) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                interface="asgi3",
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=2 * GRACE_SECONDS,
            )
        )

    async def serve_until_stopped(self, listener: socket.socket) -> None:
        """By a signal, or by being cancelled."""
        try:
            await self.serve([listener])
        except anyio.get_cancelled_exc_class():
            if self.started:
                with anyio.CancelScope(shield=True):
                    await self.shutdown()
            raise

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """The original raises the signal again, which would end the process before it gave up its leases."""
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()
