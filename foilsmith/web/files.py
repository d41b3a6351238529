"""Uploads, for pages and the API alike. Each is read and stored by a child process."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flask import request
from werkzeug.datastructures import FileStorage

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import MAX_NAME_LENGTH
from foilsmith.formats import corpora
from foilsmith.formats.documents import read_document
from foilsmith.formats.questions import ReadResult, read_questions
from foilsmith.storage import banks, sources, texts
from foilsmith.storage.database import Database
from foilsmith.storage.members import Right
from foilsmith.storage.tables import Source
from foilsmith.tasks import exchange
from foilsmith.web import access, context
from foilsmith.web.errors import DetailedError
from foilsmith.web.subprocesses import on_uploads, reading

_MAX_DETAILS = 100
_WARNINGS = 10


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
            faults = [str(fault) for fault in (*result.errors, *result.skipped)[:_MAX_DETAILS]]
            raise DetailedError(f"{file.name} has no multiple-choice question that can be used.", faults)
    return result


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
        bank = banks.get_bank(session, bank_id)
    may_approve = access.may(Right.APPROVE, bank)
    return on_uploads(
        _import_file, bank_id, _question_file(upload), format, approve, context.author(), may_approve
    )


def _import_file(
    database: Database,
    bank_id: int,
    file: File,
    format: str | None,
    approve: bool,
    author: str,
    may_approve: bool,
) -> ImportReport:
    result = _read_questions(file, format)
    imported = exchange.import_questions(
        database, bank_id, result.questions, approve, author, result.made_up_ids, may_approve
    )
    return ImportReport(**vars(imported), **vars(Faults.of(result)))
