"""A file before and after a change: whole where its base could be read, or else as far as the diff shows it."""

from typing import NamedTuple

from ...tools.changes import FileDiff
from ...tools.text import split_lines


class Sides(NamedTuple):
    old: dict[int, str]  # text by line number, in order, with gaps where the diff is all there is
    new: dict[int, str]
    whole: bool


def sides_of(file: FileDiff, base_text: str | None) -> Sides:
    base = split_lines(base_text or "")
    old: dict[int, str] = {}
    new: dict[int, str] = {}
    done = shift = 0

    def keep(until: int) -> None:
        for number, text in enumerate(base[done:until], done + 1):
            old[number] = new[number + shift] = text.rstrip()

    for hunk in file.hunks:
        start = hunk.old_start - 1 if hunk.old_count else hunk.old_start
        keep(start)
        for line in hunk.numbered():
            if line.mark != "+":
                old[line.old] = line.text.rstrip()
            if line.mark != "-":
                new[line.new] = line.text.rstrip()
        done, shift = start + hunk.old_count, shift + hunk.new_count - hunk.old_count
    keep(len(base))
    return Sides(old, new, base_text is not None or file.status in ("added", "removed"))
