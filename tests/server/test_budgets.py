"""Call budgets for sessions, and the ceiling for callers."""

import re

import anyio
import pytest

from tests.support.world import PR, TYPO, ToolFailedError

READ = {"repo": "o/r", "path": "app.py"}
both_eras = pytest.mark.parametrize("mode", ["legacy", "auto"])


async def read_together(session, times, conversation=None):
    """The texts of the results, and of the errors."""
    outcomes = {False: [], True: []}

    async def read():
        meta = {"vscode.conversationId": conversation} if conversation else None
        result = await session.client.call_tool("read_file", READ, meta=meta)
        outcomes[result.is_error].append(result.content[0].text)

    async with anyio.create_task_group() as group:
        for _ in range(times):
            group.start_soon(read)
    return outcomes[False], outcomes[True]


@both_eras
async def test_a_budget_of_five_gives_exactly_five_of_twenty_concurrent_reads(world, mode):
    world.configure(PRGATE_CALL_BUDGET=5)
    async with world.session(mode=mode) as session, world.session(mode=mode) as other:
        results, errors = await read_together(session, 20)
        elsewhere, _ = await read_together(other, 5)

    assert sorted(re.search(r"budget: (\d) of 5", text)[1] for text in results) == list("01234")
    assert [bool(re.search(r"budget.* \d+ seconds;", text)) for text in errors] == [True] * 15
    assert len(elsewhere) == 5


@both_eras
async def test_conversations_have_their_own_budgets_under_one_ceiling_that_survives_a_restart(world, mode):
    world.configure(PRGATE_CALL_BUDGET=2, PRGATE_HOURLY_CALL_CEILING=5)
    async with world.session(mode=mode) as session:
        served = [(await read_together(session, 3, name))[0] for name in ("one", "two", "three")]
    async with world.session(mode=mode) as restarted:
        _, [error] = await read_together(restarted, 1)
        budget = await restarted.get_budget()

    assert [len(results) for results in served] == [2, 2, 1]
    assert "budget: 0 of 2 calls left" in served[2][0]
    assert re.search(r"hourly call budget.*wait \d+ seconds", error)
    assert (budget["used"], budget["remaining"], budget["retry_after_seconds"] > 3000) == (0, 0, True)


async def test_the_budget_refills_as_the_window_rolls(world):
    world.configure(PRGATE_CALL_BUDGET=1, PRGATE_BUDGET_WINDOW_SECONDS=0.2)
    async with world.session() as session:
        await session.read_file(**READ)
        await anyio.sleep(0.25)

        assert "return 0" in await session.read_file(**READ)


@both_eras
async def test_an_exhausted_client_can_finish_its_review_but_start_nothing(world, mode):
    world.configure(PRGATE_CALL_BUDGET=1, ANTHROPIC_API_KEY="")
    world.open_pull(TYPO)
    async with world.session(mode=mode) as session:
        waiting = await session.review_pr(pr=PR)
        own = {"review_id": waiting["review_id"]}
        joined = await session.review_pr(pr=PR)
        await session.answer_all(joined, world.model)
        for tool, arguments in [
            (session.review_pr, {"pr": PR, "force": True}),
            (session.review_pr, {"pr": PR, "depth": "deep"}),
            (session.review_pr, {"pr": PR, "dry_run": True}),
            (session.revise_review, own | {"notes": "Again."}),
            (session.get_diff, own),
        ]:
            with pytest.raises(ToolFailedError, match="budget"):
                await tool(**arguments)

        assert (await session.get_review(**own))["verdict"] == "APPROVE"
        assert "triage" in await session.steps(waiting)
        assert (await session.record_decision(**own, decision="approve"))["decision"]
        assert [row["review_id"] for row in (await session.list_reviews())["reviews"]] == [joined["review_id"]]
