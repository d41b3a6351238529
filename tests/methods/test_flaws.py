from collections import Counter

import pytest

from foilsmith.core.questions import Provenance, Question
from foilsmith.formats.questions import read_questions
from foilsmith.methods.flaws import find_flaws, guessing_scores
from tests.formats.questions.support import shared

LONG_KEY = "the movement of water across a membrane from a weak to a strong solution"


def question(stem, answer, *distractors, answer_index=0, **fields):
    return Question(stem=stem, answer=answer, distractors=distractors, answer_index=answer_index, **fields)


def flaws(*texts, **fields):
    return [(flag.rule, flag.option) for flag in find_flaws(question(*texts, **fields))]


@pytest.mark.parametrize(
    ("texts", "rule", "option"),
    [
        (("Which process?", "Mitosis", "mitosis ", "Meiosis"), "repeated-option", "mitosis "),
        (("Which part?", "wall", "the nucleus", "Nucleus."), "repeated-option", "Nucleus."),
        (("What is osmosis?", LONG_KEY, "cell division", "active transport"), "longest-key", LONG_KEY),
        (("Which gas?", "neon", "iron", "None of the above"), "all-or-none", "None of the above"),
        (("Which gas?", "All of these", "neon", "argon"), "all-or-none", "All of these"),
        (("Which of these is not a gas?", "iron", "neon"), "unmarked-negation", None),
        (("Which planet doesn't have a moon?", "Venus", "Mars"), "unmarked-negation", None),
        (("Of these, which is not a gas?", "iron", "neon"), "unmarked-negation", None),
        (("All of these are gases except:", "iron", "neon"), "unmarked-negation", None),
        (("Which statement is false?", "Ice sinks.", "Ice floats."), "unmarked-negation", None),
        (("Metals are", "often hard", "always solid"), "absolute-word", "always solid"),
        (("What filters the blood?", "the renal filter", "the left lung"), "stem-echo", "the renal filter"),
        (("A biological catalyst is an ____.", "enzyme", "acid", "lipid"), "article-cue", "lipid"),
        (("Sixty minutes make a", "unit", "hour"), "article-cue", "hour"),
        (("How many?", "12", "46", "23"), "unordered-numbers", None),
        (("Name this: [image: leaf.png]", "oak", "ash"), "missing-media", None),
    ],
)
def test_flaw_is_found(texts, rule, option):
    assert flaws(*texts) == [(rule, option)]


@pytest.mark.parametrize(
    "texts",
    [
        ("Which genotype?", "Aa", "AA", "aa"),
        ("Which genotype?", "AABB", "AaBb", "aabb"),
        ("Which symbol?", "Co", "CO"),
        ("Which is capitalised properly?", "Lake Erie", "lake Erie"),
        ("What is osmosis?", LONG_KEY, "the movement of ions across a membrane with the help of a pump"),
        ("Which part?", "endoplasmic reticulum", "wall"),
        ("Which of these is NOT a gas?", "iron", "neon"),
        ("A gas that does not react is ____.", "neon", "oxygen"),
        ("Neon, which does not react, is a ____.", "gas", "metal"),
        ("Which gas is used in signs that do not flicker?", "neon", "oxygen"),
        ("Noble gases", "never burn", "always burn"),
        ("Metals are", "often hard", "not always solid"),
        ("Which acid is in vinegar?", "acetic acid", "citric acid"),
        ("A biological catalyst is a(n) ____.", "enzyme", "lipid"),
        ("Carrots hold vitamin A ____.", "oil", "precursors"),
        ("It is carried by an ____.", "RNA strand", "mRNA", "8-sided ring"),
        ("How many?", "46", "23", "12"),
        ("Which is heaviest?", "2 kg", "900 g", "1 t"),
    ],
)
def test_sound_question_is_left_alone(texts):
    assert flaws(*texts) == []


def test_english_rules_are_not_applied_to_other_languages():
    assert flaws("Die Leber grenzt an ____.", "Magen", "Herz", language="de") == []


def test_numbers_without_a_key_position_are_judged_by_what_is_known():
    assert flaws("How many?", "20", "10", "30", "40", answer_index=None) == []
    assert flaws("How many?", "20", "30", "10", "40", answer_index=None) == [("unordered-numbers", None)]
    assert (
        flaws("How many?", "20", "30", "10", "40", answer_index=None, provenance=Provenance(method="terms"))
        == []
    )


def test_guessing_scores():
    questions = [
        question("?", "longest", "a", "b", answer_index=1),
        question("?", "tie", "two", answer_index=1),
        question("?", "a", "longest"),
        question("?", "a", "longest", answer_index=1),
    ]
    assert guessing_scores(questions) == {
        "always the longest": 0.375,
        "always A": 0.25,
        "always B": 0.75,
        "always C": 0,
    }
    assert guessing_scores([]) == {}


def test_edited_textbook_questions_are_seldom_flagged():
    files = shared("data/textbooks").glob("*/review.jsonl")
    questions = [each for file in files for each in read_questions(file.name, file.read_bytes()).questions]
    counts = Counter(rule for each in questions for rule in {flag.rule for flag in find_flaws(each)})
    assert len(questions) == 539
    assert sum(counts.values()) < 0.14 * len(questions)
    # The books do write "not" in lower case and do use "all of the above"; the other flaws are rare.
    assert {rule for rule, count in counts.items() if count > 10} == {"unmarked-negation", "all-or-none"}
