"""The `world` fixture for scripts that run outside pytest."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from .anthropic_api import FakeAnthropic
from .github import FakeGitHub
from .repos import Repo
from .world import BASE_FILES, World


@contextmanager
def open_world():
    with (
        tempfile.TemporaryDirectory() as folder,
        pytest.MonkeyPatch.context() as patch,
        FakeGitHub() as github,
        FakeAnthropic(lambda request: world.model(request)) as anthropic,
    ):
        for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "GITHUB_", "GH_", "PRGATE_"))]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        world = World(Repo(Path(folder, "repo"), BASE_FILES), github, anthropic, patch)
        world.configure(PRGATE_HOME=Path(folder, "home"), GITHUB_TOKEN="stand-in")
        yield world
