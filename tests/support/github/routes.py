"""The endpoints under /repos/OWNER/REPO, and code search, with GitHub's paging and caps."""

import base64
import json
import posixpath
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlencode

from . import payloads

MAX_FILES = 3000
MAX_COMMITS = 250
MAX_COMPARED_FILES = 300
MAX_DIFF_LINES = 20_000
MAX_DIRECTORY = 1000
MAX_INLINE_BYTES = 1024 * 1024


@dataclass
class Response:
    body: bytes = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


def as_json(value, status=200, headers=None):
    headers = {"Content-Type": "application/json; charset=utf-8", **(headers or {})}
    return Response(json.dumps(value).encode(), status, headers)


class RefusalError(Exception):
    def __init__(self, status=404, message="Not Found", headers=None):
        self.response = as_json({"message": message, "status": str(status)}, status, headers)


def found(value, *refusal):
    if not value:
        raise RefusalError(*refusal)
    return value


class Routes:
    """Answers one request to one repository."""

    def __init__(self, github, repo, url, query, accept):
        self.github, self.repo, self.git = github, repo, repo.git
        self.url, self.query, self.accept = url, query, accept
        self.shape = payloads.Payloads(github.url, repo)
        self.links = {}

    def answer(self, path):
        for pattern, handler in self.TABLE.items():
            if match := re.fullmatch(pattern, path):
                result = handler(self, *map(unquote, match.groups("")))
                if isinstance(result, bytes):
                    return Response(result, headers={"Content-Type": f"{self.accept}; charset=utf-8"})
                return result if isinstance(result, Response) else as_json(result, headers=self.links)
        raise RefusalError

    def page(self, rows, default_size=30, tell_last=True):
        size, number = min(int(self.query.get("per_page", default_size)), 100), int(self.query.get("page", 1))
        last = max(1, -(-len(rows) // size))
        pages = {"prev": number - 1, "first": 1} if number > 1 else {}
        if number < last:
            pages |= {"next": number + 1} | ({"last": last} if tell_last else {})
        links = [f'<{self.url}?{urlencode(self.query | {"page": n})}>; rel="{rel}"' for rel, n in pages.items()]
        self.links = {"Link": ", ".join(links)} if links else {}
        return rows[(number - 1) * size : number * size]

    def commit_id(self, ref, status=404):
        return found(self.git.resolve(ref or "HEAD"), status, f"No commit found for SHA: {ref}")

    def find_pull(self, number):
        return found(self.repo.pulls.get(int(number)))

    def find_issue(self, number):
        return found(self.repo.issues.get(int(number)) or self.repo.pulls.get(int(number)))

    def ends(self, pull):
        return self.commit_id(pull.base), self.commit_id(pull.head)

    def changes(self, base, head):
        return self.git.diff(self.git.merge_base(base, head) or base, head)

    def history(self, base, head):
        return self.git.log("--reverse", f"{base}..{head}")

    def pulls_at(self, ref):
        sha = self.commit_id(ref)
        return [pull for pull in self.repo.pulls.values() if self.git.resolve(pull.head) == sha]

    def listed(self, items):
        wanted = [item for item in items if self.query.get("state", "open") in (item.state, "all")]
        by_update = self.query.get("sort") == "updated"
        wanted.sort(key=lambda item: (item.updated_at if by_update else "", item.number))
        return wanted if self.query.get("direction") == "asc" else wanted[::-1]

    def repository(self):
        return self.shape.repository()

    def pulls(self):
        return [self.shape.pull(pull, *self.ends(pull)) for pull in self.page(self.listed(self.repo.pulls.values()))]

    def pull(self, number):
        pull = self.find_pull(number)
        base, head = self.ends(pull)
        rows = self.changes(base, head)
        added, removed = sum(row.added for row in rows), sum(row.removed for row in rows)
        if self.accept.endswith("diff"):
            if len(rows) > MAX_COMPARED_FILES or added + removed > MAX_DIFF_LINES:
                raise RefusalError(406, "Sorry, the diff exceeded the maximum number of files or lines.")
            return self.git.run("diff", "--no-ext-diff", "--no-color", f"{base}...{head}")
        return self.shape.pull(pull, base, head) | {
            "merged": pull.merged,
            "mergeable": None,
            "additions": added,
            "deletions": removed,
            "changed_files": len(rows) if pull.changed_files is None else pull.changed_files,
            "commits": len(self.history(base, head)),
            "comments": len(self.shape.comments(pull, on_lines=False)),
            "review_comments": len(self.shape.comments(pull, on_lines=True)),
        }

    def pull_files(self, number):
        pull = self.find_pull(number)
        rows = self.page(self.changes(*self.ends(pull))[:MAX_FILES])
        return [payloads.changed_file(row, pull.without_patch) for row in rows]

    def pull_commits(self, number):
        rows = self.history(*self.ends(self.find_pull(number)))[:MAX_COMMITS]
        return [self.shape.commit(row) for row in self.page(rows)]

    def reviews(self, number):
        return self.page(self.shape.reviews(self.find_pull(number)))

    def line_comments(self, number):
        return self.page(self.shape.comments(self.find_pull(number), on_lines=True))

    def issues(self):
        items = self.listed([*self.repo.issues.values(), *self.repo.pulls.values()])
        return [self.shape.issue(item) for item in self.page(items, tell_last=False)]

    def issue(self, number):
        issue = self.find_issue(number)
        if issue.moved_to:
            location = f"{self.github.url}/repos/{issue.moved_to}/issues/{number}"
            raise RefusalError(301, "Moved Permanently", {"Location": location})
        return self.shape.issue(issue)

    def issue_comments(self, number):
        return self.page(self.shape.comments(self.find_issue(number), on_lines=False))

    def check_runs(self, ref):
        runs = [payloads.check_run(*check) for pull in self.pulls_at(ref) for check in pull.checks.items()]
        return {"total_count": len(runs), "check_runs": self.page(runs)}

    def status(self, ref):
        states = {name: state for pull in self.pulls_at(ref) for name, state in pull.statuses.items()}
        seen = set(states.values())
        overall = "failure" if seen & {"failure", "error"} else "success" if seen == {"success"} else "pending"
        rows = [{"context": name, "state": state} for name, state in states.items()]
        return {"state": overall, "sha": self.commit_id(ref), "total_count": len(rows), "statuses": self.page(rows)}

    def commits(self):
        found(self.git.resolve("HEAD"), 409, "Git Repository is empty.")
        paths = [self.query["path"]] if self.query.get("path") else []
        rows = self.git.log("-1000", self.commit_id(self.query.get("sha")), "--", *paths)
        return [self.shape.commit(row) for row in self.page(rows)]

    def commit(self, ref):
        found(self.git.resolve("HEAD"), 409, "Git Repository is empty.")
        sha = self.commit_id(ref, 422)
        if self.accept.endswith("sha"):
            return sha.encode()
        [row] = self.git.log("-1", sha)
        rows = self.page(self.git.diff(*row.parents.split()[:1], sha)[:MAX_FILES], default_size=100)
        return self.shape.commit(row) | {"files": [payloads.changed_file(file) for file in rows]}

    def compare(self, base, head):
        base, head = self.commit_id(base), self.commit_id(head)
        merge_base = found(self.git.merge_base(base, head), 404, f"No common ancestor between {base} and {head}.")
        history = self.history(base, head)
        shown = self.page(history) if self.query else history[-MAX_COMMITS:]
        comparison = {
            "merge_base_commit": self.shape.commit(*self.git.log("-1", merge_base)),
            "total_commits": len(history),
            "commits": [self.shape.commit(row) for row in shown],
        }
        if self.query.get("page", "1") == "1":
            comparison["files"] = [payloads.changed_file(row) for row in self.changes(base, head)[:MAX_COMPARED_FILES]]
        return comparison

    def dependencies(self, _base, head):
        graphs = [pull.dependencies for pull in self.pulls_at(head) if pull.dependencies is not None]
        return [payloads.dependency(row) for row in found(graphs, 403, "Forbidden")[0]]

    def contents(self, path):
        tree = self.git.tree(self.commit_id(self.query.get("ref")))
        if not path or found(tree.get(path)).type == "tree":
            children = [item for item in tree.items() if posixpath.dirname(item[0]) == path]
            return [self.shape.content(*child) for child in children[:MAX_DIRECTORY]]
        row = tree[path]
        if row.type == "commit":
            return self.shape.content(path, row) | {"type": "submodule"}
        data = self.git.object(row.sha)[1]
        if row.mode == "120000":
            target = tree.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), data.decode())))
            if not target or not target.mode.startswith("100"):
                return self.shape.content(path, row) | {"target": data.decode()}
            row, data = target, self.git.object(target.sha)[1]
        if "raw" in self.accept:
            return data
        inline = {"encoding": "base64", "content": base64.encodebytes(data).decode()}
        empty = {"encoding": "none", "content": ""}
        return self.shape.content(path, row) | (inline if len(data) <= MAX_INLINE_BYTES else empty)

    def blob(self, sha):
        data = found(self.git.object(sha))[1]
        if "raw" in self.accept:
            return data
        return {"sha": sha, "size": len(data), "encoding": "base64", "content": base64.encodebytes(data).decode()}

    def tree(self, ref):
        sha = self.commit_id(ref)
        rows = [row for row in self.git.tree(sha).items() if "recursive" in self.query or "/" not in row[0]]
        items = [payloads.tree_item(*row) for row in rows[: self.repo.tree_limit]]
        return {"sha": sha, "tree": items, "truncated": len(items) < len(rows)}

    def tarball(self, ref):
        location = f"{self.github.download_url}/{self.repo.name}/legacy.tar.gz/{self.commit_id(ref)}"
        return Response(status=302, headers={"Location": location})

    def search_code(self):
        """Sees only the default branch, as GitHub's does."""
        sha = self.commit_id("HEAD")
        terms = re.sub(r"\b(repo|path):(\"[^\"]*\"|\S+)", "", self.query["q"]).strip().strip('"')
        output = self.git.run("grep", "-z", "-I", "-i", "-F", "-e", terms, sha).decode(errors="replace")
        fragments = {}
        for line in output.split("\n")[:-1]:
            path, text = line.removeprefix(f"{sha}:").split("\0", 1)
            fragments.setdefault(path, []).append({"fragment": text})
        items = [
            {"path": path, "repository": self.shape.repository()}
            | ({"text_matches": matches[:2]} if "text-match" in self.accept else {})
            for path, matches in fragments.items()
        ]
        return as_json({"total_count": len(items), "incomplete_results": False, "items": self.page(items)})

    TABLE = {  # noqa: RUF012
        "": repository,
        "/pulls": pulls,
        r"/pulls/(\d+)": pull,
        r"/pulls/(\d+)/files": pull_files,
        r"/pulls/(\d+)/commits": pull_commits,
        r"/pulls/(\d+)/reviews": reviews,
        r"/pulls/(\d+)/comments": line_comments,
        "/issues": issues,
        r"/issues/(\d+)": issue,
        r"/issues/(\d+)/comments": issue_comments,
        "/commits": commits,
        "/commits/(.+)/check-runs": check_runs,
        "/commits/(.+)/status": status,
        "/commits/(.+)": commit,
        r"/compare/(.+)\.\.\.(.+)": compare,
        r"/dependency-graph/compare/(.+)\.\.\.(.+)": dependencies,
        "/contents(?:/(.*))?": contents,
        "/git/blobs/(.+)": blob,
        "/git/trees/(.+)": tree,
        "/tarball/(.+)": tarball,
    }
