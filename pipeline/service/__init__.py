"""The one service behind every door."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import dataclass

import anyio

from ...tools.budget import SessionBudgets
from ..engines.connection import ClaudeConnection
from ..run import Workshop
from ..store.ceiling import Ceiling
from .answering import Answers
from .assigning import Assignments
from .caller import CallBudget
from .deciding import Decisions
from .recollection import Recollection
from .reviews import Reviews
from .runner import Runner
from .starting import Starter


@dataclass(frozen=True)
class HouseRules:
    cap_usd: float
    session_calls: int
    session_window_seconds: float
    hourly_calls: int
    reviews_at_once: int
    reviews_queued: int
    require_human: bool


@dataclass(frozen=True)
class Service:
    workshop: Workshop
    budget: CallBudget
    start: Starter
    reviews: Reviews
    answers: Answers
    decisions: Decisions
    assign: Assignments
    memory: Recollection


@asynccontextmanager
async def run_service(workshop: Workshop, claude: ClaudeConnection, rules: HouseRules) -> AsyncGenerator[Service]:
    """Leaving it stops this process's jobs at their last finished step, for any process to carry on."""
    store = workshop.store
    sessions = SessionBudgets(rules.session_calls, rules.session_window_seconds)
    budget = CallBudget(
        sessions, Ceiling(store.database, rules.hourly_calls), store.model_calls, workshop.daily_cap_usd
    )
    try:
        async with anyio.create_task_group() as group:
            runner = Runner(workshop, claude, group, rules.reviews_at_once, rules.reviews_queued)
            reviews = Reviews(workshop, runner)
            starter = Starter(workshop, runner, reviews, budget, rules.cap_usd)
            group.start_soon(runner.keep_leases)
            yield Service(
                workshop,
                budget,
                starter,
                reviews,
                Answers(store, reviews),
                Decisions(workshop, runner, reviews, budget, require_human=rules.require_human),
                Assignments(workshop, starter, reviews),
                Recollection(workshop),
            )
            group.cancel_scope.cancel()
    except BaseExceptionGroup as failures:
        raise failures.exceptions[0] from None  # the caller's own error, as it raised it
    finally:
        with anyio.CancelScope(shield=True):
            await claude.close()
