"""Stems and keys with no distractors: read for `complete`, and no more welcome to `import` than before."""

import pytest

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.questions import read_questions
from tests.formats.questions.support import export

MOODLE = """<quiz><question type="{}"><questiontext><text>Which tree bears acorns?</text></questiontext>
<answer fraction="100"><text>oak</text></answer></question></quiz>"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Question,A,B,C,Answer\nWhich tree bears acorns?,,,,oak"),
        ("a.csv", "Question,A,B,C,Answer\nWhich tree bears acorns?,,oak,,B"),
        ("a.csv", "Question,Answer\nWhich tree bears acorns?,oak"),
        ("a.csv", "Question,Answer,Wrong 1\nWhich tree bears acorns?,oak,"),
        ("a.gift", "Which tree bears acorns? {=oak}"),
        ("a.gift", "Which tree bears acorns? {oak}"),
        ("a.gift", "Which tree bears acorns? {=%50%tree =oak =the oak}"),
        ("a.txt", "Which tree bears acorns?\nA) oak\nANSWER: A"),
        ("a.txt", "Which tree bears acorns?\nAnswer: oak"),
        ("a.xml", MOODLE.format("shortanswer")),
        ("a.xml", MOODLE.format("multichoice")),
    ],
)
def test_a_lone_key_is_read_only_to_be_completed(name, text):
    (question,) = read_questions(name, text.encode(), unfinished=True).questions
    assert (question.stem, question.answer, question.distractors) == ("Which tree bears acorns?", "oak", ())
    strict = read_questions(name, text.encode())
    assert (strict.questions, len(strict.errors + strict.skipped)) == ([], 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Question,A,B,C,Answer\nWhich?,,,,B"),
        ("a.csv", "Question,A,B,C,Answer\nWhich?,elm,,,oak"),
        ("a.txt", "Which?\nANSWER: B"),
        ("a.txt", "Which?\n- oak\n- elm\nANSWER: B) elm"),
    ],
)
def test_a_key_that_points_at_a_missing_option_is_not_taken_for_an_answer(name, text):
    assert read_questions(name, text.encode(), unfinished=True).questions == []


def test_unknown_columns_are_kept_unless_they_must_be_the_options():
    sheet = b"No.,Question,Answer,Notes\n7,Which tree bears acorns?,oak,Autumn"
    assert read_questions("a.csv", sheet, unfinished=True).questions[0].other_fields == {
        "No.": "7",
        "Notes": "Autumn",
    }
    with pytest.raises(InputError, match="Notes"):
        read_questions("a.csv", sheet)
    with pytest.raises(InputError, match="First"):
        read_questions("a.csv", b"Question,First,Second,Answer\nWhich?,elm,oak,B", unfinished=True)


def test_import_keeps_no_unknown_field():
    line = b'{"stem": "Which?", "answer": "oak", "week": 3, "other_fields": {"a": 1}}'
    assert read_questions("a.jsonl", line).questions[0].other_fields == {}


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_unknown_field_stays_text_and_never_becomes_an_option(format):
    others = {"c": "ash", "key": "k", "=note": "=1+1", "week": 3}
    data, _ = export(
        [Question(stem="Which?", answer="oak", distractors=("elm",), other_fields=others)], format
    )
    (question,) = read_questions(f"a.{format}", data, unfinished=True).questions
    assert question.options == ["oak", "elm"]
    assert question.other_fields == {"Other c": "ash", "Other key": "k", "=note": "=1+1", "week": "3"}
    assert b",=" not in data or format == "xlsx"
