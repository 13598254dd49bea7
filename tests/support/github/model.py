"""What the stand-in serves. Change any field at any time: the next request sees it."""

from dataclasses import dataclass, field

from .git import Git

START = "2026-01-01T00:00:00Z"


@dataclass
class FakeIssue:
    number: int
    title: str = "An issue"
    body: str | None = None
    state: str = "open"
    author: str | None = "author"  # None is a deleted account
    labels: list[str] = field(default_factory=list)
    comments: list[dict] = field(default_factory=list)  # {author, body}; on a pull request also {path, line}
    updated_at: str = START
    moved_to: str = ""  # "owner/repo", for an issue transferred there under the same number


@dataclass
class FakePull(FakeIssue):
    title: str = "A change"
    base: str = "main"
    head: str = "HEAD"
    draft: bool = False
    merged: bool = False
    requested_reviewers: list[str] = field(default_factory=list)
    checks: dict[str, str] = field(default_factory=dict)  # name: a conclusion, "queued" or "in_progress"
    statuses: dict[str, str] = field(default_factory=dict)  # context: success, failure, error or pending
    reviews: list[dict] = field(default_factory=list)  # {author, body, state}
    # {name, version} and optionally {change, manifest, ecosystem, license, advisories}; None answers 403
    dependencies: list[dict] | None = None
    fork: str = ""  # "owner/repo" of the head
    fork_deleted: bool = False
    changed_files: int | None = None  # reported in place of the true count
    without_patch: set[str] = field(default_factory=set)  # paths listed with no patch and `changes: 0`


@dataclass
class FakeRepo:
    name: str
    id: int
    git: Git
    private: bool = False
    saml: bool = False  # refuses tokens, as an organisation with single sign-on does
    tree_limit: int = 100_000
    tarball: bytes | None = None  # served in place of `git archive`
    pulls: dict[int, FakePull] = field(default_factory=dict)
    issues: dict[int, FakeIssue] = field(default_factory=dict)
