"""Changes and scripts that the tests of the pipeline share."""

from .anthropic_api import Reply
from .model import role_of

SPECIALISTS = ["correctness", "security", "design", "tests", "docs", "licensing", "data_handling"]
DISPROOF = {"evidence_file": "app.py", "evidence_quote": "count = len(values)", "reason": "It is never empty."}
PROSE = Reply(text="This looks fine to me.")


def triage(risk="medium", *wanted, **fields):
    return {"intent": "A change.", "risk": risk, "specialists": dict.fromkeys(wanted, 0.9)} | fields


def found(*findings, **fields):
    return {"findings": list(findings)} | fields


def using(*tool_calls):
    return Reply(tool_calls=tool_calls)


def modules(files, lines):
    """New source files with distinct lines of about 55 bytes."""
    return {
        f"pkg/module_{file}.py": "".join(
            f"value_{file}_{line} = combine(first_part, second_part, {line})\n" for line in range(lines)
        )
        for file in range(files)
    }


def patch_of(files):
    """A patch that adds these files."""
    return "".join(
        f"diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n"
        f"@@ -0,0 +1,{len(text.splitlines())} @@\n" + "".join(f"+{line}\n" for line in text.splitlines())
        for path, text in files.items()
    )


async def review_patch(world, files, **arguments):
    """Like `world.review`, and quicker, for a test that needs no repository."""
    async with world.session() as session:
        review = await session.review_pr(patch=patch_of(files), **arguments)
        return review, await session.steps(review)


def calls_of(world, *roles):
    return [call for call in world.anthropic.calls if role_of(call.request.text) in roles]


def coverage(review):
    return {file["path"]: file["coverage"] for file in review["files"]}


def statuses(review):
    return {finding["id"]: finding["status"] for finding in review["findings"]}


async def all_pages(call, **arguments):
    """The JSON pages of a tool."""
    pages = [await call(**arguments)]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(await call(**arguments, cursor=cursor))
    return pages
