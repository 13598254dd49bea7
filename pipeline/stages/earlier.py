"""Re-review: what the last review of this pull request has already read. Content is compared, never dates or ids."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from ...tools.changes import Change, FileDiff, Hunk
from ..document import Review
from ..run import Run
from ..wording import count
from .intake import Intake, stored_intake
from .symbols import defined_name, words

WHOLE_FILE_CHARS = 6000  # a shorter diff is read again whole


class Earlier(BaseModel):
    review: Review | None = None
    carried: list[str] = []  # files that need no reading
    hunks_to_read: dict[str, list[int]] = {}  # for files that need only some

    def to_read(self, file: FileDiff) -> FileDiff:
        if file.path not in self.hunks_to_read:
            return file
        return file.model_copy(update={"hunks": [file.hunks[index] for index in self.hunks_to_read[file.path]]})

    def describe(self) -> str:
        if self.review is None:
            return "no earlier review to build on"
        return f"{count(len(self.carried), 'file')} carried over from review {self.review.review_id}"


async def compare_with_earlier(run: Run, intake: Intake) -> Earlier:
    job, reviews = run.job, run.workshop.store.reviews
    record = await reviews.last_complete(job.request_key) if job.origin.repo and not job.force else None
    if record is None or record.id == run.lease.review_id or not run.engine.thinks:
        return Earlier()
    before = await stored_intake(run.workshop, record.id)
    if before is None or before.change.branch != intake.change.branch:
        return Earlier()
    review = await reviews.document(record.id, record.revision)
    if review.gaps or review.route == "fast" or before.policy != intake.policy:
        return Earlier(review=review)  # its findings are still followed up, but its reading does not count
    return _carry_over(review, before.change, intake.change)


def _carry_over(review: Review, before: Change, now: Change) -> Earlier:
    read = {file.path for file in review.files if file.coverage == "reviewed"}
    old, new = {file.path: file for file in before.files}, {file.path: file for file in now.files}
    touched = {name for path in old.keys() | new.keys() for name in _touched_names(old.get(path), new.get(path))}
    earlier = Earlier(review=review)
    for file in now.files:
        was = old.get(file.path)
        if was is None or file.path not in read or _heading(was) != _heading(file) or file.unread:
            continue
        known = {tuple(hunk.lines) for hunk in was.hunks}
        fresh = [index for index, hunk in enumerate(file.hunks) if tuple(hunk.lines) not in known]
        if len(file.hunks) < len(was.hunks):
            continue  # a hunk is gone, which the others may have relied on
        if fresh and sum(len(hunk.text()) for hunk in file.hunks) <= WHOLE_FILE_CHARS:
            continue
        foreign = touched if fresh else touched - {defined_name(line.text) for line in file.numbered()}
        dependent = [index for index, hunk in enumerate(file.hunks) if _mentions(hunk, foreign)]
        if fresh or dependent:
            earlier.hunks_to_read[file.path] = sorted({*fresh, *dependent})
        else:
            earlier.carried.append(file.path)
    return earlier


def _heading(file: FileDiff) -> tuple[object, ...]:
    return file.status, file.old_path, file.new_mode


def _touched_names(old: FileDiff | None, new: FileDiff | None) -> set[str]:
    """The definitions and top-level names in which the two diffs of a file differ."""
    before, after = Counter(_edits(old.hunks if old else [])), Counter(_edits(new.hunks if new else []))
    return {name for name, _ in (before - after) + (after - before) if name}


def _edits(hunks: Sequence[Hunk]) -> Iterator[tuple[str | None, str]]:
    for hunk in hunks:
        owner = defined_name(hunk.section)
        for line in hunk.numbered():
            target, assigns, _ = line.text.partition("=")
            constant = target.partition(":")[0].split()[-1:] if assigns and not line.text[:1].isspace() else []
            owner = defined_name(line.text) or next(iter(constant), owner)
            if line.mark != " ":
                yield owner, line.mark + line.text


def _mentions(hunk: Hunk, names: set[str]) -> bool:
    return bool(names) and not names.isdisjoint(words(line[1:] for line in hunk.lines if line[:1] == "+"))
