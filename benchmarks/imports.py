"""Whether the commands that run no model stay clear of torch, and how soon they start."""

import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from urllib.request import urlopen

from benchmarks.figures import Figure, default_environment
from tests.stocking import wait_for

_COMMAND = [sys.executable, "-X", "importtime", "-m", "foilsmith"]
_TIMED = ("banks list", "jobs list", "users list", "schedules list", "review --help", "export --help")
_RUNS = 4


def _torch_modules(log: str) -> int:
    imported = re.findall(r"^import time:.*\| +([\w.]+)$", log, re.MULTILINE)
    if "click" not in imported:
        raise RuntimeError(f"The command listed no imports:\n{log}")
    return sum(name.partition(".")[0] == "torch" for name in imported)


def _web_log() -> str:
    """From its start until it has served a page."""
    with tempfile.TemporaryDirectory() as home, (log := Path(home, "web.log")).open("w") as output:
        web = subprocess.Popen(
            [*_COMMAND, "web", "--port", "0"], stdout=output, stderr=output, env=default_environment(home)
        )
        try:
            address = wait_for(lambda: re.search(r"is at (http://[\w.:]+)", log.read_text()))[1]
            urlopen(f"{address}/sign-in").close()
        finally:
            web.terminate()
            web.wait()
        return log.read_text()


def _processor_seconds(arguments: Sequence[str], environment: Mapping[str, str]) -> float:
    """The least of several runs. The first also writes the bytecode and the store."""
    times = []
    for _ in range(_RUNS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def _start_ratios() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as home:
        environment = default_environment(home) | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": home}
        floor = _processor_seconds(["-c", "import click, pydantic_settings, sqlmodel"], environment)
        yield Figure("processor seconds to import click, pydantic-settings and SQLModel", floor)
        for command in _TIMED:
            seconds = _processor_seconds(["-m", "foilsmith", *command.split()], environment)
            yield Figure(f"processor time of `{command}`, against those imports", seconds / floor, most=1.5)


def start_costs() -> list[Figure]:
    helped = subprocess.run([*_COMMAND, "--help"], capture_output=True, text=True, check=True)
    return [
        Figure("modules of torch that `foilsmith --help` imports", _torch_modules(helped.stderr), most=0),
        Figure("modules of torch that the web process imports", _torch_modules(_web_log()), most=0),
        *_start_ratios(),
    ]
