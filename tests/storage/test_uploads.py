import pytest
from sqlmodel import select, update

from foilsmith.core.jobs import CheckSpec, GenerateSpec
from foilsmith.storage import adoption, banks, schedules, sources, texts
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.tables import Job, QuestionSet, Source, SourceText, StoredText
from tests.scripted import ScriptedPipelines, chapter, run_job
from tests.services import on_both_backends, on_embedded
from tests.stocking import examples, make_bank, question_set, stored, submit, submit_generate


def names(queue, table=Source):
    with queue.database.read() as session:
        return sorted(session.exec(select(table.name)))


def write(queue, action, *arguments):
    with queue.database.write() as session:
        return action(session, *arguments)


def let_a_week_pass(queue):
    with queue.database.write() as session:
        for table in (Source, QuestionSet, StoredText):
            session.exec(update(table).values(held_until=table.held_until - 7 * 86400))
    queue.sweep()


@on_both_backends
def test_a_deleted_bank_takes_the_uploads_that_were_its_alone(queue):
    shared, scheduled, again, other_job = (chapter(3, name) for name in ("shared", "due", "again", "other"))
    bank_id = make_bank(queue, documents=[shared, scheduled, again, other_job], approved=examples())
    run_job(queue, submit_generate(queue, [chapter(3, "own")], 2, bank_id=bank_id))
    submit(queue, "complete", question_set_id=question_set(queue, examples(2), "own"), bank_id=bank_id)
    make_bank(queue, "Other", documents=[shared])
    queue.schedule(GenerateSpec(source_ids=[2]), "0 6 * * 1", "UTC", "ada")
    queue.cancel(submit(queue, "generate", source_ids=[4]))
    write(queue, sources.add_source, again)
    question_set(queue, examples(2), "fresh")

    write(queue, banks.delete_bank, bank_id)
    assert names(queue) == ["again.md", "due.md", "other.md", "shared.md"]
    assert names(queue, QuestionSet) == ["fresh"]
    with queue.database.read() as session:
        assert len(session.exec(select(SourceText)).all()) == 4


@on_embedded
def test_deleted_text_is_not_left_in_the_file(queue, home):
    write(queue, banks.delete_bank, make_bank(queue, documents=[chapter(300, "secret")]))
    queue.database.close()
    assert not any(b"secret299" in file.read_bytes() for file in home.glob("foilsmith.db*"))


@on_both_backends
def test_a_job_whose_questions_were_all_moved_goes_with_their_bank(queue):
    bank_id = make_bank(queue)
    made = [
        submit_generate(queue, [document], 3) for document in (chapter(3, "moved"), chapter(3), chapter(3))
    ]
    for job_id in made:
        run_job(queue, job_id)
        write(queue, adoption.adopt_questions, job_id, bank_id)  # the last one's are repeats, and stay behind
    write(queue, banks.delete_bank, bank_id)
    with queue.database.read() as session:
        assert session.exec(select(Job.id)).all() == made[2:]
    assert names(queue) == ["cell.md"]
    assert len(stored(queue, job_id=made[2])) == 3


@on_embedded
def test_a_removed_source_stays_only_while_a_question_cites_it(queue):
    bank_id = make_bank(queue, documents=[chapter(3)], target=2)
    run_job(queue, submit(queue, "replenish", bank_id=bank_id))
    write(queue, sources.add_source, chapter(3, "mistake"), bank_id)
    for source_id in (1, 2):
        write(queue, sources.detach_source, bank_id, source_id)
    assert names(queue) == ["cell.md"]


@on_embedded
def test_a_job_that_planned_from_a_removed_source_can_be_retried(queue):
    def fail(request, checkpoint):
        raise RuntimeError("Not now.")

    bank_id = make_bank(queue, documents=[chapter(3)], target=2)
    job_id = submit(queue, "replenish", bank_id=bank_id)
    assert run_job(queue, job_id, ScriptedPipelines(before_returning=fail)).job.state == "failed"
    write(queue, sources.detach_source, bank_id, 1)
    let_a_week_pass(queue)
    queue.retry(job_id)
    assert run_job(queue, job_id).job.done == 2


@on_embedded
def test_a_source_that_a_job_may_be_planning_from_is_deleted_later(queue):
    bank_id = make_bank(queue, documents=[chapter(3)], target=2)
    submit(queue, "replenish", bank_id=bank_id)
    write(queue, sources.detach_source, bank_id, 1)
    assert names(queue) == ["cell.md"]
    let_a_week_pass(queue)
    assert names(queue) == []


@on_embedded
def test_a_model_keeps_its_data_but_a_training_that_made_none_does_not(queue):
    bank_id = make_bank(queue, approved=examples())
    run_job(queue, submit(queue, "train-distractors", name="Kept", bank_id=bank_id))
    pipelines = ScriptedPipelines()
    pipelines.distractors.each_step = lambda step, checkpoint: 1 / 0
    run_job(queue, submit(queue, "train-distractors", name="Failed", bank_id=bank_id), pipelines)
    assert len(names(queue, QuestionSet)) == 4
    write(queue, banks.delete_bank, bank_id)
    assert names(queue, QuestionSet) == ["held_out of job 1", "training of job 1"]


@on_both_backends
def test_the_sweep_deletes_what_a_deleted_schedule_leaves_and_a_day_later_what_was_never_used(queue):
    write(queue, sources.add_source, chapter(3))
    text_id = write(queue, texts.add_text, texts.NewText("words", 1))
    checked, due = (question_set(queue, examples(2), name) for name in ("checked", "due"))
    run_job(queue, submit(queue, "check", question_set_id=checked))
    schedule = queue.schedule(CheckSpec(question_set_id=due), "0 6 * * 1", "UTC", "ada")
    write(queue, schedules.delete_schedule, schedule.id)
    queue.sweep()
    assert (names(queue), names(queue, QuestionSet)) == (["cell.md"], ["checked"])
    assert write(queue, texts.load_text, text_id) == "words"
    let_a_week_pass(queue)
    assert (names(queue), names(queue, QuestionSet)) == ([], ["checked"])
    with pytest.raises(NotFoundError):
        write(queue, texts.load_text, text_id)


@on_embedded
def test_a_job_is_refused_if_its_upload_goes_while_it_is_being_submitted(queue, monkeypatch):
    bank_id = make_bank(queue, documents=[chapter(3)])
    monkeypatch.setattr(
        "foilsmith.tasks.queue.refuse_if_hopeless", lambda *_: write(queue, banks.delete_bank, bank_id)
    )
    with pytest.raises(NotFoundError, match="no source 1"):
        submit(queue, "generate", source_ids=[1])
