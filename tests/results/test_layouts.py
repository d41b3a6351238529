"""Each program's export, as it comes and as people save it again."""

import datetime
from functools import partial

import pytest

from foilsmith.core.errors import InputError
from foilsmith.formats.responses import attempts, read_responses
from foilsmith.tasks.results import Scope
from tests.results.support import (
    CLASS,
    COUNTS,
    LAYOUTS,
    QUESTIONS,
    add,
    as_csv,
    as_xlsx,
    canvas,
    counts,
    google,
    issue,
    microsoft,
    moodle,
    number,
    plain,
    zipgrade,
)
from tests.stocking import examples, make_bank


@pytest.fixture
def exam(queue):
    return issue(queue, make_bank(queue, approved=QUESTIONS), A=QUESTIONS)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_answers_once_however_it_is_saved(queue, exam, layout):
    header, *body = layout()
    assert add(queue, exam, layout()).students == 3
    titled = [["Week 3"], [], [cell.upper() for cell in header], [], *body[::-1]]
    for rows, save in ((layout(), as_xlsx), (titled, partial(as_csv, delimiter=";"))):
        again = add(queue, exam, rows, save)
        assert (again.id, again.repeats, again.earlier_imports) == (None, 3, [1])
    assert counts(queue, exam) == COUNTS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_nothing_that_names_a_student_is_stored(queue, home, exam, layout):
    imported = add(queue, exam, layout())
    kept = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file()).lower()
    assert b"kaffee" in kept
    for name in CLASS:
        for secret in (*name.lower().split(), number(name), "school.example"):
            assert secret.encode() not in kept and secret not in str(imported.notes).lower()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_later_download_adds_only_the_new_students(queue, exam, layout):
    add(queue, exam, layout())
    later = add(queue, exam, layout(CLASS | {"Wim Late": CLASS["Zofia Quarrington"]}))
    assert (later.students, later.repeats) == (1, 3)


@pytest.mark.parametrize("layout", [plain, canvas])
def test_never_shown_is_not_blank(queue, exam, layout):
    add(queue, exam, layout({"A One": ["CO₂", None, ""], "B Two": [None, "", "tea"]}))
    assert counts(queue, exam) == {"gas": {"CO₂": 1}, "cross": {"": 1}, "café": {"": 1, "tea": 1}}


@pytest.mark.parametrize("columns", [["Response"], ["Response", "Right answer"], ["Question", "Response"]])
@pytest.mark.parametrize("translated", [False, True])
def test_moodle_with_fewer_columns_in_any_language(queue, exam, columns, translated):
    header, *body = moodle(columns=columns)
    words = {"Response": "Antwort", "Right answer": "Richtige Antwort", "Question": "Frage", "Grade": "Note"}
    for english, german in words.items() if translated else ():
        header = [cell.replace(english, german) for cell in header]
    add(queue, Scope(exam.bank_id), [header, *body])
    assert counts(queue, Scope(exam.bank_id)) == COUNTS
    assert add(queue, exam, moodle()).id is None


@pytest.mark.parametrize("columns", [["Response"], ["Question", "Response"]])
def test_a_moodle_slot_may_hold_another_question_in_each_row(queue, exam, columns):
    rows = (
        moodle({"A One": ["argon"]}, QUESTIONS[:1], columns)
        + moodle({"B Two": ["tea"]}, QUESTIONS[2:], columns)[1:]
    )
    add(queue, exam, rows)
    assert counts(queue, exam) == {"gas": {"argon": 1}, "café": {"tea": 1}}


def test_unfinished_and_second_attempts_are_left_out(queue, exam):
    rows = moodle()
    again, unfinished = moodle({"Zofia Quarrington": ["argon", "aa", "tea"], "B Two": ["", "", ""]})[1:]
    unfinished[3], unfinished[6] = "In progress", "-"
    imported = add(queue, exam, [*rows, again, unfinished])
    assert counts(queue, exam) == COUNTS
    assert imported.notes == [
        "1 attempt left out: only a student's first attempt counts.",
        "1 attempt left out: not finished.",
    ]


@pytest.mark.parametrize("layout", [canvas, microsoft, google])
def test_a_blank_paper_counts_and_a_line_of_totals_does_not(queue, exam, layout):
    header, blank = layout({"A One": ["", "", ""]})
    totals = ["Total", *(cell if cell.replace(".", "").isdigit() else "" for cell in blank[1:])]
    assert add(queue, exam, [header, blank, totals]).students == 1


def test_canvas_counts_the_attempt_with_the_lowest_number(queue, exam):
    header, second, first = (
        canvas({"A One": ["argon", None, None]}) + canvas({"A One": ["CO₂", None, None]})[1:]
    )
    add(queue, exam, [["attempt", *header], ["10", *second], ["9", *first]])
    assert counts(queue, exam) == {"gas": {"CO₂": 1}}


def test_anonymous_students_with_the_same_answers_all_count(queue, exam):
    header, row = google({"A One": CLASS["Zofia Quarrington"]})
    row[1] = ""
    assert add(queue, exam, [header, row, row]).students == 2


def test_a_wide_workbook_with_dates_is_read_whole(queue):
    questions = examples(100)
    rows = microsoft({"A One": [each.answer for each in questions]}, questions)
    rows[1][1:3] = datetime.datetime(2026, 4, 9, 10), datetime.timedelta(minutes=9)
    imported = add(queue, Scope(make_bank(queue, stock=questions)), rows, as_xlsx)
    assert imported.responses == 100
    assert imported.notes == ['"Your name": 1 answer left out, since no question has this wording.']


def test_letters_mean_what_they_did_on_each_form(queue):
    other = [
        each.model_copy(update={"answer_index": 2, "distractors": each.distractors[::-1]})
        for each in QUESTIONS
    ]
    exam = issue(queue, make_bank(queue, approved=QUESTIONS), A=QUESTIONS, B=other[::-1])
    first, *rest = CLASS.items()
    on_b = {name: answers[::-1] for name, answers in rest}
    mislabelled = zipgrade({"C Three": ["tea", "aa", "argon"]}, other[::-1], "A")
    with pytest.raises(InputError, match="its key is not that of form A"):
        add(queue, exam, mislabelled)
    add(queue, exam, zipgrade(dict([first])) + zipgrade(on_b, other[::-1], "")[1:])
    assert counts(queue, exam) == COUNTS
    assert add(queue, exam, zipgrade({"D Four": ["AB", "Aa", "E"]})).responses == 3
    assert counts(queue, exam)["gas"] == COUNTS["gas"]
    with pytest.raises(InputError, match="only letters"):
        add(queue, Scope(exam.bank_id), zipgrade())


def test_bad_rows_are_named_and_the_rest_go_in(queue, exam):
    imported = add(queue, exam, [*plain(), ["", "gas", "argon"], ["A One", "café", "Kaffee", "schwarz"]])
    assert counts(queue, exam) == COUNTS
    assert imported.notes == [
        "Row 11 is left out: it has no student.",
        "Row 12 is left out: it has more cells than the header.",
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b"name,grade\nA One,7\n", "known layout"),
        (b"student,question,answer\n", "holds no student's answers"),
        (as_xlsx(plain())[:900], "damaged"),
        (as_csv([["Surname", "Grade/10.00", "Q. 1 /5.00"], ["One", "5.00", "5.00"]]), "known layout"),
    ],
    ids=["empty", "other", "header", "cut", "grades"],
)
def test_a_file_that_cannot_be_used_says_why(data, cause):
    with pytest.raises(InputError, match=cause):
        read_responses("results.csv", data)


def test_too_many_answers_are_refused(monkeypatch):
    monkeypatch.setattr(attempts, "MAX_RESPONSES", 8)
    with pytest.raises(InputError, match="limit of 8 answers"):
        read_responses("results.csv", as_csv(plain()))
