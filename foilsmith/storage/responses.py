"""Students' answers, by the import that brought them. Nothing here names a student."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import JSON, Double, UniqueConstraint, insert
from sqlmodel import Field, Session, SQLModel, col, delete, select

from foilsmith.core.batching import batches
from foilsmith.core.item_statistics import Analysis
from foilsmith.storage.database import mark_erased, require
from foilsmith.storage.exams import Exam
from foilsmith.storage.item_statistics import set_figures
from foilsmith.storage.search import BATCH
from foilsmith.storage.tables import _NO_REUSE, Bank, Numbered, _owner

_EXAM = str(Exam.__tablename__)


class ResponseImport(Numbered, table=True):
    __tablename__ = "response_import"
    __table_args__ = _NO_REUSE

    bank_id: int = _owner("bank", index=True)
    # The results outlive their exam.
    exam_id: int | None = Field(default=None, foreign_key=f"{_EXAM}.id", ondelete="SET NULL")
    name: str  # of the file
    layout: str
    students: int
    responses: int
    author: str
    created_at: float = Field(sa_type=Double)


class StoredAttempt(SQLModel, table=True):
    """One student's answers. They are only ever read together, so they share a row."""

    __tablename__ = "attempt"
    __table_args__ = (UniqueConstraint("bank_id", "digest"),)

    response_import_id: int = _owner("response_import", primary_key=True)
    digest: str = Field(primary_key=True)  # by which the same attempt is known in another file
    bank_id: int = _owner("bank")
    answers: bytes  # little-endian 32-bit pairs: the id of an `AnsweredVersion`, and the option's place in it


class StoredAnalysis(Numbered, table=True):
    """Of an exam's results or, with no exam, of all the bank's. It holds while the imports are the same."""

    __tablename__ = "analysis"

    bank_id: int = _owner("bank", index=True)
    exam_id: int | None = _owner(_EXAM, default=None)
    import_ids: list[int] = Field(sa_type=JSON)
    version_ids: list[int] = Field(sa_type=JSON)  # of its items, in their order
    content: dict[str, Any] = Field(sa_type=JSON)

    @property
    def analysis(self) -> Analysis:
        return Analysis.model_validate(self.content)


def list_imports(session: Session, bank_id: int, exam_id: int | None = None) -> Sequence[ResponseImport]:
    """The oldest first."""
    query = select(ResponseImport).where(ResponseImport.bank_id == bank_id).order_by(col(ResponseImport.id))
    return session.exec(query if exam_id is None else query.where(ResponseImport.exam_id == exam_id)).all()


def known_attempts(session: Session, bank_id: int, digests: Sequence[str]) -> dict[str, int]:
    """The import that holds each of these attempts, where one does."""
    known: dict[str, int] = {}
    query = select(StoredAttempt.digest, StoredAttempt.response_import_id)
    for batch in batches(digests, BATCH):
        among = col(StoredAttempt.digest).in_(batch)
        known.update(session.exec(query.where(StoredAttempt.bank_id == bank_id, among)).all())
    return known


def add_import(session: Session, imported: ResponseImport, attempts: Mapping[str, bytes]) -> None:
    """`attempts` holds answers by digest. The caller holds the bank's lock."""
    session.add(imported)
    session.flush()
    shared = {"response_import_id": imported.id, "bank_id": imported.bank_id}
    rows = [shared | {"digest": digest, "answers": answers} for digest, answers in attempts.items()]
    session.connection().execute(insert(StoredAttempt), rows)


def stored_answers(session: Session, import_id: int) -> Iterator[bytes]:
    query = select(StoredAttempt.answers).where(StoredAttempt.response_import_id == import_id)
    return iter(session.exec(query.order_by(StoredAttempt.digest)))


def delete_import(session: Session, import_id: int) -> ResponseImport:
    require(session, Bank, require(session, ResponseImport, import_id).bank_id, lock=True)
    imported = require(session, ResponseImport, import_id, lock=True)
    session.exec(delete(ResponseImport).where(col(ResponseImport.id) == import_id))
    mark_erased(session)
    return imported


def _analysis_of(bank_id: int, exam_id: int | None) -> tuple[Any, ...]:
    return StoredAnalysis.bank_id == bank_id, StoredAnalysis.exam_id == exam_id


def find_analysis(session: Session, bank_id: int, exam_id: int | None) -> StoredAnalysis | None:
    return session.exec(select(StoredAnalysis).where(*_analysis_of(bank_id, exam_id))).first()


def store_analysis(session: Session, stored: StoredAnalysis) -> None:
    """A bank's also gives its questions their figures. The caller holds the bank's lock."""
    session.exec(delete(StoredAnalysis).where(*_analysis_of(stored.bank_id, stored.exam_id)))
    session.add(stored)
    if stored.exam_id is None:
        set_figures(
            session, stored.bank_id, dict(zip(stored.version_ids, stored.analysis.items, strict=True))
        )
