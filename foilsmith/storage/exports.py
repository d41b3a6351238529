"""A bank's exported files, and which questions have gone out in which format."""

import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import IO, Any

from sqlalchemy import JSON, BigInteger, ColumnElement, Double, Index, exists, insert, literal
from sqlmodel import Field, Session, SQLModel, col, delete, select, update

from foilsmith.core.batching import batches
from foilsmith.storage.database import Database, find, mark_erased, missing, now
from foilsmith.storage.paging import PAGE_SIZE, Page, paginate
from foilsmith.storage.tables import _NO_REUSE, Numbered, StoredQuestion, _owner

MAX_KEPT = 100  # for each bank
KEY_SECONDS = 600  # for so long, a request with the same key counts as the same request
EVERY_FORMAT = ""  # in marks that were made before formats were told apart

_PIECE_BYTES = 4 * 2**20
_BATCH = 2000


class Export(Numbered, table=True):
    __table_args__ = (Index(None, "bank_id", "id"), _NO_REUSE)

    bank_id: int = _owner("bank")
    format: str
    selection: str  # in words, such as "new approved questions"
    written: int
    refused: int
    notes: list[str] = Field(sa_type=JSON)
    size: int = Field(sa_type=BigInteger)
    author: str
    request_key: str | None = None  # the same for a request that is sent twice
    created_at: float = Field(default=0, sa_type=Double)


class ExportPiece(SQLModel, table=True):
    __tablename__ = "export_piece"

    export_id: int = _owner("export", primary_key=True)
    number: int = Field(primary_key=True)
    packed: bytes  # by zlib


class ExportMark(SQLModel, table=True):
    """It outlives its export. An edit clears the question's `exported_at`, which voids all its marks."""

    __tablename__ = "export_mark"

    question_id: int = _owner("question", primary_key=True)
    format: str = Field(primary_key=True)


def _marked(*formats: str) -> ColumnElement[bool]:
    return exists().where(
        col(ExportMark.question_id) == StoredQuestion.id, col(ExportMark.format).in_(formats)
    )


def is_new(format: str) -> ColumnElement[bool]:
    """The condition that a question has not gone out in this format since it was last edited."""
    return col(StoredQuestion.exported_at).is_(None) | ~_marked(format, EVERY_FORMAT)


def mark_exported(session: Session, format: str, versions: Mapping[int, int]) -> None:
    """Marks each (question id, version), but not one that has changed. The caller holds the bank's lock."""
    ids, question_id = sorted(versions), col(StoredQuestion.id)
    for batch in batches(ids, _BATCH):
        query = select(question_id, StoredQuestion.version, StoredQuestion.exported_at)
        rows = session.exec(query.where(question_id.in_(batch))).all()
        voided = [number for number, _, exported_at in rows if exported_at is None]
        session.exec(delete(ExportMark).where(col(ExportMark.question_id).in_(voided)))
        current = question_id.in_([number for number, version, _ in rows if version == versions[number]])
        unmarked = select(question_id, literal(format)).where(current, ~_marked(format))
        session.exec(insert(ExportMark).from_select(["question_id", "format"], unmarked))
        marking = update(StoredQuestion).where(current).values(exported_at=now(session))
        session.exec(marking.execution_options(synchronize_session=False))


def pack(file: IO[bytes]) -> list[bytes]:
    """A file made ready for storing. That takes time, so do it before the transaction begins."""
    file.seek(0)
    return [zlib.compress(piece, 1) for piece in iter(partial(file.read, _PIECE_BYTES), b"")]


def add_export(session: Session, export: Export, pieces: Sequence[bytes]) -> None:
    export.created_at = now(session)
    session.add(export)
    session.flush()
    session.add_all(ExportPiece(export_id=export.id, number=n, packed=each) for n, each in enumerate(pieces))
    if oldest := list_exports(session, export.bank_id, limit=MAX_KEPT).next_cursor:
        _delete(session, col(Export.bank_id) == export.bank_id, col(Export.id) < oldest)


def find_repeated(session: Session, bank_id: int, author: str, request_key: str | None) -> Export | None:
    if request_key is None:
        return None
    same = Export.bank_id == bank_id, Export.author == author, Export.request_key == request_key
    return session.exec(select(Export).where(*same, Export.created_at > now(session) - KEY_SECONDS)).first()


def list_exports(
    session: Session, bank_id: int, after: int | None = None, limit: int = PAGE_SIZE
) -> Page[Export]:
    query = select(Export).where(Export.bank_id == bank_id)
    return paginate(session, query, Export.id, after, limit, newest_first=True)


def get_export(session: Session, bank_id: int, export_id: int) -> Export:
    export = find(session, Export, export_id)
    if export is None or export.bank_id != bank_id:
        raise missing("export", export_id)
    return export


def copy_export(database: Database, bank_id: int, export_id: int, out: IO[bytes]) -> Export:
    with database.read() as session:
        export = get_export(session, bank_id, export_id)
        query = select(ExportPiece.packed).where(ExportPiece.export_id == export_id)
        for packed in session.exec(query.order_by(col(ExportPiece.number)).execution_options(yield_per=1)):
            out.write(zlib.decompress(packed))
    return export


def delete_export(session: Session, bank_id: int, export_id: int) -> None:
    """Its questions still count as exported."""
    _delete(session, col(Export.id) == get_export(session, bank_id, export_id).id)


def _delete(session: Session, *conditions: Any) -> None:
    session.exec(delete(Export).where(*conditions))
    mark_erased(session)
