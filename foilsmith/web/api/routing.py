"""Declares a route once, for Flask, for validation and for the OpenAPI document."""

import re
from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Annotated, Any, NoReturn, get_type_hints

import flask
from flask import Blueprint, request
from pydantic import BaseModel, Field, PlainValidator, ValidationError, WithJsonSchema
from pydantic_core import from_json
from spectree import Response, SecurityScheme, SpecTree
from spectree.models import SecureType, SecuritySchemeData
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import BadRequest, UnsupportedMediaType

from foilsmith.core.errors import InputError
from foilsmith.web.errors import invalid


class Fault(BaseModel):
    code: str = Field(
        description="Stable, for programs: `invalid`, `not-found`, `conflict`, `unauthorized`..."
    )
    message: str = Field(description="For people.")
    details: list[str]


class Error(BaseModel):
    error: Fault


def _file(value: object) -> FileStorage:
    if not isinstance(value, FileStorage):
        raise ValueError("send a file, with its name")
    return value


Upload = Annotated[FileStorage, PlainValidator(_file), WithJsonSchema({"type": "string", "format": "binary"})]


def _raise_invalid(_request: Any, _response: Any, error: Exception | None, *_rest: Any) -> None:
    if isinstance(error, ValidationError):
        raise invalid(error)


blueprint = Blueprint("api", __name__, url_prefix="/api")
_tree = SpecTree(
    "flask",
    title="Foilsmith",
    version=version("foilsmith"),
    mode="strict",
    before=_raise_invalid,
    validation_error_model=Error,
    naming_strategy=lambda model: re.sub(r"\W", "", model.__name__),
    nested_naming_strategy=lambda _parent, child: child,
    security_schemes=[SecurityScheme("token", SecuritySchemeData(type=SecureType.HTTP, scheme="bearer"))],
    security={"token": []},
)
_FAILURES = (400, 401, 403, 404, 409, 413, 415, 429)


def _require_json() -> None:
    """The validator alone would take a body that it cannot read for an empty object."""
    if not request.is_json:
        raise UnsupportedMediaType("Send JSON, with the header `Content-Type: application/json`.")
    try:
        body = from_json(request.get_data(), allow_inf_nan=False)
    except ValueError as error:
        raise BadRequest(f"The body is not valid JSON: {error}.") from error
    if not isinstance(body, dict):
        raise BadRequest("The body must be a JSON object.")


def route(
    method: str, rule: str, answer: type[BaseModel] | None = None, status: int = 200
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """A view's parameters named `query`, `json`, `form` and `headers` are validated by their annotations."""

    def declare(view: Callable[..., Any]) -> Callable[..., Any]:
        answers: dict[str, Any] = {f"HTTP_{status}": answer} | {f"HTTP_{code}": Error for code in _FAILURES}
        tag, parts = view.__module__.rpartition(".")[2], get_type_hints(view)
        validated = _tree.validate(resp=Response(**answers), tags=[tag], operation_id=view.__name__)(view)

        @wraps(validated)
        def checked(**path: Any) -> Any:
            if "json" in parts:
                _require_json()
            if "form" in parts and request.mimetype != "multipart/form-data":
                raise UnsupportedMediaType("Send the file as `multipart/form-data`.")
            if "form" in parts and [name for name, _ in request.files.items(multi=True)] != ["file"]:
                raise InputError("Send one file, with its name, as the field `file`.")
            return validated(**path)

        blueprint.add_url_rule(rule, view_func=checked, methods=[method])
        return checked

    return declare


def stream(download: flask.Response) -> NoReturn:
    """Sends a file past the validator, which would read a returned one into memory."""
    flask.abort(download)


@blueprint.get("/openapi.json")
def openapi() -> Any:
    return _tree.spec
