import io
import json
from collections import Counter

import pytest

from foilsmith.core.errors import InputError
from foilsmith.storage import review
from foilsmith.storage.tables import QuestionState as State
from foilsmith.tasks.exchange import Imported, export_bank, import_questions
from tests.services import on_both_backends
from tests.stocking import make_bank, question, stored

pytestmark = on_both_backends


@pytest.fixture
def bank_id(queue):
    return make_bank(queue)


def export(queue, bank_id, format="jsonl", **options):
    out = io.BytesIO()
    export_bank(queue.database, bank_id, out, format, **options).mark(queue.database)
    return [json.loads(line) for line in out.getvalue().splitlines()] if format == "jsonl" else None


def ids(lines):
    return [line["id"] for line in lines]


def test_importing_again_adds_nothing_even_after_an_edit(queue, bank_id):
    original, edited = question(1), question(1, stem="What follows 1?")
    assert import_questions(queue.database, bank_id, [original, original], False) == Imported(1, 1)
    with queue.database.write() as session:
        review.edit_question(session, 1, 1, edited, "ada")
    reordered = question(1, distractors=("z", "y", "x"))
    assert import_questions(queue.database, bank_id, [original, reordered, edited], False) == Imported(0, 3)


def test_different_questions_with_one_stem_and_one_id_are_both_kept(queue, bank_id):
    twins = [question(n, id="1", stem="Which number is prime?") for n in (1, 2)]
    import_questions(queue.database, bank_id, twins, True)
    assert len(set(ids(export(queue, bank_id)))) == 2


def test_only_new_means_approved_or_edited_since_the_last_export(queue, bank_id):
    import_questions(queue.database, bank_id, [question(1, id="a"), question(2, id="b")], True)
    import_questions(queue.database, bank_id, [question(3, id="c")], False)
    export(queue, bank_id, "text")
    assert ids(export(queue, bank_id, only_new=True, states=[State.APPROVED, State.DRAFT])) == ["a", "b", "c"]
    with pytest.raises(InputError, match="no new approved questions"):
        export(queue, bank_id, only_new=True)
    with queue.database.write() as session:
        review.edit_question(session, 2, 1, question(2, stem="Mended?"), "ada")
        review.set_state(session, 3, 1, State.APPROVED, "ada")
    assert ids(export(queue, bank_id, only_new=True)) == ["b", "c"]


def test_a_question_that_the_format_refuses_stays_new(queue, bank_id):
    too_many = question(2, id="b", distractors=tuple(f"option {n}" for n in range(40)))
    import_questions(queue.database, bank_id, [question(1, id="a"), too_many], True)
    export(queue, bank_id, "aiken")
    assert [row.label for row in stored(queue, bank_id=bank_id, unexported=True)] == ["b"]


def test_keys_stored_first_are_exported_in_even_positions(queue, bank_id):
    import_questions(queue.database, bank_id, [question(n) for n in range(200)], True)
    assert Counter(line["answer_index"] for line in export(queue, bank_id)) == dict.fromkeys(range(4), 50)
