"""Corpora and lists of tags. Like sources, they live in the database and never change."""

import hashlib
import zlib
from typing import NamedTuple

from sqlmodel import Session, select

from foilsmith.storage import uploads
from foilsmith.storage.database import advisory_lock, require
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.tables import StoredText


class NewText:
    """A text made ready for storing. That takes seconds, so do it before the transaction begins."""

    def __init__(self, text: str, words: int) -> None:
        data = text.encode()
        self.row = StoredText(
            digest=hashlib.sha256(data).hexdigest(), words=words, packed=zlib.compress(data, 1)
        )


class TextFacts(NamedTuple):
    digest: str
    words: int


def add_text(session: Session, new: NewText) -> int:
    """The same text again gives the same id."""
    advisory_lock(session)
    text_id = session.exec(select(StoredText.id).where(StoredText.digest == new.row.digest)).first()
    if text_id is None:
        session.add(new.row)
        session.flush()
        text_id = new.row.id
    uploads.receive(session, StoredText, text_id)
    return text_id


def describe_text(session: Session, text_id: int) -> TextFacts:
    found = session.exec(select(StoredText.digest, StoredText.words).where(StoredText.id == text_id)).first()
    if found is None:
        raise NotFoundError(f"There is no stored text {text_id}.")
    return TextFacts(*found)


def load_text(session: Session, text_id: int) -> str:
    return zlib.decompress(require(session, StoredText, text_id).packed).decode()
