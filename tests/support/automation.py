"""The command line, run in this process from an async test."""

import shlex
from typing import NamedTuple

from anyio import to_thread

from prgate.server.cli.app import invoke


class Ended(NamedTuple):
    code: int
    out: str
    err: str


async def command(capsys, line):
    code = await to_thread.run_sync(invoke, shlex.split(line))
    return Ended(code, *capsys.readouterr())
