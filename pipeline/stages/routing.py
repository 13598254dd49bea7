"""Which specialists run, and at which tier."""

from pydantic import BaseModel

from ..agents.answers import Triage
from ..agents.roster import SPECIALIST
from ..agents.specialists import SPECIALISTS
from ..money.allowances import of_reading
from ..money.prices import Tier
from ..run import Run
from .case import Case
from .spending import optional_before_verifying

LONG_OUTPUT_TOKENS = 6000  # escalation must leave room for answers well above the typical


class Seat(BaseModel):
    specialist: str
    why: str
    essential: bool  # required by the floor, or the only reader
    tier: Tier = SPECIALIST.tier


class Plan(BaseModel):
    seats: list[Seat]
    escalated: bool = False
    escalation: str = ""  # why, or why not
    gave_way: bool = False

    def describe(self) -> str:
        passed_over = [name for name in SPECIALISTS if name not in {seat.specialist for seat in self.seats}]
        chosen = "; ".join(f"{seat.specialist}: {seat.why}" for seat in self.seats)
        return chosen + (f"; under the threshold: {', '.join(passed_over)}" if passed_over else "")


def choose_seats(case: Case, triage: Triage | None, *, deep: bool) -> list[Seat]:
    floor = case.scan.floor
    odds: dict[str, float] = triage.specialists.model_dump() if triage else {}
    seats = [
        Seat(specialist=name, why=f"floor ({floor[name]})", essential=True) for name in SPECIALISTS if name in floor
    ]
    for name in sorted((name for name in SPECIALISTS if name not in floor), key=lambda name: -odds.get(name, 0)):
        if deep or not seats or odds.get(name, 0) >= case.policy.config.thresholds.specialist:
            why = "deep review" if deep else f"triage gives {odds.get(name, 0):.2f}"
            seats.append(Seat(specialist=name, why=why, essential=not seats))
    return seats


async def plan_panel(run: Run, case: Case, triage: Triage | None) -> list[Seat]:
    async def decide() -> Plan:
        return await _escalate(run, case, triage, choose_seats(case, triage, deep=run.job.depth == "deep"))

    plan = await run.journal.step("routing", (triage, case.scan.floor), Plan, decide, Plan.describe)
    await run.journal.gate("escalation", plan.escalated, plan.escalation)
    if plan.gave_way:
        run.remarks["escalation"] = f"The premium model gave way: {plan.escalation}."
    return plan.seats


async def _escalate(run: Run, case: Case, triage: Triage | None, seats: list[Seat]) -> Plan:
    if not run.engine.priced or run.job.depth == "quick":
        return Plan(seats=seats, escalation="only one tier is in use")
    if run.job.depth == "deep":
        raised, why = seats, "a deep review"
    elif triage and triage.risk == "high" and any(file.sensitive for file in case.scan.files):
        raised, why = [seat for seat in seats if seat.specialist == "security"], "high risk in sensitive code"
    else:
        return Plan(seats=seats, escalation="no high risk in sensitive code")
    texts = [case.evidence.text(index) for index in range(len(case.evidence.chunks))]
    price = run.workshop.tariff.price
    needed = (
        of_reading(price("premium"), texts, len(raised), LONG_OUTPUT_TOKENS)
        + of_reading(price("standard"), texts, len(seats) - len(raised), LONG_OUTPUT_TOKENS)
        + price("premium").at_worst(0, SPECIALIST.max_tokens)
        + optional_before_verifying(run).leave_usd
    )
    if needed > await run.ledger.remaining():
        return Plan(seats=seats, escalation=f"{why}, but the cost cap has no room for it", gave_way=True)
    for seat in raised:
        seat.tier = "premium"
    return Plan(seats=seats, escalated=bool(raised), escalation=why)
