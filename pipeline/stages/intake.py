"""Intake: fetch the change and its rules, mask its secrets, and freeze the result."""

from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel

from ...tools.changes import Change
from ...tools.computing import compute
from ...tools.errors import UnavailableError
from ...tools.frozen import FrozenSource
from ...tools.source import Source
from ..agents.toolbox import Toolbox
from ..document import Finding, Subject
from ..job import Job, digest
from ..journal import Entry, Journal
from ..policy import Policy, load_policy
from ..run import Run, Workshop
from ..scan import mask_change
from ..wording import clip, count
from .hidden_lines import hidden_lines, mask_with

INTAKE = "intake"


class Intake(BaseModel):
    change: Change
    policy: Policy
    secrets: list[Finding] = []
    hidden_lines: dict[str, str] = {}
    content_key: str = ""  # the request and the change, without the rules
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

    def freeze() -> Intake:
        masked, secrets = mask_change(change)
        key = digest(job.request_key, change.title, change.body, change.files, change.unlisted_files, models)
        return Intake(
            change=masked,
            policy=policy,
            secrets=secrets,
            hidden_lines=hidden_lines(change, masked),
            content_key=key,
            fingerprint=digest(key, policy),
        )

    return await compute(freeze)


def intake_entry(journal: Journal) -> Entry[Intake]:
    return journal.open(INTAKE, "code", None, Intake)


def finish_intake(entry: Entry[Intake], intake: Intake) -> None:
    entry.finish(intake, intake.describe())


async def frozen_intake(run: Run) -> Intake:
    """Usually stored when the review was created; fetched here when that would have kept the caller waiting."""
    entry = intake_entry(run.journal)
    intake = entry.result or await take_in(run.workshop, run.job)
    if intake.policy.problems and run.engine.priced:
        intake = await _with_rules_read_again(run, intake)
    if intake is not entry.result:
        run.review.change = intake.subject
        await run.workshop.store.reviews.identify(run.lease, intake.fingerprint, run.review)
        finish_intake(entry, intake)
        await run.journal.write(entry)
    return intake


async def _with_rules_read_again(run: Run, intake: Intake) -> Intake:
    """A step that can fail, so that a retry fetches the rules and pays only for the answers that they alter."""
    entry = run.journal.open("rules", "code", None, Policy)
    if not entry.finished:
        source = await run.workshop.sources.open(intake.change.origin)
        policy = await load_policy(source, intake.change, run.workshop.policy_dir)
        if policy.problems:
            entry.end("failed", " ".join(policy.problems))
        else:
            entry.finish(policy, "the rules could be read this time")
        await run.journal.write(entry)
    if entry.result is None:
        return intake
    return intake.model_copy(update={"policy": entry.result, "fingerprint": digest(intake.content_key, entry.result)})


async def stored_intake(workshop: Workshop, review_id: str) -> Intake | None:
    saved = await workshop.store.steps.one(review_id, INTAKE)
    return Intake.model_validate_json(saved.output) if saved and saved.output else None


async def open_scope(workshop: Workshop, intake: Intake) -> Scope:
    source = await workshop.sources.open(intake.change.origin)
    mask = partial(mask_with, intake.hidden_lines)
    return Scope(intake.change, intake.policy, FrozenSource(source, intake.change, mask, workshop.limits))


async def require_scope(workshop: Workshop, review_id: str) -> Scope:
    intake = await stored_intake(workshop, review_id)
    if intake is None:
        raise UnavailableError(f"Review {review_id} has not fetched its change: see its status with get_review.")
    return await open_scope(workshop, intake)
