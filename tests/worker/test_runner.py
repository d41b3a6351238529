"""Whose turn it is, and what a worker does about an outage."""

import errno
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from sqlalchemy import event, text

from foilsmith.core.settings import Settings
from foilsmith.models.residency import resident
from foilsmith.storage import banks, chunks, sources, workers
from foilsmith.storage.tables import Chunk
from foilsmith.tasks.broker import top_up
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker import runner as runner_module
from foilsmith.worker.runner import Runner
from tests.scripted import ScriptedPipelines, chapter, run_job
from tests.services import on_both_backends, on_embedded, on_servers
from tests.stocking import evaluate_rad, examples, question_set, stored, submit, submit_generate


@pytest.fixture
def queue(backend):
    queue = JobQueue(Settings(sweep_seconds=0.001))  # which is also how long a worker rests
    yield queue
    queue.database.close()


def serve(queue, each_call=lambda: None):
    Runner(queue, ScriptedPipelines(before_returning=lambda *_: each_call())).serve(1)


def chunk(queue, chunk_id):
    with queue.database.read() as session:
        return session.get(Chunk, chunk_id)


@on_embedded
def test_each_job_starts_with_the_caches_of_loaded_models_empty(queue):
    loaded, unused = resident(lambda: SimpleNamespace(clear_cache=Mock())), Mock()
    cleared, _idle, seen = loaded.clear_cache, resident(unused), []
    pipelines = ScriptedPipelines(before_returning=lambda *_: seen.append(cleared.call_count))
    for _ in range(2):
        run_job(queue, submit_generate(queue, [chapter(30)], 10), pipelines)
    assert seen == [1, 1, 2, 2]
    unused.assert_not_called()


@on_both_backends
def test_a_small_job_of_several_lanes_passes_a_bulk_one(queue):
    bulk, small, waited = submit_generate(queue, [chapter(30)], 1000), [], []

    def each_call():
        if not small and queue.status(bulk).job.done >= 5:
            small.append(submit(queue, "check", question_set_id=question_set(queue, examples(150))))
        elif small and not queue.status(small[0]).finished:
            waited.append(True)
        elif small:
            queue.cancel(bulk)

    serve(queue, each_call)
    assert [queue.status(each).job.done for each in (bulk, *small)] == [10, 150]
    assert not waited


@on_both_backends
def test_a_worker_plans_new_jobs_and_then_stays_with_the_one_that_has_least_left(queue):
    for subject, count in (("cell", 15), ("rock", 10), ("fern", 15)):
        submit_generate(queue, [chapter(20, subject)], count, kinds=["cloze"])
    serve(queue)
    with queue.database.read() as session:
        order = session.exec(text("SELECT job_id FROM chunk ORDER BY lease_until")).scalars().all()
    assert order == [1, 2, 3, 2, 2, 1, 1, 1, 3, 3, 3]


@on_both_backends
def test_a_worker_that_has_planned_a_job_calls_idle_workers_to_it(queue):
    submit(queue, "check", question_set_id=question_set(queue, examples(150)))
    with queue.database.write() as session:
        workers.record_heartbeat(session, "elsewhere", None, 600)
    serve(queue)
    published = []
    top_up(queue.celery, lambda count: published.append(count) or ())
    assert published == [1]


@on_servers
def test_a_chunk_is_not_blamed_for_connections_that_are_cut(queue, postgres):
    job_id, cuts = submit_generate(queue, [chapter(5)], 2), [1, 2, 3]

    @event.listens_for(queue.database.engine, "before_cursor_execute")
    def cut(_connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO question ") and cuts and cuts.pop():
            postgres.execute(f"SELECT pg_terminate_backend({cursor.connection.info.backend_pid}, 60000)")

    serve(queue)
    assert (queue.status(job_id).job.state, len(stored(queue, job_id=job_id))) == ("succeeded", 2)
    assert (chunk(queue, 2).attempt, chunk(queue, 2).errors) == (4, 0)


@on_embedded
def test_work_waits_with_its_cause_while_sqlite_has_no_room(queue):
    job_id, notices = submit_generate(queue, [chapter(5, "cell" * 2000)], 2), []
    with queue.database.write() as session:
        workers.record_heartbeat(session, "elsewhere", None, 600)

    @event.listens_for(queue.database.engine, "checkout")
    def limit(driver, *_):
        driver.execute(f"PRAGMA max_page_count = {1 if 0 < len(notices) < 4 else 10**6}")

    serve(queue, lambda: notices.append(queue.status(job_id).notice))
    assert "disk is full" in notices[1]
    assert (queue.status(job_id).job.state, len(stored(queue, job_id=job_id))) == ("succeeded", 2)


@on_both_backends
def test_a_full_disk_fails_a_job_in_the_end_and_a_command_at_once(queue, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(runner_module, "_PATIENT_ATTEMPTS", 3)
    served = submit_generate(queue, [chapter(5)], 2)
    serve(queue, no_room)
    own = run_job(queue, submit_generate(queue, [chapter(5)], 2), ScriptedPipelines(before_returning=no_room))
    assert {queue.status(served).job.error, own.job.error} == {"The disk is full (No space left on device)."}
    assert (chunk(queue, 2).attempt, chunk(queue, 4).attempt) == (4, 2)


@on_servers
def test_a_worker_frozen_inside_a_transaction_loses_its_locks(queue):
    job_id = submit_generate(queue, [chapter(5)], 2)
    frozen = JobQueue(Settings(lease_seconds=1))
    with pytest.raises(Exception, match=r"idle-in-transaction|closed"), frozen.database.write() as session:
        chunks.claim_chunk(session, 1, "frozen", 1)
        assert run_job(queue, job_id).job.done == 2
    frozen.database.close()


@on_both_backends
def test_an_index_goes_when_its_source_leaves_its_last_bank(queue, home):
    first, _ = evaluate_rad(queue, "First")
    second, _ = evaluate_rad(queue, "Second")
    with queue.database.write() as session:
        banks.delete_bank(session, first)
    queue.sweep()
    assert len([*home.glob("indexes/*/*/indexes/*/")]) == 1

    job_id = submit(queue, "evaluate-rad", bank_id=second)
    with queue.database.read() as session:
        (planning,) = chunks.waiting_chunks(session, 1, job_id)
    Runner(queue, ScriptedPipelines()).run(planning)
    with queue.database.write() as session:
        sources.detach_source(session, second, 1)
    queue.sweep()
    assert len([*home.glob("indexes/*/*/indexes/*/")]) == 1  # a job still needs it
    assert run_job(queue, job_id).job.state == "succeeded"
    assert not [*home.glob("indexes/*/*")]
