"""Reads .prgate.toml, and `linguist-generated` in .gitattributes."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from pydantic import ValidationError

from . import spdx
from .model import Config, Thresholds, problem
from .paths import anchored, is_valid

_GENERATED = {
    "linguist-generated": "",
    "linguist-generated=true": "",
    "linguist-generated=false": "!",
    "-linguist-generated": "!",
    "!linguist-generated": "!",
}


def parse_config(file: str, text: str) -> tuple[Config, list[str]]:
    """A file with any mistake gives the defaults: half of someone's settings is not what they meant."""
    try:
        config = Config.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else text.rstrip().count("\n") + 1
        return Config(), [problem(file, line, f"this is not valid TOML ({str(error).partition(' (at ')[0]})")]
    except ValidationError as error:
        return Config(), [_explain(file, text, each["loc"], each["type"], each["msg"]) for each in error.errors()]
    patterns = [*config.exclude, *config.generated, *config.sensitive]
    wrong = [(pattern, "a gitignore-style pattern") for pattern in patterns if not is_valid(pattern)]
    wrong += [
        (name, "an SPDX licence id such as MIT or Apache-2.0")
        for name in config.allowed_licenses
        if not spdx.is_license(name)
    ]
    problems = [problem(file, _line_of(text, [value]), f"`{value}` is not {kind}") for value, kind in wrong]
    return (Config() if problems else config), problems


def combine(organisation: Config, repository: Config, generated: list[str]) -> Config:
    """The organisation has the last word: later patterns win, and its licences and thresholds bind."""
    allowed = repository.allowed_licenses
    if organisation.allowed_licenses:
        bound = {spdx.canonical(name) for name in organisation.allowed_licenses}
        allowed = [name for name in allowed if spdx.canonical(name) in bound] or organisation.allowed_licenses
    return Config(
        exclude=repository.exclude + organisation.exclude,
        generated=generated + repository.generated + organisation.generated,
        sensitive=repository.sensitive + organisation.sensitive,
        allowed_licenses=allowed,
        thresholds=repository.thresholds.model_copy(update=organisation.thresholds.model_dump(exclude_unset=True)),
    )


def generated_patterns(file: str, text: str) -> list[str]:
    """What a .gitattributes file marks as generated, as patterns from the repository's root."""
    folder = file.rpartition("/")[0]
    patterns: list[str] = []
    for quoted, bare, attributes in re.findall(r'(?m)^[ \t]*(?:"([^"\n]+)"|([^\s#!]\S*))[ \t]+(.*)', text):
        pattern: str = quoted or bare
        if folder:
            pattern = anchored(folder) + (pattern.lstrip("/") if "/" in pattern else f"**/{pattern}")
        patterns += [_GENERATED[word] + pattern for word in attributes.split() if word in _GENERATED]
    return [pattern for pattern in patterns if is_valid(pattern)]  # git too passes over the others


def unknown_key(key: str, known: Iterable[str]) -> str:
    names = list(known)
    close = get_close_matches(key, names, n=1)
    return f"`{key}` is not a known key; " + (f"write `{close[0]}`" if close else f"use {', '.join(names)}")


def _explain(file: str, text: str, location: Sequence[int | str], kind: str, message: str) -> str:
    keys = [part for part in location if isinstance(part, str)]
    if kind == "extra_forbidden":
        complaint = unknown_key(keys[-1], (Thresholds if len(keys) > 1 else Config).model_fields)
    elif kind == "model_type":
        complaint = f"`{keys[-1]}` should be a table, written [{keys[-1]}]"
    else:
        complaint = f"`{'.'.join(keys)}` {message.removeprefix('Input ')}"
    return problem(file, _line_of(text, keys), complaint)


def _line_of(text: str, words: Sequence[str]) -> int:
    """The line of the last word, looking for each from the one before it and outside comments."""
    lines, index = text.split("\n"), 0
    for word in words:
        pattern = re.compile(rf"[^#]*?(?<![\w-]){re.escape(word)}(?![\w-])")
        index = next((at for at in range(index, len(lines)) if pattern.match(lines[at])), index)
    return index + 1
