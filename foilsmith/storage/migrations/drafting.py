"""How the tables are compared with a migrated database."""

import importlib
import pkgutil
from typing import Any, Literal

from sqlmodel import AutoString

import foilsmith.storage


def _is_declared(name: str | None, _kind: str, _parents: Any) -> bool:
    """The full-text index, with its shadow tables or its column, exists in migrations only."""
    return not (name or "").startswith("question_search")


def _render(kind: str, item: Any, _context: Any) -> str | Literal[False]:
    return "sa.String()" if kind == "type" and isinstance(item, AutoString) else False


OPTIONS: dict[str, Any] = {"include_name": _is_declared, "render_item": _render, "transactional_ddl": True}


def import_tables() -> None:
    """Declares every table, whichever storage module it is in."""
    for module in pkgutil.iter_modules(foilsmith.storage.__path__, "foilsmith.storage."):
        importlib.import_module(module.name)
