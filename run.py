#!/usr/bin/env python3
"""Runs Foilsmith from this checkout, first making its environment in .venv. It needs only Python.

python run.py COMMAND ...   any foilsmith command, such as generate or serve
python run.py test ...      the tests; further arguments go to pytest
python run.py lint          formatting, lint, types and import rules
python run.py lock          writes constraints.txt afresh from pyproject.toml
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
CONSTRAINTS = ROOT / "constraints.txt"
STAMP = VENV / "installed.txt"
OLDEST_PYTHON = (3, 11)
HELD_PINS = "torch==2.13.0\n"  # what `lock` does not move
LINTERS = (("ruff", "format", "--check"), ("ruff", "check"), ("mypy",), ("lint-imports",))


def step(command: "list[str | Path]", failure: str) -> None:
    """Runs a set-up command. Its output goes to standard error, to keep results apart."""
    if subprocess.call([str(word) for word in command], cwd=ROOT, stdout=sys.stderr):
        sys.exit(failure)


def make_venv() -> None:
    if not (PYTHON.exists() and any(SCRIPTS.glob("pip*"))):
        step([sys.executable, "-m", "venv", "--clear", VENV], "Could not create .venv; the cause is above.")


def install(target: str) -> None:
    """Installs `target` unless it is there already from the same place and the same requirements."""
    recipe = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes()
    digest = hashlib.sha256(recipe).hexdigest()
    make_venv()
    if STAMP.exists() and STAMP.read_text() in (f"{digest} {target}", f"{digest} .[dev]"):
        return
    print("Installing into .venv. This happens once, and takes a few minutes.", file=sys.stderr, flush=True)
    step(
        [PYTHON, "-m", "pip", "install", "--quiet", "--constraint", CONSTRAINTS.name, "--editable", target],
        "Could not install Foilsmith's dependencies; the cause is above.",
    )
    STAMP.write_text(f"{digest} {target}")


def lock() -> None:
    make_venv()
    with tempfile.TemporaryDirectory() as folder:
        held, report = Path(folder, "held.txt"), Path(folder, "report.json")
        held.write_text(HELD_PINS)
        resolve = ["install", "--quiet", "--dry-run", "--ignore-installed", "--report", report, "-c", held]
        step([PYTHON, "-m", "pip", *resolve, ".[dev]"], "Could not resolve the dependencies.")
        packages = [item["metadata"] for item in json.loads(report.read_text(encoding="utf-8"))["install"]]
    # Without a build tag such as +cpu, so that each machine takes the build that it is offered.
    pins = {package["name"].lower(): package["version"].partition("+")[0] for package in packages}
    lines = [f"{name}=={version}\n" for name, version in sorted(pins.items()) if name != "foilsmith"]
    CONSTRAINTS.write_text("# Written by `python run.py lock`.\n" + "".join(lines))


def become(*arguments: str) -> None:
    """Hands this process over to the environment's Python, so that signals reach it directly."""
    command = [str(PYTHON), *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Foilsmith needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if not arguments:
        print(__doc__)
    elif arguments[0] == "lock":
        lock()
    elif arguments[0] == "lint":
        install(".[dev]")
        results = [subprocess.call([str(SCRIPTS / tool), *options], cwd=ROOT) for tool, *options in LINTERS]
        sys.exit(int(any(results)))
    elif arguments[0] == "test":
        install(".[dev]")
        os.chdir(ROOT)
        become("-m", "pytest", *arguments[1:])
    else:
        install(".[all]")
        become("-P", "-m", "foilsmith", *arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
