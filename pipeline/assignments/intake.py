"""What the analyst and the coder start from: an issue at the default branch's head, or a finished review."""

from collections.abc import Sequence

from ...tools.changes import Change
from ...tools.computing import compute
from ...tools.errors import BadInputError, NotFoundError
from ..document import Finding
from ..job import Job, digest
from ..policy import Policy, load_policy
from ..run import Workshop
from ..scan import mask_change
from ..stages.intake import Intake, stored_intake


async def take_in_issue(workshop: Workshop, job: Job) -> Intake:
    source = await workshop.sources.open(job.origin)
    if source is None:
        raise BadInputError("A patch has no issues: name a GitHub repository as owner/repo.")
    issue, sha = await source.get_issue(job.issue), await source.resolve("")
    change = Change(
        origin=job.origin, title=issue.title, url=issue.url, base_sha=sha, target_sha=sha, head_sha=sha, issues=[issue]
    )
    policy = await load_policy(source, change, workshop.policy_dir) if job.kind == "patch" else Policy()
    masked, _ = await compute(mask_change, change)
    fingerprint = _fingerprint(workshop, job, issue.title, issue.body, issue.comments, sha, policy)
    return Intake(change=masked, policy=_as_guidance(policy), fingerprint=fingerprint)


async def take_in_findings(workshop: Workshop, job: Job, findings: Sequence[Finding]) -> Intake:
    """The review's own frozen change, whatever has been pushed since."""
    intake = await stored_intake(workshop, job.of_review)
    if intake is None:
        raise NotFoundError(f"The change of review {job.of_review} is no longer stored: review it again.")
    fingerprint = _fingerprint(workshop, job, [(finding.title, finding.quote) for finding in findings])
    return intake.model_copy(update={"policy": _as_guidance(intake.policy), "fingerprint": fingerprint})


def _as_guidance(policy: Policy) -> Policy:
    """A rule that could not be read holds a review, but is no reason to refuse a draft."""
    return policy.model_copy(update={"problems": []})


def _fingerprint(workshop: Workshop, job: Job, *content: object) -> str:
    return digest(job.request_key, content, workshop.tariff.models if job.engine == "anthropic" else None)
