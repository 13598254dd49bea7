"""A stand-in for GitHub's REST API: a real HTTP server on loopback that serves git repositories.

with FakeGitHub(token="right") as github:
    github.add_repo("o/r", repo.path)
    pull = github.add_pull("o/r", 1, base="main", head="feature", title="Add a cache")
    pull.checks["tests"] = "failure"
    github.fail("/pulls/1/files", status=502, times=2)
    ...  # point GITHUB_API_URL at github.url, then look at github.requests
"""

from .model import FakeIssue, FakePull, FakeRepo
from .server import FakeGitHub

__all__ = ["FakeGitHub", "FakeIssue", "FakePull", "FakeRepo"]
