"""Keyset paging: a page costs the same however many rows come before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from sqlmodel import Session
from sqlmodel.sql.expression import SelectOfScalar

from foilsmith.core.jobs import MAX_ID
from foilsmith.storage.tables import Numbered

Row = TypeVar("Row", bound=Numbered)

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page(Generic[Row]):
    items: Sequence[Row]
    next_cursor: int | None  # pass it as `after` to get the next page; None on the last


def paginate(
    session: Session,
    query: SelectOfScalar[Row],
    key: Any,
    after: int | None,
    limit: int,
    *,
    newest_first: bool = False,
) -> Page[Row]:
    """One page of `query`, whose rows' ids are the column `key`."""
    if after is not None:
        after = max(0, min(after, MAX_ID))
        query = query.where(key < after if newest_first else key > after)
    rows = session.exec(query.order_by(key.desc() if newest_first else key).limit(limit + 1)).all()
    return Page(rows[:limit], rows[limit - 1].id if len(rows) > limit else None)
