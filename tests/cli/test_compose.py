"""docker-compose.yml without an engine: Compose validates it, and its commands run as plain processes."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import urllib.request
from pathlib import Path

import pytest

from tests.scripted import COMMAND, ROOT, sentences
from tests.services import Redis, free_port, installed
from tests.stocking import wait_for

OURS = ("web", "sweeper", "worker")
PASSWORDS = {"POSTGRES_PASSWORD": "first", "REDIS_PASSWORD": "second"}


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    """Runs `config` on a copy of the file, away from a developer's own .env."""
    folder = tmp_path_factory.mktemp("compose")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    for program in ([str(ROOT / ".compose/bin/docker-compose")], ["docker", "compose"]):
        if (
            shutil.which(program[0])
            and not subprocess.run([*program, "version"], capture_output=True).returncode
        ):
            break
    else:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Docker Compose")

    def config(profile="*", **variables):
        command = [*program, *(["--profile", profile] if profile else []), "config", "--format", "json"]
        environment = {"PATH": os.environ["PATH"], "HOME": str(Path.home())} | variables
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    return config


def services_of(result):
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


@pytest.mark.parametrize("missing", PASSWORDS)
def test_there_is_no_default_password(compose, missing):
    result = compose(**{name: value for name, value in PASSWORDS.items() if name != missing})
    assert result.returncode and missing in result.stderr


def test_only_the_web_port_is_published_and_nothing_runs_as_root(compose):
    services = services_of(compose(**PASSWORDS))
    assert set(services) == {*OURS, "gpu-worker", "author", "postgres", "redis"}
    published = [
        (name, port["host_ip"], port["target"])
        for name, each in services.items()
        for port in each.get("ports", ())
    ]
    assert published == [("web", "127.0.0.1", 8000)]
    (image_user,) = re.findall(r"^USER (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    for service in services.values():
        assert (image_user if "build" in service else service["user"]) not in ("root", "0")
        assert service["healthcheck"]["test"][0] == "CMD"
    homes = [each["volumes"][0]["source"] for each in services.values() if "build" in each]
    assert len(set(homes)) == 4


def test_the_gpu_profile_has_an_author_and_no_worker_without_it(compose):
    assert set(services_of(compose("", **PASSWORDS))) == {*OURS, "postgres", "redis"}
    services = services_of(compose("gpu", AUTHOR="some/model", **PASSWORDS))
    assert "worker" not in services and services["author"]["command"][:2] == ["--model", "some/model"]
    environment = services["gpu-worker"]["environment"]
    assert environment["FOILSMITH_CHAT__MODEL"] == "some/model" and "FOILSMITH_BROKER_URL" in environment


def test_the_image_is_given_what_it_copies_and_nothing_else():
    lines = (ROOT / "Dockerfile").read_text().splitlines()
    copied = {name for line in lines if line.startswith("COPY") for name in line.split()[1:-1]}
    ignored = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in ignored and {line[1:] for line in ignored if line.startswith("!")} == copied
    assert all((ROOT / name).exists() for name in copied)


class ComposedRedis(Redis):
    """Runs the file's command, moved to a free loopback port."""

    def _command(self):
        return *self.composed(self.password), "--bind", "127.0.0.1", "--port", self.port


class Deployment:
    """Only the addresses and homes differ from the containers', and the models are scripted."""

    def __init__(self, services, postgres, redis, start, folder):
        self.services, self.postgres, self.redis = services, postgres, redis
        self._start, self.folder, self.port = start, folder, free_port()
        self.moved = {
            "postgres:5432/foilsmith": f"127.0.0.1:{postgres.port}/{postgres.create_database()}",
            "redis:6379": f"127.0.0.1:{redis.port}",
        }

    def environment(self, name):
        (image,) = re.findall(r"^ENV (FOILSMITH.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
        values = dict(pair.split("=") for pair in shlex.split(image)) | self.services[name]["environment"]
        for old, new in self.moved.items():
            values = {key: value.replace(old, new) for key, value in values.items()}
        return values | {
            "FOILSMITH_HOME": str(self.folder / name),
            "HF_HOME": str(self.folder / "models"),
            "FOILSMITH_LISTEN_HOST": "127.0.0.1",
            "FOILSMITH_LISTEN_PORT": str(self.port),
            "PGPORT": str(self.postgres.port),
        }

    def start(self, name):
        program, *arguments = self.services[name]["command"]
        assert program == "foilsmith"
        return self._start(*arguments, **self.environment(name))

    def run(self, name, program, *arguments, **options):
        command = {
            "foilsmith": COMMAND,
            "pg_isready": [self.postgres.bin / program],
            "redis-cli": [program, "-p", str(self.redis.port)],
        }[program]
        environment = os.environ | self.environment(name)
        return subprocess.run(
            [*command, *arguments], cwd=ROOT, env=environment, capture_output=True, **options
        )

    def is_healthy(self, name):
        result = self.run(name, *self.services[name]["healthcheck"]["test"][1:])
        assert b"Traceback" not in result.stderr
        return result.returncode == 0


@pytest.fixture
def deployment(compose, postgres, start, tmp_path):
    def services(password):
        return services_of(compose(POSTGRES_PASSWORD=postgres.password, REDIS_PASSWORD=password))

    redis = installed(ComposedRedis)
    redis.composed = lambda password: services(password)["redis"]["command"]
    with redis:
        yield Deployment(services(redis.password), postgres, redis, start, tmp_path)


def test_the_commands_and_health_checks_work_together(deployment, tmp_path):
    processes = {name: deployment.start(name) for name in OURS}
    wait_for(lambda: all(re.search("is ready|is at", each.log.read_text()) for each in processes.values()))
    wait_for(lambda: all(map(deployment.is_healthy, [*OURS, "postgres", "redis"])))
    with urllib.request.urlopen(f"http://127.0.0.1:{deployment.port}/sign-in") as page:
        assert page.status == 200

    (tmp_path / "cells.md").write_text("# Cells\n\n" + "\n\n".join(sentences(9)))
    made = deployment.run("web", "foilsmith", "generate", tmp_path / "cells.md", "-n", "7", "--bank", "Cells")
    assert made.returncode == 0, made.stderr
    saved = deployment.run("web", "foilsmith", "backup", "-")
    assert b"1 bank, 7 questions" in saved.stderr

    for process in processes.values():
        process.send_signal(signal.SIGTERM)
    assert [process.wait(90) for process in processes.values()] == [0, 0, 0]
    lines = [json.loads(line) for line in processes["worker"].log.read_text().splitlines()]
    (last,) = [line for line in lines if "7 of 7 done" in line["event"]]
    assert (last["job_id"], last["level"]) == (1, "info") and last["chunk_id"] > 1
    logs = "".join(process.log.read_text() for process in processes.values())
    assert deployment.postgres.password not in logs and deployment.redis.password not in logs

    os.utime(tmp_path / "sweeper" / "swept", (0, 0))
    deployment.redis.stop()
    assert not any(map(deployment.is_healthy, [*OURS, "redis"]))

    restored = subprocess.run([*COMMAND, "restore", "-"], cwd=ROOT, input=saved.stdout, capture_output=True)
    assert restored.stderr.startswith(b"Restored 1 bank, 7 questions")


def test_the_gpu_workers_command_asks_for_a_gpu(compose, run, monkeypatch):
    devices = []
    monkeypatch.setattr(
        "foilsmith.cli.service.start_logging", lambda settings: devices.append(settings.device)
    )
    monkeypatch.setattr("foilsmith.cli.service.run_worker", lambda *arguments: None)
    run(*services_of(compose(**PASSWORDS))["gpu-worker"]["command"][1:])
    assert devices == ["cuda"]
