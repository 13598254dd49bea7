"""Judges SPDX licence expressions, with the licence categories that license-expression ships."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from importlib import import_module
from typing import Any

_PERMISSIVE = ("Permissive", "Public Domain")
_WEAK_COPYLEFT = "Copyleft Limited"
_COPYLEFT = "Copyleft"
_LONGEST_EXPRESSION = 1000


class Fit(IntEnum):
    """Best first: a choice of licences is as good as its best, and a combination as bad as its worst."""

    FINE = 0
    UNKNOWN = 1
    DOUBTFUL = 2
    INCOMPATIBLE = 3


def canonical(name: str) -> str:
    """The current id of one licence, such as GPL-3.0-only for gpl-3.0."""
    return _index().get(name.lower(), (name, ""))[0]


def is_license(name: str) -> bool:
    base = name.partition(" WITH ")[0]
    return bool(_category(base)) or base.startswith("LicenseRef-")


def names_in(expression: str) -> list[str]:
    return [canonical(word) for word in re.findall(r"[\w.+-]+", expression) if _category(word)]


def fit_to_list(expression: str, allowed: Sequence[str]) -> Fit:
    names = {canonical(name) for name in allowed}

    def judge(name: str, exception: str) -> Fit:
        if names & {name, name.replace("-or-later", "-only"), f"{name} WITH {exception}"}:
            return Fit.FINE
        return Fit.INCOMPATIBLE if _category(name) else Fit.UNKNOWN

    return _evaluate(expression, judge)


def fit_to_project(expression: str, project: Sequence[str]) -> Fit:
    """Whether a project under these licences (none when unknown) can use code under `expression`."""

    def judge(name: str, exception: str) -> Fit:
        category = _category(name)
        if not category:
            return Fit.UNKNOWN
        if name in project or category in (*_PERMISSIVE, _WEAK_COPYLEFT):
            return Fit.FINE
        if category != _COPYLEFT:
            return Fit.DOUBTFUL
        if exception:  # such as Classpath or the GCC runtime's, which exist to allow linking
            return Fit.FINE
        if project and all(_category(own) in (*_PERMISSIVE, _WEAK_COPYLEFT) for own in project):
            return Fit.INCOMPATIBLE
        return Fit.FINE if any(_gpl_versions(name) & _gpl_versions(own) for own in project) else Fit.DOUBTFUL

    return _evaluate(expression, judge)


def _gpl_versions(name: str) -> set[int]:
    found = re.fullmatch(r"A?GPL-(\d)\.0-(only|or-later)", name)
    if not found:
        return set()
    return {int(found[1])} if found[2] == "only" else set(range(int(found[1]), 4))


def _evaluate(expression: str, judge: Callable[[str, str], Fit]) -> Fit:
    if len(expression) > _LONGEST_EXPRESSION:
        return Fit.UNKNOWN
    library = _library()
    licensing = library.Licensing()

    def walk(node: Any) -> Fit:
        if isinstance(node, licensing.OR):
            return min(map(walk, node.args))
        if isinstance(node, licensing.AND):
            return max(map(walk, node.args))
        name, _, exception = str(node).partition(" WITH ")
        return judge(canonical(name), exception)

    try:
        tree = licensing.parse(expression.replace("/", " OR "))  # older crates write MIT/Apache-2.0
    except (library.ExpressionError, IndexError, AssertionError):  # the last two come from stray brackets
        return Fit.UNKNOWN
    return Fit.UNKNOWN if tree is None else walk(tree)


def _category(name: str) -> str:
    return _index().get(name.lower(), (name, ""))[1]


def _library() -> Any:
    return import_module("license_expression")  # untyped, slow to import and seldom needed


@cache
def _index() -> dict[str, tuple[str, str]]:
    """Each spelling of a licence, in lower case, to its current id and its category."""
    return {
        spelling.lower(): (row["spdx_license_key"], row["category"])
        for row in _library().get_license_index()
        if row.get("spdx_license_key") and row["category"] != "Unstated License"
        for spelling in [row["spdx_license_key"], *row["other_spdx_license_keys"]]
    }
