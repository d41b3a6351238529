"""Exams, for pages and the API alike. Drawing and typesetting run in a child process."""

import io

from flask import Response

from foilsmith.core.exams import Cell, ExamSpec
from foilsmith.core.jobs import GenerateSpec
from foilsmith.formats.blueprints import read_blueprint
from foilsmith.formats.papers import FORM_FORMATS, FormExport
from foilsmith.formats.questions import WriteResult
from foilsmith.storage.database import Database
from foilsmith.storage.exams import get_exam
from foilsmith.storage.tables import Job
from foilsmith.storage.tokens import digest
from foilsmith.tasks import exam_forms, exams
from foilsmith.tasks.exams import ShortfallError
from foilsmith.tasks.refusals import refuse_if_hopeless
from foilsmith.web import context
from foilsmith.web.downloads import attachment
from foilsmith.web.errors import DetailedError
from foilsmith.web.files import File
from foilsmith.web.subprocesses import on_store, on_uploads, reading


class ShortBankError(DetailedError):
    def __init__(self, shortfall: ShortfallError) -> None:
        super().__init__(shortfall.headline, [*map(str, shortfall.gaps)])
        self.shortfall = shortfall


class NotesError(DetailedError):
    """A download has no place for notes, so a person reads them first."""


def blueprint_of(file: File) -> tuple[Cell, ...]:
    return on_uploads(_blueprint_of, file)


def _blueprint_of(_database: Database, file: File) -> tuple[Cell, ...]:
    with reading(file.name, len(file.data)):
        return read_blueprint(*file)


def create(bank_id: int, spec: ExamSpec) -> exams.Drawn:
    try:
        return on_store(exams.create_exam, bank_id, spec, context.author())
    except ShortfallError as shortfall:
        raise ShortBankError(shortfall) from None


def replenish(bank_id: int, spec: ExamSpec, key: str | None) -> list[Job]:
    """A job for each cell that falls short, or none at all if one is refused."""
    wanted, queue = on_store(_lacking, bank_id, spec), context.queue()
    with context.database().read() as session:
        for job in wanted:
            refuse_if_hopeless(session, job, queue.settings)
    return [
        queue.submit(job, context.author(), key and digest(key + job.model_dump_json())) for job in wanted
    ]


def _lacking(database: Database, bank_id: int, spec: ExamSpec) -> list[GenerateSpec]:
    try:
        exams.draw(database, bank_id, spec)
    except ShortfallError as shortfall:
        return shortfall.jobs
    return []


def swap(exam_id: int, question_id: int) -> int:
    """Returns the new question's id."""
    return on_store(exams.swap_question, exam_id, question_id).id


def export(exam_id: int, wanted: FormExport, *, ask_about_notes: bool = False) -> Response:
    with context.database().read() as session:
        title = f"{get_exam(session, exam_id).name[:60]} {wanted.form.upper()}{' key' * wanted.key}"
    file, result = on_store(_export, exam_id, wanted, ask_about_notes)
    return attachment(file, title, FORM_FORMATS[wanted.format], result.written, 0, result.notes)


def _export(
    database: Database, exam_id: int, wanted: FormExport, ask_about_notes: bool
) -> tuple[io.BytesIO, WriteResult]:
    def accept(result: WriteResult) -> None:
        if ask_about_notes and result.notes:
            raise NotesError("Note this, then press the button again to download.", result.notes)

    return (file := io.BytesIO()), exam_forms.export_form(database, exam_id, wanted, file, accept)
