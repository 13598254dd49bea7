"""Both stand-ins, a repository with one pull request, and real MCP clients of the product."""

import os
import re
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from prgate.server.mcp.server import build_server
from prgate.server.settings import load_settings

from .model import Asked, Model

PR = "o/r#1"
BASE_FILES = {"app.py": "def mean(values):\n    return 0\n", "README.md": "# Means\n\nComputes teh mean.\n"}
BUGGY = {"app.py": "def mean(values):\n    total = sum(values)\n    count = len(values)\n    return total / count\n"}
TYPO = {"README.md": "# Means\n\nComputes the mean.\n"}


class ToolFailedError(Exception):
    pass


class Session:
    """`await session.review_pr(pr=...)` gives the structured result, or the text where there is none."""

    def __init__(self, client):
        self.client = client

    def __getattr__(self, tool):
        async def call(**arguments):
            result = await self.client.call_tool(tool, arguments)
            if result.is_error:
                raise ToolFailedError(result.content[0].text)
            return result.structured_content or result.content[0].text

        return call

    async def steps(self, review):
        return {step["step"]: step for step in (await self.get_trace(review_id=review["review_id"]))["steps"]}

    async def read_evidence(self, review):
        """Every page, and the last receipt."""
        pages, cursor = [], ""
        while not pages or cursor:
            pages.append(await self.get_evidence(review_id=review["review_id"], cursor=cursor))
            cursor = next_cursor(pages[-1])
        return pages, re.findall(r"^receipt: (\S+)$", pages[-1], re.MULTILINE)[-1]

    async def answer_all(self, review, model, receipt=None):
        """Play the caller's model until no task is open."""
        if receipt is None:
            _, receipt = await self.read_evidence(review)
        while review["status"] == "needs_answers":
            answers = [{"task_id": task["task_id"], "answer": model(Asked(task))} for task in review["tasks"]]
            review = await self.submit_answers(review_id=review["review_id"], answers=answers, receipt=receipt)
        return review


def next_cursor(text):
    match = re.search(r"\nnext_cursor: (\S+)\Z", text)
    return match[1] if match else ""


class World:
    def __init__(self, repo, github, anthropic, monkeypatch):
        self.repo, self.github, self.anthropic = repo, github, anthropic
        self.model = Model()
        self._monkeypatch = monkeypatch
        github.add_repo("o/r", repo.path)
        self.configure(GITHUB_API_URL=github.url, ANTHROPIC_BASE_URL=anthropic.url, ANTHROPIC_API_KEY="test-key")

    def configure(self, **variables):
        """Set environment variables for the servers started after this; an empty one counts as unset."""
        for name, value in variables.items():
            self._monkeypatch.setenv(name, str(value))

    def script(self, **scripts):
        self.model = Model(**scripts)
        return self.model

    def push(self, files, branch="feature"):
        """Commit to a branch that starts from `main`."""
        self.repo.git("switch", "-q", *([] if self.repo.git("branch", "--list", branch) else ["-c"]), branch)
        sha = self.repo.commit(files)
        self.repo.git("switch", "-q", "main")
        return sha

    def open_pull(self, files=BUGGY, number=1, **fields):
        branch = "feature" if number == 1 else f"feature-{number}"
        self.push(files, branch)
        return self.github.add_pull(
            "o/r", number, **{"base": "main", "head": branch, "title": "Compute the mean"} | fields
        )

    @asynccontextmanager
    async def session(self, *, stdio=False, **client_options):
        """A new server, in this process or in its own, and a client of it."""
        server = stdio_server() if stdio else build_server(load_settings())
        try:
            async with Client(server, **client_options) as client:
                yield Session(client)
        except BaseExceptionGroup as group:
            while isinstance(group, BaseExceptionGroup):
                group = group.exceptions[0]
            raise group from None

    async def review(self, files=BUGGY, **arguments):
        """Open a pull request and review it: the result, and its steps by key."""
        self.open_pull(files)
        async with self.session() as session:
            review = await session.review_pr(pr=PR, **arguments)
            return review, await session.steps(review)


def stdio_server():
    return StdioServerParameters(command=sys.executable, args=["-m", "prgate.server", "serve"], env=dict(os.environ))
