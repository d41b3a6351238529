"""The layouts of Canvas, Microsoft and Google Forms, ZipGrade and the plain sheet."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from foilsmith.core.wording import name_key
from foilsmith.formats.questions.collector import quoted
from foilsmith.formats.questions.sheets import Row
from foilsmith.formats.responses.attempts import Prompt, ResponseFile

_CANVAS_QUESTION = re.compile(r"\d+: ?(.*)", re.DOTALL)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_FORMS_MARKS = re.compile(r"(?:points|feedback) - .*|.* \[(?:score|feedback)\]")
_FORMS_STUDENT = ("email", "emailaddress", "username")
_FORMS_OWN = {*_FORMS_STUDENT, "id", "name", "timestamp", "starttime", "completiontime", "lastmodifiedtime"}
_FORMS_OWN |= {"score", "totalscore", "totalpoints", "quizfeedback", "gradepostedtime"}
_ZIPGRADE_STUDENT = ("firstname", "lastname", "studentid", "customid", "zipgradeid", "externalid")


class Header:
    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        self.names = ["".join(cell.casefold().replace("_", " ").split()) for cell in cells]
        self._first = {name: column for column, name in reversed(list(enumerate(self.names)))}

    def column(self, *names: str) -> int | None:
        """Of the first of these that it has. Names are in lower case, with no spaces."""
        return next((self._first[name] for name in names if name in self._first), None)

    def has(self, *names: str) -> bool:
        return all(name in self._first for name in names)


def named(stem: str) -> str:
    """Enough of a stem to know it by."""
    return quoted(stem, 70)


def _plain_columns(header: Header) -> list[int | None]:
    student = header.column("student", "studentid", "studentname")
    return [student, header.column("question", "questionid"), header.column("answer", "response")]


def is_plain(header: Header) -> bool:
    return None not in _plain_columns(header)


def read_plain(header: Header, rows: Iterator[Row], found: ResponseFile) -> None:
    """A row for each answer, in any order."""

    @cache
    def prompt(text: str) -> Prompt:
        return found.add_prompt(Prompt(named(text), (text,), is_one_question=False))

    student_at, question_at, answer_at = _plain_columns(header)
    answers: dict[str, array[int]] = defaultdict(partial(array, "i"))
    for row in rows:
        student, question = " ".join(row.cell(student_at).split()), row.cell(question_at)
        if student and question:
            answers[student].append(found.code(prompt(question), row.cell(answer_at)))
        else:
            found.faults.append(
                f"Row {row.number} is left out: it has no {'question' if student else 'student'}."
            )
    for student, codes in answers.items():
        found.add_attempt([student], codes)


def _is_attempt(row: Row, answers_at: Iterable[int], time_at: int | None) -> bool:
    """A paper that was handed in blank still has a time, which a line of totals has not."""
    return time_at is None or bool(_NUMBER.search(row.cell(time_at))) or any(map(row.cell, answers_at))


def _canvas_stems(header: Header) -> dict[int, str]:
    """A question has two columns: its answers under "id: stem", and its points under the most possible."""
    return {
        column: match[1]
        for column, cell in enumerate(header.cells[:-1])
        if (match := _CANVAS_QUESTION.fullmatch(cell))
    }


def is_canvas(header: Header) -> bool:
    return any(_NUMBER.fullmatch(header.cells[column + 1]) for column in _canvas_stems(header))


def read_canvas(header: Header, rows: Iterator[Row], found: ResponseFile) -> None:
    prompts = {
        at: found.add_prompt(Prompt(named(stem), (stem,))) for at, stem in _canvas_stems(header).items()
    }
    student_at, attempt_at = header.column("id"), header.column("attempt")
    # An anonymous quiz has only the section and the time to tell attempts apart.
    identity = range(min(prompts)) if student_at is None else [student_at]
    attempts, time_at = [], header.column("submitted")
    for row in rows:
        if not _is_attempt(row, prompts, time_at):
            continue
        codes = []
        for column, prompt in prompts.items():
            answer, points = row.cell(column), row.cell(column + 1)
            if answer or points:  # with neither, it was never shown
                codes.append(found.code(prompt, answer))
                if answer and points.strip("0.,"):
                    prompt.key = answer
        attempts.append((row.cell(attempt_at), [*map(row.cell, identity)], codes, row.cell(student_at)))
    for _, cells, codes, student in sorted(attempts, key=lambda each: (len(each[0]), each[0])):
        found.add_attempt(cells, codes, student)


def is_microsoft_forms(header: Header) -> bool:
    return header.has("starttime", "completiontime")


def is_google_forms(header: Header) -> bool:
    return header.has("timestamp")


def read_forms(header: Header, rows: Iterator[Row], found: ResponseFile) -> None:
    """A column for each question, under its stem. Those that ask for a name match no question later."""
    prompts = {}
    for column, (stem, name) in enumerate(zip(header.cells, header.names, strict=True)):
        if stem and name not in _FORMS_OWN and not _FORMS_MARKS.fullmatch(name_key(stem)):
            bare = stem.rstrip("0123456789")  # Microsoft numbers the repeats of a stem
            texts = (stem, bare.strip()) if bare != stem and bare.strip() in header.cells else (stem,)
            prompts[column] = found.add_prompt(Prompt(named(stem), texts))
    address_at, turn_at = header.column(*_FORMS_STUDENT), header.column("id")
    time_at = header.column("starttime", "timestamp")
    for row in rows:
        address = row.cell(address_at)
        student = address if "@" in address else ""  # Microsoft writes "anonymous"
        if _is_attempt(row, prompts, time_at):
            codes = [found.code(prompt, row.cell(column)) for column, prompt in prompts.items()]
            found.add_attempt(
                [student] if student else [row.cell(turn_at), row.cell(time_at)], codes, student
            )


def is_zipgrade(header: Header) -> bool:
    return header.has("stu1")


def read_zipgrade(header: Header, rows: Iterator[Row], found: ResponseFile) -> None:
    """The letters that were marked, which mean something only on one form."""

    @cache
    def prompt(form: str, position: int, key: str) -> Prompt:
        place = f"Question {position}" + f" of key version {quoted(form)}" * bool(form)
        return found.add_prompt(Prompt(place, key=key, position=position, form=form))

    columns = [
        (int(match[1]), column, header.column(f"prikey{match[1]}", f"key{match[1]}"))
        for column, name in enumerate(header.names)
        if (match := re.fullmatch(r"stu([1-9]\d{0,3})", name))
    ]
    form_at = header.column("keyversion")
    identity = [header.column(name) for name in ("quizname", *_ZIPGRADE_STUDENT)]
    for row in rows:
        form, codes = row.cell(form_at).upper(), []
        for position, marked_at, key_at in columns:
            marked, key = row.cell(marked_at).upper(), row.cell(key_at).upper()
            if marked or key or key_at is None:  # a sheet may have more places than the exam
                codes.append(found.code(prompt(form, position, key), marked))
        found.add_attempt([form, *map(row.cell, identity)], codes)
