"""Running steps side by side."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import anyio

from .inbox import AnswersNeededError
from .store.tasks import SavedTask

Result = TypeVar("Result")


async def together(jobs: Sequence[Callable[[], Awaitable[Result]]]) -> list[Result]:
    """Results in order. A failure stops the rest and is raised as itself; open tasks are all asked at once."""
    results: dict[int, Result] = {}
    waiting: dict[int, list[SavedTask]] = {}

    async def run(index: int) -> None:
        try:
            results[index] = await jobs[index]()
        except AnswersNeededError as needed:
            waiting[index] = needed.tasks

    try:
        async with anyio.create_task_group() as group:
            for index in range(len(jobs)):
                group.start_soon(run, index)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    if waiting:
        raise AnswersNeededError([task for index in sorted(waiting) for task in waiting[index]])
    return [results[index] for index in range(len(jobs))]
