import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from foilsmith.core.documents import Block, Document
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import CheckSpec, GenerateSpec, ReplenishSpec, parse_spec
from foilsmith.core.settings import Settings
from foilsmith.storage import chunks, workers
from foilsmith.storage.database import now
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.tables import Job
from foilsmith.tasks.broker import top_up
from foilsmith.tasks.queue import JobQueue
from tests.scripted import chapter, run_job
from tests.services import on_both_backends, on_embedded
from tests.stocking import make_bank, submit_generate


def pretend_idle_worker(queue):
    with queue.database.write() as session:
        workers.record_heartbeat(session, "elsewhere", None, 600)


@on_both_backends
def test_a_repeated_key_gives_the_same_job_even_at_once(queue):
    spec = GenerateSpec(bank_id=make_bank(queue, documents=[chapter(5)]))
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: queue.submit(spec, "ada", "k1").id, range(8)))) == 1
    assert queue.submit(spec, "ben", "k1").id != queue.submit(spec, "ada", "k1").id
    with pytest.raises(ConflictError, match="different request"):
        queue.submit(spec.model_copy(update={"count": 3}), "ada", "k1")


@on_both_backends
def test_hopeless_jobs_are_refused_on_submission(queue):
    empty, aimless = make_bank(queue, "Empty", target=5), make_bank(queue, documents=[chapter(5)])
    dutch = Block(
        text="De lever maakt gal en slaat veel voedingsstoffen uit het eten op voor het lichaam.",
        location="1",
    )
    for spec, cause in [
        (GenerateSpec(bank_id=empty), "no sources"),
        (ReplenishSpec(bank_id=aimless), "no target"),
        (CheckSpec(bank_id=empty), "no questions"),
        (
            GenerateSpec(bank_id=make_bank(queue, "Nl", documents=[Document(name="a", blocks=[dutch])])),
            "language",
        ),
    ]:
        with pytest.raises(InputError, match=cause):
            queue.submit(spec, "ada")
    with pytest.raises(NotFoundError, match="no source 99"):
        queue.submit(GenerateSpec(source_ids=[99]), "ada")


@pytest.mark.parametrize("field", [{"path": "notes.md"}, {"models": "x"}, {"count": 0}, {"kinds": ["title"]}])
def test_a_spec_takes_no_path_model_or_nonsense(field):
    with pytest.raises(InputError, match=next(iter(field))):
        parse_spec({"type": "generate", "bank_id": 1, **field})


@on_both_backends
def test_status_says_when_no_worker_is_alive(queue):
    job_id = submit_generate(queue, [chapter(5)], 2)
    assert "No worker is alive" in queue.status(job_id).notice
    pretend_idle_worker(queue)
    assert queue.status(job_id).notice is None


@on_both_backends
def test_sweeping_does_not_flood_the_broker(queue):
    pretend_idle_worker(queue)
    for _ in range(4):
        submit_generate(queue, [chapter(5)], 2)
        queue.sweep()
    waiting = []
    top_up(queue.celery, lambda count: waiting.append(count) or ())
    assert waiting == [1]


@on_embedded
def test_a_job_is_accepted_while_the_broker_is_down(home, caplog):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        queue = JobQueue(Settings(broker_url=f"amqp://127.0.0.1:{unanswered.getsockname()[1]}"))
        pretend_idle_worker(queue)
        job_id = submit_generate(queue, [chapter(5)], 2)
    assert "broker cannot be reached" in caplog.text
    with queue.database.write() as session:
        workers.remove_worker(session, "elsewhere")
    assert run_job(queue, job_id).job.done == 2


@on_both_backends
def test_a_duplicate_message_claims_nothing(queue):
    submit_generate(queue, [chapter(5)], 2)
    with queue.database.write() as session:
        assert chunks.claim_chunk(session, 1, "first", 60).attempt == 1
        assert chunks.claim_chunk(session, 1, "second", 60) is None


@on_both_backends
def test_a_chunk_that_keeps_killing_its_worker_fails_and_can_be_retried(queue):
    job_id = submit_generate(queue, [chapter(5)], 2)
    for _ in range(queue.settings.max_crashes):
        with queue.database.write() as session:
            assert chunks.claim_chunk(session, 1, "doomed", -1)
        queue.sweep()
    job = queue.status(job_id).job
    assert (job.state, "Workers stopped 3 times" in job.error) == ("failed", True)
    queue.retry(job_id)
    assert run_job(queue, job_id).job.done == 2
    for action in (queue.retry, queue.cancel):
        with pytest.raises(ConflictError, match="succeeded"):
            action(job_id)


@on_both_backends
def test_an_estimate_that_has_run_out_is_withdrawn(queue):
    job_id = submit_generate(queue, [chapter(40)], 20)
    pretend_idle_worker(queue)
    for idle, expected in ((0, pytest.approx(3000, abs=100)), (3100, None)):
        with queue.database.write() as session:
            progressed = now(session) - idle
            pace = {"done": 5, "total": 20, "started_at": progressed - 1000, "progressed_at": progressed}
            session.get(Job, job_id).sqlmodel_update(pace)
        assert queue.status(job_id).seconds_left == expected
