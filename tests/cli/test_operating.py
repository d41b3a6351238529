"""`doctor`, `fetch`, logs and settings."""

import json
import re
import subprocess
import sys

import pytest

from foilsmith.cli.doctor import VARIABLES
from foilsmith.core.protocols import ModelNames
from foilsmith.core.settings import Settings
from foilsmith.models.hub import is_fetched
from tests.scripted import ROOT
from tests.services import free_port, on_both_backends, on_servers

SMALL = ModelNames().embedder


@pytest.fixture(autouse=True)
def one_small_model(monkeypatch):
    for name in ("ANSWERER", *(f"MODELS__{role.upper()}" for role in ModelNames.model_fields)):
        monkeypatch.setenv(f"FOILSMITH_{name}", SMALL)


def verdicts(result):
    return {line.split()[1]: line.split()[0] for line in result.stdout.splitlines()}


@on_both_backends
def test_a_sound_setup_passes_and_shows_no_password(run):
    settings = Settings()
    assert run("fetch").stdout.split()[0] == SMALL
    result = run("doctor")
    assert [name for name, verdict in verdicts(result).items() if verdict != "ok"] == ["workers"]
    for password in re.findall(r":(\w+)@", settings.database_url + settings.broker_url):
        assert password not in result.output


@on_servers
def test_every_fault_is_named_in_one_run(run, monkeypatch, postgres):
    wrong = postgres.url("postgres").replace(postgres.password, "hunter2")
    monkeypatch.setenv("FOILSMITH_DATABASE_URL", wrong)
    monkeypatch.setenv("FOILSMITH_BROKER_URL", f"redis://:hunter2@127.0.0.1:{free_port()}/0")
    monkeypatch.setenv("FOILSMITH_LEASE_SECS", "5")
    monkeypatch.setenv("FOILSMITH_MODELS__FILLER", "/no/such/folder")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    result = run("doctor", status=1)
    assert "4 faults: settings, database, broker, models" in result.stderr
    for cause in ("nearest is FOILSMITH_LEASE_SECONDS", "password authentication failed", "/no/such/folder"):
        assert cause in result.stdout
    assert "hunter2" not in result.output


@pytest.mark.parametrize(
    ("name", "url"),
    [("DATABASE", "postgresql://ada:hun@ter2@127.0.0.1/db"), ("BROKER", "redis://:ter2/hun@127.0.0.1/0")],
)
def test_a_password_that_breaks_its_url_is_not_quoted(run, monkeypatch, name, url):
    monkeypatch.setenv(f"FOILSMITH_{name}_URL", url)
    result = run("doctor", status=1)
    assert "Percent-encode" in result.stderr and "ter2" not in result.output


def test_fetched_models_work_offline(run, tmp_path, monkeypatch):
    from foilsmith.models.loading import load_models

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    assert not is_fetched(SMALL)
    result = run("fetch", str(tmp_path), SMALL, status=1)
    assert "1 of the models could not be fetched" in result.stderr and is_fetched(SMALL)
    (tokenizer,) = tmp_path.glob("cache/*/snapshots/*/tokenizer.json")
    tokenizer.unlink()  # as if the download had been interrupted
    assert not is_fetched(SMALL)
    run("fetch")
    assert tokenizer.exists()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert load_models(ModelNames(), tmp_path).embedder.embed(["Lava is hot."]).shape == (1, 384)


def test_a_worker_refuses_an_unknown_device(run):
    assert "cuda:N" in run("worker --device gpu1", status=2).stderr


LOG = """
import logging, sys
from foilsmith.core.logs import log_context, start_logging
from foilsmith.core.settings import Settings

start_logging(Settings(log_format=sys.argv[1]))
password = "hunter" + "2"
with log_context(job_id=7):
    try:
        1 / 0
    except ZeroDivisionError:
        logging.getLogger("library").exception("It failed %d times.", 2)
logging.getLogger("foilsmith.tasks").info("Later.")
"""


def test_a_librarys_traceback_is_one_json_line_with_the_job():
    def log(form):
        return subprocess.run(
            [sys.executable, "-c", LOG, form], cwd=ROOT, capture_output=True, text=True
        ).stderr

    during, after = map(json.loads, log("JSON").splitlines())
    assert (during["event"], during["job_id"], during["level"]) == ("It failed 2 times.", 7, "error")
    assert "ZeroDivisionError" in during["exception"] and "job_id" not in after
    text = log("text")
    assert "job_id=7" in text and "ZeroDivisionError" in text and "hunter2" not in text


def test_the_manual_lists_exactly_the_settings():
    page = (ROOT / "docs" / "deployment.md").read_text(encoding="utf-8")
    listed = {name.partition("__")[0] for name in re.findall(r"^\| `(FOILSMITH_\w+)", page, re.MULTILINE)}
    assert listed == set(VARIABLES)
