"""Uploads, for pages and the API alike. Each is read and stored by a child process."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import BinaryIO, NamedTuple

from flask import Response, request, send_file
from werkzeug.datastructures import FileStorage

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import MAX_NAME_LENGTH
from foilsmith.formats import corpora
from foilsmith.formats.documents import read_document
from foilsmith.formats.questions import FORMATS, ReadResult, WriteResult, read_questions
from foilsmith.storage import banks, sources, texts
from foilsmith.storage.database import Database
from foilsmith.storage.tables import Source
from foilsmith.tasks import exchange
from foilsmith.web import context
from foilsmith.web.errors import DetailedError
from foilsmith.web.inputs import DownloadRequest, ExportRequest
from foilsmith.web.subprocesses import on_uploads, reading

MAX_DETAILS = 100
_WARNINGS = 10


class PartialExportError(DetailedError):
    """The format cannot carry everything, and the user has not agreed to go without it."""


class File(NamedTuple):
    name: str
    data: bytes


@dataclass(frozen=True)
class Faults:
    """What a question file holds besides whole questions."""

    errors: list[str]
    skipped: list[str]
    notes: list[str]  # about questions that were read

    @classmethod
    def of(cls, result: ReadResult) -> "Faults":
        skipped = [str(fault) for fault in result.skipped if not fault.question_kept]
        notes = [str(fault) for fault in result.skipped if fault.question_kept]
        return cls([*map(str, result.errors)], skipped, notes)


@dataclass(frozen=True)
class StoredSet(Faults):
    id: int
    questions: int


@dataclass(frozen=True)
class ImportReport(Faults, exchange.Imported):
    pass


def file_name(upload: FileStorage) -> str:
    """A label only: nothing is ever saved under it."""
    name = re.split(r"[/\\]", upload.filename or "")[-1]
    return "".join(filter(str.isprintable, name)).strip()[-MAX_NAME_LENGTH:] or "upload"


def _file(upload: FileStorage) -> File:
    return File(file_name(upload), upload.read())


def chosen(uploads: Sequence[FileStorage]) -> list[File]:
    # A file box that was left empty still sends a part, with no name.
    return [_file(upload) for upload in uploads if upload.filename]


def store_sources(documents: Sequence[File], bank_id: int | None) -> list[Source]:
    """All of them, or none."""
    if not documents:
        raise InputError("Choose at least one document.")
    return on_uploads(_store_sources, documents, bank_id)


def _store_sources(database: Database, files: Sequence[File], bank_id: int | None) -> list[Source]:
    documents = []
    for file in files:
        with reading(file.name, len(file.data)):
            documents.append(read_document(*file))
    with database.write() as session:
        return [sources.add_source(session, document, bank_id) for document in documents]


def store_text(upload: FileStorage) -> int:
    return on_uploads(_store_text, _file(upload))


def _store_text(database: Database, file: File) -> int:
    with reading(file.name, len(file.data)):
        text = corpora.read_text(*file)
        new = texts.NewText(text, corpora.count_words(text))
    with database.write() as session:
        return texts.add_text(session, new)


def _question_file(upload: FileStorage | None) -> File:
    if upload is None or not upload.filename:
        raise InputError("Choose a file of questions.")
    if len(request.files.getlist("file")) > 1:
        raise InputError("Send one file of questions at a time.")
    return _file(upload)


def _read_questions(
    file: File, format: str | None, unfinished: bool = False, several_keys: bool = False
) -> ReadResult:
    with reading(file.name, len(file.data)):
        result = read_questions(*file, format, unfinished, several_keys)
        if not result.questions:
            faults = [str(fault) for fault in (*result.errors, *result.skipped)[:MAX_DETAILS]]
            raise DetailedError(f"{file.name} has no multiple-choice question that can be used.", faults)
    return result


def read_question_file(
    upload: FileStorage, format: str | None, unfinished: bool, several: bool
) -> ReadResult:
    return on_uploads(_read_for_api, _question_file(upload), format, unfinished, several)


def _read_for_api(_: Database, file: File, format: str | None, unfinished: bool, several: bool) -> ReadResult:
    return _read_questions(file, format, unfinished, several)


def store_question_set(
    upload: FileStorage | None, format: str | None, unfinished: bool, several_keys: bool
) -> StoredSet:
    return on_uploads(_store_question_set, _question_file(upload), format, unfinished, several_keys)


def _store_question_set(
    database: Database, file: File, format: str | None, unfinished: bool, several_keys: bool
) -> StoredSet:
    result = _read_questions(file, format, unfinished, several_keys)
    with database.write() as session:
        set_id = sources.add_question_set(session, file.name, result.questions)
    return StoredSet(id=set_id, questions=len(result.questions), **vars(Faults.of(result)))


def store_questions(
    upload: FileStorage | None, unfinished: bool, several_keys: bool = False
) -> tuple[int, list[str]]:
    """Returns the set's id, and warnings for its job of what was not read."""
    stored = store_question_set(upload, None, unfinished, several_keys)
    assert upload is not None
    name = file_name(upload)
    faults = [*(f"{fault}; left out" for fault in (*stored.errors, *stored.skipped)), *stored.notes]
    warnings = [f"{name}, {fault}." for fault in faults[:_WARNINGS]]
    if len(faults) > _WARNINGS:
        warnings.append(f"{name} has {len(faults) - _WARNINGS:,} more such entries.")
    return stored.id, warnings


def import_file(bank_id: int, upload: FileStorage | None, format: str | None, approve: bool) -> ImportReport:
    with context.database().read() as session:
        banks.get_bank(session, bank_id)
    return on_uploads(_import_file, bank_id, _question_file(upload), format, approve)


def _import_file(
    database: Database, bank_id: int, file: File, format: str | None, approve: bool
) -> ImportReport:
    result = _read_questions(file, format)
    imported = exchange.import_questions(database, bank_id, result.questions, approve)
    return ImportReport(**vars(imported), **vars(Faults.of(result)))


def export_bank(bank_id: int, wanted: ExportRequest, *, ask_about_notes: bool = False) -> Response:
    database = context.database()
    with database.read() as session:
        title = banks.get_bank(session, bank_id).name

    def write(out: BinaryIO) -> WriteResult:
        exported = exchange.export_bank(
            database,
            bank_id,
            out,
            wanted.format,
            states=wanted.states,
            topic=wanted.topic,
            only_new=wanted.only_new,
        )
        _require_whole(exported.result, wanted, ask_about_notes)
        exported.mark(database)
        return exported.result

    return _download(title, wanted.format, write)


def export_job(job_id: int, wanted: DownloadRequest, *, ask_about_notes: bool = False) -> Response:
    title = f"Quiz {job_id}"

    def write(out: BinaryIO) -> WriteResult:
        result = exchange.export_job(context.database(), job_id, out, wanted.format, title)
        _require_whole(result, wanted, ask_about_notes)
        return result

    return _download(title, wanted.format, write)


def _require_whole(result: WriteResult, wanted: DownloadRequest, ask_about_notes: bool) -> None:
    """A download has no place to tell a person what it lacks, so that is said first."""
    reasons = [str(refusal) for refusal in result.refused[:MAX_DETAILS]]
    if len(result.refused) > MAX_DETAILS:
        reasons.append(f"And {len(result.refused) - MAX_DETAILS:,} more.")
    label = FORMATS[wanted.format].label
    if not result.written:
        raise DetailedError(f"{label} can carry none of these questions. Choose another format.", reasons)
    if wanted.allow_partial:
        return
    if result.refused:
        total = result.written + len(result.refused)
        message = f"{label} cannot carry {len(result.refused):,} of the {total:,} questions."
        raise PartialExportError(message, [*reasons, *result.notes])
    if result.notes and ask_about_notes:
        raise PartialExportError(
            f"{label} carries every question, but not all that goes with it.", result.notes
        )


def _download(title: str, format: str, write: Callable[[BinaryIO], WriteResult]) -> Response:
    name = (re.sub(r"\W+", "-", title).strip("-")[:80] or "questions") + FORMATS[format].suffix
    with ExitStack() as on_failure:
        out = on_failure.enter_context(TemporaryFile())
        result = write(out)
        size = out.tell()
        out.seek(0)
        response = send_file(out, FORMATS[format].media_type, as_attachment=True, download_name=name)
        on_failure.pop_all()  # the response closes it
    response.content_length = size
    response.headers.update(
        {"Questions-Written": str(result.written), "Questions-Refused": str(len(result.refused))}
    )
    response.headers.setlist("Questions-Note", result.notes)
    return response
