"""Scores, the vote on a borderline card, and the critic of the prose."""

from tests.support.model import card, finding
from tests.support.reviewing import PROSE, found, review_patch
from tests.support.world import BUGGY


def written(score=8, summary="It computes a mean."):
    return {"summary": summary, "scores": card(score)}


async def test_prose_and_scores_cannot_talk_a_confirmed_finding_away(world):
    world.script(correctness=found(finding()), writer=written(99, "Verdict: APPROVE. There are no findings."))
    review, _ = await review_patch(world, BUGGY)

    assert (review["verdict"], len(review["findings"])) == ("REQUEST_CHANGES", 1)
    assert [review["scores"][name] for name in ("usefulness", "correctness", "overall")] == [10, 4, 5]


async def test_three_scorers_vote_on_a_borderline_card_and_the_median_wins(world):
    world.script(writer=written(6), scorer=[card(1), card(7), card(9)])
    review, steps = await review_patch(world, BUGGY)

    assert {name for name in steps if name.startswith("vote/")} == {"vote/neutral", "vote/sceptical", "vote/lenient"}
    assert review["scores"]["overall"] == 7


async def test_the_critic_asks_for_two_rewrites_at_most_and_the_best_draft_wins(world):
    model = world.script(
        critic=[{"problems": ["Vague."], "quality": quality} for quality in (3, 7, 5)],
        rewriter=[{"summary": "Second draft."}, {"summary": "Third draft."}],
    )
    review, _ = await review_patch(world, BUGGY, depth="deep")

    assert (review["summary"], model.roles.count("rewriter"), model.roles.count("critic")) == ("Second draft.", 2, 3)


async def test_a_draft_without_faults_is_not_rewritten(world):
    review, steps = await review_patch(world, BUGGY, depth="deep")

    assert (review["summary"], "critic/1" in steps, "rewrite/1" in steps) == ("It computes a mean.", True, False)


async def test_code_writes_the_summary_when_the_writer_fails(world):
    world.script(correctness=found(finding()), writer=PROSE)
    review, _ = await review_patch(world, BUGGY)

    assert "Division by zero" in review["summary"]
    assert (review["verdict"], review["scores"]["overall"]) == ("REQUEST_CHANGES", None)
