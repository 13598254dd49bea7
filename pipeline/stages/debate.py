"""Debates: a prosecutor and a defender argue a contested finding, and a judge rules."""

from collections.abc import Mapping, Sequence
from functools import partial

from pydantic import BaseModel

from ...tools.joining import paragraphs, some
from ...tools.untrusted import delimit
from ..agents.answers import Argument
from ..agents.roster import DEFENDER, JUDGE, PROSECUTOR
from ..concurrency import together
from ..document import Finding
from ..engines.base import Task
from ..money.allowances import FINDINGS_TOKENS
from ..money.prices import Tier
from ..run import Run
from .brief import description
from .concerns import is_certain
from .dossier import apply_judgement, dossier, is_borne_out
from .intake import Scope
from .spending import before_writing

MOST_DEBATES = {"quick": 1, "standard": 3, "deep": 6}
ROUNDS = 2
DOUBTFUL = 0.7  # a confirmed finding is below this only if its finder gave it under 0.4


class Bench(BaseModel):
    tier: Tier
    why: str


async def settle_contested(run: Run, scope: Scope, findings: Sequence[Finding], disputed: Sequence[str]) -> None:
    contested = {f.id: why for f in findings if (why := _why_contested(f, disputed))}
    if contested and run.engine.one_mind:
        await run.journal.gate("debate", False, "the caller is one mind, and does not debate itself")
        return
    chosen = [finding for finding in findings if finding.id in contested][: MOST_DEBATES[run.job.depth]]
    why = "; ".join(f"{id_} {reason}" for id_, reason in contested.items()) or "no finding is contested"
    await run.journal.gate("debate", bool(chosen), why)
    if left := list(contested)[len(chosen) :]:
        run.remarks["debate"] = f"Contested, but beyond this depth's number of debates: {some(left)}."
    await debate_all(run, scope, chosen, {})


async def debate_all(run: Run, scope: Scope, findings: Sequence[Finding], objections: Mapping[str, str]) -> None:
    await together([partial(_debate, run, scope, finding, objections.get(finding.id)) for finding in findings])


def _why_contested(finding: Finding, disputed: Sequence[str]) -> str:
    if finding.status in ("dismissed", "unverified") or is_certain(finding):
        return ""
    if finding.id in disputed:
        return "is disputed among the specialists"
    doubtful = finding.status == "unsettled" or finding.confidence < DOUBTFUL
    return "is serious but doubtful" if finding.serious and doubtful else ""


async def _debate(run: Run, scope: Scope, finding: Finding, objection: str | None) -> None:
    name, claim = f"debate/{finding.id}", before_writing(run, essential=objection is not None)
    record = [
        f"The change:\n{description(scope.change, 1000)}",
        f"The finding:\n{delimit('finding', await dossier(scope, finding))}",
        f"The last ruling on it:\n{delimit('ruling', finding.ruling)}" if finding.ruling else "",
        "" if objection is None else f"A person contests it:\n{delimit('objection', objection or 'No reason given.')}",
    ]
    rounds = 0 if run.engine.one_mind else ROUNDS  # one mind goes straight to judging
    for number in range(1, rounds + 1):
        sides = (PROSECUTOR, DEFENDER)
        tasks = [
            Task(f"{name}/{s.role}/{number}", s, paragraphs(*record), tools=scope.tools, claim=claim) for s in sides
        ]
        arguments = [reply.answer for reply in await together([partial(run.ask, task) for task in tasks]) if reply]
        if len(arguments) < len(sides):
            if number == 1:
                return  # half a debate would be unfair: the finding stays as it was
            break
        proven = [await is_borne_out(scope, argument) for argument in arguments]
        record += map(_minute, (side.role for side in sides), arguments, proven)
        if not all(proven) or any(argument.concedes for argument in arguments):
            break  # another round is worth its cost only when both sides stand on real code
    tools = scope.tools if run.engine.one_mind else None
    tier = await _judge_tier(run, name, finding)
    if reply := await run.ask(Task(f"{name}/judge", JUDGE, paragraphs(*record), tier=tier, claim=claim, tools=tools)):
        await apply_judgement(scope, finding, reply.answer)


def _minute(role: str, argument: Argument, proven: bool) -> str:
    quoted = f"{argument.evidence_file}:\n{argument.evidence_quote}" if proven else ""
    stance = "concedes" if argument.concedes else "argues"
    support = "its quotation is in the code" if proven else "it quotes nothing that is in the code"
    return f"The {role} {stance}; {support}:\n{delimit('argument', paragraphs(argument.reason, quoted))}"


async def _judge_tier(run: Run, name: str, finding: Finding) -> Tier:
    if finding.severity != "critical" or not run.engine.priced or run.job.depth == "quick":
        return JUDGE.tier

    async def decide() -> Bench:
        needed = run.workshop.tariff.price("premium").at_worst(FINDINGS_TOKENS, JUDGE.max_tokens)
        if needed + before_writing(run).leave_usd > await run.ledger.remaining():
            return Bench(tier=JUDGE.tier, why="the cost cap has no room for a premium judge")
        return Bench(tier="premium", why="a critical finding is contested")

    bench = await run.journal.step(f"{name}/escalation", finding.id, Bench, decide, lambda bench: bench.why)
    if bench.tier != "premium":
        run.remarks[f"{name}/escalation"] = f"For {finding.id}, {bench.why}."
    return bench.tier
