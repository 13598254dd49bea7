"""Paths inside a repository."""

import posixpath
import re

from .errors import BadInputError

_OUTSIDE = re.compile(r"/|[A-Za-z]:/|\.\.(/|$)")
_IMPOSSIBLE = re.compile("[\0\ud800-\udfff]")


def clean_path(path: str) -> str:
    """The path from the repository's root, with forward slashes; empty for the root itself."""
    if _IMPOSSIBLE.search(path):
        raise BadInputError(
            f"The path {path[:200]!r} holds a character that no file name can; check how it was copied."
        )
    cleaned = posixpath.normpath(path.replace("\\", "/"))
    if cleaned in (".", "/"):
        return ""
    if _OUTSIDE.match(cleaned):
        raise BadInputError(
            f"The path {path[:200]!r} is outside the repository; give it from the repository's root, like src/app.py."
        )
    return cleaned


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies in it. The empty folder is the root."""
    return not folder or path == folder or path.startswith(f"{folder}/")
