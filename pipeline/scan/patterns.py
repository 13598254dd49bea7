"""Dangerous calls and personal data in logs. These are leads for a model to check, never facts."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...tools.changes import DiffLine, FileDiff
from ..document import Finding, Severity
from .model import Concern

LINE_CHARS = 500  # bounds the time that any pattern takes on one line
_CALL_LINES = 8


class _Call(NamedTuple):
    extensions: str  # empty for any language
    hints: tuple[str, ...]  # a line without one of these is not worth the pattern's time
    pattern: str
    concern: Concern


def _danger(severity: Severity, confidence: float, title: str, problem: str, suggestion: str) -> Concern:
    return Concern("security.dangerous-calls", severity, confidence, title, problem, suggestion)


_EVAL = _danger(
    "high",
    0.5,
    "Code is evaluated from a variable",
    "If outside input reaches this value, it runs as code.",
    "Parse the value as data, or choose from a fixed set of actions.",
)
_SHELL = _danger(
    "high",
    0.5,
    "A shell command is built from a variable",
    "If outside input reaches this command, it can run other commands.",
    "Pass the program and its arguments as a list, without a shell.",
)
_SQL = _danger(
    "high",
    0.5,
    "SQL is built by string formatting",
    "If outside input reaches this query, it can change the statement.",
    "Pass the values as bound parameters.",
)
_DESERIALISE = _danger(
    "medium",
    0.5,
    "Unsafe deserialisation",
    "This loader can construct any object, so untrusted data can run code.",
    "Use a data-only format or the safe loader.",
)
_TLS = _danger(
    "medium",
    0.7,
    "TLS verification is turned off",
    "Anyone on the network path can impersonate the server.",
    "Keep verification on, and trust a private authority's certificate if you need one.",
)
_HTML = _danger(
    "medium",
    0.4,
    "A variable is inserted as HTML",
    "If outside input reaches this value, it can run script in the page.",
    "Insert it as text, or sanitise it first.",
)
_LOGGED = Concern(
    "data.logs",
    "medium",
    0.5,
    "Personal data or a credential may be logged",
    "Logs are kept longer and read more widely than the data that this call writes to them.",
    "Log an opaque id, or redact the value.",
)

_JAVASCRIPT = "js jsx mjs cjs ts tsx vue svelte html"
_NOT_LITERAL = r"""\((?!\s*(?:"[^"$#]*"|'[^']*'|`[^`$]*`)?\s*[,)])"""
_STATEMENT = r"(?i:select\b.*\bfrom|insert into|update\b.*\bset|delete from)\b"
_CALLS = (
    _Call("py", ("eval(", "exec("), rf"(?<![\w.])(?<!def )(?:eval|exec){_NOT_LITERAL}", _EVAL),
    _Call(
        f"{_JAVASCRIPT} php rb", ("eval(", "new Function("), rf"(?<![\w.$>])(?:eval|new Function){_NOT_LITERAL}", _EVAL
    ),
    _Call("py", ("os.system", "os.popen"), rf"\bos\.(?:system|popen){_NOT_LITERAL}", _SHELL),
    _Call("py", ("shell",), r"""^(?!.*\(\s*(?:"[^"]*"|'[^']*'),\s*shell).*?\b(?P<at>shell ?= ?True)""", _SHELL),
    _Call(
        _JAVASCRIPT,
        ("exec",),
        r"""(?:(?<![\w.])|child_process\.)exec(?:Sync)?\((?:`[^`]*\$\{|["'].*["'] ?\+)""",
        _SHELL,
    ),
    _Call("go", ("exec.Command",), r'exec\.Command\w*\(.*sh", "-c", (?!"[^"]*"\))', _SHELL),
    _Call("java kt", (".exec(",), r"getRuntime\(\)\.exec\(.*\+", _SHELL),
    _Call(
        "php rb",
        ("system(", "exec(", "passthru("),
        r"(?<![\w.>])(?:system|(?:shell_)?exec|passthru)\(.*(?:\$|#\{)",
        _SHELL,
    ),
    _Call(
        "",
        ("xec", "uery", "raw("),
        r"\b(?:[eE]xec(?:ute)?|[qQ]uery|raw)\w*\((?:ctx, )?(?:"
        rf"""f["']+\s*{_STATEMENT}.*\{{|`\s*{_STATEMENT}.*\$\{{|fmt\.Sprintf\(.\s*{_STATEMENT}.*%[sv]"""
        rf"""|["']\s*{_STATEMENT}.*(?:["'] ?(?:[+%] ?[\w(]|\.format\()|#\{{))""",
        _SQL,
    ),
    _Call(
        "py",
        (".load", "unsafe_load"),
        r"\b(?:(?:pickle|marshal|dill)\.loads?|yaml\.(?:unsafe_)?load)\((?!.*Safe)",
        _DESERIALISE,
    ),
    _Call(
        "java kt php rb",
        ("ObjectInputStream", "unserialize", "Marshal"),
        r"new ObjectInputStream\(|\bunserialize\(\$|Marshal\.load\(",
        _DESERIALISE,
    ),
    _Call(
        "",
        ("erify", "rejectUnauthorized", "accept_invalid"),
        r"\bverify=False|InsecureSkipVerify(?::| =) +true|rejectUnauthorized: ?false|danger_accept_invalid_certs\(true",
        _TLS,
    ),
    _Call(
        _JAVASCRIPT,
        ("nnerHTML",),
        r"(?:\.innerHTML ?\+?= ?(?:`.*\$\{|.*\+ ?\w|\w)"
        r"""|dangerouslySetInnerHTML=(?!.*__html: ["']))(?!.*(?i:sanitiz|escape))""",
        _HTML,
    ),
)
_LOG_HINTS = ("log", "Log", "LOG", "print", "Print")
_LOG_CALL = re.compile(
    r"(?i)(?:(?:\b|_)(?:s?log|logger|logging|logrus|console)(?:\(\))?(?:\.|::)"
    r"(?:log|trace|debug|info|warn|error|exception|critical|fatal|print)\w{0,12}|\bprint(?:ln|f)?)!?\("
)
_PERSONAL = re.compile(
    r"(?i)(?<![a-z])(?:[a-z]{0,12})(?:e_?mail(?:_?address)?|phone_?(?:number)?|(?<![a-z])(?:ssn|dob|iban|cvv)|password"
    r"|passwd|passport(?:_?number)?|date_?of_?birth|birth_?date|credit_?card|card_?number|(?:home|street)_?address"
    r"|social_?security_?number|api_?key|(?:access|refresh|auth)_?token|client_?secret)\b(?!\.(?:id|length)|\([^)])"
)
_HARMLESS_USE = re.compile(
    r"(?i)\b(?:\w{0,20}(?:mask|redact|hash|anonymi)\w{0,20}|len|bool|type)\([^()]*\)|\b(?:has|is|masked|hashed|send)_?\w+"
    r"|!!?[\w.]+|[\w.]+ (?:is not|is|[!=]==?) |\w+=(?!=)(?![}!])"
)
_STRING = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`""")
_INSIDE_STRING = re.compile(r"""\{([^{}]*)\}|\$(\w+)""")


def is_comment(text: str) -> bool:
    return text.lstrip().startswith(("#", "//", "/*", "* ", "<!--", "-- "))


def new_lines(file: FileDiff) -> list[DiffLine]:
    """Added lines, less comments and what was only moved or indented."""
    removed = {line[1:].strip() for hunk in file.hunks for line in hunk.lines if line.startswith("-")}
    return [line for line in file.added_lines() if line.text.strip() not in removed and not is_comment(line.text)]


def risky_code(file: FileDiff) -> Iterator[Finding]:
    lines = new_lines(file)
    everything = "\n".join(line.text for line in lines)
    extension = file.path.rpartition(".")[2].lower()
    for call in _CALLS:
        if not call.extensions or extension in call.extensions.split():
            for line in _holding(call.hints, lines, everything):
                found = re.search(call.pattern, line.text[:LINE_CHARS])
                if found and _is_code(line.text[: found.start(found.lastgroup or 0)]):
                    yield call.concern.at(file.path, line, found.start())
    yield from _logged(file, lines, _holding(_LOG_HINTS, lines, everything))


def _holding(hints: Sequence[str], lines: list[DiffLine], everything: str) -> list[DiffLine]:
    return sorted({line for hint in hints if hint in everything for line in lines if hint in line.text})


def _is_code(before: str) -> bool:
    """Whether what follows `before` is outside strings and comments."""
    return not re.search(r"""["'`]|\s(?:#|//)""", _STRING.sub("", before))


def _logged(file: FileDiff, new: list[DiffLine], candidates: list[DiffLine]) -> Iterator[Finding]:
    by_number = {line.new: line for line in new}
    for first in candidates:
        call = _LOG_CALL.search(first.text[:LINE_CHARS])
        if not call or not _is_code(first.text[: call.start()]):
            continue
        depth = 1
        for number in range(first.new, first.new + _CALL_LINES):
            if depth <= 0 or not (line := by_number.get(number)):
                break
            values = _STRING.sub(_interpolated, line.text[call.end() if line is first else 0 : LINE_CHARS])
            if _PERSONAL.search(_HARMLESS_USE.sub(" ", values)):
                yield _LOGGED.at(file.path, line)
                break
            depth += values.count("(") - values.count(")")


def _interpolated(string: re.Match[str]) -> str:
    """A message that mentions a password is harmless; only what is put into it counts."""
    if string.string[: string.start()].endswith(("[", ".get(")):
        return string[0][1:-1]
    return " ".join((braced or named).rstrip("=") for braced, named in _INSIDE_STRING.findall(string[0]))
