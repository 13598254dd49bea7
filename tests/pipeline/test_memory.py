"""What people dropped stays dropped, and no more than that."""

import json

import pytest

from tests.support.automation import command
from tests.support.model import finding, rule_all
from tests.support.world import BUGGY, PR

REASON = "Callers never pass an empty list."
MOVED = {"app.py": "import math\n\n\n" + BUGGY["app.py"]}
REWORDED = finding(title="Crash when there is no data", problem="Calling mean([]) throws ZeroDivisionError.")
UNRELATED = {"other.py": "two = 2\n"}


def reports(world, *findings, **scripts):
    world.script(correctness={"findings": list(findings)}, **scripts)


def states(review):
    return [(found["status"], bool(found["dropped"])) for found in review["findings"]]


@pytest.fixture
async def session(world):
    async with world.session() as session:
        yield session


async def drop(world, session, dropped=None):
    world.open_pull()
    reports(world, dropped or finding())
    review = await session.review_pr(pr=PR)
    return await session.revise_review(review_id=review["review_id"], drop=["F1"], notes=REASON)


async def test_a_dropped_finding_stays_dismissed_when_reworded_and_moved(world, session):
    first = await drop(world, session)
    assert (await session.review_pr(pr=PR))["review_id"] == first["review_id"]
    world.push(MOVED)
    reports(world, REWORDED)
    world.anthropic.calls.clear()
    review = await session.review_pr(pr=PR)

    [found] = review["findings"]
    assert (review["verdict"], found["status"], found["line"], found["shown"]) == ("APPROVE", "dismissed", 7, False)
    assert (found["dropped"]["reason"], found["dropped"]["review_id"]) == (REASON, first["review_id"])
    assert REASON in world.anthropic.calls[world.model.roles.index("correctness")].request.text


async def test_the_verifier_recognises_a_rewording_that_shares_no_words(world, session):
    await drop(world, session)
    world.open_pull(number=2)
    reports(world, finding(title="Blows up", problem="Given nothing."), verifier=rule_all(duplicate_of="M1"))

    assert states(await session.review_pr(pr="o/r#2")) == [("dismissed", True)]


async def test_a_different_bug_on_the_same_line_is_not_silenced(world, session):
    await drop(world, session)
    world.open_pull(number=2)
    reports(world, finding(title="Integer division expected", problem="total / count gives a float, used as an index."))

    assert states(await session.review_pr(pr="o/r#2")) == [("confirmed", False)]


@pytest.mark.parametrize("line", ["return total / count * 100", "return total // count"])
async def test_it_comes_back_when_that_code_changes(world, session, line):
    await drop(world, session)
    world.push({"app.py": BUGGY["app.py"].replace("return total / count", line)})
    reports(world, finding(quote=line))

    assert states(await session.review_pr(pr=PR)) == [("confirmed", False)]


async def test_memory_crosses_pull_requests_and_never_repositories(world, session):
    await drop(world, session)
    world.open_pull(MOVED, number=2)
    world.github.add_repo("o/fork", world.repo.path)
    world.github.add_pull("o/fork", 1, head="feature")

    assert states(await session.review_pr(pr="o/r#2")) == [("dismissed", True)]
    world.anthropic.calls.clear()
    assert states(await session.review_pr(pr="o/fork#1")) == [("confirmed", False)]
    assert not any(REASON in call.request.text for call in world.anthropic.calls)


async def test_memory_never_silences_a_blocking_rule(world, session):
    await drop(world, session)
    policy = "---\nid: arithmetic\nblocking: true\n---\n# Check divisors\n\nNever divide without a check.\n"
    world.repo.commit({".prgate/policies/arithmetic.md": policy})
    reports(world, finding(rule="arithmetic"), verifier=rule_all(duplicate_of="M1"))
    review = await session.review_pr(pr=PR)

    assert (review["verdict"], states(review)) == ("REQUEST_CHANGES", [("confirmed", False)])
    assert review["findings"][0]["breaks_blocking_rule"]


async def test_a_stored_review_heeds_a_finding_dropped_elsewhere_at_no_cost(world, session):
    world.open_pull(MOVED, number=2)
    reports(world, finding())
    before = await session.review_pr(pr="o/r#2")
    await drop(world, session)
    review = await session.review_pr(pr="o/r#2")

    assert (before["verdict"], review["verdict"], states(review)) == (
        "REQUEST_CHANGES",
        "APPROVE",
        [("dismissed", True)],
    )
    assert review["cost"]["model_calls"] == 0
    assert (await session.review_pr(pr="o/r#2"))["reused"]


async def test_a_forgotten_finding_returns_although_its_file_is_not_read_again(world, session, capsys):
    await drop(world, session)
    reports(world)
    world.push(UNRELATED)
    assert states(await session.review_pr(pr=PR)) == [("dismissed", True)]

    [memory] = json.loads((await command(capsys, "memory list --repo o/r --format json")).out)["memories"]
    assert REASON in (await command(capsys, "memory list")).out
    assert (await command(capsys, f"memory forget {memory['id']}")).code == 0
    review = await session.review_pr(pr=PR)

    assert (review["verdict"], states(review)) == ("REQUEST_CHANGES", [("confirmed", False)])
    assert "no memory" in (await command(capsys, f"memory forget {memory['id']}")).err


async def test_the_access_rules_bind_listing_and_forgetting(world, session, capsys):
    await drop(world, session)
    world.configure(PRGATE_ALLOWED_REPOS="o/other")

    assert (await command(capsys, "memory list")).out == ""
    assert (await command(capsys, "memory forget 1")).code == 1


@pytest.mark.parametrize(("file", "after_an_edit"), [("app.py", "confirmed"), ("", "dismissed")])
async def test_a_finding_with_no_quote_is_dismissed_only_for_what_it_was_about(world, session, file, after_an_edit):
    await drop(world, session, finding(file, "", title="No test", problem="Nothing exercises it."))
    statuses = []
    for push in (UNRELATED, MOVED):
        world.push(push)
        statuses += [found["status"] for found in (await session.review_pr(pr=PR))["findings"]]
    world.open_pull({"app.py": "def mean(values):\n    return 1\n"}, number=2)

    assert statuses == ["dismissed", after_an_edit]
    assert states(await session.review_pr(pr="o/r#2")) == [("confirmed", False)]


async def test_a_point_made_in_the_pull_requests_threads_is_marked_and_not_repeated(world, session):
    comment = {"author": "reviewer", "path": "app.py", "line": 4, "body": "What if the list is empty? That is zero."}
    world.open_pull(comments=[comment, comment | {"body": "Rename total and count, and return early."}])
    other = finding(title="Total loses precision", problem="A large total and count round badly.", severity="low")
    reports(world, finding(severity="low"), other, verifier=rule_all(importance=0.9))
    review = await session.review_pr(pr=PR)

    assert {found["title"]: (bool(found["raised_in"]), found["shown"]) for found in review["findings"]} == {
        finding()["title"]: (True, False),
        other["title"]: (False, True),
    }
