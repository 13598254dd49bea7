"""The ways in which a command can end."""

from enum import IntEnum

TRACEBACK_ADVICE = "run it again with PYTHONDEVMODE=1 for the details"


class Exit(IntEnum):
    FINISHED = 0
    FAILED = 1
    BAD_USAGE = 2
    VERDICT = 3
    INTERRUPTED = 130


class StoppedError(Exception):
    """Ctrl-C, with a sentence on how to carry on."""
