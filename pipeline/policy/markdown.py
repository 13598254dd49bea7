"""Turns Markdown files into rules."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from .metadata import Line, read_metadata, split_leading_metadata
from .model import Rule, RuleOrigin, problem

_CONVENTION_CHARS = 1200  # longer sections are cut between paragraphs, so that one part can be retrieved alone
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_SUPPORTING_HEADING = re.compile(r"(?i)why|rationale|examples?|good|bad|do|don't|exceptions?|how to fix|references")


class Written(NamedTuple):
    rule: Rule
    line: int
    named: bool  # its author chose the id


@dataclass
class _Section:
    line: int
    level: int  # 0 for what comes before any heading
    title: str
    body: list[Line]


def parse_policy(file: str, text: str, origin: RuleOrigin) -> tuple[list[Written], list[str]]:
    """One rule for each heading, or one for the file if its front matter gives an id."""
    front, body = _split_front_matter(text)
    if front is None:
        return [], [problem(file, body[0][0], f"the front matter is not closed; end it with a line of {body[0][1]}")]
    problems: list[str] = []
    shared = read_metadata(file, front, problems)
    description, title = shared.pop("description", ""), shared.pop("title", "")
    stem = _slug(PurePosixPath(file).stem)
    sections = _sections(body)
    if "id" in shared:
        title = title or next((section.title for section in sections if section.title), "")
        sections = [_Section(1, 0, title, [line for line in body if line[1].lstrip("# ").strip() != title])]
    written: list[Written] = []
    inherited: list[tuple[int, dict[str, Any]]] = [(-1, shared)]
    for index, section in enumerate(sections):
        metadata, prose = split_leading_metadata(section.body)
        inherited = [parent for parent in inherited if parent[0] < section.level]
        own = inherited[-1][1] | read_metadata(file, metadata, problems)
        inherited.append((section.level, {key: value for key, value in own.items() if key != "id"}))
        has_children = index + 1 < len(sections) and sections[index + 1].level > section.level
        content = _join(prose) or ("" if has_children else section.title or description)
        if re.fullmatch(r"\S*\.md|", content):  # only a group's heading, or what a symbolic link holds
            continue
        defaults = {
            "id": f"{stem}#{_slug(section.title)}" if section.level and len(sections) > 1 else stem,
            "title": section.title or title or description or stem.replace("-", " ").capitalize(),
            "severity": "high" if own.get("blocking") else "medium",
        }
        rule = Rule.model_validate(defaults | own | {"text": content, "source": file, "origin": origin})
        written.append(Written(rule, section.line, "id" in own))
    if not written and not problems:
        problems.append(problem(file, 1, "this file holds no rule; write one in it or delete it"))
    return written, problems


def parse_conventions(file: str, text: str, paths: list[str]) -> Iterator[Rule]:
    """These files are written for other readers, so nothing in them is a mistake and nothing in them blocks."""
    for section in _sections(_split_front_matter(text)[1]):
        name = f"{file}#{_slug(section.title)}" if section.title else file
        for part in _parts(_join(section.body)):
            if " " in part:  # not just a link to another file, such as @AGENTS.md
                yield Rule(
                    id=name,
                    title=section.title or file,
                    text=part,
                    paths=paths,
                    severity="low",
                    source=file,
                    category="conventions",
                    origin="convention",
                )


def _split_front_matter(text: str) -> tuple[list[Line] | None, list[Line]]:
    """The front matter is None when it is never closed."""
    lines = [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), 1)]
    start = next((index for index, line in enumerate(lines) if line[1]), 0)
    fence = lines[start][1]
    if fence not in ("---", "+++"):
        return [], lines
    end = next((index for index in range(start + 1, len(lines)) if lines[index][1] == fence), None)
    return (None, lines[start:]) if end is None else (lines[start + 1 : end], lines[end + 1 :])


def _sections(lines: Sequence[Line]) -> list[_Section]:
    sections = [_Section(1, 0, "", [])]
    fence = ""
    for number, text in lines:
        body = sections[-1].body
        if text.lstrip().startswith(fence or ("```", "~~~")):
            fence = "" if fence else text.lstrip()[:3]
        heading = None if fence else _HEADING.fullmatch(text)
        if heading and not (len(sections) > 1 and _SUPPORTING_HEADING.fullmatch(heading[2].rstrip(":?"))):
            sections.append(_Section(number, len(heading[1]), heading[2].rstrip("# "), []))
        elif not fence and re.fullmatch(r"={3,}|-{3,}", text) and _ends_in_lone_line(body):
            line, title = body.pop()
            sections.append(_Section(line, 1 if text[0] == "=" else 2, title.strip(), []))
        else:
            body.append((number, text))
    return [section for section in sections if section.level or _join(section.body)] or sections


def _ends_in_lone_line(body: Sequence[Line]) -> bool:
    return bool(body and body[-1][1]) and (len(body) == 1 or not body[-2][1])


def _join(lines: Sequence[Line]) -> str:
    return "\n".join(text for _, text in lines).strip()


def _parts(text: str) -> list[str]:
    parts = [""]
    for block in re.split(r"(?<=\n\n)|(?<=\n)(?=[-*] )", text):
        if parts[-1] and len(parts[-1]) + len(block) > _CONVENTION_CHARS:
            parts.append("")
        parts[-1] += block
    return [part.strip() for part in parts]


def _slug(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:60] or "rule"
