"""What counts as a secret, and how one is masked. Every pattern runs in time linear in the text."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

PRIVATE_KEY = "private key"
EXAMPLE = "example key"

# "possible" looks random but has no provider's shape; "weak" could be an ordinary word or a test's value.
Certainty = Literal["certain", "possible", "weak", "example"]


class Secret(NamedTuple):
    start: int
    end: int  # on the same line: a private key is one of these for each of its lines
    name: str
    certainty: Certainty


_TOKENS: tuple[tuple[str, Certainty, re.Pattern[str]], ...] = (
    ("AWS access key", "certain", re.compile(r"A[KS]IA(?<![A-Z0-9]{5})[A-Z0-9]{16}(?![A-Za-z0-9])")),
    ("GitHub token", "certain", re.compile(r"g(?:h[pousr]_[A-Za-z0-9]{30,}|ithub_pat_[A-Za-z0-9_]{50,})")),
    ("GitLab token", "certain", re.compile(r"glpat-[A-Za-z0-9_-]{20,}")),
    ("Slack token", "certain", re.compile(r"xox[abeprs]-[0-9][A-Za-z0-9-]{20,}")),
    ("Slack webhook", "certain", re.compile(r"/services/T[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/[A-Za-z0-9]{20,}")),
    ("Stripe key", "certain", re.compile(r"[sr]k_live_[A-Za-z0-9]{20,}")),
    ("Anthropic key", "certain", re.compile(r"sk-ant-[a-z]{3,8}[0-9]{2}-[A-Za-z0-9_-]{20,}")),
    ("OpenAI key", "certain", re.compile(r"sk-(?<![a-z]sk-)(?:proj|svcacct|admin)-[A-Za-z0-9_-]{40,}")),
    ("API key", "possible", re.compile(r"sk-(?<![a-z]sk-)[A-Za-z0-9]{32,}")),
    ("npm token", "certain", re.compile(r"npm_[A-Za-z0-9]{36,}")),
    ("PyPI token", "certain", re.compile(r"pypi-AgE[A-Za-z0-9_-]{50,}")),
    ("SendGrid key", "certain", re.compile(r"SG\.[A-Za-z0-9_-]{22}\.[A-Za-z0-9_-]{43,}")),
    ("Google API key", "possible", re.compile(r"AIza(?<![A-Za-z0-9+/]AIza)[A-Za-z0-9_-]{35,}")),  # often public
    ("JSON web token", "possible", re.compile(r"(?a)eyJ(?<![\w-]eyJ)[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{20,}")),
)
# A value holds no space or bracket, so masking cannot be used to hide code.
_VALUE = r"""(?P<value>[^\s"'`\\(){}<>\[\],;|]{8,512}+)"""
_ASSIGNMENT = re.compile(
    r"(?:(?P<password>passw(?:or)?d|passphrase|_pass|_pwd)|secret(?<!:secret)|token|credentials?"
    r"|(?:api|access|private|signing|encryption|account)[_-]?key)(?:[_-]?key(?:_base)?)?"
    r"""(?:\\?["']\]?)?[ \t]{0,20}(?::[ ]?\w{1,12}[ ])?(?:=>|:=|[:=])[ \t]{0,20}(?P<quote>b?\\?["'`])?"""
    + _VALUE
    + r"""(?(quote)(?=\\?["'`])|(?![^\s"'`;\\]))"""
)
_ASSIGNMENT_WORDS = ("pass", "_pwd", "secret", "token", "credential", "key")
_AUTHORIZATION = re.compile(r"b(?:earer|asic) (?P<value>[a-z0-9_.+/=~-]{20,})")
_URL_PASSWORD = re.compile(r"""://[^\s:/@"'\[]{0,100}+:(?P<value>[^\s/@"'`\\(){}<>\[\]]{6,200}+)@""")
_KEY_MARKER = re.compile(r"-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9/][A-Za-z0-9+/]{38,}={0,2}")
_KEY_TAIL = re.compile(  # a key's short last line, with all that is around it
    r"(?:\\[rn]|[^A-Za-z/]){1,40}?(?<!\\)(?=[0-9+/]{0,40}[A-Za-z=])([A-Za-z0-9/][A-Za-z0-9+/]{1,39}+={0,2})"
    r"(?:\\[rn]|[^A-Za-z]){0,40}"
)
_KEY_GAP = 200  # room between two lines of a key for headers, indentation, quotes and line numbers
_PLACEHOLDER = re.compile(
    r"(?i)example|placeholder|change.?me|dummy|redacted|sample|your[_-]|fake|x{5}|0{8}|\*{3}|\.{3}"
    r"|16C7e42F292c6912E7710c|SflKxwRJSMeKKF2QT4fw"  # from GitHub's documentation and jwt.io's
)
_MADE_UP = re.compile(r"(?i)abcdefg|1234567|test|mock")
_STOCK_PASSWORD = re.compile(r"(?i)(?:my|db|the)?[_-]?(?:pass(?:w[o0]rd|wd)?|secret|postgres|admin)\d{0,4}")
_REFERENCE = re.compile(r"[$%@&*/~.#!:=-]|\w+://|[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+$|[A-Z0-9]+(?:_[A-Z0-9]+)+$")
_MOST_PASSES = 5
_ASCII_LOWER = bytes(range(256)).lower()


def mask(text: str) -> str:
    """The text with each secret replaced by `[masked ...]`. Idempotent, and every line stays where it was."""
    for _ in range(_MOST_PASSES):  # masking one secret can uncover another that was run together with it
        if not (secrets := find_secrets(text)):
            break
        text = replace(text, secrets)
    return text


def replace(text: str, secrets: Iterable[Secret]) -> str:
    pieces: list[str] = []
    done = 0
    for secret in sorted(secrets, key=lambda each: each.start):
        if secret.start >= done:
            pieces += [text[done : secret.start], f"[masked {secret.name}]"]
        done = max(done, secret.end)
    return "".join([*pieces, text[done:]])


def find_secrets(text: str) -> list[Secret]:
    """In order of position; where two start together, the more specific is first."""
    return sorted([*_tokens(text), *_private_keys(text), *_by_context(text)], key=lambda secret: secret.start)


def _tokens(text: str) -> Iterator[Secret]:
    for name, certainty, pattern in _TOKENS:
        for found in pattern.finditer(text):
            if _PLACEHOLDER.search(found[0]) or len(set(found[0][-16:])) <= 3:
                yield Secret(*found.span(), EXAMPLE, "example")
            else:
                yield Secret(*found.span(), name, "weak" if _MADE_UP.search(found[0]) else certainty)


def _by_context(text: str) -> Iterator[Secret]:
    # Much faster than ignoring case, and unlike str.lower it never moves a character.
    lower = text.encode("ascii", "replace").translate(_ASCII_LOWER).decode()
    for pattern in (_ASSIGNMENT, _AUTHORIZATION, _URL_PASSWORD):
        for found in _assignments(lower) if pattern is _ASSIGNMENT else pattern.finditer(lower):
            start, end = found.span("value")
            value = text[start:end]
            if _PLACEHOLDER.search(value) or _STOCK_PASSWORD.fullmatch(value) or _is_reference(value):
                continue
            is_password = pattern is _URL_PASSWORD or bool(found.groupdict().get("password"))
            name = "password" if is_password else "secret"
            if _looks_random(value):
                yield Secret(start, end, name, "weak" if _MADE_UP.search(value) else "possible")
            elif pattern is _URL_PASSWORD or (is_password and _could_be_password(value, bool(found["quote"]))):
                yield Secret(start, end, name, "weak")


def _assignments(lower: str) -> Iterator[re.Match[str]]:
    """The pattern is slow to rule a line out, so it runs only on the lines that hold one of its words."""
    lines: dict[int, int] = {}
    for word in _ASSIGNMENT_WORDS:
        end = 0
        while (found := lower.find(word, end)) >= 0:
            start, end = lower.rfind("\n", 0, found) + 1, lower.find("\n", found) + 1 or len(lower)
            lines[start] = end
    for start in sorted(lines):
        yield from _ASSIGNMENT.finditer(lower, start, lines[start])


def _is_reference(value: str) -> bool:
    """A variable, a path or an address: it says where the secret is."""
    return bool(_REFERENCE.match(value)) and not (re.fullmatch(r"/[A-Za-z0-9+/=]{30,}", value) and _looks_random(value))


def _looks_random(value: str) -> bool:
    """Names and phrases are mostly words; keys keep changing between digits, capitals and small letters."""
    if len(value) < 16 or len(set(value)) < 8:
        return False
    if re.fullmatch(r"[0-9a-f-]{24,}", value):
        return True
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}", value)))
    runs = len(re.findall(r"[a-z]+|[A-Z][a-z]{2,}|[A-Z]+|[0-9]+", value))
    return runs >= len(value) / 3.5 and (in_words < 0.6 * len(value) or len(re.findall(r"[0-9]+", value)) >= 4)


def _could_be_password(value: str, quoted: bool) -> bool:
    if not quoted and re.fullmatch(r"(?i)[a-z_]*(?:pass|pwd|hash|_)\w*|\w+[!?:]", value):  # a variable or a type
        return False
    return value.isascii() and bool(re.search(r"[A-Za-z]", value) and re.search(r"[0-9!@#$%^&*]", value))


def _private_keys(text: str) -> Iterator[Secret]:
    """Also where only a key's first or last lines are in view, as in a hunk."""
    markers = list(_KEY_MARKER.finditer(text))
    for before, after in pairwise([None, *markers, None]):
        opened, closed = bool(before and before[1] == "BEGIN"), bool(after and after[1] == "END")
        if not opened and not closed:
            continue
        start, end = before.end() if before else 0, after.start() if after else len(text)
        spans = [found.span() for found in _KEY_LINE.finditer(text, start, end)]
        spans = _adjoining(spans, start) if opened else _adjoining(spans[::-1], end)[::-1]
        if not spans:
            continue
        # A diff that replaces a key has the old one's last line in the middle.
        gaps = pairwise([*spans, (end, end)] if closed else spans)
        spans += [tail.span(1) for one, other in list(gaps) if (tail := _KEY_TAIL.fullmatch(text, one[1], other[0]))]
        whole = opened and closed and "..." not in text[start:end]
        varied = len(set("".join(text[slice(*span)] for span in spans))) >= 30
        certainty: Certainty = ("certain" if whole else "possible") if varied else "example"
        yield from (Secret(*span, PRIVATE_KEY if varied else EXAMPLE, certainty) for span in spans)


def _adjoining(spans: list[tuple[int, int]], edge: int) -> list[tuple[int, int]]:
    """The spans that follow one another from `edge`, in either direction, up to the first wide gap."""
    for index, span in enumerate(spans):
        near, far = span if span[0] >= edge else span[::-1]
        if abs(near - edge) > _KEY_GAP:
            return spans[:index]
        edge = far
    return spans
