"""Finds every row that a request names, and refuses it unless the person has the right to them all."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flask import request
from pydantic import TypeAdapter
from pydantic_core import from_json
from sqlalchemy import Table
from sqlmodel import Session

from foilsmith.storage import adoption, permissions
from foilsmith.storage.accounts import Account
from foilsmith.storage.members import Right
from foilsmith.storage.tables import Bank, QuestionState

# Fields that hold ids under another name. `ticked` is "ID:VERSION".
_ALIASES = {
    "question": "question_id",
    "questions.id": "question_id",
    "ticked": "question_id",
    "run": "job_id",
}
# These belong to no bank, and their views see to them.
_OF_ACCOUNTS = ("account_id", "token_id")
_INT, _BOOL = TypeAdapter(int), TypeAdapter(bool)


def _body() -> Iterator[tuple[str, Any]]:
    """The fields of the form, and of the JSON at any depth, as in "spec.bank_id"."""
    yield from request.form.items(multi=True)
    pending: list[tuple[str, Any]] = []
    with suppress(ValueError):  # the route refuses that
        pending += [("", from_json(request.get_data()))] if request.is_json else []
    while pending:
        path, value = pending.pop()
        if isinstance(value, dict):
            pending += ((f"{path}.{key}" if path else key, each) for key, each in value.items())
        elif isinstance(value, list):
            pending += ((path, each) for each in value)
        else:
            yield path, value


def _as_id(value: Any) -> int | None:
    """Whatever a view might read as a number, such as "+7" or 7.0."""
    value = value.partition(":")[0] if isinstance(value, str) else value
    for parse in (_INT.validate_python, int):
        with suppress(ValueError, TypeError, OverflowError):
            return parse(value)
    return None


def _approves(path: str, value: Any) -> bool:
    with suppress(ValueError):
        if path.rpartition(".")[2] == "approve" and value:
            return _BOOL.validate_python(value)
    return path == "state" and value == QuestionState.APPROVED


def has_rule(arguments: set[str]) -> bool:
    """Whether the parts of a route's address say who may use it."""
    ids = {name for name in arguments if name.endswith("_id")}
    tables = map(permissions.table_named_by, ids.difference(_OF_ACCOUNTS))
    known = all(table is not None and permissions.has_rule(table) for table in tables)
    return known and (bool(ids) or not arguments)


def require_rights(session: Session, account: Account, right: Right | None) -> None:
    """`right` is the route's own, in place of viewing for a GET and editing for anything else."""
    in_path, body = request.view_args or {}, list(_body())
    if not has_rule(set(in_path)):
        raise LookupError(f"No rule says who may use {request.url_rule}. Name its ids after their tables.")
    right = right or (Right.VIEW if request.method in ("GET", "HEAD") else Right.EDIT)
    if any(_approves(*field) for field in body):
        right = Right.APPROVE
    named: dict[Table, set[int]] = defaultdict(set)
    for path, value in (*in_path.items(), *request.args.items(multi=True), *body):
        field = _ALIASES.get(path) or path.rpartition(".")[2]
        table = None if field in _OF_ACCOUNTS else permissions.table_named_by(field)
        if table is not None and (row_id := _as_id(value)):
            named[table].add(row_id)
    for table, ids in named.items():
        permissions.require_right(session, account, right, table, ids)
        if table.name == "job" and "job_id" not in in_path:  # it selects questions, which may have moved
            permissions.require_right(session, account, right, Bank, adoption.banks_filled_by(session, ids))
