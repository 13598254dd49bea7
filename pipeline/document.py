"""A review as every door returns it, and as the database keeps it. Fields may be added, never renamed."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field

from ..tools.changes import Check, FileStatus

Severity = Literal["critical", "high", "medium", "low"]
Verdict = Literal["APPROVE", "COMMENT", "HOLD", "REQUEST_CHANGES"]
Status = Literal["queued", "running", "needs_answers", "complete", "failed", "cancelled", "estimated"]
Kind = Literal["review", "analysis", "patch", "grading"]
Depth = Literal["quick", "standard", "deep"]
Coverage = Literal["reviewed", "scanned", "partial", "unreviewed", "skipped"]
FindingStatus = Literal["confirmed", "unverified", "unsettled", "dismissed"]
DecisionName = Literal["approve", "comment", "request_changes", "discard"]
Door = Literal["mcp", "elicitation", "cli", "web", "watch"]

SEVERITIES: tuple[Severity, ...] = ("critical", "high", "medium", "low")
VERDICTS: tuple[Verdict, ...] = ("APPROVE", "COMMENT", "HOLD", "REQUEST_CHANGES")  # mildest first
ACTIVE: tuple[Status, ...] = ("queued", "running")


class Subject(BaseModel):
    source: str = ""  # github, local or patch
    title: str = ""
    url: str = ""
    base_sha: str = ""
    head_sha: str = ""
    repo: str = ""
    number: int = 0
    label: str = ""  # owner/repo#123, or a path


class Dismissal(BaseModel):
    """A person's word that a finding does not apply."""

    by: str
    via: Door
    at: str
    reason: str = ""
    review_id: str = ""  # where it was dropped: an earlier review, when it is remembered


SAME_PROBLEM = "The same problem as"  # how a duplicate's ruling starts; the statistics go by it in stored reviews


class Finding(BaseModel):
    id: str = ""
    file: str = ""  # empty when it is about the whole change
    line: int | None = None
    end_line: int | None = None
    side: Literal["new", "old"] = "new"
    severity: Severity
    category: str
    confidence: float
    title: str
    problem: str
    quote: str = ""
    suggestion: str = ""
    replacement: str | None = None  # the whole new text of lines `line` to `end_line`
    found_by: list[str] = []
    rule: str | None = None
    breaks_blocking_rule: bool = False  # then it can be overridden by a decision, never dropped
    shown: bool = False
    status: FindingStatus = "unverified"
    ruling: str = ""  # why it has that status
    importance: float | None = None  # the verifier's view of how much the author would want to hear it
    history: Literal["new", "still_open", "fixed"] = "new"
    raised_in: str | None = None  # the pull request's own comment that already made this point
    dropped: Dismissal | None = None

    @property
    def serious(self) -> bool:
        return self.breaks_blocking_rule or self.severity in ("critical", "high")

    @property
    def stands(self) -> bool:
        return self.status != "dismissed"

    @property
    def place(self) -> str:
        """Where it is, as a prompt says it."""
        return f"{self.file}:{self.line}" if self.line else self.file or "the whole change"


def finding_ids(given: Sequence[str]) -> list[str]:
    """From ids as people type them, such as "f2, F5"; each once."""
    return list(dict.fromkeys(" ".join(given).replace(",", " ").upper().split()))


class FileCoverage(BaseModel):
    path: str
    old_path: str | None = None
    status: FileStatus
    added: int
    removed: int
    coverage: Coverage
    reason: str = ""
    carried_from: str | None = None  # the earlier review that read this same diff


class Scores(BaseModel):
    usefulness: float | None = None
    correctness: float | None = None
    conciseness: float | None = None
    security: float | None = None
    test_coverage: float | None = None
    maintainability: float | None = None
    api_docs: float | None = None
    pr_hygiene: float | None = None
    overall: float | None = None


class OpenTask(BaseModel, serialize_by_alias=True, validate_by_name=True):
    task_id: str
    role: str  # "person" for a question to the user
    instructions: str
    answer_schema: dict[str, Any] = Field(validation_alias="schema", serialization_alias="schema")


class Cost(BaseModel):
    usd: float = 0.0
    cap_usd: float = 0.0
    model_calls: int = 0
    unconfirmed_usd: float = 0.0  # the part of `usd` that is the worst case of calls that were cut off


class Estimate(BaseModel):
    usd: float
    specialists: list[str]
    possible_specialists: list[str] = []  # triage may add these
    whole_panel_usd: float = 0.0  # if it adds them all


class Decision(BaseModel):
    decision: DecisionName
    notes: str = ""
    decided_by: str
    via: Door
    at: str
    head_sha: str = ""
    revision: int


class Amendment(BaseModel):
    """What a person asked for in one revision."""

    revision: int
    contest: list[str] = []
    drop: list[str] = []
    notes: str = ""
    by: str
    via: Door
    at: str


class Criterion(BaseModel):
    """An acceptance criterion of a linked issue, checked against the change."""

    issue: int
    criterion: str
    met: Literal["yes", "no", "unclear"]


class Analysis(BaseModel):
    requirements: list[str]
    acceptance_criteria: list[str]
    open_questions: list[str]
    files: list[str] = []


class Patch(BaseModel):
    diff: str
    base_sha: str  # the commit that it was checked to apply to
    files: list[str]
    findings: list[str] = []
    explanation: str = ""


class Review(BaseModel):
    review_id: str = ""
    revision: int = 1
    kind: Kind = "review"
    status: Status = "queued"
    next: str = ""
    engine: str = ""
    depth: Depth = "standard"
    reused: bool = False
    created_at: str = ""
    route: Literal["fast", "full"] | None = None
    change: Subject = Subject()
    verdict: Verdict | None = None
    reasons: list[str] = []  # why the decision policy gave that verdict
    confidence: float | None = None
    summary: str = ""
    strengths: list[str] = []
    improvements: list[str] = []
    limitations: list[str] = []
    error: str | None = None
    scores: Scores = Scores()
    findings: list[Finding] = []
    files: list[FileCoverage] = []
    checks: list[Check] = []
    criteria: list[Criterion] = []
    specialists: list[str] = []  # those that answered
    gaps: list[str] = []  # needed steps that failed or could not run; any of them rules out approval
    previous_review_id: str | None = None
    tasks: list[OpenTask] = []
    cost: Cost = Cost()
    estimate: Estimate | None = None
    amendments: list[Amendment] = []
    decision: Decision | None = None
    earlier_decisions: list[Decision] = []
    analysis: Analysis | None = None
    patch: Patch | None = None


class ReviewSummary(BaseModel):
    """A row of a listing."""

    review_id: str
    revision: int
    kind: Kind
    status: Status
    engine: str
    created_at: str
    change: Subject
    verdict: Verdict | None
    findings_shown: int
    cost_usd: float
    decision: DecisionName | None
