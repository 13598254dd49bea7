"""Asynchronous GETs, with retries, ETags and a cache for whatever is addressed by SHA."""

import asyncio
import random
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from ...errors import UnavailableError
from ...limits import MEGABYTE
from ..concurrency import SharedJobs, Workers
from ..memory import Memory
from .messages import Reply, Request
from .patience import Patience
from .refusals import rate_limit_wait, rate_limited, refusal

if TYPE_CHECKING:
    from .wire import Wire

CONNECTIONS = 16  # GitHub's secondary limit is 100 requests at once, for all of a user's programs
DOWNLOADS = 2
CACHE_BYTES = 96 * MEGABYTE


class Client:
    def __init__(self, api_url: str, token: Callable[[], str | None], patience: Patience) -> None:
        self.api_url = api_url.rstrip("/")
        self.patience = patience
        self._find_token = cache(token)  # it may run `gh`
        self._wire: Wire | None = None
        self._connecting = threading.Lock()
        self._closed = threading.Event()
        self._calls, self._downloads = Workers(CONNECTIONS, "call"), Workers(DOWNLOADS, "download")
        self._replies: Memory[Reply] = Memory(CACHE_BYTES)
        self._pinned: SharedJobs[Reply] = SharedJobs()
        self._limited_until: dict[bool, float] = {}  # code search has a limit of its own

    async def is_anonymous(self) -> bool:
        return not (await self._connect()).token

    def remembers(self, request: Request) -> bool:
        return self._replies.get(request.key) is not None

    async def get(self, request: Request) -> Reply:
        """A successful reply, or a PrgateError."""
        if request.sink:
            return await self._retry(request, "", self._downloads, self.patience.download)
        if request.pinned:
            return self._replies.get(request.key) or await self._pinned.join(request.key, lambda: self._ask(request))
        return await self._ask(request)

    def close(self) -> None:
        self._closed.set()
        self._calls.close()
        self._downloads.close()
        if self._wire:
            self._wire.close()

    async def _connect(self) -> "Wire":
        return self._wire or await self._calls.run(self._open_wire)

    def _open_wire(self) -> "Wire":
        with self._connecting:
            from .wire import Wire

            self._wire = self._wire or Wire(self.api_url, self._find_token(), self.patience.silence, self._closed)
            return self._wire

    async def _ask(self, request: Request) -> Reply:
        known = self._replies.get(request.key)
        etag = known.headers.get("etag", "") if known else ""
        reply = await self._retry(request, etag, self._calls, self.patience.request)
        if known and reply.status == 304:
            return replace(known, revalidated=True)
        if request.pinned or "etag" in reply.headers:
            self._replies.put(request.key, reply, len(reply.body))
        return reply

    async def _retry(self, request: Request, etag: str, workers: Workers, seconds: float) -> Reply:
        wire = await self._connect()
        is_search = request.path.startswith("/search/")
        trouble = ""

        def attempt() -> Reply:
            # Time spent queueing for a thread is not GitHub's fault, so it is not counted.
            nonlocal seconds
            started = time.monotonic()
            if (wait := self._limited_until.get(is_search, 0) - started) > 0:
                raise rate_limited(wait, not wire.token)
            try:
                return wire.get(request, etag, seconds)
            finally:
                seconds -= time.monotonic() - started

        for pause in (*self.patience.pauses, None):
            wait = None
            try:
                reply = await workers.run(attempt)
            except ConnectionError as error:
                trouble = str(error)
            else:
                if reply.status == 200 or (etag and reply.status == 304):
                    return reply
                wait = rate_limit_wait(reply)
                if wait is None and reply.status < 500 and reply.status not in (202, 408):
                    raise refusal(reply, request.subject, not wire.token)
                trouble = f"HTTP {reply.status}"
            if wait is not None and (pause is None or wait > min(self.patience.rate_limit, seconds)):
                self._limited_until[is_search] = time.monotonic() + wait
                raise rate_limited(max(wait, 1), not wire.token)
            if pause is None or pause >= seconds:
                break
            pause = (wait or 0) + pause * random.uniform(0.5, 1)
            seconds -= pause
            await asyncio.sleep(pause)
        raise UnavailableError(
            f"GitHub gave no answer for {request.subject} ({trouble}); "
            "check the network and GITHUB_API_URL, or try again in a minute."
        )
