"""Intake: fetch the change and its rules, mask its secrets, and freeze the result."""

from dataclasses import dataclass

from anyio import to_thread
from pydantic import BaseModel

from ...tools.changes import Change
from ...tools.errors import UnavailableError
from ...tools.frozen import FrozenSource
from ...tools.source import Source
from ..agents.toolbox import Toolbox
from ..document import Finding, Subject
from ..job import Job, digest
from ..journal import Entry, Journal
from ..policy import Policy, load_policy
from ..run import Run, Workshop
from ..scan import mask, mask_change
from ..wording import clip, count

INTAKE = "intake"


class Intake(BaseModel):
    change: Change
    policy: Policy
    secrets: list[Finding] = []
    fingerprint: str  # the same exactly when an earlier review may stand for this one

    @property
    def subject(self) -> Subject:
        change, origin = self.change, self.change.origin
        return Subject(
            source=origin.kind,
            title=clip(change.title, 300),
            url=change.url,
            base_sha=change.base_sha,
            head_sha=change.head_sha,
            repo=origin.repo,
            number=origin.number,
            label=origin.label,
        )

    def describe(self) -> str:
        files = self.change.files
        return f"{count(len(files), 'file')}, +{sum(f.added for f in files)} -{sum(f.removed for f in files)}"


@dataclass(frozen=True)
class Scope:
    """All that a review may read."""

    change: Change
    policy: Policy
    source: Source

    @property
    def tools(self) -> Toolbox:
        return Toolbox(self.source, self.change)


async def take_in(workshop: Workshop, job: Job, patch: str | bytes = "") -> Intake:
    change = await workshop.sources.fetch(job.origin, patch)
    policy = await load_policy(await workshop.sources.open(job.origin), change, workshop.policy_dir)
    models = workshop.tariff.models if job.engine == "anthropic" else None
    content = (change.title, change.body, change.files, change.unlisted_files)
    masked, secrets = await to_thread.run_sync(mask_change, change)
    fingerprint = digest(job.request_key, content, policy, models)
    return Intake(change=masked, policy=policy, secrets=secrets, fingerprint=fingerprint)


def intake_entry(journal: Journal) -> Entry[Intake]:
    return journal.open(INTAKE, "code", None, Intake)


def finish_intake(entry: Entry[Intake], intake: Intake) -> None:
    entry.finish(intake, intake.describe())


async def frozen_intake(run: Run) -> Intake:
    """Usually stored when the review was created; fetched here when that would have kept the caller waiting."""
    entry = intake_entry(run.journal)
    if entry.result is not None:
        return entry.result
    intake = await take_in(run.workshop, run.job)
    run.review.change = intake.subject
    await run.workshop.store.reviews.identify(run.lease, intake.fingerprint, run.review)
    finish_intake(entry, intake)
    await run.journal.write(entry)
    return intake


async def stored_intake(workshop: Workshop, review_id: str) -> Intake | None:
    saved = await workshop.store.steps.one(review_id, INTAKE)
    return Intake.model_validate_json(saved.output) if saved and saved.output else None


async def open_scope(workshop: Workshop, intake: Intake) -> Scope:
    source = await workshop.sources.open(intake.change.origin)
    return Scope(intake.change, intake.policy, FrozenSource(source, intake.change, mask, workshop.limits))


async def require_scope(workshop: Workshop, review_id: str) -> Scope:
    intake = await stored_intake(workshop, review_id)
    if intake is None:
        raise UnavailableError(f"Review {review_id} has not fetched its change: see its status with get_review.")
    return await open_scope(workshop, intake)
