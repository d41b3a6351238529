"""Quizzes typed in a text editor or in Word, and the sheets of quiz games."""

import io

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.drawing.image import Image

from foilsmith.core.errors import InputError
from foilsmith.formats.questions import read_questions
from tests.formats.questions.support import essentials, read_text, round_trip
from tests.formats.questions.test_rich_questions import png

PLAIN = "1. Which tree bears acorns?\na. elm\nb. oak\nc. ash\n\n2. Which is a fish?\na. cod\nb. seal\n"
EXPECTED = [("Which tree bears acorns?", ["elm", "oak", "ash"], 1), ("Which is a fish?", ["cod", "seal"], 0)]
STARRED = PLAIN.replace("b. oak", "*b. oak").replace("a. cod", "*a. cod")
TYPED = [
    STARRED,
    STARRED.replace("\n\n", "\n"),
    STARRED.replace("\n", "\n\n"),
    STARRED.replace("1. ", "Question 1: ").replace("2. ", "Q2) "),
    STARRED.replace("1. ", "").replace("2. ", ""),
    STARRED.replace("elm\n", "elm\t").replace("oak\n", "oak\t"),
    PLAIN.replace("oak", "oak *").replace("cod", "cod*"),
    PLAIN.replace("oak", "*oak").replace("cod", "cod (correct)"),
    PLAIN.replace("ash\n", "ash\nAnswer: oak\n") + "Correct answer: a",
    PLAIN + "\nAnswers\n1. b\n2. a\n",
    PLAIN + "ANSWER KEY:\n1) B) oak\n2) cod\n",
    PLAIN + "\nAnswers: 1-B, 2-A",
    PLAIN + "\n1. B  2. A\n",
    PLAIN.replace("2. ", "1. ") + "\nKey\n1. B\n1. A\n",
]


def saved(document):
    document.save(out := io.BytesIO())
    return read_questions("quiz.docx", out.getvalue())


def word(text):
    document = docx.Document()
    for line in text.split("\n"):
        document.add_paragraph(line)
    return document


@pytest.mark.parametrize("text", TYPED)
def test_keys_as_teachers_mark_them(text):
    for result in (read_text("quiz.txt", text), saved(word(text))):
        assert (essentials(result.questions), result.errors, result.skipped) == (EXPECTED, [], [])


def test_an_answer_list_s_explanations_are_feedback():
    first, _ = read_text("quiz.txt", PLAIN + "Answers\n1. B - Elms bear winged seeds.\n2. A").questions
    assert (first.answer, first.feedback) == ("oak", "Elms bear winged seeds.")


@pytest.mark.parametrize("essay", ["7. Describe a leaf.\n\nPart B\n", "0. Describe a leaf.\n"])
def test_a_question_without_options_never_joins_the_next(essay):
    result = read_text("quiz.txt", essay + STARRED.replace("2. ", "3. Draw one.\n5. "))
    assert (essentials(result.questions), len(result.errors)) == (EXPECTED, 2)


def test_every_numbered_question_is_accounted_for():
    text = (
        "Week 3 test\nName: ______\n\n1. Describe a leaf.\n2. Ice floats.\n3. Which are true?\n1. x\n2. y\n"
        "a. 1 only\nb. both\n4. Which?\n*a. x\n*b. y\n5. And?\na. x\nb. y\n6. Last?\n*a. x\nb. y\n"
        "Answers\n2. T\n3. b\n6. b\n9. c"
    )
    result = read_text("quiz.txt", text)
    assert [(each.stem, each.answer) for each in result.questions] == [
        ("Ice floats.", "True"),
        ("Which are true?\n1. x\n2. y", "both"),
    ]
    assert [error.reason.split()[-1] for error in result.errors] == ["read", "list", "disagree"]
    assert [(note.place, note.question_kept) for note in result.skipped] == [
        ("line 1", True),
        ("line 11", False),
        ("line 24", True),
    ]


def test_what_belongs_to_a_stem_or_an_option_stays_in_it():
    text = (
        "Read these.\na. Ice floats.\nb. Iron floats.\nA) a only\nB) neither\nANSWER: A\n"
        "Explanation: Ice is\nless dense.\nPoints: 2\n\n"
        "What is printed?\n```\na) x\n\nanswer: 1\n```\nA) char *\nB) if x:\n    y()\n    z()\nANSWER: A\n"
    )
    first, second = read_text("quiz.txt", text).questions
    assert (first.stem, first.feedback, first.points) == (
        "Read these.\na. Ice floats.\nb. Iron floats.",
        "Ice is less dense.",
        2,
    )
    assert second.stem == "What is printed?\n```\na) x\n\nanswer: 1\n```" and second.marked
    assert second.options == ["char *", "if x:\n    y()\n    z()"]


def test_word_s_own_numbering_emphasis_code_tables_and_pictures():
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="%{at + 1}."/></w:lvl>'
        for at, form in enumerate(["decimal", "lowerLetter"])
    )
    numbering = document.part.numbering_part.element
    numbering.append(
        parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>')
    )
    numbering.append(parse_xml(f'<w:num {nsdecls("w")} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))

    def item(level, text, **font):
        paragraph = document.add_paragraph()
        place = f'<w:numPr {nsdecls("w")}><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr>'
        paragraph._p.get_or_add_pPr().append(parse_xml(place))
        paragraph.add_run(text).bold = font.get("bold")
        return paragraph

    stem = item(0, "Which is ")
    stem.add_run("not").underline = True
    stem.add_run(" 2")
    stem.add_run("5").font.superscript = True
    stem.add_run("?")
    document.add_picture(io.BytesIO(png("red")))
    item(1, "32"), item(1, "25", bold=True)
    item(0, "What is printed?", bold=True)
    for line in ("if x:", "    print(x)"):
        document.add_paragraph().add_run(line).font.name = "Consolas"
    for cell, text in zip(document.add_table(2, 2)._cells, "xy12", strict=True):
        cell.text = text
    item(1, "1"), item(1, "2")
    document.add_heading("Answer key")
    for cell, text in zip(document.add_table(2, 2)._cells, ["Question", "Answer", "2", "A"], strict=True):
        cell.text = text
    result = saved(document)
    assert (result.errors, result.skipped) == ([], [])
    assert essentials(result.questions) == [
        ("Which is [not]{.underline} 2⁵?\n[image: image1.png]", ["32", "25"], 1),
        (
            "What is printed?\n```\nif x:\n    print(x)\n```\n| x | y |\n| --- | --- |\n| 1 | 2 |",
            ["1", "2"],
            0,
        ),
    ]
    assert result.questions[0].images["image1.png"].content == png("red")


@pytest.mark.parametrize(
    "rows",
    [
        [["Question", "A", "B", "Answer"], ["Which is a fish?", "cod", "seal", "A"]],
        [["1.", "Which is a fish?", "", ""], ["*a.", "cod", "b.", "seal"]],
    ],
)
def test_a_word_table_of_questions(rows):
    document = docx.Document()
    for cell, text in zip(document.add_table(2, 4)._cells, rows[0] + rows[1], strict=True):
        cell.text = text
    assert essentials(saved(document).questions) == EXPECTED[1:]


@pytest.mark.parametrize(
    "header",
    [
        'Question #,Question Text,Answer 1,"Answer 2\n(Optional)",'
        '"Time Limit (sec)\n(Max: 300)","Correct Answer(s)\n(Only the number)"',
        ",Question - max 120 characters,Answer 1 - max 75 characters,Answer 2 - max 75 characters,"
        "Time,Correct answer(s) - choose at least one",
    ],
)
def test_a_quiz_game_s_sheet(header):
    result = read_text(
        "game.csv", f'My game\n{header}\n1,Which is a fish?,cod,seal,20,1\n2,Both?,x,y,20,"1,2"\n3,,,,,\n'
    )
    assert (essentials(result.questions), result.errors) == (EXPECTED[1:], [])
    assert "not single-answer" in result.skipped[0].reason


def test_other_types_are_named_and_other_columns_go_out_again():
    text = "Question,Type,A,B,Answer,Topic,Category,Source,\nWhich?,,x,y,A,Fish,Sea,p. 3,\n"
    text += "Why?,Open-Ended,,,,,,,"
    result = read_text("quiz.csv", text)
    assert [problem.reason for problem in result.skipped] == ["open-ended question"]
    assert result.questions[0].other_fields == {"Category": "Sea", "Source": "p. 3"}
    assert sorted(round_trip(result.questions, "xlsx")[0].other_fields.values()) == ["Sea", "p. 3"]


def test_keys_that_could_be_places_or_texts_refuse_the_sheet():
    with pytest.raises(InputError, match="places or their texts"):
        read_text("sums.csv", "Question,A,B,C,Answer\n1+1?,2,3,4,2\n4-3?,5,6,7,1")


def test_a_picture_on_a_sheet_joins_its_row():
    book = openpyxl.Workbook()
    for row in (["Question", "A", "B", "Answer"], ["Which is red?", "this", "", "B"]):
        book.active.append(row)
    book.active.add_image(Image(io.BytesIO(png("red"))), "C2")
    book.save(out := io.BytesIO())
    (question,) = read_questions("quiz.xlsx", out.getvalue()).questions
    assert (question.answer, question.images["image1.png"].content) == ("[image: image1.png]", png("red"))


def test_species_keep_their_initials():
    text = "Which is a plant? {=A. thaliana ~B. subtilis ~C. elegans}\n\nWhich is a fish? {=cod ~seal}"
    assert read_text("quiz.gift", text).questions[0].answer == "A. thaliana"
