"""Uploaded documents, question files and corpora."""

from sqlalchemy import JSON, Double
from sqlmodel import Field, SQLModel

from foilsmith.storage.tables.base import _NO_REUSE, Numbered, _owner


class Upload(Numbered):
    held_until: float | None = Field(default=None, sa_type=Double, index=True)  # see `storage.uploads`


class Source(Upload, table=True):
    """An uploaded document. It never changes, and is stored once however many banks and jobs use it."""

    __table_args__ = _NO_REUSE

    digest: str = Field(unique=True)
    name: str
    words: int
    warnings: list[str] = Field(sa_type=JSON)
    created_at: float = Field(sa_type=Double)


class SourceText(SQLModel, table=True):
    __tablename__ = "source_text"

    source_id: int = _owner("source", primary_key=True)
    document: str  # a Document as JSON


class QuestionSet(Upload, table=True):
    """An uploaded file's questions, as the input of a job. They belong to no bank."""

    __tablename__ = "question_set"
    __table_args__ = _NO_REUSE

    digest: str = Field(unique=True)
    name: str
    questions: str  # a JSON list


class StoredText(Upload, table=True):
    """A corpus or a list of tags: plain text that is too long, or too bare, to be a source."""

    __tablename__ = "stored_text"
    __table_args__ = _NO_REUSE

    digest: str = Field(unique=True)
    words: int
    packed: bytes  # UTF-8, compressed by zlib
