"""The `anthropic` engine: Claude answers, at the tier that the task asks for, within the review's money and time."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import anyio

from ..agents.roster import Answer
from ..job import digest
from ..money.ledger import Ledger
from ..money.prices import Tariff, Tier
from ..trace import Step, Tokens
from .base import StepFailedError, Task
from .conversation import Conversation
from .metering import Meter, Timer
from .turns import ModelApi, ModelUnavailableError


@dataclass
class SharedPrefix:
    """A cache entry can be read only once the reply that writes it has begun, so the others wait for the first."""

    ready: anyio.Event = field(default_factory=anyio.Event)
    tokens: int | None = None

    def begun(self, tokens: Tokens) -> None:
        self.tokens = self.tokens or tokens.prompt
        self.ready.set()


class ClaudeEngine:
    thinks = True
    one_mind = False
    priced = True

    def __init__(
        self,
        connect: Callable[[], Awaitable[ModelApi]],
        ledger: Ledger,
        tariff: Tariff,
        agent_seconds: float,
        deadline: float,
    ) -> None:
        self._connect = connect
        self._ledger = ledger
        self._tariff = tariff
        self._agent_seconds = agent_seconds
        self._deadline = deadline
        self._prefixes: dict[str, SharedPrefix] = {}

    async def answer(self, task: Task[Answer], record: Step) -> Answer:
        tier = task.tier or task.agent.tier
        timer = Timer(self._agent_seconds, self._deadline)
        with timer.scope:
            try:
                return await self._converse(task, record, tier, timer)
            except ModelUnavailableError:
                if tier != "premium":
                    raise
            models = self._tariff.models
            record.caveat = f"This Anthropic account cannot use {models['premium']}, so {models['standard']} answered."
            return await self._converse(task, record, "standard", timer)
        if anyio.current_time() >= self._deadline:
            raise StepFailedError("the review timed out (PRGATE_REVIEW_TIMEOUT_SECONDS)")
        raise StepFailedError(f"it timed out after {self._agent_seconds:g} s (PRGATE_SPECIALIST_TIMEOUT_SECONDS)")

    async def _converse(self, task: Task[Answer], record: Step, tier: Tier, timer: Timer) -> Answer:
        record.model = model = self._tariff.models[tier]
        own = prefix = SharedPrefix()
        try:
            with timer.paused():
                api = await self._connect()
                await self._ledger.wait_for_turn(record.step)
                if task.shares_prefix:
                    prefix = self._prefixes.setdefault(digest(model, task.evidence, task.background), own)
                if prefix is not own:
                    await prefix.ready.wait()
            price = self._tariff.price(tier)
            meter = Meter(api, self._ledger, record.step, task.claim, price, task.agent.max_tokens, timer, own.begun)
            return await Conversation(task, record, api, model).run(meter, prefix.tokens)
        finally:
            own.ready.set()
