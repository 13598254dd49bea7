"""Progress on stderr: live on a terminal, and plain lines anywhere else."""

import os
import sys
from collections.abc import Generator
from contextlib import contextmanager

from ...pipeline.reports.layout import dollars
from ...pipeline.service.reviews import Progress
from ...pipeline.trace import Step
from .streams import note


@contextmanager
def showing_progress() -> Generator[Progress]:
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        from .terminal import live_progress

        with live_progress() as progress:
            yield progress
    else:
        yield _plain_lines()


def _plain_lines() -> Progress:
    told: set[tuple[str, str]] = set()

    async def tell(steps: list[Step]) -> None:
        for step in steps:
            if step.kind != "gate" and (step.step, step.status) not in told:
                told.add((step.step, step.status))
                note(_line(step))

    return tell


def _line(step: Step) -> str:
    took = f" in {step.seconds:.1f} s" if step.status == "done" else ""
    cost = f", {dollars(step.cost_usd)}" if step.cost_usd and step.status != "running" else ""
    why = f" ({' '.join(step.why.split())})" if step.status in ("failed", "skipped") else ""
    return f"{step.step}: {step.status}{took}{cost}{why}"
