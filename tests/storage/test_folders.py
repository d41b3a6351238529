import os
import random
import threading
import tracemalloc

import pytest
from sqlmodel import delete, select

from foilsmith.core.errors import ModelError
from foilsmith.core.settings import Settings
from foilsmith.storage import pieces
from foilsmith.storage.database import advisory_lock
from foilsmith.storage.folders import Folders
from foilsmith.storage.tables import FolderPiece, Job, StoredFolder
from foilsmith.tasks.queue import JobQueue
from tests.scripted import chapter
from tests.services import on_both_backends, on_embedded, on_servers
from tests.stocking import submit_generate

NAME = "chunk-7-attempt-1"
PIECE = 2**16
FILES = {
    "weights": random.Random(0).randbytes(40 * PIECE + 1),
    "empty": b"",
    "в папке/even": bytes(2 * PIECE),
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", PIECE)


@pytest.fixture
def elsewhere(queue, tmp_path):
    return Folders(Settings(home=tmp_path), queue.database)


def write(folders):
    for relative, data in FILES.items():
        (folders.new(NAME) / relative).parent.mkdir(parents=True, exist_ok=True)
        (folders.new(NAME) / relative).write_bytes(data)


def record(queue):
    write(queue.folders)
    queue.folders.save(NAME)
    job_id = submit_generate(queue, [chapter(5)], 2)
    with queue.database.write() as session:
        session.get(Job, job_id).folder = NAME


def contents(folder):
    return {
        each.relative_to(folder).as_posix(): each.read_bytes() for each in folder.rglob("*") if each.is_file()
    }


@on_servers
def test_a_folder_reaches_another_home_a_piece_at_a_time(queue, elsewhere, tmp_path):
    record(queue)
    other = "chunk-8-attempt-1"
    queue.folders.new(NAME).rename(queue.folders.new(other))
    tracemalloc.start()
    queue.folders.save(other)
    folder = elsewhere.open(other)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert folder.is_relative_to(tmp_path) and contents(folder) == FILES
    assert peak < len(FILES["weights"]) / 2


@on_embedded
def test_sqlite_keeps_one_copy_beside_its_file(queue, home, tmp_path):
    record(queue)
    other = JobQueue(Settings(home=tmp_path, database_url=f"sqlite:///{home / 'foilsmith.db'}"))
    assert other.folders.open(NAME) == queue.folders.new(NAME)
    os.utime(queue.folders.new(NAME), (0, 0))
    other.sweep()
    with other.database.read() as session:
        assert not session.exec(select(FolderPiece.number)).all()
    other.database.close()
    assert contents(queue.folders.open(NAME)) == FILES


@on_servers
def test_a_copy_that_lies_unused_is_dropped_and_can_be_fetched_again(queue, elsewhere):
    record(queue)
    copy = elsewhere.open(NAME)
    elsewhere.delete_unused()
    assert copy.exists()
    os.utime(copy, (0, 0))
    elsewhere.delete_unused()
    assert not [*copy.parent.iterdir()]
    assert contents(elsewhere.open(NAME)) == FILES


@on_servers
@pytest.mark.parametrize("damage", ["a piece", "../outside", "..\\outside"])
def test_a_damaged_folder_is_refused_and_leaves_nothing(queue, elsewhere, tmp_path, damage):
    record(queue)
    with queue.database.write() as session:
        if damage == "a piece":
            session.exec(delete(FolderPiece).where(FolderPiece.number == 20))
        else:
            session.get(StoredFolder, NAME).sizes = {damage: 0}
    with pytest.raises(ModelError, match="not in the database"):
        elsewhere.open(NAME)
    assert not [*tmp_path.glob("trained/*/*")]


@on_both_backends
def test_a_sweep_spares_a_folder_whose_row_is_about_to_be_committed(queue):
    job_id = submit_generate(queue, [chapter(5)], 2)
    sweep = threading.Thread(target=queue.folders.delete_unused)
    with queue.database.write() as session:
        advisory_lock(session)
        write(queue.folders)
        queue.folders.save(NAME, session)
        session.get(Job, job_id).folder = NAME
        sweep.start()
        sweep.join(0.3)
    sweep.join()
    assert contents(queue.folders.new(NAME)) == FILES
