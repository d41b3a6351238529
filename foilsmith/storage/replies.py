"""A chat model's replies to a job, kept so that a retried chunk pays for none of them twice."""

import uuid
from collections.abc import Collection
from typing import NamedTuple

from sqlmodel import Field, Session, SQLModel, col, func, select, update

from foilsmith.storage.tables import _owner


class StoredReply(SQLModel, table=True):
    __tablename__ = "chat_reply"

    job_id: int = _owner("job", primary_key=True)
    request: str = Field(primary_key=True)  # a digest of the model, the prompt and the schema
    text: str  # empty if it could not be read, or has been forgotten
    tokens: int  # read and written


class Usage(NamedTuple):
    calls: int
    tokens: int


def job_usage(session: Session, job_id: int) -> Usage:
    query = select(func.count(), func.coalesce(func.sum(StoredReply.tokens), 0))
    return Usage(*session.exec(query.where(StoredReply.job_id == job_id)).one())


def forget_texts(session: Session, job_ids: Collection[int]) -> None:
    """Replies quote their sources. Their counts stay."""
    session.exec(update(StoredReply).where(col(StoredReply.job_id).in_(job_ids)).values(text=""))


def ask_again(session: Session, job_id: int) -> None:
    """For a retry: the requests whose replies are empty will be sent again. What those cost stays counted."""
    request = col(StoredReply.request)
    empty = (col(StoredReply.job_id) == job_id, col(StoredReply.text) == "", ~request.contains(" "))
    session.exec(update(StoredReply).where(*empty).values(request=request + f" {uuid.uuid4().hex}"))
