"""Aiken, GIFT and JSONL as people type them."""

import pytest

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.questions import read_questions
from tests.formats.questions.support import FULL, essentials, export, read_text, round_trip

GOOD_AIKEN = "Good?\nA) yes\nB) no\nANSWER: A\n"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_typed_aiken(encoding):
    text = (
        "Which organelle is the cell’s\r\n“powerhouse”?\r\n"
        "a) nucleus\r\nb) mitochondrion\r\nAnswer: b\r\n\r\n"
        "E. coli is a\n\n(A) bacterium that\nlives in the gut\n\n(B) virus\n\nanswer : A\n"
        "A. thaliana is a\nA. plant\nB. fungus\nANSWER: A. plant"
    )
    result = read_text("quiz.txt", text, encoding)
    assert result.errors == []
    assert essentials(result.questions) == [
        ("Which organelle is the cell’s “powerhouse”?", ["nucleus", "mitochondrion"], 1),
        ("E. coli is a", ["bacterium that lives in the gut", "virus"], 0),
        ("A. thaliana is a", ["plant", "fungus"], 0),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Bad?\nA) x\nB) y\nANSWER: C\n", 'line 4: the answer "C" is not the letter'),
        ("Bad?\nA) x\nC) y\nANSWER: A\n", "line 4: option C stands where B should"),
        ("Bad?\nA) x\nB) y\nC z\nANSWER: A\n", 'line 5: the option "C z" needs a label'),
        ("Bad?\nA) x\nB) y\nANSWER: A) y\n", "line 4: the letter and the text"),
        ("Bad?\nA) x\nB) y\n", "line 4: the question that starts on line 1 has no ANSWER"),
        ("Week 3\n\n", 'line 1: "Week 3" has no options'),
    ],
)
def test_bad_aiken_is_refused_by_line_and_spoils_nothing_else(text, message):
    result = read_text("quiz.txt", text + GOOD_AIKEN)
    assert essentials(result.questions) == [("Good?", ["yes", "no"], 0)]
    assert [str(error)[: len(message)] for error in result.errors] == [message]


def test_numbering_is_dropped_only_when_every_question_has_it():
    def stems(text):
        return [question.stem for question in read_text("quiz.txt", text).questions]

    assert stems(f"1. {GOOD_AIKEN}2) {GOOD_AIKEN}") == ["Good?", "Good?"]
    assert stems(f"1. {GOOD_AIKEN}{GOOD_AIKEN}") == ["1. Good?", "Good?"]


@pytest.mark.parametrize("stem", ["E. coli is a", "Two\nlines", "ANSWER: which?"])
def test_aiken_refuses_what_moodle_would_misread(stem):
    data, result = export([Question(id="q", stem=stem, answer="x", distractors=("y",))], "aiken")
    assert (data, result.written, [refusal.id for refusal in result.refused]) == (b"", 0, ["q"])


def test_aiken_keeps_the_passage_and_says_what_it_drops():
    assert round_trip([FULL], "aiken")[0].stem == f"{' '.join(FULL.passage.split())} {FULL.stem}"
    assert export([FULL], "aiken")[1].notes == [
        "Aiken has no place for feedback or evidence (1 of 1 questions)."
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Bad? {=x ~y", "braces"),
        ("Bad? {~x ~y}", "no option is marked"),
        ("Bad? {x ~y =z}", "first option"),
        ("Bad? {=x ~}", "option is empty"),
        ("One? {=x ~y} Two? {=x ~y}", "empty line between"),
    ],
)
def test_bad_gift_is_refused_by_line(text, cause):
    result = read_text("quiz.gift", f"// note\nGood? {{=x ~y}}\n\n{text}")
    assert (len(result.questions), [error.place for error in result.errors]) == (1, ["line 4"])
    assert cause in result.errors[0].reason


def test_gift_text_formats():
    text = "$CATEGORY: top/Unit 1//2\nIs a<b, or\nb>c? "
    text += "{=[markdown]**H**~[html]H<sub>2</sub>O~x &lt; 2~[plain]<b>}"
    (question,) = read_text("quiz.gift", text).questions
    assert (question.topic, question.stem) == ("Unit 1/2", "Is a<b, or\nb>c?")
    assert question.options == ["**H**", "H₂O", "x < 2", "<b>"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"stem": "Which?"', "not valid JSON"),
        ("7", "not a JSON object"),
        ('{"stem": "Which?"}', '"answer" is missing'),
        ('{"answer": "x"}', '"stem" is missing'),
        ('{"stem": "Which?", "answer": "x", "distractors": "y"}', '"distractors" is wrong'),
        ('{"stem": "Which?", "answer": "x", "distractors": ["y"], "answer_index": 2}', '"answer_index"'),
        ('{"stem": "Which?", "answer": "x", "options": ["x", "y"]}', '"distractors"'),
        ('{"stem": "Which?", "answer": "x", "kind": "essay"}', '"kind"'),
        ('{"stem": "\\ud800", "answer": "x"}', "surrogate"),
        ('{"stem": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_json_is_refused_by_line(line, cause):
    result = read_text("bank.jsonl", '{"stem": "Good?", "answer": "x"}\n\n' + line)
    assert (len(result.questions), [error.place for error in result.errors]) == (1, ["line 3"])
    assert cause in result.errors[0].reason


def test_control_characters_never_reach_a_bank():
    text = '{"stem": "\\u001b[32mWhich?\\u001b[0m\\u0000", "answer": "a\\r\\nb ", "tags": ["t\\u0000"]}'
    (question,) = read_text("bank.jsonl", text).questions
    assert (question.stem, question.answer, question.tags) == ("Which?", "a\nb ", ("t",))


def test_json_numbers_nulls_and_unknown_fields():
    text = '{"id": 7, "stem": "Cost?", "answer": 3.50, "distractors": [4], "passage": null, "chapter": 1}'
    assert read_text("bank.jsonl", text).questions == [
        Question(id="7", stem="Cost?", answer="3.50", distractors=("4",))
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.txt", b"Just some notes.", "not a question file"),
        ("a.xml", b"<html/>", "not a question file"),
        ("a.pdf", b"%PDF-1.7", "not a question file"),
        ("a.gift", bytes(range(256)), "not a text file"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as"),
        ("a.json", b'[{"stem": ', "not valid JSON"),
        ("a.xml", b"<quiz><question>", "not well-formed"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(name, data, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_questions(name, data)
