"""The command line, run in this process or in its own."""

import io
import json
import logging
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from prgate.server.cli.app import invoke

ROOT = Path(__file__).resolve().parents[2]
PRGATE = [sys.executable, "-m", "prgate.server"]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class _Stream(io.TextIOWrapper):
    def __init__(self, content=b"", *, terminal=False, encoding="utf-8"):
        super().__init__(io.BytesIO(content), encoding=encoding, write_through=True)
        self._terminal = terminal

    def isatty(self):
        return self._terminal

    def text(self):
        return self.buffer.getvalue().decode(self.encoding)


def prgate(*arguments, stdin=b"", terminal=False, encoding="utf-8"):
    """In this process, so not from an async test. With `terminal`, all three streams claim to be one."""
    streams = {
        "stdin": _Stream(stdin.encode() if isinstance(stdin, str) else stdin, terminal=terminal),
        "stdout": _Stream(terminal=terminal, encoding=encoding),
        "stderr": _Stream(terminal=terminal),
    }
    own = logging.getLogger("prgate")
    level = own.level
    with pytest.MonkeyPatch.context() as patch:
        for name, stream in streams.items():
            patch.setattr(sys, name, stream)
        patch.setattr(logging.getLogger(), "handlers", [])
        patch.setenv("TERM", "xterm")
        patch.setenv("COLUMNS", "100")
        code = invoke([str(argument) for argument in arguments])
    own.setLevel(level)
    return Ran(code, streams["stdout"].text(), streams["stderr"].text())


def run(*command, cwd=None, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, encoding="utf-8", timeout=120, check=False
    )
    return Ran(done.returncode, done.stdout, done.stderr)
