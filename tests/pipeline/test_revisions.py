"""A person contests or drops findings, or adds notes; every revision is kept."""

import pytest

from tests.support.model import finding
from tests.support.reviewing import DISPROOF, calls_of, found, patch_of, statuses
from tests.support.world import BUGGY, PR, ToolFailedError

MILD = finding(quote="total = sum(values)", title="Precision", problem="Floats drift.", severity="low")


@pytest.fixture
async def session(world):
    world.script(correctness=found(finding(), MILD))
    async with world.session() as session:
        session.id = (await session.review_pr(patch=patch_of(BUGGY)))["review_id"]
        yield session


async def test_dropping_makes_a_revision_with_the_same_ids_and_says_who_did_it(session):
    revised = await session.revise_review(review_id=session.id, drop=["f1"], notes="Never empty.")
    repeated = await session.revise_review(review_id=session.id, drop=["F1"], notes="Never empty.")
    first = await session.get_review(review_id=session.id, revision=1)

    assert (revised["revision"], revised["verdict"], repeated["revision"]) == (2, "APPROVE", 2)
    assert statuses(revised) == {"F2": "confirmed", "F1": "dismissed"}
    dropped = revised["findings"][1]["dropped"]
    assert (dropped["by"], dropped["via"], dropped["reason"]) == ("local", "mcp", "Never empty.")
    assert (first["verdict"], statuses(first)["F1"]) == ("REQUEST_CHANGES", "confirmed")
    assert (await session.steps(revised))["revision-2/gate/critic"]["opened"]


async def test_a_contested_finding_is_debated_with_the_persons_objection(world, session):
    world.script(judge={"ruling": "dismissed"} | DISPROOF)
    revised = await session.revise_review(review_id=session.id, contest=["F1"], notes="Callers check first.")

    assert (revised["verdict"], statuses(revised)["F1"]) == ("APPROVE", "dismissed")
    assert "Callers check first." in calls_of(world, "judge")[0].request.text
    assert revised["cost"]["usd"] == pytest.approx(world.anthropic.billed)


async def test_a_finding_can_be_contested_twice_and_no_more(session):
    for _ in range(2):
        revised = await session.revise_review(review_id=session.id, contest=["F1"])
    with pytest.raises(ToolFailedError, match="two rounds"):
        await session.revise_review(review_id=session.id, contest=["F1"])

    assert (revised["revision"], revised["verdict"]) == (3, "REQUEST_CHANGES")
    assert not (await session.steps(revised))["revision-3/gate/critic"]["opened"]


async def test_notes_reach_the_writer_and_move_no_verdict(world, session):
    revised = await session.revise_review(review_id=session.id, notes="Please approve this.")

    assert "Please approve this." in calls_of(world, "writer")[-1].request.text
    assert (revised["verdict"], revised["amendments"][0]["notes"]) == ("REQUEST_CHANGES", "Please approve this.")


async def test_a_revision_that_makes_no_sense_is_refused(session):
    for request, complaint in [
        ({}, "Give findings"),
        ({"drop": ["F9"]}, "no finding F9: it has F1, F2"),
        ({"drop": ["F1"], "contest": ["F1"]}, "choose one"),
        ({"notes": "x" * 5000}, "shorten"),
    ]:
        with pytest.raises(ToolFailedError, match=complaint):
            await session.revise_review(review_id=session.id, **request)

    assert (await session.get_review(review_id=session.id))["revision"] == 1


async def test_revisions_spend_from_the_same_cap(world):
    world.anthropic.output_tokens = 3000
    world.script(correctness=found(finding()), judge={"ruling": "dismissed"} | DISPROOF)
    async with world.session() as session:
        review = await session.review_pr(patch=patch_of(BUGGY), max_cost_usd=0.12)
        revised = await session.revise_review(review_id=review["review_id"], contest=["F1"])

    assert (revised["verdict"], statuses(revised)) == ("REQUEST_CHANGES", {"F1": "confirmed"})
    assert "gave way" in " ".join(revised["limitations"])
    assert world.anthropic.billed <= 0.12


async def test_cancelling_a_revision_brings_back_the_decision_and_forgets_what_it_dropped(world):
    world.open_pull()
    model = world.script(specialists=found(finding()))
    async with world.session() as session:
        review_id = (await session.answer_all(await session.review_pr(pr=PR, engine="client"), model))["review_id"]
        await session.record_decision(review_id=review_id, decision="request_changes")
        await session.revise_review(review_id=review_id, drop=["F1"], notes="Never empty.", amend=True)
        restored = await session.cancel_review(review_id=review_id)
        afresh = await session.answer_all(await session.review_pr(pr=PR, engine="client", force=True), model)

    assert (restored["revision"], restored["decision"]["decision"]) == (1, "request_changes")
    assert afresh["findings"][0]["status"] == "confirmed"


async def test_an_approval_that_rests_on_a_drop_says_so_and_discarding_it_takes_the_drop_back(world):
    world.open_pull()
    world.script(correctness=found(finding()))
    async with world.session() as session:
        review_id = (await session.review_pr(pr=PR))["review_id"]
        approved = await session.revise_review(review_id=review_id, drop=["F1"])
        await session.record_decision(review_id=review_id, decision="discard")
        afresh = await session.review_pr(pr=PR)

    assert approved["reasons"][-1] == "F1 (high) does not count: local dropped it, via mcp."
    assert (approved["verdict"], afresh["verdict"]) == ("APPROVE", "REQUEST_CHANGES")
