import csv
import datetime
import io

import openpyxl
import pytest

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.questions import read_questions
from tests.formats.questions.support import essentials, export, read_text, round_trip

CLEAN = """Question,A,B,C,D,Answer
Which city is France’s capital?,Orléans,"Paris, France",Lyon,Nice,B
Water boils at which temperature?,100 °C,5 °C,,,A
"""
EXPECTED = [
    ("Which city is France’s capital?", ["Orléans", "Paris, France", "Lyon", "Nice"], 1),
    ("Water boils at which temperature?", ["100 °C", "5 °C"], 0),
]
HEADER = ["Question", "A", "B", "C", "Answer"]


def separated_by(mark):
    out = io.StringIO()
    csv.writer(out, delimiter=mark).writerows(csv.reader(io.StringIO(CLEAN)))
    return out.getvalue()


def headed(header):
    return header + "\n" + CLEAN.partition("\n")[2]


def workbook(*sheets, formats=None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}") if number else book.active
        for row in rows:
            sheet.append(row)
    for cell, number_format in (formats or {}).items():
        book.active[cell].number_format = number_format
    book.save(out := io.BytesIO())
    return read_questions("quiz.xlsx", out.getvalue())


def table(*rows):
    return read_text("quiz.csv", "\n".join([",".join(HEADER), *rows]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        separated_by(";"),
        separated_by("\t"),
        "sep=;\n" + separated_by(";"),
        CLEAN.replace("\n", "\r"),
        "Quiz 3, spring; group B\n\n,,,,,\n" + CLEAN.replace("\n", "\n\n,,,,,\n"),
        headed("QUESTION , a , b , c , d , answer"),
        headed("Question text,Option 1,Option 2,Option 3,Option 4,Correct_Answer (A-D)"),
        headed("Stem,Choice A,Choice B,Choice C,Choice D,Key"),
        CLEAN.replace(",B\n", ',"Paris, France"\n').replace(",A\n", ",100 °c\n"),
        CLEAN.replace(",B\n", ",b)\n").replace(",A\n", ",Option A\n"),
        CLEAN + "Question,A,B,C,D,Answer\n",
    ],
)
def test_a_sheet_as_people_save_it_gives_the_clean_result(text, encoding):
    result = read_text("quiz.csv", text, encoding)
    assert (essentials(result.questions), result.errors, result.skipped) == (EXPECTED, [], [])
    assert [question.id for question in result.questions] == ["quiz-1", "quiz-2"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Which?,x,y,z,", "no key"),
        ("Which?,x,y,z,E", "neither the letter nor the text"),
        ("Which?,x,y,,C", "neither the letter nor the text"),
        ("Which?,10,20,30,2", "neither the letter nor the text"),
        ("Which?,x,,,A", "fewer than two"),
        (",x,y,z,A", "no text"),
        ("Which?,Paris, France,y,z,A", "more cells"),
        ('"Which" one?,x,y,z,A', "quotation marks"),
    ],
)
def test_a_bad_row_is_refused_by_its_number(row, cause):
    result = table('"Two\nlines?",x,y,z,A', "", row, "Last?,x,y,z,C")
    assert [question.stem for question in result.questions] == ["Two\nlines?", "Last?"]
    assert [error.place for error in result.errors] == ["row 4"]
    assert cause in result.errors[0].reason


def test_a_key_that_is_both_a_letter_and_an_option_follows_the_other_rows():
    blood = "Which group?,B,O,A,A"
    assert table(blood, "Which?,x,y,z,B").questions[0].answer == "B"
    assert table(blood, "Which?,x,y,z,y").questions[0].answer == "A"
    assert "label of one option and the text of another" in table(blood).errors[0].reason
    question = Question(stem="Which group?", answer="B", distractors=("O", "A"), answer_index=0)
    assert essentials(round_trip([question], "csv")) == essentials([question])


def test_numbered_options_take_numbered_keys_from_one():
    header = "Question,Option 1,Option 2,Correct\n"
    assert read_text("quiz.csv", header + "Which?,x,y,2").questions[0].answer == "y"
    with pytest.raises(InputError, match="count from 0"):
        read_text("quiz.csv", header + "Which?,x,y,1\nAnd?,x,y,0")


def test_several_keys_are_reported_as_not_single_answer():
    assert "not single-answer" in table('Which?,x,y,z,"A, C"').skipped[0].reason


def test_distractor_columns_and_none():
    (question,) = read_text("quiz.csv", "No.,Question,Answer,Wrong 1,Wrong 2\n1,Which?,B,x,y").questions
    assert (question.answer, question.distractors, question.answer_index) == ("B", ("x", "y"), None)
    assert "`complete` adds" in str(read_text("quiz.csv", "Question,Answer\nWhich?,x").errors[0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Which?,x,y,A", "no header row"),
        ("Question,A,B\nWhich?,x,y", "no column for the key"),
        ("Question,A,B,Answer,Correct\nWhich?,x,y,A,B", "two columns"),
        ("Question,First,Second,Answer\nWhich?,x,y,A", '"First" is not a known heading'),
    ],
)
def test_an_unclear_header_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_text("quiz.csv", text)


def test_formulas_stay_text_on_export():
    question = Question(stem="=1+1", answer="@SUM(A1)", distractors=("-5", "+A1", "x;=A1"), answer_index=0)
    _, row = export([question], "csv")[0].decode().splitlines()
    assert row == '''"'=1+1","'@SUM(A1)","-5","'+A1","x;=A1","A"'''
    cells = openpyxl.load_workbook(io.BytesIO(export([question], "xlsx")[0])).active[2]
    assert [(cell.value, cell.data_type) for cell in cells[:3]] == [
        ("=1+1", "s"),
        ("@SUM(A1)", "s"),
        ("-5", "s"),
    ]


def test_excel_cells_are_read_as_shown():
    result = workbook(
        [
            HEADER,
            ["Share?", 0.5, 0.125, 2, "A"],
            ["Price?", 3.5, 1200, 0.75, "A"],
            ["Odd?", True, datetime.datetime(1969, 7, 20), "=A1+1", "A"],
            ["Sum?", 0.1 + 0.2, 4, 5, 4],
        ],
        formats={"B2": "0%", "C2": "0.0%", "B3": '"$"0.00', "C3": "#,##0", "D3": "# ?/?"},
    )
    assert [question.options for question in result.questions] == [
        ["50%", "12.5%", "2"],
        ["$3.50", "1,200", "3/4"],
        ["TRUE", "1969-07-20", "=A1+1"],
        ["0.3", "4", "5"],
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (2.675, "0.00", "2.68"),
        (60200, "0.00E+00", "6.02E+04"),
        (5, '0" m0"', "5 m0"),
        (-5, "0;(0)", "(5)"),
        (-5, "0.0;[Red]-0.0", "-5.0"),
        (1.256, "0.0#", "1.26"),
        (101101, "0000 0000", "0010 1101"),
        (0.5, "?/8", "4/8"),
        (2.5, "# ?/?", "2 1/2"),
        (3, "#,##0.00\\ [$€-407]", "3.00 €"),
        (1234, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,234.00"),
    ],
)
def test_number_formats(value, number_format, shown):
    assert (
        workbook([HEADER, ["Which?", value, "x", "y", "A"]], formats={"B2": number_format})
        .questions[0]
        .answer
        == shown
    )


def test_a_fraction_that_excel_made_a_date_is_refused():
    result = workbook(
        [HEADER, ["Half?", datetime.datetime(2026, 1, 2), "2", "3", "A"]], formats={"B2": "d-mmm"}
    )
    assert result.questions == []
    assert str(result.errors[0]).startswith("row 2: Excel turned cell B2 into a date")


def test_every_sheet_is_read_or_reported():
    rows = [["Title"], [], HEADER, ["Which?", "x", "y", "z", "B"]]
    result = workbook([["Notes"]], rows, [*rows, ["Bad?", "x", "y"]], [])
    assert len(result.questions) == 2
    assert [problem.place for problem in result.skipped + result.errors] == [
        'sheet "Sheet"',
        'sheet "S2", row 5',
    ]


def test_text_too_long_for_a_cell_is_refused_not_cut():
    _, result = export(
        [Question(stem="Which?", answer="x", distractors=("y",), passage="word " * 7000)], "xlsx"
    )
    assert "32,767" in result.refused[0].reason
