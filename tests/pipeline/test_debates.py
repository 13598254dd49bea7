"""A contested finding is argued by both sides and ruled on by a judge."""

import pytest

from tests.support.anthropic_api import OPUS, SONNET
from tests.support.model import finding, rule_all
from tests.support.reviewing import DISPROOF, PROSE, calls_of, found, modules, review_patch, statuses, triage
from tests.support.world import BUGGY

DOUBTFUL = found(finding(confidence=0.3))


@pytest.mark.parametrize(
    ("scripts", "opened"),
    [
        ({"correctness": found(finding())}, False),
        ({"correctness": found(finding(severity="medium", confidence=0.3))}, False),
        ({"correctness": DOUBTFUL}, True),
        ({"correctness": found(finding()), "design": found(finding(severity="low"))}, True),
    ],
    ids=["sure", "doubtful but mild", "serious but doubtful", "disputed"],
)
async def test_only_a_contested_finding_is_debated(world, scripts, opened):
    world.script(triage=triage("medium", "design"), **scripts)
    _, steps = await review_patch(world, BUGGY)

    assert (steps["gate/debate"]["opened"], "debate/F1/judge" in steps) == (opened, opened)


@pytest.mark.parametrize(
    ("defender", "rounds"),
    [(DISPROOF, 2), (DISPROOF | {"concedes": True}, 1), ({"reason": "Trust me."}, 1)],
    ids=["both quote", "one concedes", "one quotes nothing"],
)
async def test_a_second_round_needs_both_sides_to_stand_on_code(world, defender, rounds):
    model = world.script(
        correctness=DOUBTFUL, prosecutor=DISPROOF, defender=defender, judge={"ruling": "dismissed"} | DISPROOF
    )
    review, _ = await review_patch(world, BUGGY)

    assert [model.roles.count(role) for role in ("prosecutor", "defender", "judge")] == [rounds, rounds, 1]
    assert (review["verdict"], statuses(review)) == ("APPROVE", {"F1": "dismissed"})


@pytest.mark.parametrize(("severity", "model"), [("critical", OPUS), ("high", SONNET)])
async def test_a_critical_finding_gets_the_premium_judge(world, severity, model):
    world.script(correctness=found(finding(severity=severity)), verifier=rule_all("unsettled"))
    review, _ = await review_patch(world, BUGGY)

    assert ([call.request.model for call in calls_of(world, "judge")], review["verdict"]) == (
        [model],
        "REQUEST_CHANGES",
    )


async def test_half_a_debate_changes_nothing(world):
    model = world.script(correctness=DOUBTFUL, prosecutor=PROSE)
    review, _ = await review_patch(world, BUGGY)

    assert (statuses(review), "judge" in model.roles) == ({"F1": "confirmed"}, False)


async def test_the_depth_bounds_the_number_of_debates(world):
    doubtful = [finding("pkg/module_0.py", f"value_0_{line} =", confidence=0.3) for line in range(3)]
    model = world.script(correctness=found(*doubtful))
    review, _ = await review_patch(world, modules(1, 5), depth="quick")

    assert model.roles.count("judge") == 1
    assert "F2, F3" in " ".join(review["limitations"])
