"""After a push or a rebase, only what changed is paid for, and nothing unread passes as read."""

import pytest

from tests.support.anthropic_api import Reply
from tests.support.model import finding, role_of, rule_all
from tests.support.world import BASE_FILES, BUGGY, PR, TYPO

OTHER = {"other.py": "def double(number):\n    return number * 2\n"}
PUSHED = {"other.py": "def double(number):\n    return number + number\n"}
FOUND = {"findings": [finding()]}
NOTHING = {"findings": []}


def module(number, functions):
    return "".join(
        f"def step_{number}_{n}(items):\n    kept = [item for item in items if item > {n}]\n    return sum(kept)\n\n\n"
        for n in range(functions)
    )


def carried(review):
    return {file["path"] for file in review["files"] if file["carried_from"]}


def histories(review):
    return {found["title"]: (found["history"], found["status"]) for found in review["findings"]}


def last_read(world):
    return [call.request.text for call in world.anthropic.calls if role_of(call.request.text) == "correctness"][-1]


async def review_twice(world, files, push, **options):
    world.open_pull(files)
    async with world.session() as session:
        first = await session.review_pr(pr=PR, **options)
        world.push(push)
        return first, await session.review_pr(pr=PR, **options)


async def test_a_one_line_push_to_forty_files_sends_at_most_a_fifth_of_the_tokens(world):
    files = {f"pkg/m{n}.py": module(n, 200 if n == 0 else 5) for n in range(40)}
    world.open_pull(files)
    async with world.session() as session:
        review = await session.review_pr(pr=PR)
        first = sum(call.usage.prompt_tokens for call in world.anthropic.calls)
        for path in ("pkg/m0.py", "pkg/m7.py"):  # half of the whole change, and a small file
            world.anthropic.calls.clear()
            world.push({path: files[path].replace("item > 3]", "item >= 3]")})
            before, review = review, await session.review_pr(pr=PR)

            assert 0 < sum(call.usage.prompt_tokens for call in world.anthropic.calls) <= first / 5
            assert "item >= 3]" in last_read(world)
            assert (review["verdict"], review["previous_review_id"]) == ("APPROVE", before["review_id"])
        report = await session.get_review(review_id=review["review_id"], format="markdown")

    assert carried(review) == files.keys() - {"pkg/m7.py"}
    assert "carried over" in report["report"]


async def test_findings_are_marked_new_still_open_or_fixed(world):
    doubling = finding("other.py", "return number * 2", title="Text is repeated", problem="A string doubles up.")
    adding = finding("other.py", "return number + number", title="Overflow", problem="Large input wraps around.")
    world.script(correctness=[{"findings": [finding(), doubling]}, {"findings": [adding]}])
    _, review = await review_twice(world, BUGGY | OTHER, PUSHED)

    assert histories(review) == {
        finding()["title"]: ("still_open", "confirmed"),
        "Text is repeated": ("fixed", "dismissed"),
        "Overflow": ("new", "confirmed"),
    }
    assert (carried(review), review["verdict"]) == ({"app.py"}, "REQUEST_CHANGES")
    assert "total / count" not in last_read(world)


async def test_a_fix_that_leaves_the_quoted_line_alone_is_found_by_the_verifier(world):
    guard = "if not values:\n        return 0"
    disproof = rule_all("dismissed", evidence_file="app.py", evidence_quote=guard)
    world.script(correctness=[FOUND, NOTHING], verifier=[rule_all(), disproof])
    _, review = await review_twice(
        world, BUGGY, {"app.py": BUGGY["app.py"].replace("total =", f"{guard}\n    total =")}
    )

    assert (review["verdict"], review["findings"][0]["history"]) == ("APPROVE", "fixed")


@pytest.mark.parametrize(
    ("again", "findings"),
    [({"severity": "low"}, 1), ({"title": "Imprecise", "problem": "The division of total by count rounds."}, 2)],
)
async def test_an_open_finding_is_neither_softened_nor_replaced_by_another_on_its_line(world, again, findings):
    world.script(correctness=[FOUND, {"findings": [finding(**again)]}])
    _, review = await review_twice(world, BUGGY, {"app.py": "import math\n" + BUGGY["app.py"]})

    old = next(found for found in review["findings"] if found["history"] == "still_open")
    assert (old["title"], old["severity"], old["line"]) == (finding()["title"], "high", 5)
    assert len(review["findings"]) == findings


async def test_code_that_uses_what_changed_is_read_again(world):
    box = "class Box:\n    def __init__(self, size):\n        self.size = size\n"
    users = {
        "calls.py": "result = double(4)\n",
        "makes.py": "thing = Box(4)\n",
        "apart.py": "def double():\n    pass\n",
    }
    _, review = await review_twice(
        world, OTHER | users | {"box.py": box}, PUSHED | {"box.py": box.replace("= size", "= -size")}
    )

    assert "result = double(4)" in last_read(world)
    assert "thing = Box(4)" in last_read(world)
    assert "=== apart.py" not in last_read(world)
    assert review["verdict"] == "APPROVE"


async def test_the_same_edit_in_a_second_place_and_a_line_taken_back_are_read(world):
    block = "".join(f"line_{n} = {n}\n" for n in range(10))
    world.repo.commit({"twice.py": block * 2})
    once, long = block.replace("= 5", "= 55"), module(0, 200)
    shorter = long.replace("    kept = [item for item in items if item > 100]\n", "")
    await review_twice(world, {"twice.py": once + block, "long.py": long}, {"twice.py": once * 2, "long.py": shorter})

    assert last_read(world).count("+line_5 = 55") == 2
    assert "+def step_0_100(items):\n+    return sum(kept)" in last_read(world)
    assert "step_0_150" not in last_read(world)


async def test_a_pure_rebase_costs_nothing_and_findings_follow_their_lines(world):
    padding = "".join(f"# note {n}\n" for n in range(8))
    world.repo.commit({"app.py": padding + BASE_FILES["app.py"]})
    world.script(correctness=FOUND)
    world.open_pull({"app.py": padding + BUGGY["app.py"]})
    async with world.session() as session:
        first = await session.review_pr(pr=PR)
        world.repo.commit({"app.py": "# one\n# two\n" + padding + BASE_FILES["app.py"]})
        world.repo.git("rebase", "-q", "main", "feature")
        review = await session.review_pr(pr=PR)

    assert (review["cost"]["model_calls"], review["verdict"], carried(review)) == (0, "REQUEST_CHANGES", {"app.py"})
    assert review["change"]["head_sha"] == world.repo.git("rev-parse", "feature")
    assert [(f["history"], f["line"]) for f in review["findings"]] == [("still_open", first["findings"][0]["line"] + 2)]


async def test_the_findings_of_a_reverted_file_are_fixed(world):
    untested = finding(quote="", title="No test", problem="Nothing exercises it.")
    signature = finding(quote="def mean(values):", title="Takes generators", problem="They have no length.")
    world.script(correctness=[{"findings": [finding(), untested, signature]}, NOTHING])
    _, review = await review_twice(world, BUGGY | OTHER, {"app.py": BASE_FILES["app.py"]})

    assert [found["history"] for found in review["findings"]] == ["fixed"] * 3
    assert (review["verdict"], [file["path"] for file in review["files"]]) == ("APPROVE", ["other.py"])


async def test_what_lay_beyond_a_receipt_is_not_carried(world):
    files = {f"pkg/m{n}.py": module(n, 150) for n in range(4)}
    world.open_pull(files | OTHER)
    async with world.session() as session:
        waiting = await session.review_pr(pr=PR, engine="client")
        page = await session.get_evidence(review_id=waiting["review_id"])
        first = await session.answer_all(waiting, world.model, page.rpartition("receipt: ")[2].split()[0])
        world.push(PUSHED)
        review = await session.answer_all(await session.review_pr(pr=PR, engine="client"), world.model, "")

    read = {file["path"] for file in first["files"] if file["coverage"] == "reviewed"} - {"other.py"}
    assert set() < read < files.keys()
    assert (carried(review), review["verdict"]) == (read, "HOLD")


async def test_a_review_held_for_a_failed_specialist_is_not_carried(world):
    triage = {"risk": "medium", "specialists": {"security": 0.9}}
    world.script(triage=triage, security=[Reply(status=400), NOTHING])
    first, review = await review_twice(world, BUGGY | OTHER, PUSHED)

    assert (first["verdict"], review["verdict"], carried(review)) == ("HOLD", "APPROVE", set())


async def test_what_only_triage_read_is_not_carried(world):
    first, review = await review_twice(world, TYPO, OTHER)

    assert (first["route"], review["route"], carried(review)) == ("fast", "full", set())
    assert "Computes the mean" in last_read(world)


@pytest.mark.parametrize("pushes_before", [0, 1])
async def test_a_discarded_review_is_not_carried_even_at_second_hand(world, pushes_before):
    world.open_pull(BUGGY | OTHER)
    async with world.session() as session:
        first = await session.review_pr(pr=PR)
        for _ in range(pushes_before):
            world.push(PUSHED)
            assert carried(await session.review_pr(pr=PR)) == {"app.py"}
        await session.record_decision(review_id=first["review_id"], decision="discard")
        world.push({"third.py": "three = 3\n"})
        review = await session.review_pr(pr=PR)

    assert carried(review) == set()
    assert "total / count" in last_read(world)


@pytest.mark.parametrize("news", ["rule", "issue", "force"])
async def test_everything_is_read_again_when_more_is_asked_of_it(world, news):
    pull = world.open_pull(BUGGY | OTHER)
    world.github.add_issue("o/r", 7)
    async with world.session() as session:
        await session.review_pr(pr=PR)
        world.push(PUSHED)
        if news == "rule":
            world.repo.commit({"REVIEW.md": "# Arithmetic\n\nNever divide without a check.\n"})
        pull.body = "Fixes #7" if news == "issue" else None
        review = await session.review_pr(pr=PR, force=news == "force")

    assert carried(review) == set()


async def test_each_branch_of_a_checkout_has_its_own_history(world):
    world.script(correctness=[FOUND, NOTHING])
    world.push(BUGGY | OTHER)
    world.push(BUGGY | OTHER | {"more.py": "more = 1\n"}, "another")
    async with world.session() as session:

        async def review(branch):
            world.repo.git("switch", "-q", branch)
            return await session.review_pr(pr=str(world.repo.path))

        first, another = await review("feature"), await review("another")
        world.push(PUSHED)
        back = await review("feature")

    assert (another["previous_review_id"], another["findings"], carried(another)) == (None, [], set())
    assert (back["previous_review_id"], carried(back)) == (first["review_id"], {"app.py"})


async def test_without_a_model_the_scans_findings_are_still_followed(world):
    first, second = (f'token = "ghp_{tail}dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"\n' for tail in ("aB3", "cD4"))
    files = {"keys.py": f"first_{first}second_{second}"}
    _, review = await review_twice(world, files, {"keys.py": f"second_{second}"}, engine="rules")

    assert {found["quote"].partition("_")[0]: found["history"] for found in review["findings"]} == {
        "first": "fixed",
        "second": "still_open",
    }
    assert carried(review) == set()
