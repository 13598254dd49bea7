"""The changes that the benchmarks review."""

import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.repos import Repo

FUNCTION = '''def {name}(records, limit={limit}):
    """Total the {noun} of the records that are still open, up to a limit."""
    total = 0
    for record in records:
        if record.{noun} is not None and record.state == "open":
            total += min(record.{noun} * {factor}, limit)
    return round(total / max(len(records), 1), {digits})


'''
NOUNS = ("weight", "volume", "duration", "distance", "quantity", "discount")


@dataclass(frozen=True)
class Commits:
    repo: Path
    base: str
    head: str

    def diff(self) -> bytes:
        command = ["git", "-C", str(self.repo), "diff", "--no-color", "--no-ext-diff", f"{self.base}...{self.head}"]
        return subprocess.run(command, capture_output=True, check=True).stdout


def made_up(folder: Path, files: int, functions: int = 8) -> Commits:
    """Adds 72 lines to each file by default, so that 40 files make a change of about 2,900."""
    dice = random.Random(files)

    def code(file: int, numbers: range) -> str:
        return "".join(
            FUNCTION.format(
                name=f"total_{file}_{number}",
                noun=dice.choice(NOUNS),
                limit=dice.randrange(1000),
                factor=dice.randrange(2, 10**6),
                digits=dice.randrange(5),
            )
            for number in numbers
        )

    before = {f"src/part_{n % 10}/module_{n}.py": code(n, range(10)) for n in range(files)}
    repo = Repo(folder, before)
    base = repo.git("rev-parse", "HEAD")
    after = {path: text + code(n, range(10, 10 + functions)) for n, (path, text) in enumerate(before.items())}
    return Commits(repo.path, base, repo.commit(after, "Total more kinds of record"))
