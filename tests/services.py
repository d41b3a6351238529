"""A private PostgreSQL and a private Redis on free loopback ports, for tests and benchmarks.

Each is a context manager. In between it can be stopped, killed and started again on the same port.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import psycopg
import pytest
import redis

# For a test or a module's `pytestmark`. They set FOILSMITH_DATABASE_URL and FOILSMITH_BROKER_URL.
on_both_backends = pytest.mark.parametrize("backend", ["embedded", "servers"], indirect=True)
on_embedded = pytest.mark.parametrize("backend", ["embedded"], indirect=True)
on_servers = pytest.mark.parametrize("backend", ["servers"], indirect=True)

_PATIENCE_SECONDS = 120


class NotInstalledError(Exception):
    pass


def free_port():
    """Below the ports that outgoing connections are given, so that it stays free during a restart."""
    while True:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", 15_000 + secrets.randbelow(15_000)))
            return probe.getsockname()[1]


def _program(name, *folders):
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)]))
    if path is None:
        raise NotInstalledError(f"needs the program {name}")
    return Path(path).resolve()


class _Server:
    process = None
    user = None

    def __enter__(self):
        self.port, self.password = free_port(), secrets.token_hex(12)
        self.folder = Path(tempfile.mkdtemp(prefix="foilsmith-test-"))  # pytest's is closed to other users
        self.log = self.folder / "log"
        try:
            self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def _prepare(self):
        pass

    def _spawn(self, *command):
        with self.log.open("ab") as log:
            command = [str(each) for each in command]
            return subprocess.Popen(command, cwd=self.folder, user=self.user, stdout=log, stderr=log)

    def start(self):
        """Returns once it answers. It does nothing to a server that is running."""
        if self.process:
            return
        self.process = self._spawn(*self._command())
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._answers():
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.05)

    def _end(self, number):
        if self.process:
            self.process.send_signal(number)
            self.process.wait(_PATIENCE_SECONDS)
            self.process = None


class Postgres(_Server):
    """`durable` leaves fsync on, as a measurement must."""

    def __init__(self, *, durable=False):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.bin = _program("initdb", *debian).parent
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self.settings = {"fsync": "on" if durable else "off", "unix_socket_directories": ""}
        self._numbers = count(1)

    def _prepare(self):
        (self.folder / "password").write_text(self.password)
        if self.user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self.user)
        options = "-U foilsmith --pwfile=password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        made = self._spawn(self.bin / "initdb", "-D", "data", "--wal-segsize=1", *options.split())
        assert made.wait() == 0, self.log.read_text()

    def _command(self):
        settings = (f"--{name}={value}" for name, value in self.settings.items())
        return self.bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", self.port, *settings

    def _answers(self):
        with suppress(psycopg.OperationalError):
            return self.execute("SELECT 1")

    def stop(self):
        """In good order, cutting off its clients."""
        self._end(signal.SIGINT)

    def kill(self):
        """With no checkpoint, so that the next start has to recover."""
        self._end(signal.SIGQUIT)

    def url(self, database):
        return f"postgresql://foilsmith:{self.password}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def create_database(self, template="template0"):
        """Returns the name of a new one, which is empty unless it copies another."""
        name = f"store{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    def drop_database(self, name):
        self.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Redis(_Server):
    """It keeps nothing on disk, so a restart loses every message."""

    def __init__(self):
        self.program = _program("redis-server")

    def _prepare(self):
        lines = ["bind 127.0.0.1", f"port {self.port}", f"requirepass {self.password}", 'save ""']
        (self.folder / "redis.conf").write_text("\n".join(lines))
        (self.folder / "redis-server").symlink_to(self.program)  # Debian's acts by the name it is run under

    def _command(self):
        return self.folder / "redis-server", "redis.conf"

    def _answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return self.execute("PING")

    def stop(self):
        self._end(signal.SIGTERM)

    def kill(self):
        self._end(signal.SIGKILL)

    @property
    def url(self):
        return f"redis://:{self.password}@127.0.0.1:{self.port}/0"

    def execute(self, *command):
        with closing(redis.Redis.from_url(self.url)) as client:
            return client.execute_command(*command)

    def flush(self):
        self.execute("FLUSHALL")


def installed(server_class):
    """A server that has yet to be entered. Without its program a test skips, or in CI fails."""
    try:
        return server_class()
    except NotInstalledError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
