"""Splits results into pages that every MCP client accepts.

Sizes are those of ASCII-escaped JSON, the longest form in which a page can travel.
A cursor holds a position and a checksum of the content, so the server remembers nothing.
"""

import hashlib
import json
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, cast

from .errors import BadInputError

MAX_RESULT_CHARS = 40_000
PAGE_CHARS = MAX_RESULT_CHARS - 4000  # leaves room for what a tool adds around a page

_CURSOR = re.compile(r"([0-9a-f]{1,12})-[0-9a-f]{12}")
_LONGEST_CURSOR = "0" * 25
_SHORTEST_CLIP = 80  # identifiers, commit ids and enumerations are never cut


def text_page(text: str, cursor: str, size: int = PAGE_CHARS) -> tuple[str, str]:
    """One page and the next cursor, which is empty after the last. The pages concatenate to `text`."""
    start = _position(cursor, text)
    window = text[start : start + size]
    length = _largest(1, len(window), lambda count: _size(window[:count]) <= size)
    if start + length >= len(text):
        return window, ""
    length = window.rfind("\n", 0, length) + 1 or length
    return window[:length], _cursor(start + length, text)


def json_page(
    document: dict[str, Any], lists: Sequence[str], keep: Sequence[str], cursor: str, size: int = PAGE_CHARS
) -> dict[str, Any]:
    """One page of `document`, split between the items of the named `lists`, which are filled in that order.

    The first page has every other field and `totals`; later pages repeat only the fields in `keep`.
    """
    whole: dict[str, list[Any]] = {name: document.get(name) or [] for name in lists}
    content = json.dumps(whole, sort_keys=True)
    items = [(name, item) for name in lists for item in whole[name]]
    start = _position(cursor, content)

    frame: dict[str, Any] = {name: [] for name in lists}
    if not cursor:
        frame["totals"] = {name: len(whole[name]) for name in lists}
    frame["next_cursor"] = _LONGEST_CURSOR
    fields = {key: value for key, value in document.items() if key not in frame and (key in keep or not cursor)}
    free = size - _size(frame)
    page: dict[str, Any] = _fit(fields, free // 2 if cursor else free) | frame

    room = size - _size(page)
    end = start
    for name, item in items[start:]:
        opens_later_page = bool(cursor) and end == start
        if opens_later_page:
            item = _fit(item, room - len(", "))
        room -= _size(item) + len(", ")
        if room < 0 and not opens_later_page:
            break
        page[name].append(item)
        end += 1
    page["next_cursor"] = _cursor(end, content) if end < len(items) else None
    return page


def _cursor(position: int, content: str) -> str:
    digest = hashlib.sha256(f"{position}:{content}".encode(errors="surrogatepass")).hexdigest()
    return f"{position:x}-{digest[:12]}"


def _position(cursor: str, content: str) -> int:
    if not cursor:
        return 0
    parsed = _CURSOR.fullmatch(cursor.strip())
    if parsed and parsed[0] == _cursor(position := int(parsed[1], 16), content):
        return position
    raise BadInputError(
        "This cursor belongs to another result, or the result has changed since: "
        "repeat the call with the same arguments and no cursor to start again."
    )


def _size(value: object) -> int:
    return len(json.dumps(value))


def _largest(low: int, high: int, fits: Callable[[int], bool]) -> int:
    """The largest number up to `high` that fits, and `low` if none does."""
    if fits(high):
        return high
    return low + bisect_right(range(low + 1, high), False, key=lambda number: not fits(number))


def _fit(value: Any, room: int) -> Any:
    """Clip the longest strings until `value` fits; where that is not enough, the longest collections too."""
    if _size(value) <= room:
        return value
    members = _largest(1, room, lambda count: _size(_shrunk(value, _SHORTEST_CLIP, count)) <= room)
    characters = _largest(_SHORTEST_CLIP, room, lambda count: _size(_shrunk(value, count, members)) <= room)
    return _shrunk(value, characters, members)


def _shrunk(value: Any, characters: int, members: int, *, nested: bool = False) -> Any:
    if isinstance(value, str):
        clipped = f"{value[:characters]} [clipped: {len(value) - characters} more characters]"
        return clipped if len(clipped) < len(value) else value
    if isinstance(value, list):
        items = cast("list[Any]", value)
        kept = [_shrunk(item, characters, members, nested=True) for item in items[:members]]
        return kept if len(kept) == len(items) else [*kept, f"[clipped: {len(items) - members} more items]"]
    if isinstance(value, dict):
        pairs = list(cast("dict[str, Any]", value).items())
        # A record keeps all its own fields; a map inside it may be any size.
        shown = pairs[: max(members, _SHORTEST_CLIP)] if nested else pairs
        fields = {key: _shrunk(item, characters, members, nested=True) for key, item in shown}
        return fields if len(shown) == len(pairs) else fields | {"[clipped]": f"{len(pairs) - len(shown)} more fields"}
    return value
