import pytest

from foilsmith.core.questions import Flag, Kind
from foilsmith.storage import review
from foilsmith.tasks import editing
from tests.services import on_both_backends
from tests.stocking import make_bank, question

pytestmark = on_both_backends

SECOND_KEY = Flag(rule="second-key", option="x", message="Also right.")
CORRECTIONS = {
    "The heart makes bile.": "Corrected: The liver makes bile.",
    "Veins leave the heart.": "Corrected: Arteries leave the heart.",
}
PICK_THE_TRUE = question(
    1,
    kind=Kind.TRUE_STATEMENT,
    stem="Which statement is true?",
    answer="Lungs take in oxygen.",
    distractors=tuple(CORRECTIONS),
    feedback="The other statements, corrected: The liver makes bile. Arteries leave the heart.",
    option_feedback=CORRECTIONS,
)


@pytest.fixture
def flagged(queue):
    """A transaction in which question 1 has the spare "w", and its distractor "x" is a second key."""
    make_bank(queue, stock=[question(1, spares=("w",), option_feedback={"x": "Not x.", "y": "Not y."})])
    with queue.database.write() as session:
        review.set_flags(session, 1, review.current_question(session, 1, 1).question, [SECOND_KEY])
        yield session


def edited(queue, original, **changes):
    make_bank(queue, stock=[original])
    with queue.database.write() as session:
        return editing.edit(session, 1, 1, changes, "ada").question


def test_a_sound_distractor_becomes_a_spare_and_its_feedback_goes(flagged):
    row = editing.swap(flagged, 1, 1, "y", "w", "ada")
    assert (row.question.distractors, row.question.spares) == (("x", "w", "z"), ("y",))
    assert (row.question.option_feedback, row.flags) == ({"x": "Not x."}, [SECOND_KEY])


def test_a_second_key_never_comes_back_without_its_flag(flagged):
    row = editing.swap(flagged, 1, 1, "x", "w", "ada")
    assert (row.question.distractors, row.question.spares, row.flags) == (("w", "y", "z"), (), [])
    assert editing.restore(flagged, 1, 2, 1, "ada").flags == [SECOND_KEY]


def test_a_models_flag_stands_until_the_words_it_judged_change(flagged):
    assert editing.edit(flagged, 1, 1, {"topic": "Numbers"}, "ada").flags == [SECOND_KEY]
    assert editing.edit(flagged, 1, 2, {"distractors": ("y", "z")}, "ada").flags == []


@pytest.mark.parametrize("note_left_in_its_box", [False, True])
def test_a_replaced_statement_takes_its_correction_with_it(queue, note_left_in_its_box):
    options = ("Bones store no calcium.", "Veins leave the heart.")
    notes = dict(zip(options, CORRECTIONS.values(), strict=True)) if note_left_in_its_box else CORRECTIONS
    after = edited(queue, PICK_THE_TRUE, distractors=options, option_feedback=notes)
    assert after.feedback == "The other statements, corrected: Arteries leave the heart."
    assert after.option_feedback == {"Veins leave the heart.": "Corrected: Arteries leave the heart."}


def test_a_reworded_statement_keeps_its_correction(queue):
    after = edited(queue, PICK_THE_TRUE, distractors=("The heart makes the bile.", "Veins leave the heart."))
    assert after.feedback == PICK_THE_TRUE.feedback
    assert after.option_feedback["The heart makes the bile."] == "Corrected: The liver makes bile."


@pytest.mark.parametrize("typed", [{}, {"feedback": "Bones are mostly calcium."}])
def test_a_new_false_key_has_only_the_feedback_that_is_typed(queue, typed):
    key, correction = next(iter(CORRECTIONS.items()))
    original = question(
        1, kind=Kind.FALSE_STATEMENT, answer=key, feedback=correction, option_feedback={key: correction}
    )
    after = edited(queue, original, answer="Bones store no calcium.", **typed)
    assert (after.feedback, after.option_feedback) == (typed.get("feedback"), {})
