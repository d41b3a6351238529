import csv
import tracemalloc

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.item_flags import TUNING, Design, flag_rates, simulate
from foilsmith.core.item_statistics import Analysis
from foilsmith.core.responses import BLANK, SPOILT
from foilsmith.methods.exams.analysis import analyse
from foilsmith.methods.exams.classical import RestScores, score_statistics
from foilsmith.methods.exams.irt import calibrate
from foilsmith.methods.exams.responses import Item, Marks, Responses
from tests.formats.questions.support import shared

ITEM = Item(("key", "near", "far", "absurd"), 0)


def table(name):
    with shared(f"data/responses/{name}.csv").open() as file:
        return list(csv.reader(file))[1:]


def responses_of(choices, items):
    student, item = np.indices(np.shape(choices)).reshape(2, -1)
    return Responses(student, item, np.ravel(choices), items)


def marks_of(matrix):
    student, item = np.indices(matrix.shape).reshape(2, -1)
    return Marks(student, item, matrix.ravel().astype(float), matrix.shape[1])


def rules(item):
    return [(flag.rule, flag.option) for flag in item.flags]


@pytest.fixture(scope="module")
def sat12():
    expected = np.array([row[1:] for row in table("sat12_expected")], dtype=float)
    choices = np.array(table("sat12_responses"), dtype=int)
    return np.where(choices == 8, BLANK, choices - 1), expected[:, 0].astype(int) - 1, expected


def test_sat12_has_its_published_statistics_and_one_suspect_key(sat12):
    choices, keys, expected = sat12
    found = analyse(responses_of(choices, [Item(tuple("12345"), int(key)) for key in keys]))
    assert [item.facility.value for item in found.items] == pytest.approx(expected[:, 1], abs=0.001)
    assert [item.discrimination.value for item in found.items] == pytest.approx(expected[:, 4], abs=0.001)
    scores = found.scores
    assert (scores.alpha.value, scores.mean * 32, scores.sd * 32) == pytest.approx(
        (0.798, 18.202, 5.054), abs=5e-4
    )
    assert sum(item.blank for item in found.items) == 69 and sum(scores.distribution) == 600
    suspects = [
        (n, f.option) for n, item in enumerate(found.items, 1) for f in item.flags if f.rule == "suspect-key"
    ]
    assert suspects == [(32, "3")]
    assert Analysis.model_validate_json(found.model_dump_json()) == found


def test_without_priors_the_fit_has_the_published_parameters(sat12):
    choices, keys, expected = sat12
    fit = calibrate(marks_of(choices == keys), np.zeros(600, int), priors=False)
    assert np.column_stack([fit.slope, fit.intercept]) == pytest.approx(expected[:, 6:], abs=0.02)
    assert fit.log_likelihood == pytest.approx(-9488.955, abs=0.02)
    patterns = np.array(table("lsat7_patterns"), dtype=int)
    fit = calibrate(
        marks_of(patterns[:, :5].repeat(patterns[:, 5], axis=0)), np.zeros(1000, int), priors=False
    )
    assert fit.slope == pytest.approx([0.988, 1.081, 1.706, 0.7651, 0.7358], abs=0.01)
    assert fit.intercept == pytest.approx([1.8561, 0.808, 1.8043, 0.486, 1.8545], abs=0.01)


def test_moodles_fixture_gives_moodles_figures():
    marks = marks_of(np.array(table("moodle_results00"), dtype=float)[:, 1:8])
    expected = np.array(table("moodle_qstats00"), dtype=float)
    assert marks.by_item(marks.mark) / marks.by_item() == pytest.approx(expected[:, 1])
    assert 100 * RestScores(marks).discrimination() == pytest.approx(expected[:, 7])
    scores = score_statistics(marks)
    assert 100 * scores.alpha.value == pytest.approx(-87.2230935542)
    in_marks = 7 * np.array([scores.mean, scores.median, scores.sd, scores.standard_error])
    assert in_marks == pytest.approx([4.617333332, 4.5, 0.8117265554, 1.1106813066])


def test_a_blank_is_wrong_and_a_question_never_shown_is_not_counted():
    student, item, choice = np.array([[7, 0, 0], [7, 1, BLANK], [9, 0, SPOILT], [3, 0, 1], [3, 1, 0]]).T
    found = analyse(Responses(student, item, choice, [ITEM] * 3))
    assert [(each.n, each.blank) for each in found.items] == [(3, 0), (2, 1), (0, 0)]
    assert [each.facility and each.facility.value for each in found.items] == [1 / 3, 1 / 2, None]
    assert found.items[2].difficulty is None and found.students == 3
    assert found.scores.distribution == [1, 0, 0, 0, 0, 2, 0, 0, 0, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(0, 0), (0, 2), (1, 1), (1, 5), (40, 1), (40, 3)])
def test_what_the_answers_do_not_define_is_none(shape):
    found = analyse(responses_of(np.zeros(shape, int), [ITEM] * shape[1]))
    assert found.students == shape[0] and not (found.scores and found.scores.alpha)
    assert all(item.discrimination is None for item in found.items)
    assert "nan" not in str(found.model_dump())


def test_weak_and_strong_are_thirds_by_the_other_questions():
    rest = np.repeat([[1, 1], [0, 1], [0, 0]], 10, axis=0)
    first = [2] * 8 + [0] * 2 + [1] * 10 + [0] * 9 + [BLANK]
    key, near, far, _ = analyse(responses_of(np.column_stack([first, rest]), [ITEM] * 3)).items[0].options
    assert [(each.weak.value, each.strong.value) for each in (key, near, far)] == [
        (0.2, 0.9),
        (0, 0),
        (0.8, 0),
    ]
    assert (key.weak.low, key.weak.high) == pytest.approx((0.0567, 0.5098), abs=1e-4)


@pytest.mark.parametrize(
    ("shares", "flags"),
    [
        ((0.97, 0.01, 0.01, 0.01), [("too-easy", None)]),
        ((0.16, 0.28, 0.28, 0.28), [("too-hard", None), ("low-discrimination", None)]),
        ((0.6, 0.2, 0.2, 0), [("low-discrimination", None), ("dead-distractor", "absurd")]),
    ],
)
def test_a_flag_needs_enough_students(shares, flags):
    def flagged(students):
        others, _ = simulate(Design(wrong_keys=0), students, seed=1)
        choices = others.choice.reshape(students, -1).copy()
        choices[:, 0] = np.searchsorted(np.cumsum(shares), (np.arange(students) + 0.5) / students)
        return rules(analyse(responses_of(choices, [ITEM] * 30)).items[0])

    assert flagged(400)[: len(flags)] == flags
    assert flagged(12) == []


@pytest.mark.parametrize("design", ["guessing", "uneven distractors"])
def test_planted_wrong_keys_are_flagged_and_sound_ones_are_not(design):
    found, false_alarms = flag_rates(TUNING[design], 100, range(500, 520))
    assert found >= 0.8 and false_alarms < 0.02
    assert flag_rates(TUNING[design], 25, range(500, 520))[1] < 0.02


def test_difficulty_is_comparable_between_a_weak_and_a_strong_class():
    chance = np.random.default_rng(0)
    truth = np.tile(np.linspace(-1, 1, 10), 3)  # the weak class's own, the shared, the strong class's own
    student = np.arange(600).repeat(20)
    sitting = student // 300
    item = np.tile(np.arange(20), 600) + 10 * sitting
    ability = chance.normal(size=600)[student] + np.where(sitting, 0.7, -0.7)
    choice = (chance.random(len(item)) > expit(1.2 * (ability - truth[item]))).astype(int)
    found = analyse(Responses(student, item, choice, [ITEM] * 30, sitting + 41)).items
    facility, difficulty = np.array([(each.facility.value, each.difficulty.value) for each in found]).T
    assert facility[20:].mean() - facility[:10].mean() > 0.25
    assert abs(difficulty[20:].mean() - difficulty[:10].mean()) < 0.15
    assert (
        sum(each.difficulty.low < b < each.difficulty.high for each, b in zip(found, truth, strict=True))
        >= 27
    )


def test_sparse_answers_need_no_table_of_students_by_questions():
    chance, students, questions = np.random.default_rng(0), 9000, 1000
    student = np.arange(students).repeat(5)
    item = (
        chance.integers(questions, size=students)[student] + np.tile([0, 7, 50, 311, 600], students)
    ) % questions
    truth = chance.normal(size=questions)
    choice = (chance.random(len(item)) > expit(chance.normal(size=students)[student] - truth[item])).astype(
        int
    )
    tracemalloc.start()
    found = analyse(Responses(student, item, choice, [ITEM] * questions))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < students * questions * 4
    assert np.corrcoef(truth, [each.difficulty.value for each in found.items])[0, 1] > 0.88
