from types import SimpleNamespace

import pytest

from foilsmith.core.answerers import AnswererRecipe, answerer_split, marks, search_split
from foilsmith.core.errors import InputError
from foilsmith.core.questions import Evidence, Question


def questions(count, **fields):
    return [
        Question(**{"stem": f"What follows {n}?", "answer": str(n + 1), "distractors": (str(n),)} | fields)
        for n in range(count)
    ]


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ([], "at least 40 questions, not 0"),
        (questions(39), "at least 40 questions, not 39"),
        (questions(50, distractors=()), "not 0. Left out .*: 50"),
        (questions(50, distractors=(" ",)), "not 0. Left out"),
        (questions(50, answer="same", distractors=("other", "same")), "not 0. Left out"),
        (questions(50, passage="One passage for all."), "share a passage"),
    ],
)
def test_too_few_or_unfit_questions_are_refused(given, says):
    with pytest.raises(InputError, match=says):
        answerer_split(given, AnswererRecipe())


def test_a_search_sees_no_held_out_question():
    recipe = AnswererRecipe(trials=3)
    split = answerer_split([*questions(40), *questions(5, distractors=())], recipe)
    assert (len(split.training), len(split.held_out)) == (30, 10)
    inner = search_split(split.training, recipe)
    assert sorted(q.stem for q in inner.training + inner.held_out) == sorted(q.stem for q in split.training)


def test_a_tie_shares_the_mark_and_a_closed_book_has_no_references():
    def answer(choices):
        return [[0.6, 0.4] if choice.references == ("Proof.",) else [0.5, 0.5] for choice in choices]

    asked = [*questions(1, evidence=Evidence(text="Proof.")), *questions(1)]
    assert marks(SimpleNamespace(answer=answer), asked) == [1, 0.5]
    assert marks(SimpleNamespace(answer=answer), asked, closed_book=True) == [0.5, 0.5]
    assert marks(SimpleNamespace(answer=lambda _: [[0.4, 0.6]]), questions(1)) == [0]
