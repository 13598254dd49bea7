"""The read tools' names, arguments and descriptions. Each call costs the session one."""

from mcp.types import CallToolResult

from .calls import Call, handlers


async def get_pull_request(ctx: Call, pr: str = "", review_id: str = "", cursor: str = "") -> CallToolResult:
    """Description, files, commits, checks, reviews, comments and linked issues of a change. `pr` is a pull request URL,
    owner/repo#123, or the path of a checkout or patch file. Every read tool costs one call of the session's budget, and
    takes `review_id` in place of `pr` or `repo` to read that review's own commits."""
    return await (await handlers(ctx)).reads.of_change(ctx, "get_pull_request", pr, review_id, cursor)


async def get_diff(ctx: Call, pr: str = "", path: str = "", review_id: str = "", cursor: str = "") -> CallToolResult:
    """The diff of a change (`pr` or `review_id`), or of one file or folder in it."""
    return await (await handlers(ctx)).reads.of_change(ctx, "get_diff", pr, review_id, cursor, path=path)


async def list_pull_requests(
    ctx: Call, repo: str = "", state: str = "open", review_id: str = "", cursor: str = ""
) -> CallToolResult:
    """Pull requests of a GitHub repository (owner/repo). `state`: open, closed or all."""
    return await (await handlers(ctx)).reads.of_repo(ctx, "list_pull_requests", repo, review_id, cursor, state=state)


async def read_file(
    ctx: Call,
    repo: str = "",
    path: str = "",
    ref: str = "",
    start_line: int = 0,
    end_line: int = 0,
    review_id: str = "",
    cursor: str = "",
) -> CallToolResult:
    """Numbered lines of a file, or a directory's entries. `repo` is owner/repo or a checkout's path. `ref` is a branch,
    tag or commit; with `review_id` it is head (the default) or base."""
    return await (await handlers(ctx)).reads.of_repo(
        ctx, "read_file", repo, review_id, cursor, path=path, ref=ref, start_line=start_line, end_line=end_line
    )


async def search_code(
    ctx: Call, query: str, repo: str = "", ref: str = "", path: str = "", review_id: str = "", cursor: str = ""
) -> CallToolResult:
    """Lines that hold `query` as text or match it as a regular expression, at any `ref`, optionally under `path`."""
    return await (await handlers(ctx)).reads.of_repo(
        ctx, "search_code", repo, review_id, cursor, query=query, ref=ref, path=path
    )


async def list_commits(
    ctx: Call, repo: str = "", ref: str = "", path: str = "", review_id: str = "", cursor: str = ""
) -> CallToolResult:
    """The newest commits at `ref`, optionally only those that touched `path`."""
    return await (await handlers(ctx)).reads.of_repo(ctx, "list_commits", repo, review_id, cursor, ref=ref, path=path)


async def get_commit(ctx: Call, sha: str, repo: str = "", review_id: str = "", cursor: str = "") -> CallToolResult:
    """One commit's message and diff."""
    return await (await handlers(ctx)).reads.of_repo(ctx, "get_commit", repo, review_id, cursor, sha=sha)


async def get_issue(ctx: Call, number: int, repo: str = "", review_id: str = "", cursor: str = "") -> CallToolResult:
    """A GitHub issue with its comments."""
    return await (await handlers(ctx)).reads.of_repo(ctx, "get_issue", repo, review_id, cursor, number=number)


TOOLS = (get_pull_request, get_diff, list_pull_requests, read_file, search_code, list_commits, get_commit, get_issue)
