from foilsmith.core.notices import notify
from foilsmith.core.questions import Provenance
from foilsmith.methods.prompts.local import LABEL
from foilsmith.methods.ranking import built_in_weights
from foilsmith.storage import review
from foilsmith.storage.tables import QuestionState as State
from tests.scripted import ScriptedPipelines, chapter, run_job
from tests.services import on_both_backends
from tests.stocking import make_bank, stored, submit_generate


class Featured(ScriptedPipelines):
    """Every other key is a number."""

    prompt = LABEL

    def generate(self, documents, request, checkpoint):
        batch = super().generate(documents, request, checkpoint)
        for at, each in enumerate(batch.questions):
            provenance = Provenance(method="local", prompt=self.prompt, features={"key_number": at % 2})
            batch.questions[at] = each.model_copy(update={"provenance": provenance})
        return batch


def ranker_after_reviews(queue, prompt):
    bank_id, first, second = make_bank(queue), Featured(), Featured()
    first.prompt = prompt
    run_job(queue, submit_generate(queue, [chapter(30)], 20, bank_id=bank_id), first)
    rows = stored(queue, bank_id=bank_id)
    with queue.database.write() as session:
        for row in rows:
            state = State.REJECTED if row.question.provenance.features["key_number"] else State.APPROVED
            review.set_state(session, row.id, row.version, state, "ada")
    run_job(queue, submit_generate(queue, [chapter(30)], 1, bank_id=bank_id), second)
    assert first.requests[0].ranker is None
    return second.requests[0].ranker


@on_both_backends
def test_a_banks_reviews_refit_the_ranker_for_its_next_job(queue):
    assert ranker_after_reviews(queue, LABEL)["key_number"] < built_in_weights()["key_number"] - 0.3


def test_reviews_of_an_earlier_prompts_drafts_refit_nothing(queue):
    assert ranker_after_reviews(queue, "local@1") is None


def test_a_notice_is_shown_once_on_the_job(queue):
    pipelines = ScriptedPipelines(before_returning=lambda *_: notify("Fetching."))
    assert run_job(queue, submit_generate(queue, [chapter(30)], 10), pipelines).job.warnings == ["Fetching."]
