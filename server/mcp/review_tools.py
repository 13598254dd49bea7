"""The review tools' names, arguments and descriptions. Only starting new work costs a call."""

from typing import Annotated, Any

from mcp.types import CallToolResult, InputRequiredResult
from pydantic import WithJsonSchema
from typing_extensions import TypedDict

from .calls import DEFAULT_WAIT_SECONDS, Call, handlers


class _TaskAnswer(TypedDict):
    task_id: str
    answer: Any


# Written out, because some hosts cannot follow a `$ref`.
TaskAnswer = Annotated[
    _TaskAnswer,
    WithJsonSchema(
        {
            "type": "object",
            "properties": {"task_id": {"type": "string"}, "answer": {"type": "object"}},
            "required": ["task_id", "answer"],
        }
    ),
]


async def review_pr(
    ctx: Call,
    pr: str = "",
    base: str = "",
    head: str = "",
    patch: str = "",
    engine: str = "auto",
    depth: str = "standard",
    focus: str = "",
    max_cost_usd: float = 0,
    interactive: bool = False,
    dry_run: bool = False,
    force: bool = False,
    wait_seconds: float = DEFAULT_WAIT_SECONDS,
) -> CallToolResult:
    """Review a change, then follow the result's `next`. Give `pr` (a pull request URL, owner/repo#123, or the
    absolute path of a git checkout or patch file) or `patch` (diff text). A checkout is compared from `base` to
    `head`; by default its branch and uncommitted work against the default branch. An identical request joins or
    reuses its review, unless `force`. `engine`: anthropic (needs the server's key), client (you answer its tasks:
    status needs_answers), rules (no model; never approves), or auto. `depth`: quick, standard or deep. `focus`: what
    to pay attention to. `max_cost_usd` lowers the cost cap. `interactive` asks your user questions first. `dry_run`
    only estimates the cost."""
    return await (await handlers(ctx)).review_pr(
        ctx,
        wait_seconds,
        pr=pr,
        base=base,
        head=head,
        patch=patch,
        engine=engine,
        depth=depth,
        focus=focus,
        max_cost_usd=max_cost_usd,
        interactive=interactive,
        dry_run=dry_run,
        force=force,
    )


async def get_review(
    ctx: Call,
    review_id: str,
    wait_seconds: float = DEFAULT_WAIT_SECONDS,
    format: str = "json",
    revision: int = 0,
    cursor: str = "",
) -> CallToolResult:
    """Wait for a review and return it; free. `format`: json, markdown (a report to show), sarif or html. `revision`
    gives an earlier one."""
    return await (await handlers(ctx)).get_review(ctx, review_id, wait_seconds, format, revision, cursor)


async def get_trace(ctx: Call, review_id: str, step: str = "", cursor: str = "") -> CallToolResult:
    """A review's steps, with timing, model, tokens, cost, tool calls and why each gate opened or closed. With `step`,
    that step's input and output."""
    return await (await handlers(ctx)).get_trace(review_id, step, cursor)


async def list_reviews(ctx: Call, repo: str = "", status: str = "", cursor: str = "") -> CallToolResult:
    """Stored reviews, newest first. `status`: queued, running, needs_answers, complete, awaiting_decision, failed or
    cancelled."""
    return await (await handlers(ctx)).list_reviews(repo, status, cursor)


async def get_evidence(ctx: Call, review_id: str, cursor: str = "") -> CallToolResult:
    """What you must read to answer a review's tasks: description, diff and surrounding code; free. Read it once,
    following `next_cursor` to the last page, and keep that page's `receipt` for submit_answers."""
    return await (await handlers(ctx)).get_evidence(review_id, cursor)


async def submit_answers(ctx: Call, review_id: str, answers: list[TaskAnswer], receipt: str = "") -> CallToolResult:
    """Answer a review's open `tasks`: follow each one's `instructions`, and give an `answer` that fits its `schema`.
    Pass the last `receipt` from get_evidence: code beyond it counts as unread and cannot be approved. Returns the
    next tasks or the finished review, usually within four rounds. A task whose role is person is a question for your
    user."""
    return await (await handlers(ctx)).submit_answers(ctx, review_id, answers, receipt)


async def revise_review(
    ctx: Call,
    review_id: str,
    contest: list[str] = [],  # noqa: B006
    drop: list[str] = [],  # noqa: B006
    notes: str = "",
    amend: bool = False,
) -> CallToolResult | InputRequiredResult:
    """On your user's word, `contest` findings (they are debated) or `drop` them, by id, such as ["F2"], with the
    reason in `notes`. Gives the next revision. A dropped finding is remembered for that repository. After a decision,
    needs `amend`."""
    return await (await handlers(ctx)).revise_review(
        ctx, review_id, contest=contest, drop=drop, notes=notes, amend=amend
    )


async def record_decision(
    ctx: Call,
    review_id: str,
    decision: str,
    notes: str = "",
    decided_by: str = "",
    revision: int = 0,
    amend: bool = False,
) -> CallToolResult | InputRequiredResult:
    """Record your user's final decision, in prgate only: approve, comment, request_changes, or discard (the review
    itself). Going against the verdict needs `notes`; changing a decision needs `amend`. `revision` is the one that
    they saw."""
    return await (await handlers(ctx)).record_decision(
        ctx, review_id, decision, notes=notes, decided_by=decided_by, revision=revision, amend=amend
    )


async def cancel_review(ctx: Call, review_id: str) -> CallToolResult:
    """Stop an unfinished review and its spending."""
    return await (await handlers(ctx)).cancel_review(review_id)


async def get_budget(ctx: Call) -> CallToolResult:
    """Calls left in this session and this hour, and today's spend; free."""
    return await (await handlers(ctx)).get_budget(ctx)


LOOKING = (get_review, get_trace, list_reviews, get_evidence, get_budget)
ACTING = (review_pr, submit_answers, revise_review, record_decision, cancel_review)
