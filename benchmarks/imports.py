"""Whether the commands that run no model stay clear of torch."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

from benchmarks.figures import Figure
from tests.stocking import wait_for

_COMMAND = [sys.executable, "-X", "importtime", "-m", "foilsmith"]


def _torch_modules(log: str) -> int:
    imported = re.findall(r"^import time:.*\| +([\w.]+)$", log, re.MULTILINE)
    if "click" not in imported:
        raise RuntimeError(f"The command listed no imports:\n{log}")
    return sum(name.partition(".")[0] == "torch" for name in imported)


def _web_log() -> str:
    """From its start until it has served a page."""
    with tempfile.TemporaryDirectory() as home, (log := Path(home, "web.log")).open("w") as output:
        environment = {key: value for key, value in os.environ.items() if not key.startswith("FOILSMITH_")}
        environment["FOILSMITH_HOME"] = home
        web = subprocess.Popen(
            [*_COMMAND, "web", "--port", "0"], stdout=output, stderr=output, env=environment
        )
        try:
            address = wait_for(lambda: re.search(r"is at (http://[\w.:]+)", log.read_text()))[1]
            urlopen(f"{address}/sign-in").close()
        finally:
            web.terminate()
            web.wait()
        return log.read_text()


def torch_imports() -> list[Figure]:
    helped = subprocess.run([*_COMMAND, "--help"], capture_output=True, text=True, check=True)
    return [
        Figure("modules of torch that `foilsmith --help` imports", _torch_modules(helped.stderr), most=0),
        Figure("modules of torch that the web process imports", _torch_modules(_web_log()), most=0),
    ]
