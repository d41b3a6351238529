"""Banks, their sources and their files."""

from typing import Any

from flask import url_for
from pydantic import Field

from foilsmith.core.jobs import Id
from foilsmith.formats.questions import FORMATS
from foilsmith.storage import banks, exports, sources
from foilsmith.storage.tables import QuestionState
from foilsmith.web import downloads, files
from foilsmith.web.access import administrators_only, takes_uploads
from foilsmith.web.api.jobs import Submission
from foilsmith.web.api.routing import Upload, route, stream
from foilsmith.web.api.shapes import NO_CONTENT, Output, PageOf, Time, present, present_list
from foilsmith.web.context import database
from foilsmith.web.downloads import ExportRequest
from foilsmith.web.inputs import ImportRequest, Input, Named, NewBank, Paging, TargetChange


class Stock(Output):
    target: int | None
    counts: dict[QuestionState, int]
    missing: int = Field(description="The target less the drafts and approved questions.")


class TopicStock(Stock):
    topic: str


class Bank(Stock):
    id: int
    name: str
    shared: bool = Field(description="Open to every account, and not to its members alone.")
    created_at: Time
    topics: list[TopicStock]


class Source(Output):
    id: int
    name: str
    words: int
    warnings: list[str]
    created_at: Time


class ImportReport(Output):
    added: int
    repeats: int = Field(description="Already in the bank, or twice in the file.")
    revised: list[str] = Field(description="The ids of the bank's questions that got a new version.")
    reopened: list[str] = Field(description="Those of them that were approved, and are now drafts.")
    errors: list[str] = Field(description="Bad rows.")
    skipped: list[str] = Field(description="Items that are not single-answer multiple choice.")
    notes: list[str] = Field(description="About questions that went in, such as a part that was lost.")


class Export(Output):
    id: int
    format: str
    selection: str = Field(description="Which questions were asked for, in words.")
    written: int
    refused: int
    notes: list[str] = Field(description="Questions whose key is in doubt, and what the format left out.")
    size: int = Field(description="In bytes.")
    author: str
    created_at: Time


class FileFormat(Output):
    label: str
    suffix: str
    media_type: str
    readable: bool


class FileFormats(Output):
    formats: dict[str, FileFormat]


class SourceUpload(Input):
    file: Upload
    bank_id: Id | None = None


class QuestionUpload(ImportRequest):
    file: Upload


def _bank(bank_id: int) -> Bank:
    with database().read() as session:
        status = banks.bank_status(session, bank_id)
    counted = {"counts": status.overall.counts, "missing": status.missing, "topics": status.topics}
    return Bank.model_validate(status.bank.model_dump() | counted)


@route("GET", "/banks", PageOf[Bank])
def list_banks(query: Paging) -> dict[str, Any]:
    """List banks."""
    with database().read() as session:
        rows = banks.list_banks(session)
    return present_list(rows, lambda bank: bank.id, query, lambda bank: _bank(bank.id))


@route("POST", "/banks", Bank, 201)
def create_bank(json: NewBank) -> tuple[Bank, int, dict[str, str]]:
    """Create a bank."""
    with database().write() as session:
        bank = banks.create_bank(session, json.name)
        banks.set_target(session, bank.id, json.target)
    return _bank(bank.id), 201, {"Location": url_for("api.get_bank", bank_id=bank.id)}


@route("GET", "/banks/<int:bank_id>", Bank)
def get_bank(bank_id: int) -> Bank:
    """Count a bank's questions by state and topic, against its targets."""
    return _bank(bank_id)


@route("PATCH", "/banks/<int:bank_id>", Bank)
def rename_bank(bank_id: int, json: Named) -> Bank:
    """Rename a bank."""
    with database().write() as session:
        banks.rename_bank(session, bank_id, json.name)
    return _bank(bank_id)


@route("DELETE", "/banks/<int:bank_id>", status=204)
@administrators_only
def delete_bank(bank_id: int) -> tuple[str, int]:
    """Delete a bank with its questions, jobs, schedules and unshared sources. Administrators only."""
    with database().write() as session:
        banks.delete_bank(session, bank_id)
    return NO_CONTENT


@route("PUT", "/banks/<int:bank_id>/target", Bank)
def set_target(bank_id: int, json: TargetChange) -> Bank:
    """Set the overall target, or a topic's."""
    with database().write() as session:
        banks.set_target(session, bank_id, json.target, json.topic)
    return _bank(bank_id)


@route("POST", "/sources", Source, 201)
@takes_uploads
def upload_source(form: SourceUpload) -> tuple[Source, int]:
    """Upload a document, into a bank or for jobs to name. The same file again gives the same source."""
    [source] = files.store_sources(files.chosen([form.file]), form.bank_id)
    return Source.model_validate(source), 201


@route("GET", "/banks/<int:bank_id>/sources", PageOf[Source])
def list_sources(bank_id: int, query: Paging) -> dict[str, Any]:
    """List a bank's sources."""
    with database().read() as session:
        rows = sources.list_sources(session, banks.get_bank(session, bank_id).id)
    return present_list(rows, lambda source: source.id, query, Source.model_validate)


@route("DELETE", "/banks/<int:bank_id>/sources/<int:source_id>", status=204)
def remove_source(bank_id: int, source_id: int) -> tuple[str, int]:
    """Stop making a bank's questions from a source. Those made already stay."""
    with database().write() as session:
        sources.detach_source(session, bank_id, source_id)
    return NO_CONTENT


@route("POST", "/banks/<int:bank_id>/imports", ImportReport)
@takes_uploads
def import_questions(bank_id: int, form: QuestionUpload) -> ImportReport:
    """Add a file's questions to a bank. The same file again adds nothing."""
    return ImportReport.model_validate(files.import_file(bank_id, form.file, form.format, form.approve))


@route("POST", "/banks/<int:bank_id>/exports")
def export_bank(bank_id: int, json: ExportRequest, headers: Submission) -> None:
    """Download a bank's questions as a file, which is kept. Its approved ones are no longer new."""
    stream(downloads.export_bank(bank_id, json, headers.key))


@route("GET", "/banks/<int:bank_id>/exports", PageOf[Export])
def list_exports(bank_id: int, query: Paging) -> dict[str, Any]:
    """List a bank's exports, the newest first."""
    with database().read() as session:
        page = exports.list_exports(session, banks.get_bank(session, bank_id).id, query.after, query.limit)
    return present(page, Export.model_validate)


@route("GET", "/banks/<int:bank_id>/exports/<int:export_id>")
def download_export(bank_id: int, export_id: int) -> None:
    """Download an export again, as it was made."""
    stream(downloads.stored_export(bank_id, export_id))


@route("DELETE", "/banks/<int:bank_id>/exports/<int:export_id>", status=204)
def delete_export(bank_id: int, export_id: int) -> tuple[str, int]:
    """Delete an export. Its questions still count as exported."""
    with database().write() as session:
        exports.delete_export(session, bank_id, export_id)
    return NO_CONTENT


@route("GET", "/formats", FileFormats)
def list_formats() -> FileFormats:
    """List the formats of question files."""
    return FileFormats.model_validate({"formats": FORMATS})
