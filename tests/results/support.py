"""A small bank, a class that sat it, and that class's answers as each program would export them."""

import csv
import io
import math
import random
import zlib

import openpyxl

from foilsmith.core.questions import Question
from foilsmith.formats.responses import read_responses
from foilsmith.storage.exams import Exam, Form, FormItem
from foilsmith.storage.search import question_labelled
from foilsmith.tasks.responses import import_responses
from foilsmith.tasks.results import Scope, make_report

QUESTIONS = [
    Question(
        id="gas", stem="Which gas do leaves take in?", answer="CO₂", distractors=("argon", "neon; mostly")
    ),
    Question(id="cross", stem="Cross: which is mixed?", answer="Aa", distractors=("AA", "aa")),
    Question(id="café", stem="Which word is French?", answer="café", distractors=("tea", "Kaffee, schwarz")),
]
# None was never shown, and "" was left blank.
CLASS = {
    "Zofia Quarrington": ["CO₂", "Aa", "café"],
    "Yusuf Wrenfield": ["argon", "AA", ""],
    "Xenia Voskuijlen": ["CO₂", "aa", "Kaffee, schwarz"],
}
COUNTS = {
    "gas": {"CO₂": 2, "argon": 1},
    "cross": {"Aa": 1, "AA": 1, "aa": 1},
    "café": {"café": 1, "Kaffee, schwarz": 1, "": 1},
}


def address(name):
    return name.lower().replace(" ", ".") + "@school.example"


def number(name):
    return str(zlib.crc32(name.encode()))


def plain(students=CLASS, questions=QUESTIONS):
    rows = [
        [name, question.stem, answer]
        for name, answers in students.items()
        for question, answer in zip(questions, answers, strict=True)
        if answer is not None
    ]
    return [["student", "question", "answer"], *rows]


def moodle(students=CLASS, questions=QUESTIONS, columns=("Question", "Response", "Right answer")):
    header = ["Last name", "First name", "Email address", "Status", "Started", "Duration", "Grade/10.00"]
    rows = [header + [f"{name} {slot}" for slot in range(1, len(questions) + 1) for name in columns]]
    for name, answers in students.items():
        rows.append(
            [*name.split()[::-1], address(name), "Finished", "9 April 2026 10:02 AM", "9 mins", "5.00"]
        )
        for question, answer in zip(questions, answers, strict=True):
            options = random.Random(name).sample(question.options, len(question.options))
            cells = {"Question": f"{question.stem}\n: " + "\n; ".join(options), "Response": answer or "-"}
            rows[-1] += [cells.get(column, question.answer) for column in columns]
    return rows


def canvas(students=CLASS, questions=QUESTIONS):
    pairs = [cell for at, question in enumerate(questions, 101) for cell in (f"{at}: {question.stem}", "1.0")]
    rows = [["name", "id", "section", "submitted", *pairs, "n correct", "n incorrect", "score"]]
    for name, answers in students.items():
        rows.append([name, number(name), "Bio 1", "2026-04-09 03:28:49 UTC"])
        for question, answer in zip(questions, answers, strict=True):
            rows[-1] += ["", ""] if answer is None else [answer, str(float(answer == question.answer))]
        rows[-1] += ["1", "2", "1.0"]
    return rows


def microsoft(students=CLASS, questions=QUESTIONS):
    stems = ["Your name", *(question.stem for question in questions)]
    rows = [["ID", "Start time", "Completion time", "Email", "Name", "Total points", "Quiz feedback"]]
    rows[0] += [prefix + stem for stem in stems for prefix in ("", "Points - ", "Feedback - ")]
    for turn, (name, answers) in enumerate(students.items(), 1):
        rows.append([str(turn), "4/9/26 10:02:11", "4/9/26 10:12:40", address(name), name, "2", ""])
        rows[-1] += [cell for answer in (name, *answers) for cell in (answer, "0", "")]
    return rows


def google(students=CLASS, questions=QUESTIONS):
    rows = [["Timestamp", "Username", "Total score"]]
    rows[0] += [
        question.stem + suffix for question in questions for suffix in ("", " [Score]", " [Feedback]")
    ]
    for name, answers in students.items():
        rows.append(["2026/04/09 10:02:11", address(name), "2.00 / 3"])
        rows[-1] += [cell for answer in answers for cell in (answer, "1.00 / 1", "")]
    return rows


def zipgrade(students=CLASS, questions=QUESTIONS, version="A"):
    rows = [["QuizName", "FirstName", "LastName", "StudentID", "Earned Points", "Key Version"]]
    rows[0] += [
        f"{name}{at + 1}" for at in range(len(questions)) for name in ("Stu", "PriKey", "Points", "Mark")
    ]
    for name, answers in students.items():
        rows.append(["Week 3", *name.split(), number(name), "2", version])
        for question, answer in zip(questions, answers, strict=True):
            letters = dict(zip(question.options, "ABCDE", strict=False))
            rows[-1] += [letters.get(answer, answer), letters[question.answer], "1", "C"]
    return rows


LAYOUTS = (plain, moodle, canvas, microsoft, google, zipgrade)


def as_csv(rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue().encode("utf-8-sig")


def as_xlsx(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def issue(queue, bank_id, name="Midterm", **forms):
    """An exam whose forms, by label, were printed with just these questions."""
    with queue.database.write() as session:
        exam = Exam(
            bank_id=bank_id, name=name, blueprint_data=[], different=False, seed=0, author="", created_at=0
        )
        session.add(exam)
        session.flush()
        for label, questions in forms.items():
            session.add(form := Form(exam_id=exam.id, label=label, issued_at=0))
            session.flush()
            for position, question in enumerate(questions, 1):
                stored = question_labelled(session, bank_id, question.id)
                place = {"form_id": form.id, "position": position, "cell": 0, "version": stored.version}
                session.add(
                    FormItem(question_id=stored.id, content=question.model_dump(mode="json"), **place)
                )
    return Scope(bank_id, exam.id)


def add(queue, scope, rows, save=as_csv):
    return import_responses(queue.database, scope, read_responses("results.csv", save(rows)), "ada")


def counts(queue, scope):
    """How many chose each option, by question. "" counts the blanks."""
    found = {}
    for entry in make_report(queue.database, scope).entries:
        chosen = {option.text: option.count for option in entry.statistics.options} | {
            "": entry.statistics.blank
        }
        found[entry.question.id + "*" * (not entry.is_current)] = {text: n for text, n in chosen.items() if n}
    return found


def simulated_class(questions, size, seed=0):
    """Students who know that the first question's right answer is its first distractor."""
    chance, students = random.Random(seed), {}
    for turn in range(size):
        ability, answers = chance.gauss(0, 1), []
        for place, question in enumerate(questions):
            right = question.answer if place else question.distractors[0]
            knows = chance.random() < 1 / (1 + math.exp(-1.7 * ability - 0.4))
            answers.append(right if knows else chance.choice([o for o in question.options if o != right]))
        students[f"Pupil {turn}"] = answers
    return students
