from collections import Counter

import pytest

from foilsmith.core.arrangement import arrange
from foilsmith.core.questions import Question


def question(answer, *distractors, **fields):
    return Question(stem="Which?", answer=answer, distractors=distractors, **fields)


def key_first(count, size=4):
    return [question("key", *"wxyzv"[: size - 1], id=str(number), answer_index=0) for number in range(count)]


def positions(questions):
    return Counter(each.answer_index for each in questions)


def arranged(*options, **fields):
    return next(arrange([question(*options, **fields)]))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("count", [4, 20, 200, 2500])
def test_keys_are_even_and_nothing_else_changes(count, seed):
    questions = key_first(count)
    result = list(arrange(questions, seed))
    assert positions(result) == dict.fromkeys(range(4), count // 4)
    assert [each.model_copy(update={"answer_index": 0}) for each in result] == questions


def test_keys_are_even_for_each_number_of_options():
    result = list(arrange(key_first(6, 2) + key_first(9, 3) + key_first(8, 4) + key_first(5, 5)))
    for size, each in {2: 3, 3: 3, 4: 2, 5: 1}.items():
        assert positions(q for q in result if len(q.options) == size) == dict.fromkeys(range(size), each)


def test_the_seed_decides_and_there_is_no_cycle_to_learn():
    first, again, other = ([each.answer_index for each in arrange(key_first(40), seed)] for seed in (1, 1, 2))
    assert first == again != other
    assert any(len(set(first[start : start + 4])) < 4 for start in range(0, 40, 4))


def test_free_keys_make_up_for_fixed_ones():
    numbers = [question("2", "1", "3", "4")] * 5
    assert positions(arrange(key_first(15) + numbers)) == dict.fromkeys(range(4), 5)


@pytest.mark.parametrize("last", ["None of the above", "all of these.", "Все перечисленные"])
def test_a_catch_all_stays_last(last):
    result = list(arrange([question("key", last, "x", "y")] * 9))
    assert {(each.options[-1], each.shuffle) for each in result} == {(last, False)}
    assert positions(result) == {0: 3, 1: 3, 2: 3}
    assert arranged(last, "x", "y").options == ["x", "y", last]


@pytest.mark.parametrize(
    "ordered",
    [
        ["-3", "0.5", "2", "10"],
        ["900", "1,200", "10,000"],
        ["1 hour", "2 hours", "10 hours", "None of the above"],
        ["1/4", "1/2", "2"],
        ["$5", "$20"],
        ["5–9%", "10–14%"],
        ["two", "three", "ten"],
        ["True", "False"],
    ],
)
def test_numbers_go_in_order(ordered):
    result = arranged(*reversed(ordered))
    assert (result.options, result.answer, result.shuffle) == (ordered, ordered[-1], False)


@pytest.mark.parametrize("naming", ["both a and b", "A and B only", "Neither (a) nor (b)", "options 1 and 2"])
def test_options_that_name_each_other_keep_their_order(naming):
    result = arranged("y", "x", naming, "z", answer_index=1)
    assert (result.options, result.shuffle) == (["x", "y", naming, "z"], False)
    assert arranged(naming, "x", "y").options == ["x", "y", naming]


@pytest.mark.parametrize(
    "options",
    [
        ("A and B", "A", "B", "O"),
        ("B and T cells", "neurons", "platelets"),
        ("5 kg", "900 g"),
        ("CO2", "CO3"),
        ("all of the cells", "the nucleus"),
    ],
)
def test_look_alikes_are_left_free(options):
    assert arranged(*options).shuffle


def test_an_order_marked_as_meant_is_kept():
    fixed = question("3", "9", "1", answer_index=1, shuffle=False)
    assert list(arrange([fixed])) == [fixed]
