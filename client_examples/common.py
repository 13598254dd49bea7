"""What the example clients share: calling a tool, waiting for a review, and printing its report."""

import argparse
import io
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, MCPError, StdioServerParameters
from mcp.types import CallToolResult, TextContent

Json = dict[str, Any]


class RefusedError(Exception):
    """A refusal, in one sentence that names the cause and the remedy."""


def local_server() -> StdioServerParameters:
    """`prgate serve`, from this Python. A server on stdio sees only the environment that it is given."""
    return StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "prgate.server", "serve", "--log-level", "warning"],
        env=dict(os.environ),
    )


def text_of(result: CallToolResult) -> str:
    return "\n".join(block.text for block in result.content if isinstance(block, TextContent))


async def call(client: Client, tool: str, **arguments: Any) -> Json:
    """The structured result; for a tool that gives only text, `{"text": ...}`."""
    result = await client.call_tool(tool, arguments, progress_callback=_tell)
    if result.is_error:
        raise RefusedError(text_of(result))
    return result.structured_content or {"text": text_of(result)}


async def _tell(done: float, total: float | None, message: str | None) -> None:
    print(f"... {message}", file=sys.stderr)


async def settled(client: Client, review: Json) -> Json:
    """No call takes over 50 s, so a long review is polled."""
    while review["status"] in ("queued", "running"):
        review = await call(client, "get_review", review_id=review["review_id"])
    if review["status"] in ("failed", "cancelled"):
        raise RefusedError(review["error"] or "The review was cancelled.")
    return review


async def print_report(client: Client, review: Json) -> None:
    pages, cursor = list[str](), ""
    while cursor or not pages:
        page = await call(client, "get_review", review_id=review["review_id"], format="markdown", cursor=cursor)
        pages.append(page["report"])
        cursor = page["next_cursor"]
    print("".join(pages).rsplit("\n**Next:**", 1)[0])  # that line is for an agent


async def review_and_decide(client: Client, options: argparse.Namespace) -> None:
    review = await settled(client, await call(client, "review_pr", **subject(options.pr), engine=options.engine))
    if review["status"] == "needs_answers":
        raise RefusedError("The server has no key and wants a model's answers: use agent_loop.py, or --engine rules.")
    await print_report(client, review)
    trace = await call(client, "get_trace", review_id=review["review_id"])
    print("Steps:", ", ".join(step["step"] for step in trace["steps"] if step["kind"] != "gate"), end="\n\n")
    if not options.decide:
        print("To record your decision (approve, comment or request-changes), run for example:")
        print(f"  {_prgate()} decide {review['review_id']} request-changes --notes 'Why'")
        return
    # Naming the revision makes sure that the decision is about what was read.
    details = {"decision": options.decide, "notes": options.notes, "revision": review["revision"]}
    decided = await call(client, "record_decision", review_id=review["review_id"], **details)
    print("Recorded: {decision}, by {decided_by}".format(**decided["decision"]))


def subject(pr: str) -> Json:
    """A patch file is sent as text, since the server may be on another machine."""
    if os.path.isfile(pr):  # noqa: PTH113 - unlike pathlib's, it accepts any text
        return {"patch": Path(pr).read_bytes().decode(errors="replace")}
    return {"pr": pr}


def _prgate() -> str:
    script = Path(sys.executable).with_name("prgate")
    return str(script.relative_to(Path.cwd()) if script.is_relative_to(Path.cwd()) else script)


def review_arguments(description: str | None, engine: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("pr", help="a pull request URL, owner/repo#123, a git checkout or a patch file")
    parser.add_argument("--engine", default=engine, choices=["auto", "anthropic", "rules"])
    parser.add_argument("--decide", metavar="DECISION", help="approve, comment, request_changes or discard")
    parser.add_argument("--notes", default="", help="needed to go against the verdict")
    return parser


def run(main: Callable[[], Awaitable[None]]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    ending = None
    try:
        anyio.run(main)
    except* RefusedError as refusals:
        ending = str(first_error(refusals))
    except* MCPError as failures:
        ending = f"The server did not answer ({first_error(failures)}): `prgate doctor` may say why."
    except* KeyboardInterrupt:
        ending = "Stopped; the same request carries on from the last finished step."
    sys.exit(ending)


def first_error(error: BaseException) -> BaseException:
    """The SDK's task groups wrap whatever is raised inside a client."""
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
