"""The coder. Every patch is applied with git itself."""

import pytest

from tests.support.anthropic_api import Reply
from tests.support.model import finding
from tests.support.world import BUGGY, PR, ToolFailedError

FIXED = BUGGY["app.py"].replace("total / count", "total / count if count else 0")
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
SECRET_LINE = f'token = "{TOKEN}"\n'.encode()


def edit(search="total / count", replace="total / count if count else 0", path="app.py", **fields):
    return {"path": path, "search": search, "replace": replace} | fields


def draft(*edits, **fields):
    return {"explanation": "Guards the division.", "edits": list(edits)} | fields


def apply(world, result):
    patch = world.repo.path.parent / "fix.patch"
    patch.write_bytes(result["patch"]["diff"].encode())
    world.repo.git("apply", str(patch))
    return {path: (world.repo.path / path).read_bytes() for path in result["patch"]["files"]}


def script(world, coder, *more_findings):
    return world.script(correctness={"findings": [finding(), *more_findings]}, coder=coder)


async def test_a_fix_applies_at_the_reviewed_commit_whatever_was_pushed_since(world):
    world.open_pull()
    test = {"path": "tests/test mean.py", "content": "assert mean([]) == 0\n"}
    other = finding(quote="total = sum(values)", title="Floats lose precision", problem="Use fsum.", severity="medium")
    script(world, draft(edit(fixes="F1"), new_files=[test, {"path": "tests/__init__.py", "content": ""}]), other)
    async with world.session() as session:
        review = await session.review_pr(pr=PR)
        world.push({"app.py": "rewritten = True\n"})
        result = await session.draft_patch(review_id=review["review_id"])
        again = await session.draft_patch(review_id=review["review_id"], findings=["f2, F1"])
        steps = await session.steps(result)

    assert (result["kind"], result["patch"]["base_sha"]) == ("patch", review["change"]["head_sha"])
    assert (result["patch"]["findings"], result["limitations"]) == (["F1"], ["The patch does not address F2."])
    assert (again["review_id"], world.model.roles.count("coder")) == (result["review_id"], 1)
    assert steps["coder"]["cost_usd"] == pytest.approx(result["cost"]["usd"]) != 0
    assert "count = len(values)" in world.anthropic.calls[-1].request.text
    assert world.repo.git("status", "--porcelain") == ""
    world.repo.git("switch", "-q", "--detach", result["patch"]["base_sha"])
    assert apply(world, result) == {
        "app.py": FIXED.encode(),
        test["path"]: test["content"].encode(),
        "tests/__init__.py": b"",
    }


AWKWARD = {  # before, the search, its replacement, and after
    "crlf.txt": (b"a\r\nb\r\nc\r\n", "a\nb\n", "a\nx\nb\n", b"a\r\nx\r\nb\r\nc\r\n"),
    "mixed.txt": (b"a\nb\r\nc\n", "b", "x\ny", b"a\nx\r\ny\r\nc\n"),
    "unended.txt": (b"a\nb", "b", "c", b"a\nc"),
    "extended.txt": (b"a\nb", "b\n", "b\nc\n", b"a\nb\nc\n"),
    "marked.txt": (b"\xef\xbb\xbfa\nb\n", "a", "x\na", b"\xef\xbb\xbfx\na\nb\n"),
    "latin.txt": (b"caf\xe9\na\nb\n", "a\nb", "x\nb", b"caf\xe9\nx\nb\n"),
    "spaces \u00e9.txt": (b"a  \n\x0cb\n", "a\n\x0cb", "c", b"c\n"),
    "empty.txt": (b"", "", "a\n", b"a\n"),
    "emptied.txt": (b"a\n", "a\n", "", b""),
    "below.py": (SECRET_LINE + b"x = 1\ny = 2\n", "x = 1", "x = 3", SECRET_LINE + b"x = 3\ny = 2\n"),
    "above.py": (b"x = 1\ny = 2\n" + SECRET_LINE, "x = 1", "x = 3", b"x = 3\ny = 2\n" + SECRET_LINE),
}


@pytest.mark.parametrize("where", ["github", "committed", "uncommitted"])
async def test_awkward_files_get_a_patch_that_applies_and_holds_no_secret(world, where):
    files = BUGGY | {path: before for path, (before, *_) in AWKWARD.items()}
    script(world, draft(*(edit(search, new, path) for path, (_, search, new, _) in AWKWARD.items())))
    if where == "uncommitted":
        world.repo.write(files)
    else:
        world.open_pull(files)
        world.repo.git("switch", "-q", "feature")
    async with world.session() as session:
        review = await session.review_pr(pr=PR if where == "github" else str(world.repo.path))
        result = await session.draft_patch(review_id=review["review_id"])

    assert result["error"] is None
    assert TOKEN not in str(result) + "".join(call.request.text for call in world.anthropic.calls)
    assert apply(world, result) == {path: after for path, (*_, after) in AWKWARD.items()}


async def test_a_bad_edit_goes_back_to_the_callers_model_with_the_reason(world):
    world.repo.commit({"keys.py": b"x = 1\n" + SECRET_LINE + b"y = 2\n", "logo.png": b"\x89PNG\0\0\1", "dir/a": "a"})
    link = world.repo.git("hash-object", "-w", "dir/a")
    world.repo.git("update-index", "--add", "--cacheinfo", f"120000,{link},link")
    world.repo.git("commit", "-qm", "Add a link")
    world.github.add_issue("o/r", 7)
    refusals = [
        (draft(edit("return 1")), "is not in app.py"),
        (draft(edit("e")), "more than once"),
        (draft(edit(" ")), "empty `search`"),
        (draft(edit(path="gone.py")), "no file gone.py"),
        (draft(edit(path="../app.py")), "outside the repository"),
        (draft(edit("PNG", path="logo.png")), "binary"),
        (draft(edit("a", path="link")), "is a link"),
        (draft(edit("token =", "key =", "keys.py")), "line 2 of keys.py holds a masked secret"),
        (draft(edit("x = 1", "x = 2", "keys.py")), "line 2 of keys.py holds a masked secret"),
        (draft(edit("return 0", f"return '{TOKEN}'")), "holds a secret"),
        (draft(edit("return 0", "return 0\n" * 2000)), "is over 15,000 characters"),
        (draft(edit("return 0", "return 0"), explanation=""), "changes nothing"),
        (draft(new_files=[{"path": "app.py", "content": ""}]), "exists already"),
        (draft(new_files=[{"path": "app.py/a", "content": ""}]), "is a file"),
        (draft(new_files=[{"path": "a", "content": ""}, {"path": "a/b", "content": ""}]), "clashes"),
        (draft(new_files=[{"path": ".git/config", "content": ""}]), "not a path"),
    ]
    async with world.session() as session:
        waiting = await session.draft_patch(repo="o/r", issue=7, engine="client")
        for answer, reason in refusals:
            with pytest.raises(ToolFailedError, match=reason):
                await session.answer_all(waiting, lambda _, answer=answer: answer)
        result = await session.answer_all(waiting, lambda _: draft(edit("return 0", "return 1")))

    assert [task["role"] for task in waiting["tasks"]] == ["coder"]
    assert apply(world, result) == {"app.py": b"def mean(values):\n    return 1\n"}


async def test_a_bad_edit_gets_one_repair_and_a_failed_job_can_be_retried(world):
    world.open_pull()
    wrong = draft(edit("total // count"))
    script(world, [wrong, wrong, Reply(tool_calls=[("read_file", {"path": "app.py"})]), wrong, draft(edit())])
    async with world.session() as session:
        review = await session.review_pr(pr=PR)
        failed = await session.draft_patch(review_id=review["review_id"], findings=["F1"])
        result = await session.draft_patch(review_id=review["review_id"], findings=["F1"])

    assert (failed["status"], failed["patch"]) == ("failed", None)
    assert "is not in app.py" in failed["error"]
    assert "is not in app.py" in world.anthropic.calls[-1].request.last_user_text
    assert result["review_id"] == failed["review_id"]
    world.repo.git("switch", "-q", "feature")
    assert apply(world, result) == {"app.py": FIXED.encode()}


async def test_an_issue_is_drafted_from_its_analysis_and_the_coder_may_decline(world):
    world.github.add_issue("o/r", 7, title="Rewrite it all")
    breakdown = {"requirements": ["Speed."], "acceptance_criteria": ["It takes one pass."], "files": ["app.py"]}
    world.script(analyst=breakdown, coder={"explanation": "It is too large."})
    async with world.session() as session:
        await session.analyze_issue(repo="o/r", number=7)
        result = await session.draft_patch(repo="o/r", issue=7)

    asked = world.anthropic.calls[-1].request.text
    assert "It takes one pass." in asked
    assert "return 0" in asked
    assert (result["status"], result["patch"]) == ("complete", None)
    assert "It is too large." in result["summary"]


async def test_a_request_that_cannot_be_done_is_refused_with_the_reason(world):
    world.open_pull()
    script(world, draft(edit()))
    async with world.session() as session:
        reviewed = (await session.review_pr(pr=PR))["review_id"]
        clean = (await session.review_pr(pr=PR, engine="rules"))["review_id"]
        waiting = (await session.review_pr(pr=PR, engine="client"))["review_id"]
        bare = await session.review_pr(patch=world.repo.git("diff", "main", "feature") + "\n", engine="rules")
        for arguments, reason in (
            ({}, "Give either"),
            ({"review_id": reviewed, "repo": "o/r", "issue": 1}, "Give either"),
            ({"repo": "o/r"}, "number of an issue"),
            ({"review_id": reviewed, "findings": ["F9"]}, "no open finding F9"),
            ({"review_id": reviewed, "engine": "rules"}, "need a model"),
            ({"review_id": clean}, "nothing to fix"),
            ({"review_id": waiting}, "once it is complete"),
            ({"review_id": bare["review_id"]}, "bare patch"),
        ):
            with pytest.raises(ToolFailedError, match=reason):
                await session.draft_patch(**arguments)


async def test_a_single_place_fix_is_a_suggestion_in_the_report(world):
    world.open_pull()
    world.script(correctness={"findings": [finding(replacement="return total / max(count, 1)")]})
    async with world.session() as session:
        review = await session.review_pr(pr=PR)
        report = await session.get_review(review_id=review["review_id"], format="markdown")

    assert "```suggestion\n    return total / max(count, 1)\n```" in report["report"]
