"""Every failure becomes a page, or JSON of one shape."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from http import HTTPStatus

from flask import Flask, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import (
    HTTPException,
    InternalServerError,
    NotFound,
    RequestEntityTooLarge,
    ServiceUnavailable,
)

from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.core.jobs import explain
from foilsmith.core.validation import plain_fault
from foilsmith.formats.limits import MEGABYTE
from foilsmith.storage.database import outage
from foilsmith.storage.errors import ConflictError, ForbiddenError, NotFoundError
from foilsmith.storage.passwords import ThrottledError
from foilsmith.web import context
from foilsmith.web.access import MAX_BODY_BYTES

_STATUSES = {ForbiddenError: 403, NotFoundError: 404, ConflictError: 409, ThrottledError: 429}
# The boxes whose labels are not their fields' names.
_LABELS = {
    "answer": "Right answer",
    "count": "How many",
    "source_ids": "Documents",
    "question_set_id": "Question file",
}
_CODES = {
    400: "bad-request",
    401: "unauthorized",
    403: "forbidden",
    404: "not-found",
    405: "method-not-allowed",
    409: "conflict",
    413: "too-large",
    415: "unsupported-media-type",
    422: "invalid",
    429: "throttled",
    500: "server-error",
    503: "unavailable",
}


class DetailedError(InputError):
    def __init__(self, message: str, details: Sequence[str]) -> None:
        super().__init__(message)
        self.details = details


@dataclass(frozen=True)
class Problem:
    status: int
    message: str
    details: Sequence[str] = ()
    headers: dict[str, str] = field(default_factory=dict)


def invalid(error: ValidationError) -> DetailedError:
    if error.errors()[0]["type"].startswith("union_tag"):
        return DetailedError(explain(error), ())
    faults = [plain_fault(fault, _place(fault)) for fault in error.errors()]
    return DetailedError(faults[0], faults if len(faults) > 1 else ())


def _place(fault: ErrorDetails) -> str:
    """A program is told the field's path, and a person the box's label."""
    if context.is_api():
        return ".".join(map(str, fault["loc"]))
    name = next(
        (step for step in reversed(fault["loc"]) if isinstance(step, str) and step.isidentifier()), ""
    )
    return _LABELS.get(name) or name.removesuffix("_id").replace("_", " ").capitalize()


def describe(error: FoilsmithError | HTTPException) -> Problem:
    if isinstance(error, FoilsmithError):
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)
        headers = {"Retry-After": str(error.seconds)} if isinstance(error, ThrottledError) else {}
        return Problem(status, str(error), error.details if isinstance(error, DetailedError) else (), headers)
    message = error.description or error.name
    if isinstance(error, CSRFError):
        message = "This form has expired or came from another site. Go back, reload the page and try again."
    elif isinstance(error, RequestEntityTooLarge):
        message = (
            f"That is too much at once. The limits are {context.options().max_upload_mb} MB and "
            f"{request.max_form_parts} files for an upload, and {MAX_BODY_BYTES // MEGABYTE} MB for text."
        )
    elif isinstance(error, NotFound):
        message = "There is nothing at this address."
    elif isinstance(error, InternalServerError):
        message = "Something went wrong on the server. Its log has the cause."
    headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    return Problem(error.code or 500, message, headers=headers)


def _respond(error: FoilsmithError | HTTPException) -> ResponseReturnValue:
    problem = describe(error)
    if context.is_api():
        code = _CODES.get(problem.status, "error")
        body = jsonify(error={"code": code, "message": problem.message, "details": list(problem.details)})
        return body, problem.status, problem.headers
    title = {413: "Too large", 422: "That did not work"}.get(problem.status)
    page = render_template("error.html", title=title or HTTPStatus(problem.status).phrase, failure=problem)
    return page, problem.status, problem.headers


def _respond_to_outage(error: DBAPIError) -> ResponseReturnValue:
    if (cause := outage(error)) is None:
        raise error
    current_app.logger.warning("%s", cause)  # it may name the server, so the reader is not shown it
    return _respond(ServiceUnavailable("The database is away or full. Try again shortly.", retry_after=5))


def install(app: Flask) -> None:
    app.register_error_handler(FoilsmithError, _respond)
    app.register_error_handler(HTTPException, _respond)
    app.register_error_handler(DBAPIError, _respond_to_outage)
