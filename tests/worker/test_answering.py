"""What jobs with an answerer keep to while things change around them."""

import pytest

from foilsmith.core.settings import Settings
from foilsmith.storage import banks, chunks, rad, schedules, sources, trained
from foilsmith.storage.errors import ConflictError
from foilsmith.tasks import editing
from foilsmith.tasks.examples import retraining
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.runner import Runner
from tests.scripted import ScriptedPipelines, chapter, run_job
from tests.services import on_both_backends
from tests.stocking import evaluate_rad, examples, make_bank, rad_questions, stored, submit

pytestmark = on_both_backends


def waiting(queue, job_id):
    with queue.database.read() as session:
        return chunks.waiting_chunks(session, 99, job_id)


def planned(queue, items, **fields):
    bank_id = make_bank(queue, "Cells", documents=[chapter(30)], stock=items)
    job_id = submit(queue, "evaluate-rad", bank_id=bank_id, **fields)
    Runner(queue, ScriptedPipelines()).run(*waiting(queue, job_id))
    return bank_id, job_id


def test_chunks_may_run_in_any_order_or_twice_and_be_resumed(queue):
    _, job_id = planned(queue, examples(45))
    first, _, third = waiting(queue, job_id)
    for chunk_id in (third, first, third):
        Runner(queue, ScriptedPipelines()).run(chunk_id)
    assert queue.cancel(job_id).done == 25
    queue.retry(job_id)
    assert run_job(queue, job_id).job.done == 45
    with queue.database.read() as session:
        assert [row.score.id for row in rad.all_results(session, job_id)] == [f"q{n}" for n in range(45)]


def test_a_question_edited_meanwhile_gets_no_verdict_and_the_sources_stay(queue):
    bank_id, job_id = planned(queue, rad_questions()[::3])
    with queue.database.write() as session:
        editing.edit(session, 2, 1, {"stem": "Which part is the tenth?"}, "ada")
        sources.detach_source(session, bank_id, 1)
    run_job(queue, job_id)
    assert [row.verdict for row in stored(queue, bank_id=bank_id)] == ["discriminating", None]


def test_a_worker_with_another_answerer_does_not_mix_in_its_results(queue):
    _, job_id = planned(queue, rad_questions())
    other = JobQueue(Settings(answerer="some/other"))
    job = run_job(other, job_id).job
    other.database.close()
    assert (job.state, job.done) == ("failed", 0) and "this worker's is some/other" in job.error


def test_a_version_in_use_cannot_be_deleted(queue):
    stocked_bank = make_bank(queue, approved=examples(50))
    run_job(queue, submit(queue, "train-answerer", name="Solver", bank_id=stocked_bank))
    planned(queue, rad_questions(), model="Solver")
    with pytest.raises(ConflictError, match="is using Solver@1"), queue.database.write() as session:
        trained.delete_model(session, 1)


def test_a_schedule_retrains_an_answerer_with_its_settings_unless_nothing_changed(queue):
    small, large = (make_bank(queue, str(size), approved=examples(size)) for size in (50, 60))
    run_job(queue, submit(queue, "train-answerer", name="Solver", bank_id=small, recipe={"margin": 1}))
    pipelines, summaries = ScriptedPipelines(), []
    for bank_id in (small, large):
        with queue.database.write() as session:
            spec = retraining(session, "Solver", bank_id)
            job = schedules.fire_schedule(
                session, schedules.create_schedule(session, spec, "0 3 * * *", "UTC", "ada")
            )
        summaries.append(run_job(queue, job.id, pipelines).job.summary)
    assert "data is unchanged" in summaries[0] and "Trained Solver@2" in summaries[1]
    assert [recipe.margin for *_, recipe in pipelines.trained] == [1]


def test_results_go_with_their_bank(queue):
    bank_id, job_id = evaluate_rad(queue)
    with queue.database.write() as session:
        banks.delete_bank(session, bank_id)
        assert not rad.list_results(session, job_id).items
