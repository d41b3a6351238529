"""Analysing the stored answers of an exam or a bank, and reporting on them."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlmodel import Session

from foilsmith.core.estimates import Estimate
from foilsmith.core.item_statistics import SMALL_CLASS, ItemRule, ItemStatistics, ScoreStatistics
from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Flag, Question
from foilsmith.storage import exams, item_statistics, responses
from foilsmith.storage.database import Database, require
from foilsmith.storage.responses import ResponseImport, StoredAnalysis
from foilsmith.storage.tables import Bank

TOO_SMALL = (
    f"With fewer than {SMALL_CLASS} students, the class is too small to tell good questions from bad ones "
    "with any certainty. Only the plainest faults are flagged, so a question with no flag may still have one."
)


class Scope(NamedTuple):
    """One exam of a bank, or all of the bank."""

    bank_id: int
    exam_id: int | None = None


def stored_analysis(session: Session, scope: Scope) -> StoredAnalysis | None:
    """None if no analysis is of just the imports that there are now."""
    ids = [each.id for each in responses.list_imports(session, *scope)]
    # An exam that has all of its bank's results shares the bank's analysis.
    found = (responses.find_analysis(session, scope.bank_id, exam_id) for exam_id in {scope.exam_id, None})
    return next((stored for stored in found if stored and stored.import_ids == ids), None)


def current_analysis(database: Database, scope: Scope) -> StoredAnalysis:
    """Analyses the answers unless that has been done. Nobody is kept from writing meanwhile."""
    with database.read() as session:
        if stored := stored_analysis(session, scope):
            return stored
        stored = _analysed(session, scope, responses.list_imports(session, *scope))
    with database.write() as session:
        require(session, Bank, scope.bank_id, lock=True)
        # If the imports have changed, whoever changed them analyses them.
        if stored.import_ids == [each.id for each in responses.list_imports(session, *scope)]:
            responses.store_analysis(session, stored)
    return stored


def _analysed(session: Session, scope: Scope, imports: Sequence[ResponseImport]) -> StoredAnalysis:
    import numpy as np  # these are slow to import

    from foilsmith.methods.exams.analysis import analyse
    from foilsmith.methods.exams.responses import Item, Responses

    attempts, sittings = [], []
    for each in imports:
        attempts += list(responses.stored_answers(session, each.id))
        # An exam is one sitting, however many files its results came in.
        sittings += [-each.exam_id if each.exam_id else each.id] * each.students
    pairs = np.frombuffer(b"".join(attempts), dtype="<i4").reshape(-1, 2)
    student = np.repeat(np.arange(len(attempts)), [len(answers) // pairs.strides[0] for answers in attempts])
    ids, item = np.unique(pairs[:, 0], return_inverse=True)
    rows = {row.id: row for row in item_statistics.answered_versions(session, scope.bank_id)}
    questions = [rows[number].question for number in ids.tolist()]
    items = [Item(tuple(question.options), question.answer_index or 0) for question in questions]
    analysis = analyse(Responses(student, item, pairs[:, 1], items, np.array(sittings, dtype=int)[student]))
    for question, statistics in zip(questions, analysis.items, strict=True):
        statistics.flags = [_in_plain_words(flag, question) for flag in statistics.flags]
    return StoredAnalysis(
        bank_id=scope.bank_id,
        exam_id=scope.exam_id,
        import_ids=[each.id for each in imports],
        version_ids=ids.tolist(),
        content=analysis.model_dump(mode="json"),
    )


def _in_plain_words(flag: Flag, question: Question) -> Flag:
    """A message is shown as it is, so the option that it quotes loses its markup."""
    option = flag.option or ""
    return flag.model_copy(
        update={"message": flag.message.replace(option, to_plain(option, question.marked))}
    )


class Entry(NamedTuple):
    """One version of a question in a report."""

    question_id: int
    question: Question
    is_current: bool  # or else the question has been edited since
    statistics: ItemStatistics

    @property
    def has_suspect_key(self) -> bool:
        return any(flag.rule == ItemRule.SUSPECT_KEY for flag in self.statistics.flags)


class Report(NamedTuple):
    students: int
    scores: ScoreStatistics | None
    entries: list[Entry]  # in the order of the exam's forms, or of the bank

    @property
    def is_too_small(self) -> bool:
        return self.students < SMALL_CLASS


def make_report(database: Database, scope: Scope) -> Report:
    current_analysis(database, Scope(scope.bank_id))
    stored = current_analysis(database, scope)
    analysis, entries = stored.analysis, []
    figures = dict(zip(stored.version_ids, analysis.items, strict=True))
    with database.read() as session:
        rows = item_statistics.answered_versions(session, scope.bank_id)
        current = item_statistics.current_version_ids(session, scope.bank_id)
        forms = exams.issued_forms(session, scope.exam_id) if scope.exam_id else {}
    printed = dict.fromkeys(item.question_id for items in forms.values() for item in items)
    ranks = {number: rank for rank, number in enumerate(printed)}
    for row in sorted(rows, key=lambda row: (ranks.get(row.question_id, 0), row.question_id, row.version)):
        if statistics := figures.get(row.id):
            if scope.exam_id and (whole := row.statistics):
                statistics.difficulty = whole.difficulty  # on the one scale of the bank
            entries.append(Entry(row.question_id, row.question, row.id in current, statistics))
    return Report(analysis.students, analysis.scores, entries)


class OptionShare(BaseModel):
    text: str
    share: float | None


class QuestionSummary(BaseModel):
    id: str = Field(description="As in the bank's files. It recurs if several wordings have results.")
    stem: str
    n: int = Field(description="The students who were shown the question.")
    facility: float | None
    discrimination: float | None
    difficulty: float | None
    options: list[OptionShare]
    flags: list[Flag]


class ReportSummary(BaseModel):
    """A report without its intervals. A figure is null where the answers do not define it."""

    students: int
    alpha: float | None
    questions: list[QuestionSummary]


def summary(report: Report) -> ReportSummary:
    questions = [
        QuestionSummary(
            id=question.id,
            stem=question.stem,
            n=figures.n,
            facility=_value(figures.facility),
            discrimination=_value(figures.discrimination),
            difficulty=_value(figures.difficulty),
            options=[OptionShare(text=each.text, share=_value(each.share)) for each in figures.options],
            flags=figures.flags,
        )
        for _, question, _, figures in report.entries
    ]
    alpha = _value(report.scores.alpha) if report.scores else None
    return ReportSummary(students=report.students, alpha=alpha, questions=questions)


def _value(estimate: Estimate | None) -> float | None:
    return estimate.value if estimate else None
