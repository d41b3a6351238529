"""On the real models. The questions in second-keys.jsonl are model-labelled."""

import json
from pathlib import Path

from foilsmith.core.documents import Block, Document
from foilsmith.core.questions import Question
from foilsmith.methods.gate.repeats import find_repeats
from tests.formats.questions.support import shared
from tests.methods.support import check_each


def second_keys(questions, models, sources=()):
    return [
        [flag.option for flag in flags if flag.rule == "second-key"]
        for flags in check_each(questions, sources, models)
    ]


def tally(path, models):
    """(second keys found, second keys present, sound options flagged)"""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    results = list(zip(cases, second_keys([Question(**case) for case in cases], models), strict=True))
    return (
        sum(case["also_right"] in flagged for case, flagged in results),
        sum(bool(case["also_right"]) for case in cases),
        sum(option != case["also_right"] for case, flagged in results for option in flagged),
    )


def test_reported_second_keys_and_their_sound_twins(models):
    found, present, false_alarms = tally(shared("cases/second-key.jsonl"), models)
    assert present == 12
    assert found >= 10
    assert false_alarms <= 1


def test_second_keys_of_every_kind_in_other_subjects(models):
    found, present, false_alarms = tally(Path(__file__).with_name("second-keys.jsonl"), models)
    assert found >= 0.9 * present
    assert false_alarms <= 1


def test_a_source_stands_in_for_a_passage(models):
    question = Question(stem="Bees make ____.", answer="honey", distractors=("wax", "silk"))
    source = Document(name="bees", blocks=(Block(text="Bees make honey. Bees make wax.", location="here"),))
    assert second_keys([question], models) == [[]]
    assert second_keys([question], models, [source]) == [["wax"]]


def test_true_distractors_are_right_for_a_negative_stem(models):
    question = Question(
        stem="Which of these is NOT a noble gas?",
        answer="oxygen",
        distractors=("neon", "argon"),
        passage="Neon and argon are noble gases. Oxygen supports burning.",
    )
    assert second_keys([question], models) == [[]]


def test_a_reworded_repeat_is_flagged_and_a_different_question_is_not(models):
    def question(stem, answer, *distractors):
        return Question(stem=stem, answer=answer, distractors=distractors)

    flags = find_repeats(
        [
            question("Which organelle makes ATP?", "mitochondrion", "nucleus"),
            question("ATP is made by which organelle?", "the mitochondrion", "ribosome"),
            question("Which organelle is inherited from the mother?", "mitochondrion", "nucleus"),
            question("Which number is prime?", "7", "8", "9"),
            question("Which number is prime?", "11", "12", "14"),
        ],
        models,
    )
    assert [[flag.rule for flag in each] for each in flags] == [[], ["near-duplicate"], [], [], []]
