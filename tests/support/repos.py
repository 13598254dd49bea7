"""Throwaway git repositories."""

import subprocess
from pathlib import Path


class Repo:
    def __init__(self, path, files=None):
        """A new repository on `main`, whose first commit holds `files` if there are any."""
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")
        if files:
            self.commit(files, "Start")

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "core.autocrlf=false"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.path, capture_output=True, check=True)
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        """Write text or bytes by path; None deletes."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")
