"""Findings set against the past: the last review, what people dropped, and the pull request's own comments."""

from collections.abc import Sequence

from ..document import Finding
from ..store.memories import Memory
from .case import Case
from .concerns import alike, concern, gravity, likeness
from .quotes import changed_file, locate, same_code

REWORDED = 0.2  # enough when the code is the same
RETOLD = 0.5  # needed when it is not
COMMENT_LINES = 3


async def follow_up(case: Case, findings: Sequence[Finding]) -> list[Finding]:
    """Marks the findings that the last review had too, and returns the rest of its own: still open, or fixed."""
    others: list[Finding] = []
    for old in case.earlier.review.findings if case.earlier.review else ():
        if old.history == "fixed" or old.dropped:
            continue  # a person's word comes back through memory, where it can also be forgotten
        if again := next((new for new in findings if _same_concern(case, old, new)), None):
            again.history = "still_open" if old.stands else again.history
        elif old.stands:
            others.append(await _carried(case, old))
    return others


async def apply_memory(case: Case, findings: Sequence[Finding]) -> None:
    for finding in findings:
        for memory in await memories_about(case, finding):
            old = memory.finding
            # Few shared words are enough only for the same kind of concern, and one that is no graver.
            close = old.category == finding.category and gravity(finding) >= gravity(old) and bool(finding.quote)
            if alike(old, finding) >= (REWORDED if close else RETOLD):
                dismiss_as_remembered(finding, memory)
                break


async def memories_about(case: Case, finding: Finding) -> list[Memory]:
    """Dropped findings on the same code, as long as that code is unchanged. None can silence a blocking rule."""
    near = [
        memory
        for memory in case.memories
        if not finding.blocking and _path_now(case, memory.finding) == finding.file
        if same_code(memory.finding.quote, finding.quote)
    ]
    return [m for m in near if not m.finding.quote or await locate(case, finding.file, m.finding.quote)]


def dismiss_as_remembered(finding: Finding, memory: Memory) -> None:
    finding.status, finding.dropped = "dismissed", memory.finding.dropped
    finding.ruling = f"A person dropped this concern before (memory {memory.id}), and the code has not changed."


def mark_already_raised(case: Case, findings: Sequence[Finding]) -> None:
    for finding in findings:
        for comment in case.change.comments:
            first, last = (finding.line or 0) - COMMENT_LINES, (finding.end_line or 0) + COMMENT_LINES
            beside = comment.path == finding.file and first <= comment.line <= last
            if len(comment.body.split()) < 4 or comment.path not in ("", finding.file):
                continue
            if likeness(concern(finding), comment.body[:1000]) >= (REWORDED if beside else RETOLD):
                finding.raised_in = comment.url or f"a comment by {comment.author}"
                break


def _path_now(case: Case, old: Finding) -> str:
    file = changed_file(case, old.file) if old.file else None
    return file.path if file and old.file in (file.path, file.old_path) else old.file


def _same_concern(case: Case, old: Finding, new: Finding) -> bool:
    threshold = REWORDED if old.quote and same_code(old.quote, new.quote) else RETOLD
    return _path_now(case, old) == new.file and alike(old, new) >= threshold


async def _carried(case: Case, old: Finding) -> Finding:
    finding = old.model_copy(deep=True, update={"history": "still_open", "shown": False, "file": _path_now(case, old)})
    place = await locate(case, finding.file, old.quote, old.line or 0) if old.quote else None
    if place and place.side == old.side and old.found_by[:1] != ["scan"]:
        finding.line, finding.end_line = place.line, place.end_line
    elif old.quote or old.found_by[:1] == ["scan"]:
        finding.status, finding.history = "dismissed", "fixed"
        finding.ruling = "The code that it was about has changed, and the problem was not found again."
    return finding
