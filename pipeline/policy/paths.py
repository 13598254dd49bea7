"""Gitignore-style path lists, and the names of the files that hold rules."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from ...tools.changes import FileDiff

CONFIG_FILE = ".prgate.toml"
POLICY_FOLDER = ".prgate/policies/"
ATTRIBUTES_FILE = ".gitattributes"
CONVENTION_FILES = ("review.md", "agents.md", "claude.md", "contributing.md")


def matches(patterns: Sequence[str], path: str) -> bool:
    return bool(patterns) and _compile(tuple(patterns))(path)


def is_valid(pattern: str) -> bool:
    try:
        _compile((pattern,))
    except (ValueError, re.error):
        return False
    return bool(pattern.strip())


def paths_of(file: FileDiff) -> list[str]:
    return [file.path, file.old_path] if file.old_path else [file.path]


def anchored(folder: str) -> str:
    """The start of a pattern for what is below `folder`, whose name may hold wildcards, as in `app/[id]`."""
    return "/" + re.sub(r"[\\*?\[\]]", r"\\\g<0>", folder) + "/"


@lru_cache(maxsize=1024)
def _compile(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # slow to import, and many reviews have no patterns

    # People write "./src", which git itself would never match.
    lines = [re.sub(r"^(!?)\./", r"\1/", pattern) for pattern in patterns]
    return GitIgnoreSpec.from_lines(lines, backend="simple").match_file
