"""One pass checks and ranks the findings, and removes one only on quoted evidence."""

import pytest

from tests.support.model import finding, rule_all
from tests.support.reviewing import calls_of, found, modules, review_patch, statuses
from tests.support.world import BUGGY

FILE = "pkg/module_0.py"


def findings(number, severity):
    return found(*(finding(FILE, f"value_0_{line} =", severity=severity) for line in range(number)))


def ruling(id_, **fields):
    return {"finding_id": id_, "ruling": "confirmed"} | fields


@pytest.mark.parametrize("quote", ["", "if not values: return 0", "return 0"], ids=["none", "invented", "removed"])
async def test_a_dismissal_without_code_at_the_head_commit_does_not_count(world, quote):
    dismissal = {"evidence_file": "app.py", "evidence_quote": quote}
    world.script(
        correctness=found(finding()),
        verifier=rule_all("dismissed", **dismissal),
        judge={"ruling": "dismissed"} | dismissal,
    )
    review, _ = await world.review()

    assert (review["verdict"], statuses(review)) == ("HOLD", {"F1": "unsettled"})


async def test_the_verifier_gets_excerpts_and_not_the_whole_diff(world):
    world.script(correctness=findings(1, "high"))
    await review_patch(world, modules(2, 100))

    [call] = calls_of(world, "verifier")
    assert "value_0_5 =" in call.request.text
    assert "value_0_90 =" not in call.request.text


async def test_the_verifiers_ranking_orders_the_findings_and_the_few_that_matter_are_shown(world):
    importance = {"F5": 0.9, "F2": 0.8, "F6": 0.7, "F1": 0.6, "F3": 0.1}
    rulings = [ruling(id_, importance=value) for id_, value in importance.items()]
    world.script(correctness=findings(6, "low"), verifier={"rulings": [*rulings, ruling("F99")]})
    review, _ = await review_patch(world, modules(1, 10))

    assert list(statuses(review)) == [*importance, "F4"]
    assert statuses(review)["F4"] == "unverified"
    assert [each["id"] for each in review["findings"] if each["shown"]] == ["F5", "F2"]


async def test_whatever_drives_the_verdict_is_shown(world):
    world.script(correctness=findings(5, "high"), verifier=rule_all(importance=0))
    review, _ = await review_patch(world, modules(1, 10))

    assert [each["shown"] for each in review["findings"]] == [True] * 5


async def test_an_overstated_finding_goes_down_one_step(world):
    world.script(correctness=found(finding()), verifier=rule_all(weight="overstated"))
    review, _ = await review_patch(world, BUGGY)

    assert (review["verdict"], review["findings"][0]["severity"]) == ("COMMENT", "medium")


async def test_findings_that_name_each_other_as_duplicates_leave_the_graver_concern_standing(world):
    mild = finding(quote="total = sum(values)", severity="low")
    rulings = [ruling("F1", duplicate_of="F2"), ruling("F2", duplicate_of="F1")]
    world.script(correctness=found(finding(), mild), verifier={"rulings": rulings})
    review, _ = await review_patch(world, BUGGY)

    assert (review["verdict"], sorted(statuses(review).values())) == ("REQUEST_CHANGES", ["confirmed", "dismissed"])


@pytest.mark.parametrize(("importance", "shown"), [(0.35, True), (0.3, False)])
async def test_a_doubt_that_matters_enough_is_shown_even_under_an_approval(world, importance, shown):
    world.script(correctness=found(finding(severity="medium")), verifier=rule_all("unsettled", importance=importance))

    review, _ = await world.review()

    assert (review["verdict"], review["findings"][0]["shown"]) == ("APPROVE", shown)
