"""Uploads and downloads, for pages and the API alike."""

import re
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import BinaryIO

from flask import Response, send_file
from werkzeug.datastructures import FileStorage

from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import MAX_NAME_LENGTH
from foilsmith.formats import corpora
from foilsmith.formats.documents import read_document
from foilsmith.formats.questions import FORMATS, ReadResult, WriteResult, read_questions
from foilsmith.storage import banks, sources, texts
from foilsmith.storage.tables import Source
from foilsmith.tasks import exchange
from foilsmith.web import context
from foilsmith.web.errors import DetailedError
from foilsmith.web.inputs import DownloadRequest, ExportRequest

MAX_DETAILS = 100
_WARNINGS = 10

# One at a time: the PDF library is not thread-safe, and each reader holds a whole file in memory.
_reading = threading.Lock()


class PartialExportError(DetailedError):
    """The format cannot carry everything, and the user has not agreed to go without it."""


def file_name(upload: FileStorage) -> str:
    """A label only: nothing is ever saved under it."""
    name = re.split(r"[/\\]", upload.filename or "")[-1]
    return "".join(filter(str.isprintable, name)).strip()[-MAX_NAME_LENGTH:] or "upload"


def read_text(name: str, data: bytes) -> Document:
    with _reading:
        return read_document(name, data)


def read_documents(uploads: Sequence[FileStorage]) -> list[Document]:
    # A file box that was left empty still sends a part, with no name.
    return [read_text(file_name(upload), upload.read()) for upload in uploads if upload.filename]


def store_sources(documents: Sequence[Document], bank_id: int | None) -> list[Source]:
    if not documents:
        raise InputError("Choose at least one document.")
    with context.database().write() as session:
        return [sources.add_source(session, document, bank_id) for document in documents]


def store_text(upload: FileStorage) -> int:
    with _reading:
        text = corpora.read_text(file_name(upload), upload.read())
        new = texts.NewText(text, corpora.count_words(text))
    with context.database().write() as session:
        return texts.add_text(session, new)


@dataclass(frozen=True)
class ImportReport:
    added: int
    repeats: int
    errors: list[str]
    skipped: list[str]


def read_question_file(
    upload: FileStorage | None, format: str | None, unfinished: bool = False, several_keys: bool = False
) -> ReadResult:
    if upload is None or not upload.filename:
        raise InputError("Choose a file of questions.")
    with _reading:
        result = read_questions(file_name(upload), upload.read(), format, unfinished, several_keys)
    if not result.questions:
        faults = [str(fault) for fault in (*result.errors, *result.skipped)[:MAX_DETAILS]]
        raise DetailedError(f"{file_name(upload)} has no multiple-choice question that can be used.", faults)
    return result


def store_questions(
    upload: FileStorage | None, unfinished: bool, several_keys: bool = False
) -> tuple[int, list[str]]:
    """Returns the set's id, and warnings for its job of what was not read."""
    result = read_question_file(upload, None, unfinished, several_keys)
    assert upload is not None
    name, faults = file_name(upload), (*result.errors, *result.skipped)
    warnings = [
        f"{name}, {fault}{'' if fault.question_kept else '; left out'}." for fault in faults[:_WARNINGS]
    ]
    if len(faults) > _WARNINGS:
        warnings.append(f"{name} has {len(faults) - _WARNINGS:,} more such entries.")
    with context.database().write() as session:
        return sources.add_question_set(session, name, result.questions), warnings


def import_file(bank_id: int, upload: FileStorage | None, format: str | None, approve: bool) -> ImportReport:
    with context.database().read() as session:
        banks.get_bank(session, bank_id)
    result = read_question_file(upload, format)
    imported = exchange.import_questions(context.database(), bank_id, result.questions, approve)
    return ImportReport(
        imported.added, imported.repeats, [*map(str, result.errors)], [*map(str, result.skipped)]
    )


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
