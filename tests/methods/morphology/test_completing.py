import pytest

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.methods.morphology.baselines import Baselines
from foilsmith.methods.morphology.choosing import Blank
from foilsmith.methods.morphology.completing import complete, require_script
from tests.methods.morphology.language import CASES, PLURAL, STEMS, UNSEEN

STEM = STEMS[5]
QUESTION = Question(id="q1", stem="Hulw po ____ ku lodix.", answer=f"{STEM}am")
FOREIGN = Question(stem="Мы живём в большом ____.", answer="доме")


def test_distractors_are_other_cases_of_the_key_and_never_its_plural(invented):
    (done,) = complete(invented, [QUESTION], name="mine")
    question = done.question
    assert (question.id, question.provenance.model, question.language) == ("q1", "mine", "eo")
    assert all(option.startswith(STEM) for option in question.distractors)
    assert len({option[-2:] for option in question.options}) == 4
    assert not any(option.endswith("am") for option in question.spares)
    assert f"{STEM}{PLURAL}am" in done.before_gate
    assert [(flag.rule, flag.option) for flag in done.flags] == [("second-key", f"{STEM}{PLURAL}am")]


def test_a_form_that_suits_the_blank_better_than_the_key_is_turned_down(invented):
    (done,) = complete(invented, [QUESTION.model_copy(update={"stem": "Hulw ku ____ zzz."})], 9)
    assert {f"{STEM}ix", f"{STEM}{PLURAL}ix"} <= {flag.option for flag in done.flags}
    assert done.flags[-1].rule == "too-few-distractors"


def test_a_key_that_the_corpus_lacks_gets_attested_forms_in_its_own_case(invented):
    assert UNSEEN not in invented.numbers
    (done,) = complete(invented, [Question(stem="Hulw po ____.", answer=UNSEEN.capitalize())])
    assert len(done.question.distractors) == 3
    for option in done.question.distractors:
        assert option.startswith(STEMS[0].capitalize()) and option.lower() in invented.numbers


def test_a_questions_own_distractors_stay_first_and_are_not_repeated(invented):
    best = complete(invented, [QUESTION])[0].question.distractors[0]
    (done,) = complete(invented, [QUESTION.model_copy(update={"distractors": (best.upper(),)})])
    assert done.question.distractors[0] == best.upper()
    assert len({option.lower() for option in done.question.distractors}) == 3
    assert complete(invented, [done.question])[0].question == done.question


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (FOREIGN.model_dump(), "Cyrillic script"),
        ({"answer": "two words"}, "one word"),
        ({"answer": "42"}, "one word"),
        ({"stem": "Which is right?"}, "one blank"),
        ({"stem": "Po ____ ku ____."}, "one blank"),
        ({"answer": "zzzzzz"}, "no other form"),
    ],
)
def test_a_question_that_cannot_be_served_comes_back_with_the_reason(invented, change, reason):
    question = QUESTION.model_copy(update=change)
    refused, served = complete(invented, [question, QUESTION])
    assert refused.question == question
    assert reason in refused.flags[0].message
    assert len(served.question.distractors) == 3


def test_a_set_wholly_in_another_script_is_refused(invented):
    require_script(invented, [FOREIGN, QUESTION])
    with pytest.raises(InputError, match=r"Cyrillic script.*Latin script"):
        require_script(invented, [FOREIGN])


def test_each_baseline_follows_its_own_criterion(invented):
    key, blank = QUESTION.answer, Blank("Hulw po ", QUESTION.answer, ".")
    assert "part of speech" not in Baselines(invented).by_name()
    baselines = Baselines(invented, {key: "NOUN", f"{STEMS[9]}or": "NOUN", "hulw": "VERB"})
    assert baselines.part_of_speech(blank, 3) == [f"{STEMS[9]}or"]
    assert all(abs(invented.numbers[w] - invented.numbers[key]) <= 2 for w in baselines.frequency(blank, 3))
    assert baselines.co_occurrence(blank, 1) == ["po"]
    assert set(baselines.co_occurrence(blank, 9)) <= set(CASES)
    assert baselines.spelling(blank, 1) == [f"{STEM}{PLURAL}am"]
    assert set(baselines.family_at_random(blank, 20)) <= set(invented.family(key))
    assert f"{STEM}ix" in baselines.family_at_random(blank, 20)
    assert f"{STEM}ix" not in baselines.family_at_random(Blank("Hulw ku ", key, "."), 20)
