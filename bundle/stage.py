"""Gathers what goes into the Claude Desktop bundle. Only what is named here does, so no database or secret can."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def stage(folder: Path) -> None:
    """`folder` must not exist yet."""
    pyproject = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    settings = tomllib.loads(pyproject)
    for package in settings["tool"]["setuptools"]["package-dir"].values():
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in (ROOT / "README.md", ROOT / "bundle" / "main.py"):
        shutil.copy(file, folder)

    pins = [line for line in (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines() if "==" in line]
    pinned = f"{pyproject}\n[tool.uv]\nconstraint-dependencies = {json.dumps(pins, indent=4)}\n"
    (folder / "pyproject.toml").write_text(pinned, encoding="utf-8")

    manifest = json.loads((ROOT / "bundle" / "manifest.json").read_text(encoding="utf-8"))
    manifest |= {name: settings["project"][name] for name in ("version", "description")}
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    stage(Path(sys.argv[1]))
