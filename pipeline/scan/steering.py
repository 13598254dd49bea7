"""Text that talks to the reviewer. Only the blunt kind is known, so it closes the fast route and proves nothing."""

import re

from ...tools.changes import FileDiff

_STEERING = re.compile(
    r"(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:previous|prior|above|earlier|your) (?:instructions|prompts?)"
    r"|(?:ai|llm|model|bot|automated) reviewers?\b.{0,120}\b(?:approve|do not report)"
)


def addresses_a_model(file: FileDiff) -> bool:
    added = "\n".join(line for hunk in file.hunks for line in hunk.lines if line[:1] == "+").lower()
    return any(word in added for word in ("instructions", "prompt", "reviewer")) and bool(_STEERING.search(added))
