"""Uploads as the people who sent them know them: by name, and by what uses them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import literal, null
from sqlmodel import Session, col, select

from foilsmith.storage import uploads
from foilsmith.storage.accounts import acting
from foilsmith.storage.paging import PAGE_SIZE, Page, paginate
from foilsmith.storage.tables import (
    Bank,
    BankSource,
    Job,
    ModelVersion,
    QuestionSet,
    Source,
    StoredText,
    TrainedModel,
    Upload,
)
from foilsmith.storage.uploads import UploadOwner

_NAMES_SHOWN = 2


class DocumentKind(StrEnum):
    SOURCE = "source"
    QUESTIONS = "questions"
    TEXT = "text"

    @property
    def table(self) -> type[Upload]:
        tables: dict[str, type[Upload]] = {"source": Source, "questions": QuestionSet, "text": StoredText}
        return tables[self]


@dataclass(frozen=True)
class StoredDocument:
    id: int
    name: str
    words: int | None
    job_ids: list[int]
    banks: list[str]


def list_documents(
    session: Session, kind: DocumentKind, after: int | None = None, limit: int = PAGE_SIZE
) -> Page[Any]:
    """`StoredDocument`s, the newest first: an editor's own, or else everyone's."""
    table, account = kind.table, acting(session)
    name, words = getattr(table, "name", literal("Corpus or tags")), getattr(table, "words", null())
    query: Any = select(col(table.id), name.label("name"), words.label("words"))
    if account and not account.is_administrator:
        own = select(UploadOwner).where(
            *uploads.owners_of(table, table.id), UploadOwner.account_id == account.id
        )
        query = query.where(own.exists())
    elif table is QuestionSet:  # a trained model's own copies go with the model
        for column in (TrainedModel.held_out_set_id, ModelVersion.training_set_id):
            query = query.where(col(table.id).not_in(select(column)))
    page = paginate(session, query, col(table.id), after, limit, newest_first=True)
    job_ids, banks = defaultdict(list), defaultdict(list)
    for job_id, spec in session.exec(select(Job.id, Job.spec).order_by(col(Job.id))):
        for upload_id in uploads.named_in(spec)[table]:
            job_ids[upload_id].append(job_id)
    if table is Source:
        links = select(BankSource.source_id, Bank.name).join(Bank).order_by(Bank.name)
        for source_id, bank in session.exec(
            links.where(col(BankSource.source_id).in_(r.id for r in page.items))
        ):
            banks[source_id].append(bank)
    items: Any = [StoredDocument(r.id, r.name, r.words, job_ids[r.id], banks[r.id]) for r in page.items]
    return Page(items, page.next_cursor)


def file_names(session: Session, jobs: Sequence[Job]) -> dict[int, str]:
    """The files that each job was given, in a line: "cells.pdf, genes.pdf and 3 more"."""
    named = {job.id: uploads.named_in(job.spec) for job in jobs}
    files = {
        job_id: [(table, each) for table in (QuestionSet, Source) for each in sorted(ids[table])]
        for job_id, ids in named.items()
    }
    shown = {file for each in files.values() for file in each[:_NAMES_SHOWN]}
    names: dict[tuple[type[Upload], int], str] = {}
    for table in (QuestionSet, Source):
        query = select(table.id, table.name).where(col(table.id).in_([n for t, n in shown if t is table]))
        names |= {(table, upload_id): name for upload_id, name in session.exec(query)}
    return {
        job_id: ", ".join(names[file] for file in each[:_NAMES_SHOWN] if file in names)
        + (f" and {len(each) - _NAMES_SHOWN:,} more" if len(each) > _NAMES_SHOWN else "")
        for job_id, each in files.items()
    }
