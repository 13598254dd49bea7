"""Holds the GitHub stand-in to GitHub's OpenAPI description: paths, parameters, and each field's name and type.

    npm install --prefix /tmp/openapi @octokit/openapi
    python -m tests.support.check_openapi /tmp/openapi/node_modules/@octokit/openapi/generated/api.github.com.json

The stand-in sends only some of GitHub's fields, so a missing one is no fault; an invented or mistyped one is.
"""

import json
import sys
import tempfile
from pathlib import Path

import requests

from .github import FakeGitHub
from .repos import Repo

TYPES = {"object": dict, "array": list, "string": str, "integer": int, "number": (int, float), "boolean": bool}
# Null in real replies, though the description says otherwise.
REALLY_NULL = {("/pulls/{pull_number}", ".head.repo"), ("/pulls", "[].head.repo"), ("/pulls/{pull_number}", ".user")}
REALLY_NULL |= {("/pulls/{pull_number}/comments", "[].line")}
ENDPOINTS = {
    "": [""],
    "/pulls": ["/pulls?state=all&sort=updated&direction=desc&per_page=100&page=1"],
    "/pulls/{pull_number}": ["/pulls/1", "/pulls/3"],
    "/pulls/{pull_number}/files": ["/pulls/1/files?per_page=100&page=1"],
    "/pulls/{pull_number}/commits": ["/pulls/1/commits"],
    "/pulls/{pull_number}/reviews": ["/pulls/1/reviews"],
    "/pulls/{pull_number}/comments": ["/pulls/1/comments"],
    "/issues": ["/issues?state=all&sort=updated&direction=desc"],
    "/issues/{issue_number}": ["/issues/1", "/issues/2"],
    "/issues/{issue_number}/comments": ["/issues/1/comments"],
    "/commits": ["/commits?sha=main&path=a.py"],
    "/commits/{ref}": ["/commits/main?per_page=100&page=1"],
    "/commits/{ref}/check-runs": ["/commits/main/check-runs"],
    "/commits/{ref}/status": ["/commits/main/status"],
    "/compare/{basehead}": ["/compare/base...main?per_page=1"],
    "/dependency-graph/compare/{basehead}": ["/dependency-graph/compare/base...main"],
    "/contents/{path}": ["/contents/?ref=main", "/contents/a.py"],
    "/git/blobs/{file_sha}": ["/git/blobs/main:a.py"],
    "/git/trees/{tree_sha}": ["/git/trees/main?recursive=1"],
    "/search/code": ["/search/code?q=repo:o/r+two&per_page=100"],
}


class Description:
    def __init__(self, path):
        self.document = json.loads(Path(path).read_bytes())
        self.fields = set()

    def follow(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self.follow(self.document["components"][kind][name])

    def faults(self, value, schema, endpoint, where=""):
        schema = self.follow(schema)
        self.fields.add((endpoint, where))
        if value is None and (schema.get("nullable") or (endpoint, where) in REALLY_NULL):
            return []
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            return min((self.faults(value, choice, endpoint, where) for choice in choices), key=len)
        if not isinstance(value, TYPES[schema.get("type", "object")]) or value not in schema.get("enum", [value]):
            return [f"{where}: {value!r} is not {schema.get('enum') or schema.get('type')}"]
        if isinstance(value, list):
            return [fault for item in value for fault in self.faults(item, schema["items"], endpoint, f"{where}[]")]
        faults, known = [], schema.get("properties", {})
        for name in value if isinstance(value, dict) else []:
            place = f"{where}.{name}"
            faults += self.faults(value[name], known[name], endpoint, place) if name in known else [f"{place}: unknown"]
        return faults

    def check(self, github, endpoint, target):
        described, served = ("", "") if endpoint.startswith("/search") else ("/repos/{owner}/{repo}", "/repos/o/r")
        operation = self.document["paths"][described + endpoint]["get"]
        headers = {"Authorization": "token any", "Accept": "application/vnd.github.text-match+json"}
        reply = requests.get(github.url + served + target, headers=headers, timeout=10)
        if reply.status_code != 200 or not reply.json():
            return [f"nothing to check (HTTP {reply.status_code})"]
        parameters = {self.follow(parameter)["name"] for parameter in operation["parameters"]}
        faults = [f"?{name}: unknown" for name in github.requests[-1].query if name not in parameters]
        schema = self.follow(operation["responses"]["200"])["content"]["application/json"]["schema"]
        return faults + self.faults(reply.json(), schema, endpoint)


def furnish(github, folder):
    repo = Repo(folder, {"a.py": "one\n", "old.txt": "moved\n", "gone.txt": "gone\n"})
    repo.git("branch", "base")
    repo.commit({"a.py": "two\n", "old.txt": None, "docs/new.txt": "moved\n", "gone.txt": None, "logo": b"\0"})
    github.add_repo("o/r", repo.path)
    pull = github.add_pull("o/r", 1, base="base", head="main", body="Text", labels=["bug"], requested_reviewers=["r"])
    pull.checks, pull.statuses = {"tests": "failure", "lint": "queued"}, {"deploy": "success"}
    pull.reviews = [{"author": "r", "state": "APPROVED"}, {"author": None, "body": "Text"}]
    pull.comments = [{"author": None}, {"author": "r", "path": "a.py", "line": 1}]
    pull.comments += [{"author": "r", "path": "a.py", "line": None, "original_line": 1}]
    pull.dependencies = [{"name": "left-pad", "version": "1.0", "license": "MIT", "advisories": ["GHSA-0000"]}]
    github.add_issue("o/r", 2, author=None, labels=["bug"])
    github.add_pull("o/r", 3, base="base", head="main", author=None, fork_deleted=True, merged=True, state="closed")


def main(path):
    description = Description(path)
    with tempfile.TemporaryDirectory() as folder, FakeGitHub() as github:
        furnish(github, folder)
        faults = {
            f"{endpoint} {fault}"
            for endpoint, targets in ENDPOINTS.items()
            for target in targets
            for fault in description.check(github, endpoint, target)
        }
    version = description.document["info"]["version"]
    summary = f"{len(ENDPOINTS)} endpoints, {len(description.fields)} fields, {len(faults)} faults against {version}"
    print(*sorted(faults), summary, sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 2 else __doc__)
