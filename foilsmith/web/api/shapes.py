"""Parts that many answers share."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from foilsmith.storage.paging import Page
from foilsmith.web.inputs import Paging

Item = TypeVar("Item")
Row = TypeVar("Row")

Time = Annotated[
    datetime,
    BeforeValidator(lambda time: datetime.fromtimestamp(time, UTC) if isinstance(time, float) else time),
]
NO_CONTENT = ("", 204)


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class PageOf(BaseModel, Generic[Item]):
    items: list[Item]
    next_cursor: int | None = Field(description="Pass it as `after`. Null on the last page.")


def present(page: Page[Any], shape: Callable[[Any], BaseModel]) -> dict[str, Any]:
    return {"items": [shape(row) for row in page.items], "next_cursor": page.next_cursor}


def present_list(
    rows: Sequence[Row], key: Callable[[Row], int], paging: Paging, shape: Callable[[Row], BaseModel]
) -> dict[str, Any]:
    """Pages a list that is short enough to be read whole."""
    rest = sorted((row for row in rows if key(row) > (paging.after or 0)), key=key)
    cursor = key(rest[paging.limit - 1]) if len(rest) > paging.limit else None
    return {"items": [shape(row) for row in rest[: paging.limit]], "next_cursor": cursor}
