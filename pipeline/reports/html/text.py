"""Text from a pull request or a model, as HTML that holds no markup but ours."""

import re
from datetime import datetime
from itertools import groupby

from markupsafe import Markup, escape

from ..escaping import FENCED, LIST_ITEM, code_spans, printable, reveal

_WEB_ADDRESS = re.compile(r"https?://[!-~]+", re.IGNORECASE | re.ASCII)


def shown(value: object) -> object:
    """Every value that a template prints passes through here, before it is escaped."""
    if value is None:
        return ""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def literal(text: str) -> Markup:
    """Hidden characters are highlighted, to tell them from code that merely spells the same escape."""
    return Markup(reveal(str(escape(text)), '<mark title="A hidden character">{}</mark>'.format))


def inline(text: str) -> Markup:
    """Its `code spans` become code."""
    return Markup().join(
        Markup("<code>{}</code>").format(literal(piece)) if is_code else literal(piece)
        for is_code, piece in code_spans(text)
    )


def prose(text: str) -> Markup:
    """Keeps paragraphs, flat lists and fenced code, and no other structure."""
    parts = FENCED.split(text.replace("\r\n", "\n"))
    blocks = _paragraphs(parts[0])
    for content, after in zip(parts[2::3], parts[3::3], strict=True):
        blocks += [Markup("<pre>{}</pre>").format(literal(content.rstrip("\n"))), *_paragraphs(after)]
    return Markup().join(blocks)


def _paragraphs(text: str) -> list[Markup]:
    blocks: list[Markup] = []
    for kind, run in groupby((line.strip(" \t") for line in text.split("\n")), key=_kind_of_line):
        if kind == "bullet":
            items = Markup().join(Markup("<li>{}</li>").format(inline(line[1:].lstrip(" \t"))) for line in run)
            blocks.append(Markup("<ul>{}</ul>").format(items))
        elif kind == "text":
            blocks.append(Markup("<p>{}</p>").format(Markup("<br>").join(map(inline, run))))
    return blocks


def _kind_of_line(line: str) -> str:
    """A numbered item stays text, so that it keeps its number."""
    if LIST_ITEM.fullmatch(line) and not line[0].isdigit():
        return "bullet"
    return "text" if line else "blank"


def link(url: str, label: str = "") -> Markup:
    """Plain text unless it is an http(s) address."""
    text = literal(label or url)
    return Markup('<a href="{}" rel="noreferrer">{}</a>').format(url, text) if _WEB_ADDRESS.fullmatch(url) else text


def moment(timestamp: str) -> Markup:
    try:
        return Markup('<time datetime="{}">{:%d %b %Y, %H:%M} UTC</time>').format(
            timestamp, datetime.fromisoformat(timestamp)
        )
    except ValueError:
        return literal(timestamp)
