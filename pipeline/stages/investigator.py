"""The second gate: an investigator with tools, for questions that the evidence could not settle."""

from functools import partial

from ...tools.joining import paragraphs, some
from ...tools.untrusted import delimit
from ..agents.answers import Investigation
from ..agents.roster import INVESTIGATOR
from ..concurrency import together
from ..engines.base import Task, UnusableAnswerError
from ..run import Run
from ..wording import count
from .brief import description
from .case import Case
from .gatherer import why_no_explorer
from .panel import Panel, Reported
from .spending import optional_before_verifying

MOST_INVESTIGATIONS = {"quick": 1, "standard": 2, "deep": 4}


async def investigate(run: Run, case: Case, panel: Panel) -> None:
    """Adds what it finds to the panel's findings and notes."""
    askers = {question: asker for asker, question in reversed(panel.questions)}
    questions = list(dict.fromkeys(question for _, question in panel.questions))
    closed = why_no_explorer(run, case) if questions else "no specialist left a question open"
    chosen = [] if closed else questions[: MOST_INVESTIGATIONS[run.job.depth]]
    await run.journal.gate("second", bool(chosen), closed or f"{count(len(questions), 'open question')}")
    if left := questions[len(chosen) :]:
        run.remarks["investigator"] = f"Not investigated ({closed or 'the loop budget is spent'}): {some(left, 3)}"
    files = delimit("files", "\n".join(file.path for file in case.change.files[:200]))
    tasks = [
        Task(
            f"investigator/{number}",
            INVESTIGATOR,
            paragraphs(description(case.change, 1500), files, delimit("question", question)),
            claim=optional_before_verifying(run),
            tools=case.tools,
            check=_cites_real_reads,
        )
        for number, question in enumerate(chosen, 1)
    ]
    for question, reply in zip(chosen, await together([partial(run.ask, task) for task in tasks]), strict=True):
        if reply:
            panel.notes.append(f"investigator, on '{question}': {reply.answer.conclusion}")
            panel.reported += [Reported(askers[question], finding) for finding in reply.answer.findings]


async def _cites_real_reads(answer: Investigation, files_read: set[str]) -> None:
    cited = {path.partition(":")[0].strip().removeprefix("./") for path in answer.cited_files}
    if invented := sorted(cited - files_read):
        raise UnusableAnswerError(f"it cites {some(invented)}, which no tool call of yours returned")
    if answer.findings and not cited:
        raise UnusableAnswerError("it reports a finding and cites no file that you read")
