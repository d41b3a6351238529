import io
import json
from collections import Counter

import pytest
from sqlmodel import select

from foilsmith.core.errors import InputError
from foilsmith.storage import banks, exports, review
from foilsmith.storage.tables import QuestionState as State
from foilsmith.tasks.exchange import BankExport, Imported, import_questions, write_bank
from tests.services import on_both_backends
from tests.stocking import make_bank, question

pytestmark = on_both_backends


@pytest.fixture
def bank_id(queue):
    return make_bank(queue)


def export(queue, bank_id, format="jsonl", **options):
    out = io.BytesIO()
    write_bank(queue.database, BankExport(bank_id, format, **options), out).store(queue.database, out, "ada")
    return [json.loads(line) for line in out.getvalue().splitlines()] if format == "jsonl" else None


def new_for(queue, bank_id, format):
    return [row.label for row in BankExport(bank_id, format, only_new=True).find(queue.database)]


def listed(queue, bank_id):
    with queue.database.read() as session:
        return [each.id for each in exports.list_exports(session, bank_id).items]


def ids(lines):
    return [line["id"] for line in lines]


def test_importing_again_adds_nothing_even_after_an_edit(queue, bank_id):
    original, edited = question(1), question(1, stem="What follows 1?")
    assert import_questions(queue.database, bank_id, [original, original], False) == Imported(1, 1, [], [])
    with queue.database.write() as session:
        review.edit_question(session, 1, 1, edited, "ada")
    reordered = question(1, distractors=("z", "y", "x"))
    assert import_questions(queue.database, bank_id, [original, reordered, edited], False) == Imported(
        0, 3, [], []
    )


def test_different_questions_with_one_stem_and_one_made_up_id_are_both_kept(queue, bank_id):
    twins = [question(n, id="q-1", stem="Which number is prime?") for n in (1, 2)]
    import_questions(queue.database, bank_id, twins, True, made_up_ids={"q-1"})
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
    assert new_for(queue, bank_id, "aiken") == ["b"]


def test_keys_stored_first_are_exported_in_even_positions(queue, bank_id):
    import_questions(queue.database, bank_id, [question(n) for n in range(200)], True)
    assert Counter(line["answer_index"] for line in export(queue, bank_id)) == dict.fromkeys(range(4), 50)


def test_new_is_counted_for_each_format_and_an_edit_renews_all(queue, bank_id):
    import_questions(queue.database, bank_id, [question(1, id="a"), question(2, id="b")], True)
    export(queue, bank_id, "xlsx")
    assert (new_for(queue, bank_id, "xlsx"), new_for(queue, bank_id, "canvas")) == ([], ["a", "b"])
    export(queue, bank_id, "canvas", only_new=True)
    with queue.database.write() as session:
        review.edit_question(session, 2, 1, question(2, stem="Mended?"), "ada")
    export(queue, bank_id, "xlsx", only_new=True)
    assert (new_for(queue, bank_id, "xlsx"), new_for(queue, bank_id, "canvas")) == ([], ["b"])


def test_a_question_edited_while_its_file_is_written_stays_new(queue, bank_id):
    import_questions(queue.database, bank_id, [question(1, id="a"), question(2, id="b")], True)
    written = write_bank(queue.database, BankExport(bank_id, "gift"), out := io.BytesIO())
    with queue.database.write() as session:
        review.edit_question(session, 2, 1, question(2, stem="Mended?"), "ada")
    written.store(queue.database, out, "ada")
    assert new_for(queue, bank_id, "gift") == ["b"]


def test_an_export_of_several_pieces_and_batches_comes_back_whole(queue, bank_id, monkeypatch):
    monkeypatch.setattr(exports, "_PIECE_BYTES", 10_000)
    monkeypatch.setattr(exports, "_BATCH", 400)
    monkeypatch.setattr("foilsmith.tasks.exchange._BATCH", 400)
    assert import_questions(queue.database, bank_id, [question(n) for n in range(1001)], True).added == 1001
    lines = export(queue, bank_id, only_new=True)
    exports.copy_export(queue.database, bank_id, 1, again := io.BytesIO())
    assert len(lines) == 1001 and [*map(json.loads, again.getvalue().splitlines())] == lines
    assert new_for(queue, bank_id, "jsonl") == []


def test_the_newest_exports_are_kept_and_all_go_with_their_bank(queue, bank_id, monkeypatch):
    monkeypatch.setattr(exports, "MAX_KEPT", 2)
    other = make_bank(queue, "Other", approved=[question(1)])
    import_questions(queue.database, bank_id, [question(1)], True)
    for each in (other, bank_id, bank_id, bank_id):
        export(queue, each)
    assert (listed(queue, other), listed(queue, bank_id)) == ([1], [4, 3])
    with queue.database.write() as session:
        banks.delete_bank(session, bank_id)
        assert session.exec(select(exports.ExportPiece.export_id)).all() == [1]
