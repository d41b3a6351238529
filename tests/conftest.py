import os
import subprocess

import pytest

from foilsmith.core.protocols import ModelNames
from foilsmith.core.settings import Settings
from foilsmith.tasks.queue import JobQueue


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own store."""
    for name in [name for name in os.environ if name.startswith("FOILSMITH_")]:
        monkeypatch.delenv(name)
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FOILSMITH_HOME", str(path))
    return path


@pytest.fixture
def queue(home):
    queue = JobQueue(Settings())
    yield queue
    queue.database.close()


@pytest.fixture
def start(tmp_path, pytestconfig):
    """Starts `foilsmith ...` with the scripted toolkit. The process's `log` is the path of its output."""
    from tests.scripted import COMMAND

    processes = []

    def start(*arguments, **environment):
        log = tmp_path / f"process-{len(processes)}.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*COMMAND, *map(str, arguments)],
                cwd=pytestconfig.rootpath,
                env=os.environ | {name: str(value) for name, value in environment.items()},
                stdout=output,
                stderr=output,
            )
        process.log = log
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()
        print(process.log.read_text())


@pytest.fixture(scope="session")
def models(pytestconfig):
    """The real default models, on the fast path."""
    from foilsmith.models.loading import load_models

    return load_models(ModelNames(), pytestconfig.cache.mkdir("models"))
