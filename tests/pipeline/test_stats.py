"""prgate stats."""

import json

import pytest

from tests.support.automation import command
from tests.support.model import finding, finding_ids
from tests.support.world import PR, TYPO


async def figures(capsys, flags=""):
    return json.loads((await command(capsys, f"stats --format json {flags}")).out)


async def test_an_empty_store_claims_no_shares(capsys):
    stats = await figures(capsys)

    assert (stats["total_usd"], stats["review_usd"], stats["agreed"]["share"]) == (0, None, None)
    assert "Fast route: none yet" in (await command(capsys, "stats")).out


async def test_cost_route_agreement_and_each_specialists_findings_are_counted(world, capsys):
    def disprove_the_last(asked):
        ids, disproof = finding_ids(asked.text), {"evidence_file": "app.py", "evidence_quote": "def mean(values):"}
        rulings = ["confirmed", "confirmed", "dismissed"]
        return {"rulings": [{"finding_id": i, "ruling": r} | disproof for i, r in zip(ids, rulings, strict=False)]}

    needless = finding(quote="total = sum(values)", title="Precision", problem="Use fsum.", severity="medium")
    untrue = finding(quote="count = len(values)", title="Injection", problem="It runs input.", severity="low")
    world.script(
        triage=[{"risk": "medium", "specialists": {"security": 0.9}}, {"risk": "low"}],
        correctness=[{"findings": [finding(), needless]}, {"findings": []}],
        security={"findings": [untrue]},
        verifier=disprove_the_last,
    )
    world.open_pull()
    world.open_pull(TYPO, number=2)
    async with world.session() as session:
        first = await session.review_pr(pr=PR)
        await session.revise_review(review_id=first["review_id"], drop=["F2"])
        world.push({"other.py": "two = 2\n"})
        second, typo = await session.review_pr(pr=PR), await session.review_pr(pr="o/r#2")
        local = await session.review_pr(pr=str(world.repo.path), head="feature", engine="rules")
        await session.record_decision(review_id=second["review_id"], decision="request_changes")
        await session.record_decision(review_id=typo["review_id"], decision="approve")
        await session.record_decision(review_id=typo["review_id"], decision="comment", notes="No.", amend=True)
        await session.record_decision(review_id=local["review_id"], decision="discard")
    stats = await figures(capsys, "--repo o/r")

    assert (stats["jobs"], stats["verdicts"]) == ({"review": 3}, {"REQUEST_CHANGES": 2, "APPROVE": 1})
    assert stats["total_usd"] == pytest.approx(world.anthropic.billed, abs=1e-6)
    assert stats["review_usd"]["median"] == pytest.approx(second["cost"]["usd"], abs=1e-6)
    assert 0 < stats["review_seconds"]["median"] <= stats["review_seconds"]["most"]
    assert stats["fast_route"] == {"count": 1, "of": 3, "share": 0.3333}
    assert stats["agreed"] == {"count": 1, "of": 2, "share": 0.5}
    assert stats["specialists"] == [
        {"specialist": "correctness", "found": 2, "kept": 1, "dropped": 1, "disproved": 0},
        {"specialist": "security", "found": 1, "kept": 0, "dropped": 0, "disproved": 1},
    ]
    assert "People agreed with the verdict: 1 of 2 (50%)" in (await command(capsys, "stats")).out

    world.configure(PRGATE_ALLOWED_REPOS="o/other")
    hidden = await figures(capsys)
    assert (hidden["jobs"], hidden["discarded"], hidden["total_usd"], hidden["specialists"]) == (
        {"review": 1},
        1,
        0,
        [],
    )
    assert (await command(capsys, "stats --repo o/r")).code == 1
