"""The review. Running it again replays the steps that have finished, which is how it resumes and how it waits."""

from ..tools.joining import paragraphs
from .document import Review
from .run import Run
from .stages.case import prepare_case
from .stages.conclude import draft_review, on_triage_alone, record_verdict, write_up
from .stages.debate import settle_contested
from .stages.gatherer import gather
from .stages.intake import frozen_intake
from .stages.investigator import investigate
from .stages.panel import Panel, convene
from .stages.reconcile import reconcile
from .stages.routing import plan_panel
from .stages.triage import consult_person, first_gate, triage
from .stages.verify import verify


async def review(run: Run) -> Review:
    case = await prepare_case(run, await frozen_intake(run))
    triaged = await triage(run, case)
    panel = Panel(triaged.reading)

    if run.engine.thinks and case.needs_reading:
        if not await first_gate(run, case, triaged):
            return await record_verdict(run, case, on_triage_alone(run, case, triaged))
        wishes = await consult_person(run, triaged.answer)
        gathered = await gather(run, case, triaged.answer)
        seats = await plan_panel(run, case, triaged.answer)
        panel = await convene(run, case, seats, paragraphs(gathered, wishes))
        await investigate(run, case, panel)

    reconciled = await reconcile(run, case, panel.reported)
    findings = await verify(run, case, reconciled.findings)
    await settle_contested(run, case, findings, reconciled.disputed)

    result = draft_review(run, case, panel, findings)
    await write_up(run, case, result, triaged, panel)
    return await record_verdict(run, case, result)
