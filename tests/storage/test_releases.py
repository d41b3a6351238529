"""What a release wrote opens whole, and its work goes on."""

import json
import tarfile
import zipfile
from contextlib import closing

import pytest
from sqlmodel import func, select

from foilsmith.core.jobs import parse_spec
from foilsmith.core.settings import Settings
from foilsmith.storage import passwords, review, schedules, texts, trained
from foilsmith.storage.backup import restore, store_tables
from foilsmith.storage.tables import Job, RadResult
from foilsmith.tasks.queue import JobQueue
from foilsmith.tasks.results import Scope, make_report
from tests.scripted import run_job
from tests.services import on_both_backends
from tests.stocking import bank_status, make_bank, stored, submit
from tests.storage.released import CORPUS, FOLDER, PASSWORD

each_release = pytest.mark.parametrize("release", sorted(path.stem for path in FOLDER.glob("*.zip")))


def assert_whole(queue, release):
    with zipfile.ZipFile(FOLDER / f"{release}.zip") as backup:
        written = {
            name: each["rows"] for name, each in json.loads(backup.read("manifest.json"))["tables"].items()
        }
    with queue.database.read() as session:
        rows = {
            each.name: session.exec(select(func.count()).select_from(each)).one() for each in store_tables()
        }
        assert {name: rows[name] for name in written} == written
        assert all(parse_spec(job.spec).type == job.type for job in session.exec(select(Job)))
        assert sum(bool(result.rad) for result in session.exec(select(RadResult))) == 4
        assert [each.author for each in review.list_revisions(session, 1)] == ["ada"]
        assert parse_spec(schedules.list_schedules(session)[0].spec).bank_id == 1
        assert texts.load_text(session, 1) == CORPUS
        model = queue.folders.open(trained.resolve(session, "Rocks@2").version.folder)
    assert json.loads((model / "model.json").read_text()) == list(range(1, 13))
    assert passwords.verify_password(queue.database, "ada", PASSWORD, "")
    earth = stored(queue, bank_id=1)
    assert [each.question.evidence.source for each in earth] == ["restless-earth.md"] * 6
    assert [each.id for each in stored(queue, bank_id=1, search="zoe fissure")] == [1]
    assert [each.id for each in stored(queue, bank_id=1, state="approved")] == [2]

    if "exam" in written:
        report = make_report(queue.database, Scope(2, 1))
        assert [entry.statistics.n for entry in report.entries] == [120] * 12
        assert written["proposal"] and written["export"] and written["member"]

    assert run_job(queue, 7).job.state == "succeeded"
    assert len(stored(queue, bank_id=1)) == bank_status(queue, 1).bank.target == 8
    evaluation = submit(queue, "evaluate-distractors", question_set_id=1, model="Rocks")
    assert (evaluation, run_job(queue, evaluation).job.state) == (written["job"] + 1, "succeeded")
    assert make_bank(queue, "New") == 5  # not the deleted bank's id


def test_there_is_a_release_to_test():
    assert (FOLDER / "0.1.0.zip").exists()


@each_release
def test_its_store_opens(home, release):
    with tarfile.open(FOLDER / f"{release}.tar.xz") as tar:
        tar.extractall(home, filter="data")
    queue = JobQueue(Settings())
    with closing(queue.database):
        assert_whole(queue, release)


@each_release
@on_both_backends
def test_its_backup_restores(queue, home, release):
    with (FOLDER / f"{release}.zip").open("rb") as file:
        restore(queue.database, queue.folders, file, home)
    assert_whole(queue, release)
