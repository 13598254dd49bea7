"""A dry run: what a review would cost, worked out by code alone."""

from .agents.roster import SPECIALIST, TRIAGE, VERIFIER
from .agents.specialists import SPECIALISTS
from .document import Estimate, Review
from .money.allowances import of_reading
from .run import Run
from .stages.case import Case, prepare_case
from .stages.coverage import Reading, account_for_files
from .stages.intake import Intake
from .stages.routing import choose_seats
from .stages.spending import writer_tier

VERIFIER_TURNS = 2
TYPICAL_FINDINGS = "x" * 10_000  # only its size counts: it stands for the prompts of the verifier and the writer


async def estimate(run: Run, intake: Intake) -> Review:
    case, deep = await prepare_case(run, intake), run.job.depth == "deep"
    reads = run.engine.thinks and case.needs_reading
    must_go_on = case.scan.floor or case.scan.must_continue or deep or run.job.focus
    certain = [seat.specialist for seat in choose_seats(case, None, deep=deep)] if reads and must_go_on else []
    free = (
        []
        if run.engine.priced
        else [f"The {run.job.engine} engine costs nothing; set ANTHROPIC_API_KEY to price Claude."]
    )
    priced = reads and run.engine.priced
    usd = _cost(run, case, len(certain)) if priced else 0
    limitations = [*case.policy.problems, *case.change.limitations, *case.scan.limitations, *free]
    if usd > run.job.cap_usd:
        limitations.append(f"The estimate is over the cost cap of ${run.job.cap_usd:.2f}: some code would go unread.")
    return run.review.model_copy(
        update={
            "status": "estimated",
            "files": account_for_files(case, Reading(case.evidence), "a dry run reads nothing"),
            "limitations": limitations,
            "estimate": Estimate(
                usd=usd,
                specialists=certain,
                possible_specialists=[name for name in SPECIALISTS if reads and name not in certain],
                whole_panel_usd=_cost(run, case, len(SPECIALISTS)) if priced else 0,
            ),
        }
    )


def _cost(run: Run, case: Case, specialists: int) -> float:
    price, evidence = run.workshop.tariff.price, case.evidence
    usd = of_reading(price(TRIAGE.tier), [evidence.text(0, with_context=False)], 1)
    if specialists:
        tier = "premium" if run.job.depth == "deep" else run.job.tier(SPECIALIST.tier)
        usd += of_reading(price(tier), [evidence.text(index) for index in range(len(evidence.chunks))], specialists)
        usd += of_reading(price(run.job.tier(VERIFIER.tier)), [TYPICAL_FINDINGS], VERIFIER_TURNS)
        usd += of_reading(price(writer_tier(run)), [TYPICAL_FINDINGS], 1)
    return round(usd, 4)
