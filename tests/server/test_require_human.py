"""PRGATE_REQUIRE_HUMAN over MCP."""

import anyio
import pytest
from mcp.types import ElicitResult, ErrorData

from prgate.server.mcp import elicitation
from tests.support.model import finding
from tests.support.world import PR, ToolFailedError

ERAS = pytest.mark.parametrize("mode", ["legacy", "auto"])
YES = ElicitResult(action="accept", content={"confirm": True})


class Person:
    def __init__(self, answer=YES, meanwhile=None):
        self.answer, self.meanwhile, self.questions = answer, meanwhile, []

    async def __call__(self, _context, question):
        self.questions.append(question.message)
        if self.meanwhile and len(self.questions) == 1:
            await self.meanwhile()
        return self.answer


@pytest.fixture
async def review_id(world):
    world.configure(PRGATE_REQUIRE_HUMAN="true")
    world.script(correctness={"findings": [finding(title="Division\x1b[2J by zero")]})
    review, _ = await world.review()
    return review["review_id"]


@ERAS
async def test_a_person_confirms_a_drop_and_a_decision_and_each_is_asked_and_charged_once(world, review_id, mode):
    person = Person()
    async with world.session(mode=mode, elicitation_callback=person) as session:
        revised = await session.revise_review(review_id=review_id, drop=["f1"], notes="Never empty.")
        decided = await session.record_decision(review_id=review_id, decision="approve")
        repeated = await session.record_decision(review_id=review_id, decision="approve")
        budget = await session.get_budget()

    assert (revised["verdict"], revised["findings"][0]["dropped"]["via"]) == ("APPROVE", "elicitation")
    assert decided["decision"] == repeated["decision"]
    assert decided["decision"]["via"] == "elicitation"
    assert budget["used"] == 1
    dropping, deciding = person.questions
    assert all(part in dropping for part in (PR, "F1 (high)", "by zero", "Never empty."))
    assert "\x1b" not in dropping
    assert all(part in deciding for part in ('"approve"', "revision 2", "APPROVE"))


@ERAS
async def test_anything_but_a_yes_changes_nothing(world, review_id, mode):
    person = Person()
    async with world.session(mode=mode, elicitation_callback=person) as session:
        for action, content in [("decline", None), ("cancel", None), ("accept", {"confirm": False}), ("accept", {})]:
            person.answer = ElicitResult(action=action, content=content)
            with pytest.raises(ToolFailedError, match="nothing was changed"):
                await session.record_decision(review_id=review_id, decision="request_changes")
            with pytest.raises(ToolFailedError, match="nothing was changed"):
                await session.revise_review(review_id=review_id, drop=["F1"])
        review, budget = await session.get_review(review_id=review_id), await session.get_budget()

    assert (review["revision"], review["decision"], budget["used"]) == (1, None, 0)


@ERAS
async def test_a_client_that_cannot_ask_is_pointed_to_the_command_line_and_may_still_contest(world, review_id, mode):
    async with world.session(mode=mode) as session:
        with pytest.raises(ToolFailedError, match=f"prgate decide {review_id}"):
            await session.record_decision(review_id=review_id, decision="request_changes")
        with pytest.raises(ToolFailedError, match=f"prgate revise {review_id}"):
            await session.revise_review(review_id=review_id, drop=["F1"])
        assert (await session.revise_review(review_id=review_id, contest=["F1"]))["revision"] == 2


async def test_a_question_that_fails_or_goes_unanswered_ends_the_call_in_time(world, review_id, monkeypatch):
    monkeypatch.setattr(elicitation, "ANSWER_SECONDS", 0.2)
    person = Person(ErrorData(code=-32603, message="No window"), meanwhile=anyio.sleep_forever)
    async with world.session(mode="legacy", elicitation_callback=person) as session:
        for _ in ("unanswered", "failed"):
            with pytest.raises(ToolFailedError, match=r"no answer.*prgate decide"):
                await session.record_decision(review_id=review_id, decision="request_changes")
        assert (await session.get_review(review_id=review_id))["decision"] is None


async def test_a_yes_counts_only_for_the_revision_that_was_shown(world, review_id):
    async with world.session() as other:

        async def revise():
            await other.revise_review(review_id=review_id, notes="Look again.")

        async with world.session(mode="legacy", elicitation_callback=Person(meanwhile=revise)) as session:
            with pytest.raises(ToolFailedError, match="revision 2, not 1"):
                await session.record_decision(review_id=review_id, decision="request_changes")
        person = Person(meanwhile=revise)
        async with world.session(mode="auto", elicitation_callback=person) as session:
            decided = await session.record_decision(review_id=review_id, decision="request_changes")

    assert ["revision 3" in question for question in person.questions] == [False, True]
    assert decided["decision"]["revision"] == 3


async def test_an_answer_to_a_question_that_was_never_asked_does_not_count(world, review_id):
    person = Person(ElicitResult(action="decline"))
    async with world.session(mode="auto", elicitation_callback=person) as session:
        arguments = {"review_id": review_id, "decision": "request_changes"}
        result = await session.client.call_tool("record_decision", arguments, input_responses={"confirm": YES})

    assert result.is_error
    assert len(person.questions) == 1


async def test_nobody_is_asked_when_no_person_is_required(world):
    review, _ = await world.review()
    person = Person()
    async with world.session(elicitation_callback=person) as session:
        decided = await session.record_decision(review_id=review["review_id"], decision="approve")

    assert (decided["decision"]["via"], person.questions) == ("mcp", [])
