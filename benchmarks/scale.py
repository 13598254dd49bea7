"""Many reviews at once, a change ten times the size, and a full database. Memory figures need Linux or macOS."""

import asyncio
import sqlite3
import sys
import tempfile
import time
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tests.support.world import Session

from .changes import Commits, made_up
from .rig import Rig, Row, require_whole, review

AT_ONCE = 100
MODEL_SECONDS = 5
STORED = 100_000
FLAT = 1.5  # the most that "flat" may grow, given the noise in timing a millisecond
# Linux's getrusage would count the parent's memory from before the exec.
MEASURED_SERVER = """
import atexit, pathlib, re, resource, sys
def peak():
    status = pathlib.Path("/proc/self/status")
    if status.exists():
        return int(re.search(r"VmHWM:\\s+(\\d+)", status.read_text())[1]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
atexit.register(lambda file=sys.argv.pop(): pathlib.Path(file).write_text(str(peak())))
from prgate.server.cli import main
main()
"""


@dataclass
class Measured:
    session: Session
    megabytes: float = 0  # the server's peak, known once it has ended


@asynccontextmanager
async def _measured(rig: Rig, **settings: object) -> AsyncGenerator[Measured]:
    report = Path(tempfile.mkdtemp(dir=rig.folder)) / "peak"
    async with rig.session([sys.executable, "-c", MEASURED_SERVER, "serve", str(report)], **settings) as session:
        measured = Measured(session)
        yield measured
    measured.megabytes = int(report.read_text()) / 2**20


async def many_at_once(rig: Rig, large: Commits) -> list[Row]:
    rows = []
    for name, commits in (("a 4-file change", made_up(rig.folder / "small", 4)), ("the large change", large)):
        pr = rig.serve(commits)
        async with _measured(rig, PRGATE_MAX_CONCURRENT_REVIEWS=AT_ONCE) as server:
            rig.anthropic.latency = 0
            await review(server.session, pr=pr)
            rig.anthropic.latency = MODEL_SECONDS
            one, many = await _time(server.session, pr, 1), await _time(server.session, pr, AT_ONCE)
        rig.anthropic.calls.clear()
        result = f"{many:.1f} s against {one:.1f} s for one: {many / one:.2f} times, {server.megabytes:.0f} MB"
        met = many <= 2 * one and server.megabytes < 500
        rows.append(Row(f"{AT_ONCE} reviews at once of {name}", result, "2 times, 500 MB", met))
    return rows


async def ten_times(rig: Rig) -> list[Row]:
    figures = []
    for files in (40, 400):
        pr = rig.serve(made_up(rig.folder / f"files-{files}", files))
        async with _measured(rig, PRGATE_MAX_COST_USD=100) as server:
            await review(server.session, pr=pr)
            seconds = median([await _time(server.session, pr, 1) for _ in range(3)])
        figures.append((seconds, server.megabytes))
    (seconds, memory), (more_seconds, more_memory) = figures
    result = f"{seconds:.2f} s to {more_seconds:.2f} s, {memory:.0f} MB to {more_memory:.0f} MB"
    met = more_seconds <= 10 * seconds and more_memory <= 10 * memory
    return [Row("From 2,880 lines to 28,800", result, "10 times", met)]


async def full_database(rig: Rig) -> list[Row]:
    pr, home = rig.serve(made_up(rig.folder / "stored", 4)), rig.folder / "home"
    async with rig.session(PRGATE_HOME=home) as session:
        review_id = (await review(session, pr=pr))["review_id"]
        figures = []
        for first, last in ((1, 100), (100, STORED)):
            _copy_review(home / "prgate.db", review_id, first, last)
            figures.append(
                (await _typical(session, "list_reviews"), await _typical(session, "get_review", review_id=review_id))
            )
    (listing, fetching), (full_listing, full_fetching) = figures
    result = f"listing {listing:.1f} to {full_listing:.1f} ms, fetching {fetching:.1f} to {full_fetching:.1f} ms"
    met = full_listing <= FLAT * listing and full_fetching <= FLAT * fetching
    return [Row(f"From 100 stored reviews to {STORED:,}", result, "flat", met)]


async def _time(session: Session, pr: str, count: int) -> float:
    started = time.perf_counter()
    for result in await asyncio.gather(*(review(session, pr=pr, force=True) for _ in range(count))):
        require_whole(result)
    return time.perf_counter() - started


async def _typical(session: Session, tool: str, **arguments: str) -> float:
    times = []
    for _ in range(100):
        started = time.perf_counter()
        await getattr(session, tool)(**arguments)
        times.append(time.perf_counter() - started)
    return median(times) * 1000


def _copy_review(database: Path, review_id: str, first: int, last: int) -> None:
    """Copies the rows that listing and fetching read; the journal's steps are left out, to spare the disk."""
    numbers = "WITH RECURSIVE n(i) AS (SELECT ?2 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?3)"
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, key in (("reviews", "id"), ("revisions", "review_id"), ("model_calls", "review_id")):
            names = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            others = ", ".join(name for name in names if name not in (key, "id", "seq"))
            connection.execute(
                f"{numbers} INSERT INTO {table} ({key}, {others}) "
                f"SELECT printf('%012x', i), {others} FROM n, {table} WHERE {key} = ?1",
                (review_id, first, last),
            )
