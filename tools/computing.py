"""Work that keeps the processor busy, done off the event loop."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

# Busy threads take turns with the event loop at the interpreter's lock: more would finish no sooner, and starve it.
THREADS = 2
_LIMITER = RunVar[CapacityLimiter]("computing")  # one for each event loop


async def compute(work: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
    if (limiter := _LIMITER.get(None)) is None:
        _LIMITER.set(limiter := CapacityLimiter(THREADS))
    return await to_thread.run_sync(work, *arguments, limiter=limiter)
