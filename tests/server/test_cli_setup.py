"""`prgate config` and `prgate doctor`."""

import json
import os
import shlex
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from prgate.server.settings import load_settings
from tests.support.shell import prgate


def states(ran):
    return {line[6:20].strip(): line[:5].strip() for line in ran.out.splitlines()}


@pytest.mark.parametrize(
    ("host", "key"), [("claude-desktop", "mcpServers"), ("cursor", "mcpServers"), ("vscode", "servers")]
)
def test_a_hosts_configuration_carries_the_settings_but_no_secret(monkeypatch, tmp_path, host, key):
    carried = {
        "PRGATE_ALLOWED_REPOS": "o/r, p/*",
        "PRGATE_LOCAL_ROOTS": str(tmp_path),
        "PRGATE_REQUIRE_HUMAN": "1",
        "PRGATE_PRICES": '{"m": {"input": 1, "output": 2}}',
        "GITHUB_API_URL": "https://git.example.invalid/api/v3",
    }
    secrets = dict.fromkeys(("GH_TOKEN", "ANTHROPIC_API_KEY", "PRGATE_HTTP_TOKENS"), "me:hush")
    secrets["ANTHROPIC_BASE_URL"] = "https://me:hush@example.invalid"
    for name, value in carried.items():
        monkeypatch.setenv(name, value)
    intended = load_settings()
    for name, value in secrets.items():
        monkeypatch.setenv(name, value)
    ran = prgate("config", host)
    server = ran.json[key]["prgate"]

    assert "hush" not in ran.out + ran.err
    assert Path(server["command"]).is_absolute()
    assert server.get("type") == ("stdio" if host == "vscode" else None)
    monkeypatch.setattr(os, "environ", server["env"])
    assert load_settings().model_dump() == intended.model_dump()


def test_the_printed_command_starts_the_server_as_a_graphical_host_would(tmp_path):
    server = prgate("config", "claude-desktop").json["mcpServers"]["prgate"]
    (tmp_path / "typer.py").write_text("raise SystemExit('imported from the working folder')")

    async def listed():
        parameters = StdioServerParameters(**server | {"env": {"PATH": "/usr/bin:/bin"} | server["env"]}, cwd=tmp_path)
        async with Client(parameters) as client:
            return await client.call_tool("list_reviews", {})

    assert anyio.run(listed).structured_content["reviews"] == []
    assert load_settings().database_path.exists()


@pytest.mark.skipif(os.name == "nt", reason="it is quoted for another shell")
def test_claude_code_gets_a_quoted_command(monkeypatch, tmp_path):
    monkeypatch.setenv("PRGATE_HOME", str(tmp_path / "my data"))
    words = shlex.split(prgate("config", "claude-code").out)
    server = json.loads(prgate("config", "cursor").out)["mcpServers"]["prgate"]

    assert words[:5] == ["claude", "mcp", "add", "--env", f"PRGATE_HOME={tmp_path / 'my data'}"]
    assert words[words.index("--") + 1 :] == [server["command"], *server["args"]]


def test_doctor_without_credentials_passes_and_uses_no_network(world):
    world.configure(ANTHROPIC_API_KEY="")
    ran = prgate("doctor")

    assert ran.code == 0
    assert list(states(ran).values()) == ["ok", "ok", "ok", "note", "note"]
    assert not world.github.requests


def test_doctor_tries_the_credentials_and_never_prints_them(world):
    world.github.token = "good-token"
    world.configure(GITHUB_TOKEN="good-token")
    world.github.fail("/rate_limit", status=200)  # the stand-in has no such route, like a server without limits
    good, unlimited = prgate("doctor"), prgate("doctor")
    world.configure(GITHUB_TOKEN="stale-token", ANTHROPIC_API_KEY="stale-key")
    stale = prgate("doctor")

    assert (good.code, set(states(good).values())) == (0, {"ok"})
    assert (unlimited.code, states(unlimited)["GitHub token"]) == (0, "note")
    assert (stale.code, states(stale)["GitHub token"], states(stale)["Anthropic key"]) == (1, "FAIL", "FAIL")
    assert "GITHUB_TOKEN" in stale.out
    assert not any(secret in good.out + stale.out for secret in ("good-token", "test-key", "stale-"))
    assert not world.anthropic.calls


@pytest.mark.parametrize(
    ("variable", "value", "subject", "says"),
    [
        ("PRGATE_CALL_BUDGET", "many", "Settings", "PRGATE_CALL_BUDGET"),
        ("PRGATE_POLICY_DIR", "no-such-folder", "Settings", "PRGATE_POLICY_DIR"),
        ("PRGATE_STANDARD_MODEL", "unpriced", "Settings", "PRGATE_PRICES"),
        ("PRGATE_HTTP_TOKENS", "hush", "Settings", "name:token"),
        ("PATH", "", "Git", "install"),
    ],
)
def test_doctor_says_what_to_mend(monkeypatch, variable, value, subject, says):
    monkeypatch.setenv(variable, value)
    ran = prgate("doctor")

    assert (ran.code, states(ran)[subject]) == (1, "FAIL")
    assert says in ran.out
    assert "hush" not in ran.out


def test_doctor_reports_a_damaged_database_and_leaves_it():
    path = load_settings().database_path
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 100)
    ran = prgate("doctor")

    assert (ran.code, states(ran)["Database"], states(ran)["Git"]) == (1, "FAIL", "ok")
    assert path.read_bytes() == b"not a database" * 100
