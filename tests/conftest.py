import os

import pytest
from hypothesis import settings

from tests.support.anthropic_api import FakeAnthropic
from tests.support.github import FakeGitHub
from tests.support.repos import Repo
from tests.support.world import BASE_FILES, World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path):
    """Keep every test away from the real services and from the user's own data and logins."""
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "GITHUB_", "GH_", "PRGATE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PRGATE_HOME", str(tmp_path / "prgate-home"))
    monkeypatch.setenv("GH_CONFIG_DIR", str(tmp_path / "gh"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def world(tmp_path, monkeypatch):
    with FakeGitHub() as github, FakeAnthropic(lambda request: world.model(request)) as anthropic:
        world = World(Repo(tmp_path / "repo", BASE_FILES), github, anthropic, monkeypatch)
        yield world
        assert {request.method for request in github.requests} <= {"GET"}
