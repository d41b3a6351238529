import io

import pytest

from foilsmith.core.arrangement import arrange
from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Evidence, Flag, Image, Kind, Question
from foilsmith.formats.questions import FORMATS, read_questions, write_questions
from foilsmith.storage import review
from foilsmith.storage.corrections import import_batch
from foilsmith.storage.questions import NewQuestion
from foilsmith.storage.tables import QuestionState as State
from tests.services import on_both_backends
from tests.stocking import bank_status, make_bank, question, stored

WRONG = Question(id="1", stem="Capital of Canada?", answer="Toronto", distractors=("Ottawa", "Calgary"))
RIGHT = WRONG.model_copy(update={"answer": "Ottawa", "distractors": ("Toronto", "Calgary")})

LEGS = Question(id="1", stem="How many legs has a spider?", answer="8", distractors=("2", "4", "6"))


def but(original, **changes):
    return original.model_copy(update=changes)


def claim(stem, answer="True"):
    other = {"True": "False", "False": "True"}[answer]
    return Question(id="1", kind=Kind.TRUE_FALSE, stem=stem, answer=answer, distractors=(other,))


def load(queue, *rows, **options):
    with queue.database.write() as session:
        result = import_batch(session, 1, [NewQuestion(row) for row in rows], "ada", **options)
    return len(result.added), result.revised, result.reopened


def held(queue):
    return [(row.question.answer, row.state) for row in stored(queue, bank_id=1)]


@on_both_backends
def test_a_corrected_key_replaces_the_wrong_one_and_awaits_review(queue):
    make_bank(queue, approved=[but(WRONG, feedback="It is the largest.", topic="Maps")])
    assert load(queue, RIGHT) == (0, ["1"], ["1"])
    [row] = stored(queue, bank_id=1, search="ottawa", state=State.DRAFT)
    assert row.question == but(RIGHT, topic="Maps")
    assert bank_status(queue, 1).overall.counts == {"draft": 1, "approved": 0, "rejected": 0, "retired": 0}
    with queue.database.read() as session:
        assert [(r.action, r.question.answer) for r in review.list_revisions(session, 1)] == [
            ("imported", "Toronto")
        ]
    assert load(queue, RIGHT) == (0, [], [])
    assert load(queue, WRONG, approve=True) == (0, ["1"], [])
    assert held(queue) == [("Toronto", "approved")]


@pytest.mark.parametrize(
    ("known", "row", "revises"),
    [
        (WRONG, but(WRONG, feedback="New.", topic="B"), True),
        (WRONG, but(WRONG, stem="capital of  Canada?", answer="a", distractors=("b", "c")), True),
        (WRONG, but(WRONG, stem="Which city governs?", distractors=("Ottawa", "Halifax")), True),
        (WRONG, but(WRONG, stem="Largest city?", distractors=("Regina", "Halifax")), False),
        (WRONG, but(RIGHT, id="2"), False),
        (WRONG, but(RIGHT, id=""), False),
        (but(WRONG, passage="One."), but(WRONG, passage="Two.", answer="a", distractors=("b",)), False),
        (claim("Whales are fish."), claim("Whales are fish.", "False"), True),
        (claim("Whales are mamals."), claim("Whales are mammals."), True),
        (claim("Whales are mammals."), claim("Rome lies in Italy."), False),
        (LEGS, but(LEGS, stem="How many wheels has a car?", answer="4", distractors=("2", "6", "8")), False),
        (LEGS, but(LEGS, stem="How many legs has any spider?"), True),
    ],
)
def test_which_rows_are_new_versions(queue, known, row, revises):
    make_bank(queue, stock=[known])
    assert load(queue, row) == ((0, ["1"], []) if revises else (1, [], []))


@on_both_backends
def test_files_that_share_ids_are_each_corrected(queue):
    make_bank(queue, approved=[question(5, id="1")])
    assert load(queue, WRONG, approve=True) == (1, [], [])
    added, [revised], _ = load(queue, RIGHT, approve=True)
    assert not added and revised.startswith("1-")
    assert held(queue) == [("n6", "approved"), ("Ottawa", "approved")]


def test_a_correction_later_in_the_same_file_counts(queue):
    make_bank(queue)
    assert load(queue, WRONG, question(5, id="1"), RIGHT, RIGHT) == (2, ["1"], [])
    assert held(queue) == [("Ottawa", "draft"), ("n6", "draft")]


def test_an_id_that_the_reader_made_up_corrects_nothing(queue):
    make_bank(queue, stock=[WRONG])
    assert load(queue, RIGHT, made_up_ids={"1"}) == (1, [], [])


def test_a_row_with_a_formula_leaves_the_literal_feedback_literal(queue):
    make_bank(queue, stock=[but(WRONG, feedback="Type `ls`.")])
    load(queue, but(WRONG, stem="Capital of $C$?", marked=True))
    assert to_plain(stored(queue, bank_id=1)[0].question.feedback) == "Type `ls`."


def test_a_sheet_keeps_the_images_that_it_cannot_hold(queue):
    marked = but(WRONG, stem="Where is [image: map.png]?")
    images = {"map.png": Image(media_type="image/png", data="AAAA")}
    make_bank(queue, stock=[but(marked, images=images)])
    assert load(queue, but(marked, points=1)) == (0, [], [])
    load(queue, but(marked, answer="Regina"))
    assert [(row.question.answer, row.question.images) for row in stored(queue, bank_id=1)] == [
        ("Regina", images)
    ]


def test_a_correction_by_someone_who_may_not_approve_awaits_review(queue):
    make_bank(queue, approved=[WRONG])
    assert load(queue, but(WRONG, feedback="New."), may_approve=False) == (0, ["1"], ["1"])


def test_an_old_file_undoes_no_edit(queue):
    make_bank(queue, stock=[WRONG])
    with queue.database.write() as session:
        review.edit_question(session, 1, 1, RIGHT, "ben")
    assert load(queue, WRONG, approve=True) == (0, [], [])
    assert held(queue) == [("Ottawa", "draft")]


def test_a_new_topic_neither_revives_a_question_nor_approves_a_doubted_key(queue):
    make_bank(queue, stock=[WRONG, question(2, id="2")])
    with queue.database.write() as session:
        review.set_state(session, 1, 1, State.REJECTED, "ben", "Wrong key")
        review.set_flags(session, 2, question(2, id="2"), [Flag(rule="second-key", option="x", message=".")])
    load(queue, but(WRONG, topic="B"), question(2, id="2", topic="B"), approve=True)
    assert held(queue) == [("Toronto", "rejected"), ("n3", "draft")]
    load(queue, RIGHT)
    assert held(queue)[0] == ("Ottawa", "draft")


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in ("text", "html")])
def test_importing_a_banks_own_export_changes_nothing(queue, name):
    details = {
        "feedback": "Because.",
        "option_feedback": {"x": "Not x."},
        "topic": "Sums/Small",
        "tags": ("t",),
    }
    details |= {"evidence": Evidence(text="It follows.", source="a.md"), "spares": ("w",), "level": "recall"}
    stock = [question(n, id=f"q{n}", **details) for n in range(4)]
    stock += [question(8, id="bare"), question(9, id="read", passage="A short passage.")]
    make_bank(queue, approved=stock)
    write_questions(arrange(stock), file := io.BytesIO(), name, "Biology")
    rows = read_questions(f"bank{FORMATS[name].suffix}", file.getvalue(), name).questions
    assert load(queue, *rows)[1] == []
