"""Training jobs on the scripted pipeline: stretches, folders, queues, schedules and promotion."""

import json
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from foilsmith.core.errors import InputError, ModelError
from foilsmith.core.estimates import Estimate
from foilsmith.core.jobs import Queue, TrainDistractorsSpec
from foilsmith.core.settings import Settings
from foilsmith.storage import chunks, review, trained, workers
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks.broker import top_up
from foilsmith.tasks.examples import retraining
from foilsmith.tasks.exchange import import_questions
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.jobs import training
from foilsmith.worker.jobs.distractor_training import compare
from foilsmith.worker.runner import Runner
from tests.scripted import GATED_STEP, ScriptedDistractors, ScriptedPipelines, chapter, run_job
from tests.services import on_both_backends
from tests.stocking import (
    examples,
    make_bank,
    question,
    question_set,
    stored,
    submit,
    submit_generate,
    wait_for,
)

ALL_STEPS = list(range(1, 13))


def train(queue, name="M", **recipe):
    set_id = question_set(queue, examples())
    return submit(queue, "train-distractors", name=name, question_set_ids=[set_id], recipe=recipe)


def at_each_step(action):
    return ScriptedPipelines(pipeline=ScriptedDistractors(lambda step, _: action(step)))


def folders(home):
    return sorted(home.glob("trained/*/*"))


def execute(queue, statement):
    with queue.database.write() as session:
        session.exec(text(statement))


def steps_of_the_model(home):
    (folder,) = folders(home)
    return json.loads((folder / "model.json").read_text())


@pytest.fixture
def stepwise(backend):
    """A queue whose stretches are one step long."""
    queue = JobQueue(Settings(stretch_seconds=0))
    yield queue
    queue.database.close()


@on_both_backends
def test_each_stretch_resumes_the_last_and_deletes_its_checkpoint(stepwise, home):
    seen = []
    pipelines = at_each_step(lambda step: seen.append((step, len(folders(home)))))
    job = run_job(stepwise, train(stepwise), pipelines).job
    assert seen == [(step, int(step > 1)) for step in ALL_STEPS]
    assert (job.state, job.done, job.total, steps_of_the_model(home)) == ("succeeded", 12, 12, ALL_STEPS)


@on_both_backends
def test_cancelling_deletes_the_checkpoint_and_a_retry_starts_again(stepwise, home):
    job_id = train(stepwise)
    run_job(stepwise, job_id, at_each_step(lambda step: step == 12 and stepwise.cancel(job_id)))
    assert (stepwise.status(job_id).job.state, folders(home)) == ("cancelled", [])
    stepwise.retry(job_id)
    assert (run_job(stepwise, job_id).job.state, steps_of_the_model(home)) == ("succeeded", ALL_STEPS)


def fail_at_five(step):
    if step == 5:
        raise ModelError("The disk is full.")


@on_both_backends
def test_a_failed_job_keeps_its_checkpoint_for_a_retry_but_not_for_ever(stepwise, home):
    kept, abandoned = (
        run_job(stepwise, train(stepwise, name), at_each_step(fail_at_five)).job for name in "AB"
    )
    execute(stepwise, f"UPDATE job SET finished_at = 0 WHERE id = {abandoned.id}")
    stepwise.sweep()
    stepwise.retry(kept.id)
    taken = []
    run_job(stepwise, kept.id, at_each_step(taken.append))
    assert (taken, steps_of_the_model(home)) == (ALL_STEPS[4:], ALL_STEPS)


@on_both_backends
def test_a_sweep_deletes_orphans_but_not_another_databases_models(queue, home):
    run_job(queue, train(queue))
    queue.folders.new("chunk-99-attempt-1").mkdir()
    other = JobQueue(Settings(database_url=f"sqlite:///{home / 'other.db'}"))
    other.sweep()
    other.database.close()
    assert len(folders(home)) == 2
    queue.sweep()
    assert steps_of_the_model(home) == ALL_STEPS


@pytest.mark.parametrize(
    ("own", "other", "steps"),
    [
        (tuple(Queue), None, 3),
        (tuple(Queue), Queue.TRAINING, 3),
        (tuple(Queue), Queue.GENERAL, 12),
        ([Queue.TRAINING], None, 12),
    ],
)
@on_both_backends
def test_training_gives_way_only_to_work_that_nobody_else_can_take(queue, monkeypatch, own, other, steps):
    monkeypatch.setattr(training, "_REPORT_SECONDS", 0)
    job_id = train(queue)
    if other:
        with queue.database.write() as session:
            workers.record_heartbeat(session, "elsewhere", None, 600, [other])
    pipelines = at_each_step(lambda step: step == 3 and submit_generate(queue, [chapter(5)], 2))
    runner = Runner(queue, pipelines, queues=own)
    with runner.alive():
        for _ in range(3):  # the plan, a stretch, and whatever comes next
            with queue.database.read() as session:
                (chunk_id,) = chunks.waiting_chunks(session, 1, job_id)
            runner.run(chunk_id)
    assert queue.status(job_id).job.done == steps


@on_both_backends
def test_an_idle_worker_is_sent_general_work_first_and_only_its_own_queues(queue):
    def published():
        queue.dispatch()
        counts = []
        for each in Queue:
            top_up(queue.celery, lambda waiting: counts.append(waiting) or (), each)
        return counts

    def join(name, queues):
        with queue.database.write() as session:
            workers.record_heartbeat(session, name, None, 600, queues)

    job_id = train(queue)
    join("general", [Queue.GENERAL])
    assert published() == [0, 0] and "on the training queue" in queue.status(job_id).notice
    for _ in range(2):
        submit_generate(queue, [chapter(5)], 2)
    join("both", Queue)
    assert published() == [2, 0]
    join("another", Queue)
    assert published() == [2, 1]


@on_both_backends
def test_a_killed_worker_is_followed_from_its_checkpoint(queue, start, tmp_path, home):
    job_id = train(queue)
    doomed = start("worker", "--queue", "training", SCRIPTED_GATE=tmp_path, FOILSMITH_STRETCH_SECONDS=0)
    wait_for((tmp_path / f"{doomed.pid}.pid").exists)
    doomed.kill()
    doomed.wait()
    taken = []
    assert run_job(queue, job_id, at_each_step(taken.append)).job.state == "succeeded"
    assert (taken[0], steps_of_the_model(home)) == (GATED_STEP, ALL_STEPS)


@on_both_backends
def test_one_worker_serves_both_queues_and_general_work_passes_training(queue, start, tmp_path):
    training_id = train(queue)
    worker = start("worker", SCRIPTED_GATE=tmp_path, FOILSMITH_STRETCH_SECONDS=0)
    wait_for((tmp_path / f"{worker.pid}.pid").exists)
    general_id = submit(queue, "complete", question_set_id=question_set(queue, examples(250)), count=4)
    (tmp_path / "open").touch()
    wait_for(lambda: queue.status(training_id).finished)
    general, trained_job = (queue.status(each).job for each in (general_id, training_id))
    assert (general.state, trained_job.state) == ("succeeded", "succeeded")
    assert general.finished_at < trained_job.progressed_at


@on_both_backends
def test_a_schedule_skips_unchanged_data_and_keeps_the_held_out_set(queue):
    bank_id = make_bank(queue, stock=examples(5, start=100), approved=examples(50))
    pipelines = ScriptedPipelines()
    first = {"name": "M", "bank_id": bank_id, "base": "facebook/bart-base", "recipe": {"epochs": 2}}
    run_job(queue, submit(queue, "train-distractors", **first), pipelines)
    with queue.database.read() as session:
        spec = retraining(session, "m", bank_id)
    queue.schedule(spec, "0 3 * * *", "UTC", "ada")

    def fire(job_id):
        execute(queue, f"UPDATE schedule SET next_due = {job_id}")
        queue.sweep()
        return run_job(queue, job_id, pipelines).job.summary

    assert "unchanged since M@1" in fire(2)
    ((_, before, _),) = pipelines.distractors.trained
    by_id = {row.label: row for row in stored(queue, bank_id=bank_id)}
    edited, retired = (by_id[each.id] for each in before.training[:2])
    with queue.database.write() as session:
        review.edit_question(
            session, edited.id, 1, edited.question.model_copy(update={"distractors": ("w",)}), "ada"
        )
        review.set_state(session, retired.id, 1, QuestionState.RETIRED, "ada")
    twin = before.held_out[0].model_copy(update={"id": "twin", "stem": "In other words?"})
    import_questions(queue.database, bank_id, [twin, question(200, id="new")], approve=True)
    assert "Trained M@2. It became the current version" in fire(3)
    base, after, recipe = pipelines.distractors.trained[1]
    assert (base, recipe.epochs, after.held_out) == ("facebook/bart-base", 2, before.held_out)
    learned = {each.id: each for each in after.training}
    assert set(learned) == {each.id for each in before.training} - {retired.label} | {"new"}
    assert learned[edited.label].distractors == ("w",)
    assert "unchanged since M@2" in fire(4)


@on_both_backends
def test_one_name_is_trained_once_at_a_time(queue):
    first = train(queue)
    with pytest.raises(ConflictError, match="already training"):
        train(queue, "m")
    queue.schedule(TrainDistractorsSpec(name="M", question_set_ids=[1]), "0 3 * * *", "UTC", "ada")
    execute(queue, "UPDATE schedule SET next_due = 1")
    queue.sweep()
    assert f"job {first} is still training" in run_job(queue, first + 1).job.summary


@on_both_backends
def test_a_retried_job_cannot_join_a_name_with_another_held_out_set(stepwise):
    failed = run_job(stepwise, train(stepwise), at_each_step(fail_at_five)).job
    run_job(stepwise, train(stepwise))
    stepwise.retry(failed.id)
    assert "another held-out set" in run_job(stepwise, failed.id).job.error


@on_both_backends
def test_a_job_keeps_its_version_and_that_version_cannot_be_deleted_meanwhile(queue):
    for epochs in (1, 2):
        run_job(queue, train(queue, epochs=epochs))

    class Meddling(ScriptedDistractors):
        def complete(self, *arguments):
            with queue.database.write() as session:
                trained.make_current(session, 1, 1, "ada")
                with pytest.raises(ConflictError, match="is using M@2"):
                    trained.delete_version(session, 1, 2)
            return super().complete(*arguments)

    pipeline = Meddling()
    job_id = submit(queue, "complete", question_set_id=question_set(queue, examples(101)), model="M", count=4)
    run_job(queue, job_id, ScriptedPipelines(pipeline=pipeline))
    assert [resources.generator.name for _, resources in pipeline.calls] == ["M@2", "M@2"]


@on_both_backends
def test_only_a_listed_base_can_be_submitted_or_scheduled(queue, tmp_path):
    spec = TrainDistractorsSpec(
        name="M", question_set_ids=[question_set(queue, examples())], base=str(tmp_path)
    )
    with pytest.raises(InputError, match="choose among google/flan-t5-base"):
        queue.submit(spec, "ada")
    with pytest.raises(InputError, match="choose among"):
        queue.schedule(spec, "0 3 * * *", "UTC", "ada")


@pytest.mark.parametrize(
    ("base", "f1", "likelihood", "promote", "measure"),
    [
        ("same", 0.18, -4.9, True, "log-likelihood"),
        ("same", 0.25, -5.1, False, "log-likelihood"),
        ("same", 0.10, -4.0, False, "F1@3"),
        ("other", 0.20, -9.0, True, "F1@3"),
        ("other", 0.19, -1.0, False, "F1@3"),
    ],
)
def test_promotion(base, f1, likelihood, promote, measure):
    def version(number, base, **scores):
        estimates = {name: Estimate(value, value - 0.05, value + 0.05, 50) for name, value in scores.items()}
        return SimpleNamespace(number=number, base=base, scores=estimates)

    decision = compare(
        version(2, base, f1_at_3=f1, likelihood=likelihood), version(1, "same", f1_at_3=0.2, likelihood=-5)
    )
    assert decision.promote == promote and measure in decision.reason
