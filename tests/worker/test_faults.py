"""Real Celery workers, stopped at a known point in the middle of a job."""

import signal

import psutil
import pytest

from foilsmith.core.documents import Document
from foilsmith.storage import workers
from foilsmith.storage.tables import Chunk
from tests.cluster import embedded_broker, freeze
from tests.scripted import chapter, sentences
from tests.services import on_both_backends
from tests.stocking import stored, submit_generate, wait_for

pytestmark = pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs POSIX signals")

# Asked for 30, a job must go through every sentence, and so reject each vague one exactly once.
TEXT = Document(name="a.md", blocks=[*chapter(29).blocks, *chapter(15, "vague").blocks])
SECOND_CHUNK_OF_QUESTIONS = 3


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRIPTED_GATE", str(tmp_path))
    monkeypatch.setenv("FOILSMITH_SWEEP_SECONDS", "0.2")
    return tmp_path


@pytest.fixture
def job_id(queue):
    return submit_generate(queue, [TEXT], 30)


def reach(gate, process):
    wait_for((gate / f"{process.pid}.pid").exists)
    return process


def assert_whole(queue, job_id):
    wait_for(lambda: queue.status(job_id).finished)
    job = queue.status(job_id).job
    assert sorted(row.question.evidence.text for row in stored(queue, job_id=job_id)) == sorted(sentences(29))
    assert (job.state, job.done, job.rejections) == ("succeeded", 29, {"vague": 15})


def interrupted_chunk(queue):
    with queue.database.read() as session:
        return session.get(Chunk, SECOND_CHUNK_OF_QUESTIONS)


@on_both_backends
def test_killing_the_worker_loses_and_doubles_nothing(queue, start, gate, job_id, backend):
    doomed = reach(gate, start("worker"))
    doomed.kill()
    doomed.wait()
    queue.sweep()
    status = queue.status(job_id)
    assert (status.job.done, status.worker_alive) == (5, False)
    assert "No worker is alive" in status.notice
    (gate / "open").touch()
    start("worker")
    assert_whole(queue, job_id)
    assert (interrupted_chunk(queue).attempt, interrupted_chunk(queue).crashes) == (2, 1)
    if backend == "embedded":
        with embedded_broker(queue) as broker:
            wait_for(lambda: broker.execute("SELECT count(*) FROM kombu_message").fetchall() == [(0,)])


@pytest.mark.parametrize("successor_has_finished", [False, True])
def test_a_worker_frozen_past_its_lease_stores_nothing(queue, start, gate, job_id, successor_has_finished):
    (gate / "deaf").touch()
    sleeper = reach(gate, start("worker", FOILSMITH_LEASE_SECONDS=3))
    freeze(queue, sleeper.pid)
    reach(gate, start("worker"))
    if successor_has_finished:
        (gate / "open").touch()
        assert_whole(queue, job_id)
    before = queue.status(job_id).job

    (gate / f"{sleeper.pid}.open").touch()
    sleeper.send_signal(signal.SIGCONT)
    sleeper.terminate()  # it ends once it has offered its result
    assert sleeper.wait(60) == 0
    after = queue.status(job_id).job
    assert (after.done, after.rejections) == (before.done, before.rejections)
    assert "its result is dropped" in sleeper.log.read_text()
    (gate / "open").touch()
    assert_whole(queue, job_id)


@on_both_backends
def test_a_heartbeat_keeps_the_lease_and_sigterm_hands_the_chunk_back(queue, start, gate, job_id):
    worker = reach(gate, start("worker"))
    first_lease = interrupted_chunk(queue).lease_until
    wait_for(lambda: interrupted_chunk(queue).lease_until > first_lease)
    worker.terminate()
    assert worker.wait(60) == 0
    assert (interrupted_chunk(queue).state, interrupted_chunk(queue).crashes) == ("queued", 0)
    assert not queue.status(job_id).worker_alive


def test_cancelling_frees_the_worker_for_the_next_job(queue, start, gate, job_id):
    reach(gate, start("worker"))
    queue.cancel(job_id)
    small = submit_generate(queue, [chapter(5)], 2)
    wait_for(lambda: queue.status(small).job.state == "succeeded")
    assert queue.status(job_id).job.done == 5


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("\n\n".join(block.text for block in TEXT.blocks))
    return path


def test_a_waiting_command_takes_over_when_the_worker_dies(queue, start, gate, notes):
    worker = start("worker")
    wait_for(lambda: "is ready" in worker.log.read_text())
    command = start("generate", notes, "-n", 30, "-o", gate / "quiz.jsonl", SCRIPTED_GATE="")
    reach(gate, worker).kill()
    assert command.wait(90) == 0
    assert_whole(queue, 1)
    assert len((gate / "quiz.jsonl").read_text().splitlines()) == 29


def test_interrupting_a_command_cancels_its_job_and_leaves_out_alone(queue, start, gate, notes):
    out = gate / "quiz.jsonl"
    out.write_text("last week's")
    command = reach(gate, start("generate", notes, "-n", 30, "-o", out))
    command.send_signal(signal.SIGINT)
    assert command.wait(60) == 130
    assert (queue.status(1).job.state, out.read_text()) == ("cancelled", "last week's")
    assert "Traceback" not in command.log.read_text()


def live_worker(queue):
    with queue.database.read() as session:
        return next((psutil.Process(worker.pid) for worker in workers.live_workers(session)), None)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_serve_replaces_a_killed_worker(queue, start, gate, job_id):
    start("serve", "--port", 0)
    reach(gate, wait_for(lambda: live_worker(queue))).kill()
    (gate / "open").touch()
    assert_whole(queue, job_id)


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 0), ("SIGTERM", 0), ("SIGKILL", -9)])
def test_stopping_serve_leaves_no_process_and_loses_no_work(queue, start, gate, job_id, name, status):
    server = start("serve", "--port", 0)
    worker = reach(gate, wait_for(lambda: live_worker(queue)))
    server.send_signal(getattr(signal, name))
    assert server.wait(60) == status
    wait_for(lambda: has_ended(worker))
    assert (interrupted_chunk(queue).state, interrupted_chunk(queue).crashes) == ("queued", 0)
    assert "Traceback" not in server.log.read_text()
