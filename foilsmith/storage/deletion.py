"""Deleting jobs and uploads for good. Neither takes anything from a bank or from a trained model."""

from collections.abc import Sequence
from typing import TypeVar

from sqlmodel import Session, col, delete, select, update

from foilsmith.core.jobs import MAX_ID
from foilsmith.storage import uploads
from foilsmith.storage.accounts import acting
from foilsmith.storage.database import advisory_lock, find, mark_erased, missing, require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.members import Right
from foilsmith.storage.permissions import may
from foilsmith.storage.tables import (
    Bank,
    BankSource,
    Job,
    ModelVersion,
    Schedule,
    Source,
    StoredQuestion,
    TrainedModel,
    Upload,
)
from foilsmith.storage.uploads import UploadOwner

Work = TypeVar("Work", Job, Schedule)


def delete_job(session: Session, job_id: int) -> None:
    """With what it made outside a bank, and the uploads that nothing else uses. It stops if running."""
    _delete_jobs(session, [require(session, Job, job_id, lock=True)])


def _delete_jobs(session: Session, jobs: Sequence[Job]) -> None:
    advisory_lock(session)
    loose = 0
    for job in jobs:
        made, in_bank = col(StoredQuestion.job_id) == job.id, col(StoredQuestion.bank_id).is_not(None)
        session.exec(update(StoredQuestion).where(made, in_bank).values(job_id=None))
        loose += session.exec(delete(StoredQuestion).where(made)).rowcount
        session.exec(delete(Job).where(col(Job.id) == job.id))
    mark_erased(session, questions=bool(loose))
    uploads.delete_unused(session)


def delete_upload(session: Session, table: type[Upload], upload_id: int) -> int:
    """Deletes the jobs and schedules that use it too, and returns how many jobs.

    An editor deletes their own copy. If someone else sent the same file it stays theirs, and nothing says so.
    """
    account = acting(session)
    editor = account if account and not account.is_administrator else None
    owners = uploads.owners_of(table, upload_id)
    deleted_owners = (*owners, col(UploadOwner.account_id) == editor.id) if editor else owners
    if session.exec(select(table.id).where(table.id == min(upload_id, MAX_ID))).first() is None:
        raise missing(str(table.__tablename__), upload_id)
    schedules, jobs = _using(session, Schedule, table, upload_id), _using(session, Job, table, upload_id)
    advisory_lock(session)
    if table is Source:
        _refuse_if_banked(session, upload_id)
    _refuse_if_learnt(session, jobs)
    for schedule in schedules:
        session.delete(schedule)
    session.exec(delete(UploadOwner).where(*deleted_owners))
    if session.exec(select(UploadOwner).where(*owners)).first() is None:
        session.exec(update(table).where(col(table.id) == upload_id).values(held_until=None))
    _delete_jobs(session, jobs)
    return len(jobs)


def _has_right(session: Session, right: Right, row: Bank | Job | Schedule) -> bool:
    account = acting(session)
    return account is None or may(session, account, right, type(row), row.id)


def _using(session: Session, kind: type[Work], table: type[Upload], upload_id: int) -> list[Work]:
    """The jobs or schedules that name an upload and are this person's to delete, locked."""
    account, found = acting(session), []
    for row in session.exec(select(kind).order_by(col(kind.id))).all():
        if upload_id in uploads.named_in([row.spec, getattr(row, "plan", {})])[table]:
            # Their own, even if it borrowed from a bank that they have since left.
            own = account and row.private and row.author == account.name
            if own or _has_right(session, Right.EDIT, row):
                found.append(find(session, kind, row.id, lock=True))
    return [row for row in found if row]


def _refuse_if_banked(session: Session, source_id: int) -> None:
    for table, cause in (
        (BankSource, "has this document as a source. Remove it there first."),
        (StoredQuestion, "has questions that quote this document, so it is deleted with that bank."),
    ):
        holding = select(table.bank_id).where(table.source_id == source_id)
        for bank in session.exec(select(Bank).where(col(Bank.id).in_(holding))):
            if _has_right(session, Right.VIEW, bank):
                raise ConflictError(f'The bank "{bank.name}" {cause}')


def _refuse_if_learnt(session: Session, jobs: Sequence[Job]) -> None:
    made = select(TrainedModel).join(ModelVersion).where(col(ModelVersion.job_id).in_([j.id for j in jobs]))
    if model := session.exec(made).first():
        raise ConflictError(
            f'The model "{model.name}" was trained on this file, and keeps what it learnt from. '
            "An administrator must delete the model first."
        )
