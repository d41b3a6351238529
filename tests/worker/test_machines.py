"""Workers that share nothing but PostgreSQL and Redis, and those servers going away."""

import json
import os
import time

import pytest

from foilsmith.storage import pieces, trained
from tests.cluster import Cluster, ready
from tests.scripted import ScriptedPipelines, chapter, wait_at_gate
from tests.services import on_both_backends, on_servers
from tests.stocking import examples, make_bank, question_set, rad_questions, submit, submit_generate, wait_for

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def cluster_of(queue, folder, make_pipelines=ScriptedPipelines, **settings):
    urls = queue.settings.model_dump(include={"database_url", "broker_url"})
    return Cluster(folder, make_pipelines, sweep_seconds=0.2, **urls, **settings)


def finished(queue, job_id):
    wait_for(lambda: queue.status(job_id).finished)
    return queue.status(job_id).job


@on_servers
def test_uploads_and_trained_models_reach_a_worker_with_a_home_of_its_own(queue, tmp_path):
    bank_id = make_bank(queue, documents=[chapter(30)], stock=rad_questions()[:2])
    with cluster_of(queue, tmp_path, stretch_seconds=0) as cluster:
        trainer, other = (cluster.start("worker", "--queue", name) for name in ("training", "general"))
        recipe = {"question_set_ids": [question_set(queue, examples())], "recipe": {"epochs": 1}}
        assert finished(queue, submit(queue, "train-distractors", name="M", **recipe)).state == "succeeded"
        job_id = submit(
            queue, "complete", question_set_id=question_set(queue, examples(3)), model="M", count=4
        )
        assert finished(queue, job_id).done == 3
        (copy,) = other.home.glob("trained/*/*/model.json")
        assert json.loads(copy.read_text()) == [1, 2, 3, 4]
        assert finished(queue, submit(queue, "evaluate-rad", bank_id=bank_id)).done == 2
        assert not [*queue.settings.home.iterdir()]

        with queue.database.write() as session:
            trained.delete_model(session, 1)
        wait_for(lambda: not [path for each in (trainer, other) for path in each.home.glob("trained/*/*")])

        def uploaded():
            with queue.database.read() as session:
                return pieces.uploaded(session)

        wait_for(lambda: not uploaded())


@on_servers
def test_one_worker_outlasts_restarts_of_both_servers(queue, postgres, redis, tmp_path):
    with cluster_of(queue, tmp_path) as cluster:
        worker = ready(cluster.start("worker"))
        for fault in ([], [redis.flush], [redis.kill, redis.start], [postgres.kill, postgres.start]):
            for step in fault:
                step()
            assert finished(queue, submit_generate(queue, [chapter(5)], 2)).done == 2
        assert worker.is_alive() and redis.password not in worker.log.read_text()


@on_servers
def test_a_worker_that_could_not_acknowledge_its_message_still_gets_the_next(queue, redis, tmp_path):
    with cluster_of(queue, tmp_path, Gated) as cluster:
        worker = ready(cluster.start("worker", SCRIPTED_GATE=tmp_path))
        job_id = submit_generate(queue, [chapter(5)], 2)
        wait_for((tmp_path / f"{worker.pid}.pid").exists)
        redis.kill()
        (tmp_path / "open").touch()
        assert finished(queue, job_id).done == 2
        time.sleep(0.5)
        redis.start()
        assert finished(queue, submit_generate(queue, [chapter(5)], 2)).done == 2


class Gated(ScriptedPipelines):
    def __init__(self):
        super().__init__(before_returning=lambda _, checkpoint: wait_at_gate(True, checkpoint))


class Crashing(ScriptedPipelines):
    def check_each(self, questions, sources):
        if questions[0].id == "q50":
            os._exit(1)
        return super().check_each(questions, sources)


@on_both_backends
def test_a_chunk_that_always_kills_its_worker_fails_alone(queue, tmp_path):
    with cluster_of(queue, tmp_path, Crashing, lease_seconds=2, max_crashes=2) as cluster:
        job_id = submit(cluster.queue, "check", question_set_id=question_set(cluster.queue, examples(150)))
        workers = [cluster.start("worker") for _ in range(3)]
        job = finished(cluster.queue, job_id)
        assert (job.state, job.done) == ("failed", 100) and "Workers stopped 2 times" in job.error
        assert sum(worker.is_alive() for worker in workers) >= 1
