"""Reads a git repository for the stand-in. Names are resolved afresh each time; what a commit id fixes is memoised."""

import re
import subprocess
import threading
from functools import cache
from typing import NamedTuple

STATUSES = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "C": "copied", "T": "changed"}


class TreeRow(NamedTuple):
    mode: str
    type: str
    sha: str
    size: int


class DiffRow(NamedTuple):
    path: str
    old_path: str
    status: str
    sha: str
    patch: str
    added: int
    removed: int


class LogRow(NamedTuple):
    sha: str
    parents: str
    author: str
    date: str
    message: str


class Git:
    def __init__(self, path):
        self.path = path
        self._lock = threading.Lock()
        self._batch = None
        self.run, self.tree, self.diff = cache(self._run), cache(self._tree), cache(self._diff)

    def close(self):
        with self._lock:
            if self._batch:
                self._batch.communicate()
                self._batch = None

    def object(self, name):
        """The id and bytes of an object, or None."""
        if re.search(r"\s", name):
            return None
        with self._lock:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            self._batch = self._batch or subprocess.Popen(["git", "cat-file", "--batch"], cwd=self.path, **pipes)
            self._batch.stdin.write(name.encode() + b"\n")
            self._batch.stdin.flush()
            header = self._batch.stdout.readline().split()
            if len(header) != 3:
                return None
            return header[0].decode(), self._batch.stdout.read(int(header[2]) + 1)[:-1]

    def resolve(self, ref):
        found = self.object(f"{ref}^{{commit}}")
        return found and found[0]

    def merge_base(self, base, head):
        return self.run("merge-base", base, head).decode().strip()

    def log(self, *arguments):
        text = self.run("log", "-z", "--format=%H%n%P%n%an%n%aI%n%B", *arguments).decode(errors="replace")
        return [LogRow(*record.split("\n", 4)) for record in text.split("\0") if record]

    def _run(self, *arguments):
        command = ["git", "--literal-pathspecs", "-c", "core.autocrlf=false", *arguments]
        return subprocess.run(command, cwd=self.path, capture_output=True, check=False).stdout

    def _tree(self, sha):
        rows = {}
        for record in self._run("ls-tree", "-r", "-t", "-l", "-z", sha).decode(errors="replace").split("\0")[:-1]:
            facts, path = record.split("\t", 1)
            mode, kind, object_id, size = facts.split()
            rows[path] = TreeRow(mode, kind, object_id, int(size) if size.isdigit() else 0)
        return rows

    def _diff(self, *commits):
        """Between two commits, or of one that has no parent."""
        command = ("diff-tree", "-r", "-M", "--root", "--no-commit-id")
        fields = iter(self._run(*command, "--raw", "-z", *commits).decode(errors="replace").split("\0")[:-1])
        patches = self._run(*command, "-p", *commits).decode(errors="replace")
        sections = iter(f"\n{patches}".removesuffix("\n").split("\ndiff --git ")[1:])
        rows = []
        for facts in fields:
            _, _, old_sha, new_sha, (letter, *_) = facts.split()
            old_path = next(fields) if letter in "RC" else ""
            # git shows a change of type as a removal and an addition
            parts = [next(sections) for _ in range(2 if letter == "T" else 1)]
            patch = "\n".join(part[part.index("\n@@") + 1 :] for part in parts if "\n@@" in part)
            sha = old_sha if letter == "D" else new_sha
            counts = patch.count("\n+"), patch.count("\n-")
            rows.append(DiffRow(next(fields), old_path, STATUSES[letter], sha, patch, *counts))
        return rows
