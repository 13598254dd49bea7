"""The final decision."""

from functools import partial

import anyio
import pytest

from tests.support.world import PR, TYPO, ToolFailedError


@pytest.fixture
async def session(world):
    world.open_pull(TYPO)
    async with world.session() as session:
        session.id = (await session.review_pr(pr=PR))["review_id"]
        session.decide = partial(session.record_decision, review_id=session.id)
        yield session


async def test_a_decision_is_final_until_it_is_amended_and_the_history_is_kept(session):
    first = await session.decide(decision="approve", decided_by="maintainer")
    repeated = await session.decide(decision="approve", decided_by="another")
    with pytest.raises(ToolFailedError, match="amend"):
        await session.decide(decision="comment", notes="On reflection.")
    amended = await session.decide(decision="comment", notes="On reflection.", amend=True)

    assert (repeated["decision"], repeated["earlier_decisions"]) == (first["decision"], [])
    assert (amended["decision"]["decision"], amended["earlier_decisions"]) == ("comment", [first["decision"]])


async def test_the_same_decision_sent_twice_at_once_is_recorded_once(session):
    async with anyio.create_task_group() as group:
        for _ in range(3):
            group.start_soon(partial(session.decide, decision="approve"))

    review = await session.get_review(review_id=session.id)
    assert (review["decision"]["decision"], review["earlier_decisions"]) == ("approve", [])


async def test_going_against_the_verdict_needs_notes(session):
    with pytest.raises(ToolFailedError, match="needs notes"):
        await session.decide(decision="request_changes", notes=" ")

    assert (await session.decide(decision="request_changes", notes="Wrong word."))["verdict"] == "APPROVE"


async def test_revising_after_a_decision_needs_amend_and_outdates_the_revision_that_was_seen(session):
    await session.decide(decision="approve")
    with pytest.raises(ToolFailedError, match="amend"):
        await session.revise_review(review_id=session.id, notes="One more thing.")
    revised = await session.revise_review(review_id=session.id, notes="One more thing.", amend=True)
    with pytest.raises(ToolFailedError, match="at revision 2, not 1"):
        await session.decide(decision="approve", revision=1)

    assert (revised["decision"], len(revised["earlier_decisions"])) == (None, 1)
    assert (await session.decide(decision="approve", revision=2))["decision"]["revision"] == 2


async def test_the_result_says_when_the_pull_request_has_moved_on(world, session):
    head = world.push({"more.md": "More.\n"})
    decided = await session.decide(decision="approve")

    assert f"moved on to {head[:12]}" in decided["next"]
    assert decided["decision"]["head_sha"] == decided["change"]["head_sha"] != head


async def test_an_unfinished_review_cannot_be_decided(session):
    waiting = await session.review_pr(pr=PR, engine="client")
    with pytest.raises(ToolFailedError, match="only once it is complete"):
        await session.record_decision(review_id=waiting["review_id"], decision="approve")
