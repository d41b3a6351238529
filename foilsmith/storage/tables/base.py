"""What all tables share."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Enum
from sqlmodel import Field, SQLModel

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
# An id that was handed out is never given to another row.
_NO_REUSE = {"sqlite_autoincrement": True}


def _choice(choices: type[StrEnum]) -> Any:
    return Enum(choices, native_enum=False, length=20, values_callable=lambda each: [c.value for c in each])


def _owner(table: str, **options: Any) -> Any:
    """A reference to the row that this one is deleted with."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", **options)


class Numbered(SQLModel):
    id: int = Field(default=None, primary_key=True)
