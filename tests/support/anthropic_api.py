"""A stand-in for Anthropic's API: a real HTTP server on loopback that streams, bills, caches, refuses and fails.

    with FakeAnthropic(lambda request: {"findings": []}) as api:
        client = AsyncAnthropic(base_url=api.url, api_key=api.key)

`answer` runs on the server's event loop, so it needs no lock and must not block; it may be async. An exception in it
is raised again when the `with` block ends.
"""

import asyncio
import inspect
import json
import math
import random
import socket
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import uvicorn
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from tests.support.anthropic_billing import HAIKU, OPUS, PRICES, SONNET, PromptCache, Usage, prefix_tokens, size, tokens
from tests.support.anthropic_messages import Block, Reply, Request, block_events, server_sent
from tests.support.anthropic_rules import objection

__all__ = ["DATA_RETENTION", "HAIKU", "OPUS", "SONNET", "SPEND_LIMIT", "Call", "FakeAnthropic", "Reply", "Request"]

Answer = Callable[[Request], Reply | dict[str, Any] | Awaitable[Reply | dict[str, Any]]]

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
SPEND_LIMIT = Reply(
    status=429, error_code="enforced_spend_limit_reached", message="You have reached your monthly API usage limit."
)
# The SDK has no class or error code for this one: it is a BadRequestError, known only by its words.
DATA_RETENTION = Reply(status=400, message="data retention mode 'default' is not available for this model")
RANDOM_FAULTS = (
    *(Reply(status=status, headers={"retry-after-ms": "10"}) for status in (429, 500, 529)),
    Reply(text="Half of", cut=True),
    Reply(text="Half of", drop=True),
    Reply(text="Half of", stream_error=True),
    Reply(text="This looks fine to me."),
    Reply(only_thinking=True),
    Reply(stop_reason="refusal"),
)


@dataclass
class Call:
    """One POST to /v1/messages, refused ones included. Times are `time.monotonic()`."""

    request: Request
    started: float
    reply: Reply = field(default_factory=Reply)
    usage: Usage = field(default_factory=Usage)  # input counts from the first event, output as it is sent
    first_event: float | None = None
    finished: float | None = None  # when it ended, whichever way
    completed: bool = False  # it reached a stop reason
    hung_up: bool = False  # the client left first

    @property
    def usd(self) -> float:
        return self.usage.usd(self.request.model)


@dataclass(eq=False)
class FakeAnthropic:
    """Every field may be changed while it runs."""

    answer: Answer
    key: str = "test-key"
    output_tokens: int = 1500  # billed for each reply, up to the request's max_tokens
    caching: bool = True
    counting: bool = True  # false plays a gateway that has no count_tokens
    latency: float = 0.0  # added to each reply's `delay`
    first_event_latency: float = 0.0  # added to each reply's `first_event_delay`
    fault_rate: float = 0.0  # the share of calls that get one of RANDOM_FAULTS
    seed: int = 0  # read once, at the start
    clock: Callable[[], float] = time.monotonic  # what the cache ages by
    calls: list[Call] = field(default_factory=list, init=False, repr=False)
    counted: list[Request] = field(default_factory=list, init=False, repr=False)

    @property
    def billed(self) -> float:
        return math.fsum(call.usd for call in self.calls)

    def __enter__(self) -> Self:
        self._cache = PromptCache()
        self._random = random.Random(self.seed)
        self._errors: list[BaseException] = []
        self._server = _Loopback(self._serve)
        self.url = self._server.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.stop()
        if self._errors:
            raise self._errors[0]

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        http = HttpRequest(scope, receive, send)
        try:
            body = await http.body()
        except ClientDisconnect:
            return
        if (http.method, scope["path"]) != ("POST", "/v1/messages"):
            await self._free_route(http, body)(scope, receive, send)
            return
        call = Call(Request(json.loads(body)), time.monotonic())
        self.calls.append(call)
        replying = asyncio.create_task(self._reply(call, len(self.calls), http, send))
        leaving = asyncio.ensure_future(receive())
        await asyncio.wait([replying, leaving], return_when=asyncio.FIRST_COMPLETED)
        if replying.done() and (error := replying.exception()):
            self._errors.append(error)
            call.reply = Reply(status=500, message=repr(error), headers={"x-should-retry": "false"})
            await _error(call.reply)(scope, receive, send)
        elif call.finished is None:
            call.hung_up = True
        call.finished = call.finished or time.monotonic()
        replying.cancel()
        leaving.cancel()

    def _free_route(self, http: HttpRequest, body: bytes) -> JSONResponse:
        if refusal := self._check_key(http):
            return _error(refusal)
        if (http.method, http.scope["path"]) != ("POST", "/v1/messages/count_tokens") or not self.counting:
            return _models(http.method, http.scope["path"])
        request = Request(json.loads(body))
        self.counted.append(request)
        if "max_tokens" in request.body:
            return _error(Reply(status=400, message="max_tokens: Extra inputs are not permitted"))
        if problem := objection(Request(request.body | {"max_tokens": 1})):
            return _error(Reply(status=400, message=problem))
        return JSONResponse({"input_tokens": prefix_tokens(request)[-1]})

    def _check_key(self, http: HttpRequest) -> Reply | None:
        key = http.headers.get("x-api-key") or http.headers.get("authorization", "").removeprefix("Bearer ")
        return None if key == self.key else Reply(status=401, message="Invalid API key")

    async def _choose(self, request: Request) -> Reply:
        if request.model and request.model not in PRICES:
            return Reply(status=404, message=f"model: {request.model}")
        if problem := objection(request):
            return Reply(status=400, message=problem)
        if self._random.random() < self.fault_rate:
            return self._random.choice(RANDOM_FAULTS)
        reply = self.answer(request)
        if inspect.isawaitable(reply):
            reply = await reply
        return reply if isinstance(reply, Reply) else Reply(json=reply)

    async def _reply(self, call: Call, number: int, http: HttpRequest, send: Send) -> None:
        request = call.request
        reply = call.reply = self._check_key(http) or await self._choose(request)
        if reply.status != 200:
            await asyncio.sleep(self.first_event_latency + reply.first_event_delay + reply.delay)
            call.finished = time.monotonic()
            await _error(reply)(http.scope, http.receive, send)
            return
        content, stop_reason, output_tokens = self._generate(request, reply, number)
        await self._read_prompt(call)
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request.model}
        message |= {"content": [], "stop_reason": None, "stop_sequence": None, "usage": asdict(call.usage)}
        streaming = request.body.get("stream")
        if streaming:
            headers = [(b"content-type", b"text/event-stream"), (b"request-id", b"req_%d" % number)]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            await _send_events(send, {"type": "message_start", "message": message}, {"type": "ping"})
        await asyncio.sleep(math.inf if reply.hang else self.latency + reply.delay)

        # Recorded before the last bytes go, so that a client which has them sees the bill.
        call.usage.output_tokens = output_tokens // 2 if reply.broken else output_tokens
        call.completed, call.finished = not reply.broken, time.monotonic()
        if streaming:
            await _send_events(send, *_events(reply, content, stop_reason, output_tokens), more=reply.drop)
        elif not reply.broken:
            message |= {"content": content, "stop_reason": stop_reason, "usage": asdict(call.usage)}
            await JSONResponse(message)(http.scope, http.receive, send)
        if reply.drop or (reply.broken and not streaming):
            self._server.disconnect(http.scope["client"])
            await asyncio.sleep(math.inf)

    async def _read_prompt(self, call: Call) -> None:
        if self.caching:
            usage, entries = self._cache.look_up(call.request, self.clock())
        else:
            usage, entries = Usage(input_tokens=prefix_tokens(call.request)[-1]), []
        await asyncio.sleep(self.first_event_latency + call.reply.first_event_delay)
        self._cache.keep(entries, self.clock())
        call.usage, call.first_event = usage, time.monotonic()

    def _generate(self, request: Request, reply: Reply, number: int) -> tuple[list[Block], str, int]:
        content = reply.content(request, number)
        limit = request.body["max_tokens"]
        needed = max(tokens(sum(map(size, content))), reply.output_tokens or 0)
        if needed > limit:
            kept = [block for block in content if block["type"] == "thinking"]
            for text in (block["text"] for block in content if block["type"] == "text"):
                kept.append({"type": "text", "text": text[: max(1, len(text) * limit // needed)]})
            return kept, "max_tokens", limit
        stop_reason = reply.stop_reason or ("tool_use" if content[-1]["type"] == "tool_use" else "end_turn")
        usual = limit if stop_reason == "max_tokens" else min(self.output_tokens, limit)
        return content, stop_reason, usual if reply.output_tokens is None else reply.output_tokens


def _events(reply: Reply, content: list[Block], stop_reason: str, output_tokens: int) -> list[dict[str, Any]]:
    events = [event for index, block in enumerate(content) for event in block_events(index, block)]
    if not reply.broken:
        delta = {"stop_reason": stop_reason, "stop_sequence": None}
        ending = {"type": "message_delta", "delta": delta, "usage": {"output_tokens": output_tokens}}
        return [*events, ending, {"type": "message_stop"}]
    del events[-2:]  # the second half of the last block, and its end
    if reply.stream_error:
        kind = "overloaded_error" if reply.stream_error is True else reply.stream_error
        events.append({"type": "error", "error": {"type": kind, "message": reply.message}})
    return events


async def _send_events(send: Send, *events: dict[str, Any], more: bool = True) -> None:
    await send({"type": "http.response.body", "body": server_sent(*events), "more_body": more})


def _error(reply: Reply) -> JSONResponse:
    error: dict[str, Any] = {"type": reply.error_type or ERROR_TYPES.get(reply.status, "api_error")}
    error["message"] = reply.message
    if reply.error_code:
        error["details"] = {"error_code": reply.error_code}
    return JSONResponse({"type": "error", "error": error}, reply.status, reply.headers)


def _models(method: str, path: str) -> JSONResponse:
    about = {"type": "model", "created_at": "2026-01-01T00:00:00Z", "lifecycle": "active"}
    models = [{"id": name, "display_name": name, **about} for name in PRICES]
    pages = {f"/v1/models/{model['id']}": model for model in models}
    pages["/v1/models"] = {"data": models, "has_more": False, "first_id": HAIKU, "last_id": OPUS}
    found = method == "GET" and path in pages
    return JSONResponse(pages[path]) if found else _error(Reply(status=404, message="Not found"))


class _Loopback(uvicorn.Server):
    """uvicorn in a thread. It stops at once, where the original polls and waits for its streams."""

    def __init__(self, app: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        # No logging options: they are global, and the product under test runs uvicorn too.
        options = {"interface": "asgi3", "lifespan": "off", "ws": "none", "log_config": None}
        super().__init__(uvicorn.Config(app, timeout_keep_alive=600, **options))
        self._ready = threading.Event()

    def start(self) -> str:
        listener = socket.create_server(("127.0.0.1", 0), backlog=self.config.backlog)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._thread = threading.Thread(target=self.run, args=([listener],), daemon=True)
        self._thread.start()
        assert self._ready.wait(30), "The Anthropic stand-in did not start."
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()

    def disconnect(self, client: tuple[str, int]) -> None:
        for connection in list(self.server_state.connections):
            if connection.client == client:
                connection.transport.close()

    async def main_loop(self) -> None:
        self._loop, self._stopping = asyncio.get_running_loop(), asyncio.Event()
        self._ready.set()
        await self._stopping.wait()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.gather(asyncio.sleep(0), *self.server_state.tasks)
