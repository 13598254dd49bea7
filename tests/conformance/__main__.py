"""Run the official conformance scenarios, the Inspector and the TypeScript SDK's client against a local server."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import anyio

from tests.support.model import finding
from tests.support.servers import ServerProcess
from tests.support.standalone import open_world
from tests.support.world import PR

HERE = Path(__file__).parent
PROGRAMS = HERE / "node_modules" / ".bin"
IN_BOTH_ERAS = (
    *("tools-list", "resources-list", "prompts-list", "completion-complete"),
    *("dns-rebinding-protection", "server-sse-multiple-streams"),
)
SCENARIOS = {
    "2025-11-25": (*IN_BOTH_ERAS, "server-initialize", "server-session-lifecycle", "ping"),
    "2026-07-28": (*IN_BOTH_ERAS, "caching", "http-header-validation", "sep-2164-resource-not-found"),
}


def install():
    npm = shutil.which("npm") or sys.exit("These checks need npm: install Node.js.")
    subprocess.run([npm, "install", "--no-package-lock", "--no-audit", "--no-fund", "--silent"], cwd=HERE, check=True)


def check(label, expected, program, *arguments):
    """Passes if the program succeeds and says what is `expected`: a skipped scenario succeeds too."""
    path = os.pathsep.join([str(PROGRAMS), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as scratch:  # for what these programs write in the user's home
        done = subprocess.run(
            [shutil.which(program, path=path), *arguments],
            env=os.environ | {"PATH": path, "HOME": scratch, "USERPROFILE": scratch, "NO_COLOR": "1"},
            cwd=scratch,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=180,
        )
    said = re.search(expected, done.stdout)
    passed = done.returncode == 0 and said is not None
    print(f"ok      {label}  {said[0]}" if passed else f"FAILED  {label}\n{done.stdout}", flush=True)
    return passed


def run_scenarios(url):
    return [
        check(
            f"{version} {scenario}",
            r"Passed: [1-9]\d*/\d+, 0 failed.*",
            *("conformance", "server", "--url", url, "--spec-version", version, "--scenario", scenario),
        )
        for version, scenarios in SCENARIOS.items()
        for scenario in scenarios
    ]


def run_inspector(url):
    inspector = ("mcp-inspector", "--cli", url, "--method")
    review = ("--tool-name", "review_pr", "--tool-arg", f"pr={PR}", "force=true")
    return [
        check("Inspector, strict tools/list", r"\A(?=\{[\s\S]*\"review_pr\")", *inspector, "tools/list", "--strict"),
        check("Inspector, review_pr", "REQUEST_CHANGES", *inspector, "tools/call", *review),
    ]


def main():
    install()
    with open_world() as world:
        world.open_pull()
        world.script(correctness={"findings": [finding()]})
        with ServerProcess() as server:
            url = f"{anyio.run(server.url)}/mcp"
            results = run_scenarios(url) + run_inspector(url)
        token = secrets.token_hex(16)
        world.configure(PRGATE_HTTP_TOKENS=f"maintainer:{token}", PRGATE_REQUIRE_HUMAN="true")
        world.open_pull(number=2)
        with ServerProcess() as server:
            arguments = (f"{anyio.run(server.url)}/mcp", token, "maintainer", "o/r#2")
            results.append(check("TypeScript SDK client", "", "node", str(HERE / "client.mjs"), *arguments))
    print(f"{sum(results)} of {len(results)} passed")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
