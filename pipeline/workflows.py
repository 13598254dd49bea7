"""The function that does each kind of job."""

from collections.abc import Awaitable, Callable, Mapping
from types import MappingProxyType

from .assignments.analyst import analyse
from .assignments.coder import draft_patch
from .document import Kind, Review
from .evaluation.grading import grade
from .review import review
from .revision import revise
from .run import Run

WORKFLOWS: Mapping[Kind, Callable[[Run], Awaitable[Review]]] = MappingProxyType(
    {
        "review": review,
        "analysis": analyse,
        "patch": draft_patch,
        "grading": grade,
    }
)


async def perform(run: Run) -> Review:
    return await (revise if run.review.revision > 1 else WORKFLOWS[run.job.kind])(run)
