"""Results go to stdout or a file, and everything else to stderr. No untrusted text reaches a terminal raw."""

import io
import os
import sys
from contextlib import suppress
from pathlib import Path

from ...tools.errors import AccessError, BadInputError, NotFoundError, TooLargeError
from ...tools.limits import Limits

STANDARD = "-"


def prepare_streams() -> None:
    """A pipe gets UTF-8 whatever the locale; a console gets what it can show."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed before the start
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    stdout = sys.stdout
    if isinstance(stdout, io.TextIOWrapper):
        if stdout.isatty():
            stdout.reconfigure(errors="replace")
        else:
            stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def goes_to_terminal(output: Path | None = None) -> bool:
    return _file(output) is None and sys.stdout.isatty()


def write(text: str, output: Path | None = None) -> None:
    """A result, as it is; only on a terminal are control characters spelled out."""
    file = _file(output)
    try:
        if file:
            file.write_text(text, encoding="utf-8", errors="replace", newline="\n")
        else:
            sys.stdout.write(_printable(text) if sys.stdout.isatty() else text)
            sys.stdout.flush()
    except BrokenPipeError:
        pass  # the reader has had enough, as `head` does; the exit code still tells the verdict
    except OSError as error:
        raise AccessError(f"Cannot write to {file or 'stdout'} ({error.strerror}): choose another place.") from None


def write_markdown(markdown: str, output: Path | None = None) -> None:
    """A result, drawn on a terminal and raw anywhere else."""
    if goes_to_terminal(output):
        from .terminal import draw_markdown

        draw_markdown(markdown)
    else:
        write(markdown, output)


def note(line: str, end: str = "\n") -> None:
    with suppress(OSError):  # nobody is listening, which is no reason to stop a review
        print(_printable(line), end=end, file=sys.stderr, flush=True)


def read_input(source: str, what: str) -> bytes:
    """The bytes of a file, or of standard input for `-`."""
    limit = Limits().patch_bytes
    try:
        if source != STANDARD:
            with Path(source).open("rb") as file:
                content = file.read(limit + 1)
        elif sys.stdin and not sys.stdin.isatty():
            content = sys.stdin.buffer.read(limit + 1)
        else:
            raise BadInputError(f"Nothing is piped to standard input: pipe {what} in, or name a file.")
    except FileNotFoundError:
        raise NotFoundError(f"There is no file {source}: check the path.") from None
    except OSError as error:
        raise AccessError(f"Cannot read {source} ({error.strerror}): name a readable file with {what}.") from None
    if len(content) > limit:
        raise TooLargeError(f"The input is over the limit of {limit:,} bytes: split it.")
    return content


def _file(output: Path | None) -> Path | None:
    return None if output is None or str(output) == STANDARD else output


def _printable(text: str) -> str:
    from ...pipeline.reports.escaping import printable

    return printable(text)
