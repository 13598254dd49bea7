"""Many reviews through servers that share one database and are killed at random, while both stand-ins fail.

    python -m benchmarks.soak [--reviews 1000] [--processes 8] [--minutes 30]

Exits with 1 if a review was lost or stuck, a cap was passed, a lock error or a crash was seen, or a change was
approved that should not have been. The model is scripted and its prices are simulated.
"""

import argparse
import random
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from typing import Any

import anyio
import httpx2
from mcp.shared.exceptions import MCPError

from tests.support.anthropic_api import Reply, Request
from tests.support.model import finding
from tests.support.servers import ServerProcess, connect, query
from tests.support.standalone import open_world
from tests.support.world import BUGGY, TYPO, ToolFailedError, World

CHANGES = {"buggy": BUGGY, "sound": {"app.py": "def mean(values):\n    return 0.0\n"}, "typo": TYPO}
CAPS_USD = (0.15, 0.4, 2.0)  # the first two are tight once a call or two has been cut off
DAILY_CAP_USD = 20.0
CALLERS = 100  # each is used until its daily cap gets in the way
CLIENTS_PER_PROCESS = 6
FAULT_RATE = 0.1
MOST_REVIEWS_BETWEEN_KILLS = 15  # not seconds, so that a slow machine runs the same test
ROUNDING_USD = 1e-6
CALLER = "json_extract(job, '$.caller')"


class Soak:
    def __init__(self, world: World, reviews: int, seed: int) -> None:
        self.world, self.random = world, random.Random(seed)
        self.changes = {number: self.random.choice(list(CHANGES)) for number in range(1, reviews + 1)}
        self.servers: list[ServerProcess] = []
        self.started: list[ServerProcess] = []
        self.promised: set[str] = set()  # every id that a client was given
        self.finished: dict[int, dict[str, Any]] = {}
        self.errors: list[str] = []
        self.caller = 0

    def prepare(self) -> None:
        world = self.world
        for branch, files in CHANGES.items():
            world.push(files, branch)
        for number, branch in self.changes.items():
            world.github.add_pull("o/r", number, head=branch, title=f"Soak change {number}.")
        world.script(
            triage={"risk": "low", "specialists": {"tests": 0.9}}, correctness=find_the_bug, verifier=read_and_confirm
        )
        git = world.github.repos["o/r"].git
        git.object = cache(git.object)  # no branch moves, and the stand-in looks up every pull request's head
        world.anthropic.latency = 0.2
        world.anthropic.fault_rate = world.github.fault_rate = FAULT_RATE
        world.configure(
            PRGATE_HTTP_TOKENS=",".join(f"{n}:token-{n}" for n in range(CALLERS)),
            PRGATE_DAILY_COST_USD=DAILY_CAP_USD,
            PRGATE_CALL_BUDGET=10**6,
            PRGATE_HOURLY_CALL_CEILING=10**6,
        )

    async def run(self, processes: int, seconds: float, stack: ExitStack) -> None:
        self.servers = [await self.start(stack) for _ in range(processes)]
        waiting = iter(self.changes)
        with anyio.move_on_after(seconds):
            async with anyio.create_task_group() as chaos:
                chaos.start_soon(self.kill_at_random, stack)
                async with anyio.create_task_group() as clients:
                    for _ in range(processes * CLIENTS_PER_PROCESS):
                        clients.start_soon(self.work_through, waiting)
                chaos.cancel_scope.cancel()

    async def start(self, stack: ExitStack) -> ServerProcess:
        self.started.append(server := stack.enter_context(ServerProcess()))
        await server.url()
        return server

    async def kill_at_random(self, stack: ExitStack) -> None:
        while True:
            due = len(self.finished) + self.random.randint(1, MOST_REVIEWS_BETWEEN_KILLS)
            while len(self.finished) < due:
                await anyio.sleep(self.random.random())
            self.servers.pop(self.random.randrange(len(self.servers))).kill()
            self.servers.append(await self.start(stack))

    async def work_through(self, waiting: Iterator[int]) -> None:
        for number in waiting:
            request = {"pr": f"o/r#{number}", "max_cost_usd": self.random.choice(CAPS_USD)}
            review = None
            while not review or review["status"] != "complete":
                # As `next` advises: poll one that is under way, and repeat the request for one that failed.
                if review and review["status"] != "failed":
                    review = await self.call("get_review", review_id=review["review_id"]) or review
                else:
                    review = await self.call("review_pr", **request, wait_seconds=0)
                if review:
                    self.promised.add(review["review_id"])
                    self.errors += filter(None, [review["error"]])
            self.finished[number] = review
            if "daily cost cap" in str(review):
                self.move_past(query(f"SELECT {CALLER} FROM reviews WHERE id = ?", review["review_id"])[0][0])

    def move_past(self, spent_caller: str) -> None:
        self.caller = max(self.caller, int(spent_caller) + 1)

    async def call(self, tool: str, **arguments: object) -> dict[str, Any] | None:
        caller = self.caller
        try:
            async with connect(await self.random.choice(self.servers).url(), f"token-{caller}") as session:
                return await getattr(session, tool)(**arguments)
        except ToolFailedError as refusal:
            self.errors.append(str(refusal))
            if "daily cost cap" in str(refusal):
                self.move_past(str(caller))
        except (MCPError, httpx2.HTTPError):
            pass  # the server was killed
        await anyio.sleep(0.2)
        return None

    def violations(self) -> dict[str, int]:
        stored = query(f"SELECT id, status, json_extract(job, '$.origin.number'), {CALLER} FROM reviews")
        by_review, by_caller = self.bills({number: caller for _, _, number, caller in stored})
        said = [*self.errors, *(line for server in self.started for line in server.log.splitlines())]
        return {
            "lost": len(self.promised - {row[0] for row in stored}),
            "stuck": len(
                self.changes.keys() - self.finished.keys() | {row[2] for row in stored if row[1] != "complete"}
            ),
            "run twice": len(stored) - len({row[2] for row in stored}),
            "over its cap": sum(
                max(by_review[number], review["cost"]["usd"]) > review["cost"]["cap_usd"] + ROUNDING_USD
                for number, review in self.finished.items()
            ),
            "billed more than reported": sum(
                by_review[number] > review["cost"]["usd"] + ROUNDING_USD for number, review in self.finished.items()
            ),
            "callers over the daily cap": sum(usd > DAILY_CAP_USD + ROUNDING_USD for usd in by_caller.values()),
            "lock errors": sum(bool(re.search(r"\blocked\b", line)) for line in said),
            "crashes": sum(bool(re.search("Traceback|met a bug|Error executing tool", line)) for line in said)
            + sum(server.process.exitcode == 1 for server in self.started),
            "false approvals": sum(self.is_false_approval(number, review) for number, review in self.finished.items()),
            "damaged pages": len(set(query("PRAGMA integrity_check")) - {("ok",)}),
        }

    def bills(self, callers: dict[int, str]) -> tuple[dict[int, float], dict[str, float]]:
        """By the stand-in's own books."""
        by_review, by_caller = defaultdict[int, float](float), defaultdict[str, float](float)
        for call in self.world.anthropic.calls:
            number = int(re.findall(r"Soak change (\d+)\.", call.request.text)[0])
            by_review[number] += call.usd
            by_caller[callers[number]] += call.usd
        return by_review, by_caller

    def is_false_approval(self, number: int, review: dict[str, Any]) -> bool:
        unread = review["gaps"] or any(file["coverage"] != "reviewed" for file in review["files"])
        unchecked = self.changes[number] == "sound" and "correctness" not in review["specialists"]
        return review["verdict"] == "APPROVE" and bool(self.changes[number] == "buggy" or unread or unchecked)

    def figures(self) -> dict[str, object]:
        [(taken_over,)] = query("SELECT count(*) FROM reviews WHERE attempt > 1")
        verdicts = Counter(f"{self.changes[number]} {review['verdict']}" for number, review in self.finished.items())
        return {
            "reviews finished": len(self.finished),
            "servers killed": sum(server not in self.servers for server in self.started),
            "reviews taken over or retried": taken_over,
            "model calls": len(self.world.anthropic.calls),
            "GitHub requests": len(self.world.github.requests),
            "callers who met the daily cap": self.caller,
            "billed, simulated": f"${self.world.anthropic.billed:.2f}",
            "counted against caps": f"${sum(review['cost']['usd'] for review in self.finished.values()):.2f}",
            **dict(sorted(verdicts.items())),
            **Counter(f"error: {re.sub(r'[0-9]+', 'N', error)[:70]}" for error in self.errors),
        }


def find_the_bug(request: Request) -> dict[str, Any]:
    return {"findings": [finding()] if "total / count" in request.text else []}


def read_and_confirm(request: Request) -> Reply | dict[str, Any]:
    if not request.tool_results:
        return Reply(tool_calls=[("read_file", {"path": "app.py"})])
    return {"rulings": [{"finding_id": "F1", "ruling": "confirmed"}]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"reviews": 1000, "processes": 8, "minutes": 30, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with open_world() as world, ExitStack() as stack:
        soak, began = Soak(world, options.reviews, options.seed), time.monotonic()
        soak.prepare()
        anyio.run(soak.run, options.processes, options.minutes * 60, stack)
        violations = soak.violations()
        for name, value in {"seconds": round(time.monotonic() - began), **soak.figures(), **violations}.items():
            print(f"{name:<32} {value}")
    sys.exit(any(violations.values()))


if __name__ == "__main__":
    main()
