"""`prgate review`, the whole process with an instant model, beside PR-Agent on the same diff."""

import json
import subprocess
import threading
import time
from collections.abc import Generator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from .changes import Commits
from .rig import PRGATE, Rig, Row, require_whole

RUNS = 5
MEASURE = "`prgate review` of the large change, whole process"
ANSWER = """review:
  estimated_effort_to_review_[1-5]: 3
  relevant_tests: "Yes"
  key_issues_to_review: []
  security_concerns: "No"
"""


def whole_process(rig: Rig, commits: Commits, pr_agent: Path | None) -> list[Row]:
    patch = rig.folder / "change.diff"
    patch.write_bytes(commits.diff())
    pr, prompts = rig.serve(commits), []
    times = {"patch": [], "pull": [], "rival": []}
    with _chat_model(prompts) as url:
        for _ in range(RUNS + 1):
            for name, subject in (("patch", str(patch)), ("pull", pr)):
                seconds, output = _timed(
                    [*PRGATE, "review", subject, "--format", "json"], rig.environment(), rig.folder
                )
                require_whole(json.loads(output))
                times[name].append(seconds)
            if pr_agent:
                command = [str(pr_agent), "--diff-file", str(patch), "review"]
                times["rival"].append(_timed(command, rig.environment(**_offline(pr_agent, url)), rig.folder)[0])
    from_patch, from_pull = median(times["patch"][1:]), median(times["pull"][1:])  # the first run warms the disk
    rows = [Row("The same as a pull request, with its snapshot and context", f"{from_pull:.2f} s")]
    if not pr_agent:
        return [Row(MEASURE, f"{from_patch:.2f} s; PR-Agent not measured: pass --pr-agent", "half of PR-Agent"), *rows]
    rival = median(times["rival"][1:])
    added = [line[1:].strip() for line in patch.read_text(errors="replace").split("\n") if line[:1] == "+"]
    telling = [line for line in added if len(line) > 20 and not line.startswith("++ ")]
    share = sum(line in prompts[-1] for line in telling) / len(telling)
    result = f"{from_patch:.2f} s against {rival:.2f} s: {from_patch / rival:.2f} times. "
    result += f"PR-Agent sent its model {share:.0%} of the added lines"
    return [Row(MEASURE, result, "half of PR-Agent", from_patch < rival / 2), *rows]


def _timed(command: list[str], environment: dict[str, str], folder: Path) -> tuple[float, bytes]:
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, check=False, timeout=300)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr.decode(errors='replace')[-2000:]}")
    return time.perf_counter() - started, done.stdout


def _offline(pr_agent: Path, url: str) -> dict[str, object]:
    """Its model on loopback and its downloads off; the proxy keeps anything else from leaving the machine."""
    return {
        "CONFIG__MODEL": "gpt-4o",
        "CONFIG__FALLBACK_MODELS": "[]",
        "OPENAI__KEY": "stand-in",
        "OPENAI__API_BASE": url,
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "TIKTOKEN_CACHE_DIR": next(pr_agent.parent.parent.rglob("litellm_core_utils/tokenizers")),
        **dict.fromkeys(("HTTPS_PROXY", "https_proxy"), url),
    }


@contextmanager
def _chat_model(prompts: list[str]) -> Generator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            prompts.append("\n".join(message["content"] for message in request["messages"]))
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": ANSWER}}
            body = json.dumps({"id": "1", "object": "chat.completion", "model": "gpt-4o", "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None: ...

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
