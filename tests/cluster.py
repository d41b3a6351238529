"""Foilsmith's own commands as separate processes, forked from one that has done the imports already."""

import multiprocessing
import os
import sqlite3
import sys
from contextlib import ExitStack, closing, contextmanager
from itertools import count

import psutil

from foilsmith.cli.main import main
from foilsmith.cli.services import Services
from foilsmith.core.settings import Settings
from foilsmith.tasks.queue import JobQueue
from tests.scripted import ScriptedPipelines
from tests.services import Postgres, Redis
from tests.stocking import wait_for

_FORKING = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_FORKING.set_forkserver_preload(
    [
        __name__,
        *(f"foilsmith.{name}" for name in ("cli.service", "web.server")),
        *(f"foilsmith.worker.jobs.{name}" for name in ("generation", "checking", "distractor_training")),
        *(f"celery.{name}" for name in ("app.amqp", "worker.components", "worker.consumer")),
        "kombu.transport.redis",
        "sqlalchemy.dialects.postgresql",
    ]
)


def _run(arguments, environment, log, make_pipelines):
    os.environ.clear()
    os.environ.update(environment)
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)
    services = Services()
    services.pipelines = make_pipelines()
    sys.argv = ["foilsmith", *arguments]
    main(services)


class Cluster:
    """One store and its processes. With a database server, each process has a home of its own.

    `make_pipelines` is called in each process, so it must be picklable.
    """

    def __init__(self, folder, make_pipelines=ScriptedPipelines, **settings):
        self.folder, self._make_pipelines, self._settings = folder, make_pipelines, settings
        self._processes, self._numbers = [], count()
        self.queue = JobQueue(
            Settings(home=folder / "home", **{"database_url": "", "broker_url": ""} | settings)
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.kill()
            process.join()
        self.queue.database.close()

    def start(self, *arguments, **environment):
        """A `multiprocessing.Process`, whose `log` is the path of its output and `home` its home."""
        name = f"{arguments[0]}-{next(self._numbers)}"
        home = self.folder / (name if self.queue.settings.database_url else "home")
        settings = {
            f"FOILSMITH_{key.upper()}": value for key, value in (self._settings | {"home": home}).items()
        }
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("FOILSMITH_")}
        environment = {key: str(value) for key, value in (inherited | settings | environment).items()}
        log = self.folder / f"{name}.log"
        log.touch()
        process = _FORKING.Process(
            target=_run, args=([*map(str, arguments)], environment, log, self._make_pipelines)
        )
        process.start()
        process.log, process.home = log, home
        self._processes.append(process)
        return process


def ready(process, seconds=90):
    """Waits until a worker, a sweeper or a web server says that it is."""

    def has_said_so():
        said = process.log.read_text()
        assert process.is_alive(), said
        return "is ready" in said or "Foilsmith is at" in said

    wait_for(has_said_so, seconds)
    return process


def embedded_broker(queue):
    return closing(sqlite3.connect(queue.settings.home / "broker.db", 60, isolation_level=None))


def freeze(queue, pid):
    """Stops a process while holding SQLite's locks, since one frozen with them would stop all the others."""
    with ExitStack() as locks:
        locks.enter_context(queue.database.write()).connection()
        if not queue.settings.broker_url:
            locks.enter_context(embedded_broker(queue)).execute("BEGIN EXCLUSIVE")
        process = psutil.Process(pid)
        process.suspend()
        wait_for(lambda: process.status() == psutil.STATUS_STOPPED)


@contextmanager
def servers(**options):
    """For benchmarks, which have no fixtures: PostgreSQL, Redis and the settings that name them."""
    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres(**options)), stack.enter_context(Redis())
        yield (
            postgres,
            redis,
            {"database_url": postgres.url(postgres.create_database()), "broker_url": redis.url},
        )
