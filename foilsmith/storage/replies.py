"""A chat model's replies to a job, kept so that a retried chunk pays for none of them twice."""

from typing import NamedTuple

from sqlmodel import Field, Session, SQLModel, col, func, select, update

from foilsmith.storage.tables import _owner


class StoredReply(SQLModel, table=True):
    __tablename__ = "chat_reply"

    job_id: int = _owner("job", primary_key=True)
    request: str = Field(primary_key=True)  # a digest of the model, the prompt and the schema
    text: str
    tokens: int  # read and written


class Usage(NamedTuple):
    calls: int
    tokens: int


def job_usage(session: Session, job_id: int) -> Usage:
    query = select(func.count(), func.coalesce(func.sum(StoredReply.tokens), 0))
    return Usage(*session.exec(query.where(StoredReply.job_id == job_id)).one())


def forget_texts(session: Session, job_id: int) -> None:
    """For a job that cannot be retried any more. Its replies quote its sources; their counts stay."""
    session.exec(update(StoredReply).where(col(StoredReply.job_id) == job_id).values(text=""))
