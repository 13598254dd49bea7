"""A task, and what it takes to answer one."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Generic, Protocol

from ...tools.errors import PrgateError
from ...tools.joining import paragraphs
from ..agents.roster import Agent, Answer
from ..agents.toolbox import Toolbox
from ..money.ledger import Claim
from ..money.prices import Tier
from ..trace import Step


class StepFailedError(Exception):
    """The step timed out, was refused or gave no usable answer. The review goes on, and is held for a person."""


class UnusableAnswerError(Exception):
    """The message tells the model how to mend it."""


class AccountError(PrgateError):
    """No call can succeed until the user mends the key or the account."""


@dataclass(frozen=True)
class Task(Generic[Answer]):
    name: str
    agent: Agent[Answer]
    material: str  # what is particular to this task
    evidence: str = ""  # a part of the review's evidence, which a caller gets from get_evidence
    background: str = ""  # what the tasks with this evidence all know besides
    guidance: str = ""  # instructions beyond the agent's own
    tier: Tier | None = None  # when it is not the agent's usual one
    claim: Claim = field(default_factory=Claim)
    shares_prefix: bool = False  # other tasks run at the same time on the same evidence
    tools: Toolbox | None = None
    check: Callable[[Answer, set[str]], Awaitable[None]] | None = None  # also given the paths that tools returned

    @property
    def instructions(self) -> str:
        return paragraphs(self.agent.instructions, self.guidance)


class Engine(Protocol):
    @property
    def thinks(self) -> bool:
        """Whether it answers tasks at all."""
        ...

    @property
    def one_mind(self) -> bool:
        """One reader with its own tools answers every task: it remembers the evidence, and cannot debate itself."""
        ...

    @property
    def priced(self) -> bool:
        """Whether it has tiers, and its calls cost money."""
        ...

    async def answer(self, task: Task[Answer], record: Step) -> Answer:
        """Notes on `record` what it did on the way."""
        ...


class RulesEngine:
    """Nobody thinks: only the checks made by code run."""

    thinks = False
    one_mind = False
    priced = False

    async def answer(self, task: Task[Answer], record: Step) -> Answer:
        raise StepFailedError("the rules engine has no model")
