import pytest

from foilsmith.core.questions import Evidence
from foilsmith.storage import review
from foilsmith.storage.adoption import adopt_questions
from foilsmith.storage.tables import QuestionState as State
from tests.scripted import chapter, run_job, sentences
from tests.services import on_both_backends
from tests.stocking import make_bank, question, submit_generate

pytestmark = on_both_backends

(SENTENCE,) = sentences(1)


def move(queue, bank_id, **options):
    job_id = run_job(queue, submit_generate(queue, [chapter(1)], 1, **options)).job.id
    with queue.database.write() as session:
        return adopt_questions(session, job_id, bank_id)


@pytest.mark.parametrize(
    ("held", "repeats"),
    [
        (question(1, answer="The Cell0", evidence=Evidence(text=SENTENCE, source="other.pdf")), 1),
        (question(1, answer="cell0", stem=SENTENCE.replace("cell0.", "...?").upper()), 1),
        (question(1, answer="cell0", evidence=Evidence(text="Another fact.")), 0),
        (question(1, evidence=Evidence(text=SENTENCE)), 0),
    ],
)
def test_a_reworded_repeat_stays_behind_even_if_the_bank_rejected_it(queue, held, repeats):
    bank_id = make_bank(queue, stock=[held])
    with queue.database.write() as session:
        review.set_state(session, 1, 1, State.REJECTED, "ada")
    assert move(queue, bank_id) == (1 - repeats, repeats)
