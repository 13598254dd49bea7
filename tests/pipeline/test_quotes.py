"""A model quotes code; the review finds the file, the side and the line."""

import math

import pytest

from tests.support.model import finding, rule_all
from tests.support.reviewing import found, review_patch, triage
from tests.support.world import BUGGY

BEFORE = "".join(f"step_{number}()\n" for number in range(1, 41))
AFTER = "check()\nretry()\n" + BEFORE.replace("step_20()\n", "").replace("step_30()\n", "retry()\n")
PLACES = {
    "as it stands": ({"quote": "check()"}, ("new", 1, 1)),
    "with a diff mark": ({"quote": "+check()\n+retry()"}, ("new", 1, 2)),
    "with line numbers": ({"quote": "3\tstep_1()\n4\tstep_2()"}, ("new", 3, 4)),
    "in a fence, respaced": ({"quote": "```python\n  step_3( )\n```"}, ("new", 5, 5)),
    "with a gap": ({"quote": "step_17()\n...\nstep_19()"}, ("new", 19, 21)),
    "removed": ({"quote": "-step_20()"}, ("old", 20, 20)),
    "twice in the file": ({"quote": "retry()", "near_line": 29}, ("new", 31, 31)),
    "outside the diff": ({"quote": "step_10()"}, ("new", 12, 12)),
    "under git's prefix": ({"quote": "step_33()", "file": "b/lib/steps.py"}, ("new", 34, 34)),
    "under its old name": ({"quote": "step_32()", "file": "steps.py"}, ("new", 33, 33)),
    "nothing to quote": ({"quote": ""}, ("new", 1, 1)),
}


async def test_each_quotation_lands_on_its_side_and_line(world):
    world.repo.commit({"steps.py": BEFORE})
    reported = [
        finding(**{"file": "lib/steps.py", "title": name, "problem": "", "severity": "low"} | said)
        for name, (said, _) in PLACES.items()
    ]
    world.script(correctness=found(*reported))
    review, _ = await world.review({"steps.py": None, "lib/steps.py": AFTER})

    places = {each["title"]: (each["side"], each["line"], each["end_line"]) for each in review["findings"]}
    assert places == {name: place for name, (_, place) in PLACES.items()}
    assert {each["file"] for each in review["findings"]} == {"lib/steps.py"}


async def test_code_and_files_that_do_not_exist_are_dropped_and_traced(world):
    invented = [finding(quote="launch()"), finding("ghost.py"), finding("ghost.py", ""), finding("../outside.py")]
    missing_test = finding("tests/test_app.py", "", title="No test", severity="low")
    world.script(triage=triage("medium", "tests"), correctness=found(*invented), tests=found(missing_test))
    review, steps = await world.review()

    assert [(each["title"], each["file"]) for each in review["findings"]] == [("No test", "")]
    assert steps["reconcile"]["why"].count("dropped") == 4
    assert "Dropped 4 reported findings" in " ".join(review["limitations"])


async def test_an_outage_does_not_make_a_true_quotation_look_invented(world):
    world.repo.commit({"caller.py": "def nothing():\n    return mean([])\n"})
    world.github.fail(
        "tarball|contents/caller|git/blobs", 403, math.inf, message="rate limit", headers={"Retry-After": "600"}
    )
    world.script(correctness=found(finding("caller.py", "return mean([])")), verifier={"rulings": []})
    review, _ = await world.review()

    assert review["verdict"] == "HOLD"
    assert [(each["file"], each["line"]) for each in review["findings"]] == [("caller.py", None)]
    assert "caller.py have no line" in " ".join(review["limitations"])


async def test_duplicates_merge_at_the_graver_severity_and_other_problems_on_the_line_stay(world):
    other = finding(title="Integer precision is lost", problem="Huge totals become floats.", severity="low")
    world.script(
        triage=triage("medium", "design"),
        correctness=found(finding(severity="medium", confidence=0.95), other),
        design=found(finding(title="An empty list divides by zero")),
        verifier=rule_all(),
    )
    review, _ = await review_patch(world, BUGGY)

    assert [(each["id"], each["severity"], sorted(each["found_by"])) for each in review["findings"]] == [
        ("F1", "high", ["correctness", "design"]),
        ("F2", "low", ["correctness"]),
    ]


@pytest.mark.parametrize(
    "said",
    [
        {"quote": "`return total / count`"},
        {"file": "/home/me/project/app.py"},
        {"file": "C:\\project\\app.py"},
        {"file": ""},
    ],
)
async def test_a_true_finding_is_not_lost_to_how_it_was_written_down(world, said):
    world.script(correctness=found(finding(**said)))

    review, _ = await world.review()

    assert [(each["file"], each["line"]) for each in review["findings"]] == [("app.py", 4)]
