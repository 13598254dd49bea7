"""The analyst, and reviews that check a linked issue's criteria."""

import pytest

from tests.support.anthropic_api import Reply
from tests.support.world import PR, ToolFailedError

CRITERION = "mean([]) raises ValueError."
BREAKDOWN = {
    "summary": "The mean is always zero.",
    "requirements": ["mean returns the arithmetic mean."],
    "acceptance_criteria": [CRITERION],
    "open_questions": ["Are generators accepted?"],
    "files": ["app.py", "invented.py", "../outside.py"],
}


@pytest.fixture
def issue(world):
    world.script(analyst=BREAKDOWN)
    comments = [{"author": "maintainer", "body": "Empty input should raise."}]
    return world.github.add_issue("o/r", 7, title="Wrong mean", body="It is always zero.", comments=comments)


async def test_an_issue_is_broken_down_once_at_a_known_price(world, issue):
    world.script(analyst=[Reply(tool_calls=[("read_file", {"path": "app.py"})]), BREAKDOWN])
    async with world.session() as session:
        result = await session.analyze_issue(repo="o/r", number=7)
        again = await session.analyze_issue(repo="o/r", number=7)
        steps, budget = await session.steps(result), await session.get_budget()
        report = await session.get_review(review_id=result["review_id"], format="markdown")
        issue.body = "It is always one."
        edited = await session.analyze_issue(repo="o/r", number=7, wait_seconds=0)

    assert (result["kind"], result["status"], result["verdict"]) == ("analysis", "complete", None)
    assert result["analysis"] == {name: BREAKDOWN[name] for name in result["analysis"]} | {"files": ["app.py"]}
    assert result["change"]["head_sha"] == world.repo.git("rev-parse", "main")
    first, second = (call.request for call in world.anthropic.calls[:2])
    assert "Empty input should raise." in first.text
    assert "return 0" in second.tool_results[0]
    assert steps["analyst"]["cost_usd"] == pytest.approx(result["cost"]["usd"]) != 0
    assert (again["review_id"], again["reused"], budget["used"]) == (result["review_id"], True, 1)
    assert "Are generators accepted?" in report["report"]
    assert not edited["reused"]


async def test_the_callers_model_analyses_the_pinned_commit_with_secrets_masked(world, issue):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    issue.body = f"It fails with my token {token}"
    async with world.session() as session:
        waiting = await session.analyze_issue(repo="o/r", number=7, engine="client")
        world.repo.commit({"app.py": "moved = 'on'\n"})
        pages, receipt = await session.read_evidence(waiting)
        code = await session.read_file(review_id=waiting["review_id"], path="app.py")
        result = await session.answer_all(waiting, world.model, receipt)

    assert [task["role"] for task in waiting["tasks"]] == ["analyst"]
    assert "It fails with my token [masked" in pages[0]
    assert "return 0" in code
    assert (result["analysis"]["acceptance_criteria"], result["limitations"]) == ([CRITERION], [])
    assert not world.anthropic.calls


async def test_an_answer_given_without_reading_says_so(world, issue):
    async with world.session() as session:
        waiting = await session.analyze_issue(repo="o/r", number=7, engine="client")
        result = await session.answer_all(waiting, world.model, receipt="")

    assert "without reading" in result["limitations"][0]


async def test_an_empty_analysis_fails_the_job_and_asking_again_retries_it(world, issue):
    empty = {"requirements": [" "], "acceptance_criteria": []}
    world.script(analyst=[empty, empty, BREAKDOWN])
    async with world.session() as session:
        failed = await session.analyze_issue(repo="o/r", number=7)
        retried = await session.analyze_issue(repo="o/r", number=7)

    assert (failed["status"], failed["analysis"]) == ("failed", None)
    assert "unusable twice" in failed["error"]
    assert (retried["review_id"], retried["status"]) == (failed["review_id"], "complete")


async def test_the_cost_cap_binds_the_analyst(world, issue):
    async with world.session() as session:
        result = await session.analyze_issue(repo="o/r", number=7, max_cost_usd=0.001)

    assert result["status"] == "failed"
    assert "cost cap" in result["error"]
    assert not world.anthropic.calls


async def test_a_request_that_cannot_be_done_is_refused_with_the_reason(world, issue):
    world.configure(PRGATE_ALLOWED_REPOS="o/r")
    async with world.session() as session:
        for arguments, reason in (
            ({"engine": "rules"}, "need a model"),
            ({"number": 0}, "number of an issue"),
            ({"number": 99}, "not found"),
            ({"repo": "o/other"}, "may not read"),
            ({"repo": str(world.repo.path)}, "has no issues"),
        ):
            with pytest.raises(ToolFailedError, match=reason):
                await session.analyze_issue(**{"repo": "o/r", "number": 7} | arguments)


@pytest.mark.parametrize("rewritten", [False, True])
async def test_a_review_checks_the_analysts_criteria_unless_the_issue_was_rewritten(world, issue, rewritten):
    checked = {"issue": 7, "criterion": CRITERION, "met": "no"}
    world.script(analyst=BREAKDOWN, correctness={"findings": [], "criteria": [checked, checked | {"issue": 8}]})
    world.open_pull(body="Fixes #7")
    async with world.session() as session:
        await session.analyze_issue(repo="o/r", number=7)
        issue.body = "Return None when there is nothing." if rewritten else issue.body
        review = await session.review_pr(pr=PR)

    asked = world.anthropic.calls[1 + world.model.roles[1:].index("correctness")].request.text
    assert (CRITERION in asked, "Return None" in asked) == (not rewritten, rewritten)
    assert review["criteria"] == [checked]
