import os
import subprocess

import pytest

from foilsmith.core.protocols import ModelNames
from foilsmith.core.settings import Settings
from foilsmith.storage.database import Database
from foilsmith.tasks.queue import JobQueue
from tests.services import Postgres, Redis, installed


def pytest_addoption(parser):
    parser.addoption("--servers", action="store_true", help="make PostgreSQL and Redis the default pair")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own store, or loads the large local model."""
    for name in [name for name in os.environ if name.startswith("FOILSMITH_")]:
        monkeypatch.delenv(name)
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("FOILSMITH_HOME", str(path))
    monkeypatch.setenv("FOILSMITH_LOCAL_MODEL", "off")
    return path


@pytest.fixture(scope="session")
def postgres():
    with installed(Postgres) as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with installed(Redis) as server:
        yield server


@pytest.fixture(scope="session")
def migrated(postgres, tmp_path_factory):
    """A database to copy, which is quicker than migrating each."""
    name = postgres.create_database()
    Database(Settings(home=tmp_path_factory.mktemp("home"), database_url=postgres.url(name))).close()
    return name


@pytest.fixture(autouse=True)
def backend(request, home, monkeypatch):
    """SQLite and the embedded broker, unless a mark from `tests.services` asks for the servers."""
    name = getattr(request, "param", "servers" if request.config.getoption("servers") else "embedded")
    if name == "embedded":
        yield name
        return
    postgres, redis, migrated = map(request.getfixturevalue, ("postgres", "redis", "migrated"))
    database = postgres.create_database(migrated)
    postgres.execute("UPDATE store_identity SET id = left(md5(random()::text), 12)", database)
    monkeypatch.setenv("FOILSMITH_DATABASE_URL", postgres.url(database))
    monkeypatch.setenv("FOILSMITH_BROKER_URL", redis.url)
    yield name
    for server in (postgres, redis):
        server.start()  # in case the test stopped it
    postgres.drop_database(database)
    redis.flush()


@pytest.fixture
def queue(backend):
    queue = JobQueue(Settings())
    yield queue
    queue.database.close()


@pytest.fixture
def start(tmp_path, pytestconfig):
    """Starts `foilsmith ...` with the scripted pipelines. The process's `log` is the path of its output."""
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


@pytest.fixture(scope="session")
def tiny_instruct(pytestconfig):
    """A real instruct model, small enough for tests."""
    from foilsmith.models.loading import load_instruct

    return load_instruct("HuggingFaceTB/SmolLM2-135M-Instruct", pytestconfig.cache.mkdir("models"))


@pytest.fixture
def server(home, monkeypatch):
    """A mock chat server, named in the environment as the author."""
    from foilsmith.models.chat.backend import backend_for
    from tests.models.chat.mock_server import MODEL, serving

    backend_for.cache_clear()  # a later server can be given the same port
    with serving() as server:
        monkeypatch.setenv("FOILSMITH_CHAT__URL", server.url)
        monkeypatch.setenv("FOILSMITH_CHAT__MODEL", MODEL)
        yield server
