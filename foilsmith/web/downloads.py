"""Downloads, for pages and the API alike. Each file is written by a child process."""

import io
import re
import string
from collections.abc import Sequence
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

from flask import Response, send_file, url_for
from pydantic import Field

from foilsmith.core.errors import InputError
from foilsmith.formats.papers import PaperFormat
from foilsmith.formats.questions import FORMATS, Format, WriteResult
from foilsmith.storage import banks, exports
from foilsmith.storage.database import Database
from foilsmith.storage.exports import Export
from foilsmith.storage.tables import QuestionState
from foilsmith.storage.tokens import digest
from foilsmith.tasks import exchange
from foilsmith.web import context
from foilsmith.web.errors import DetailedError
from foilsmith.web.inputs import DownloadRequest, Narrowing, Text
from foilsmith.web.subprocesses import on_store

_MAX_REASONS = 100
_MAX_NOTE_CHARS = 1000  # in a header, where a proxy has little room
_HEADER_CHARS = " " + string.punctuation.replace("%", "")


class ExportRequest(DownloadRequest, Narrowing):
    states: list[QuestionState] = Field(default=[QuestionState.APPROVED], min_length=1)
    topic: Text | None = Field(default=None, description="Empty for the questions that have no topic.")
    topics: list[Text] = Field(default=[], max_length=1000, description="Any of several.")
    only_new: bool = Field(
        default=False, description="Only those not exported in this format since they were last edited."
    )


class PartialExportError(DetailedError):
    """The file would lack something, or holds something doubtful, and the user has not agreed to that."""


def export_bank(
    bank_id: int, asked: ExportRequest, key: str | None, *, ask_about_notes: bool = False
) -> Response:
    """A request that is repeated with its key gets the export that the first one made."""
    wanted = exchange.BankExport(
        bank_id,
        asked.format,
        asked.states,
        asked.topics if asked.topic is None else [asked.topic, *asked.topics],
        asked.only_new,
        asked.narrowing(),
    )
    request_key = digest(key + asked.model_dump_json()) if key else None
    export = on_store(_export_bank, wanted, asked, ask_about_notes, context.author(), request_key)
    response = stored_export(bank_id, export.id)
    response.headers["Content-Location"] = url_for(
        "api.download_export", bank_id=bank_id, export_id=export.id
    )
    return response


def _export_bank(
    database: Database,
    wanted: exchange.BankExport,
    asked: DownloadRequest,
    ask_about_notes: bool,
    author: str,
    request_key: str | None,
) -> Export:
    with TemporaryFile() as file:
        try:
            written = exchange.write_bank(database, wanted, file)
            _require_whole(written.result, asked, ask_about_notes)
        except InputError:
            # The first of two such requests may have taken all that was new.
            with database.read() as session:
                if earlier := exports.find_repeated(session, wanted.bank_id, author, request_key):
                    return earlier
            raise
        return written.store(database, file, author, request_key)


def stored_export(bank_id: int, export_id: int) -> Response:
    with context.database().read() as session:
        title = banks.get_bank(session, bank_id).name
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        export = exports.copy_export(context.database(), bank_id, export_id, file)
        response = attachment(
            file, title, FORMATS[export.format], export.written, export.refused, export.notes
        )
        on_failure.pop_all()  # the response closes it
    return response


def export_job(job_id: int, asked: DownloadRequest, *, ask_about_notes: bool = False) -> Response:
    title = f"Quiz {job_id}"
    file, result = on_store(_export_job, job_id, title, asked, ask_about_notes)
    return attachment(file, title, FORMATS[asked.format], result.written, len(result.refused), result.notes)


def _export_job(
    database: Database, job_id: int, title: str, asked: DownloadRequest, ask_about_notes: bool
) -> tuple[io.BytesIO, WriteResult]:
    result = exchange.export_job(database, job_id, file := io.BytesIO(), asked.format, title)
    _require_whole(result, asked, ask_about_notes)
    return file, result


def _require_whole(result: WriteResult, asked: DownloadRequest, ask_about_notes: bool) -> None:
    """A download has no place to tell a person what it lacks, so that is said first."""
    reasons = [str(refusal) for refusal in result.refused[:_MAX_REASONS]]
    if len(result.refused) > _MAX_REASONS:
        reasons.append(f"And {len(result.refused) - _MAX_REASONS:,} more.")
    label = FORMATS[asked.format].label
    if not result.written:
        raise DetailedError(f"{label} can carry none of these questions. Choose another format.", reasons)
    if asked.allow_partial:
        return
    if result.refused:
        total = result.written + len(result.refused)
        message = f"{label} cannot carry {len(result.refused):,} of the {total:,} questions."
        raise PartialExportError(message, [*reasons, *result.notes])
    if result.notes and ask_about_notes:
        raise PartialExportError(f"{label} carries every question, but note this.", result.notes)


def attachment(
    file: IO[bytes],
    title: str,
    format: Format | PaperFormat,
    written: int,
    refused: int,
    notes: Sequence[str],
) -> Response:
    name = (re.sub(r"\W+", "-", title).strip("-")[:80] or "questions") + format.suffix
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    response = send_file(file, format.media_type, as_attachment=True, download_name=name)
    response.content_length = size
    response.headers.update({"Questions-Written": str(written), "Questions-Refused": str(refused)})
    response.headers.setlist("Questions-Note", [_header_text(note) for note in notes])
    return response


def _header_text(note: str) -> str:
    text = quote(note, _HEADER_CHARS)
    return text if len(text) <= _MAX_NOTE_CHARS else text[:_MAX_NOTE_CHARS].rpartition(" ")[0] + " ..."
