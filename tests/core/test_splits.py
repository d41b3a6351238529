import random

import pytest

from foilsmith.core.questions import Question
from foilsmith.core.splits import occurs_in, split


def question(number, stem=None, **fields):
    fields = {"distractors": (f"other {number}",)} | fields
    return Question(stem=stem or f"Which part has the number {number}?", answer=f"part {number}", **fields)


def twins(numbers):
    return [question(n, f"The part that has the number {n} is which?", distractors=("x",)) for n in numbers]


def test_near_duplicates_stay_on_one_side_whatever_the_order():
    questions = [question(n, passage=f"Text {n // 3}.") for n in range(120)] + twins(range(120))
    training, held_out = split(questions)
    assert len(held_out) == 24
    assert len(training) == 216
    assert not {each.answer for each in training} & {each.answer for each in held_out}
    assert not {each.passage for each in training} & {each.passage for each in held_out} - {None}
    assert split(random.Random(0).sample(questions, len(questions))) == (training, held_out)


def test_a_frozen_set_is_kept_and_its_later_twins_teach_nothing():
    frozen = [question(n) for n in range(10)]
    training, held_out = split([*map(question, range(5, 30)), *twins(range(10))], frozen=frozen)
    assert held_out == frozen
    assert {each.answer for each in training} == {f"part {n}" for n in range(10, 30)}


def test_overlap_is_the_same_key_with_the_same_options_or_a_similar_stem():
    unrelated = "Name what the gardener planted."
    tests = [*twins([1]), question(1, unrelated), question(1, "Who won?", distractors=("y",)), question(2)]
    assert occurs_in(tests, [question(1)]) == [True, True, False, False]


@pytest.mark.parametrize(
    "change",
    [
        lambda q: {"answer": q.distractors[0], "distractors": (q.answer,)},
        lambda q: {"answer": q.distractors[0], "distractors": (q.answer,), "id": "imported anew"},
        lambda q: {"answer": "something else", "id": "imported anew"},
        lambda q: {"answer": "something else", "stem": "Reworded too?"},
        lambda q: {"answer": "something else", "distractors": ("all", "new")},
    ],
)
def test_a_held_out_question_stays_out_when_its_key_is_changed(change):
    training, held_out = split([question(n, id=str(n)) for n in range(60)])
    edited = held_out[0].model_copy(update=change(held_out[0]))
    namesake = question(99, id=held_out[1].id)  # another file's
    again = split([*training, *held_out[1:], edited, namesake], frozen=held_out)
    assert {each.answer for each in again.training} == {each.answer for each in (*training, namesake)}
    assert occurs_in([edited, namesake], held_out) == [True, False]
