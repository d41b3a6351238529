from foilsmith.core.questions import Flag
from foilsmith.storage import jobs, review, sources
from foilsmith.storage.tables import QuestionState
from tests.scripted import chapter, run_job, sentences
from tests.services import on_both_backends
from tests.stocking import examples, make_bank, stored, submit


@on_both_backends
def test_a_deleted_documents_sentences_leave_flags_and_rejections(queue):
    bank_id = make_bank(queue, documents=[chapter(3, "vague")], stock=examples(1), target=3)
    job = run_job(queue, submit(queue, "replenish", bank_id=bank_id)).job
    quotations = (sentences(1, "vague")[0], "Another text says this.")
    flags = [Flag(rule="second-key", message=f"The source says so (“{each}”).") for each in quotations]
    with queue.database.write() as session:
        assert jobs.list_rejections(session, job.id).items
        review.set_flags(session, 1, stored(queue, bank_id=bank_id)[0].question, flags)
        review.set_state(session, 1, 1, QuestionState.REJECTED, "ada")
    with queue.database.write() as session:
        sources.detach_source(session, bank_id, 1)
    with queue.database.read() as session:
        assert not jobs.list_rejections(session, job.id).items
        for version in (*stored(queue, bank_id=bank_id), *review.list_revisions(session, 1)):
            assert [flag.message for flag in version.flags] == ["The source says so (“…”).", flags[1].message]
    assert queue.status(job.id).rejections == job.rejections
