"""Reading forms, and answering them."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar

from flask import flash, g, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import ServiceUnavailable

from foilsmith.core.errors import FoilsmithError
from foilsmith.core.jobs import JobSpec
from foilsmith.storage.tokens import digest
from foilsmith.web import kept_uploads
from foilsmith.web.context import author, queue
from foilsmith.web.downloads import PartialExportError
from foilsmith.web.errors import describe, invalid

Model = TypeVar("Model", bound=BaseModel)
View = Callable[..., ResponseReturnValue]

_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


def read(model: type[Model], values: MultiDict[str, str], **given: Any) -> Model:
    """The model's fields out of a form or a query string. A box that was left empty counts as not sent."""
    try:
        return model.model_validate(
            {name: values[name] for name in model.model_fields if values.get(name)} | given
        )
    except ValidationError as error:
        raise invalid(error) from error


def local(address: str | None, otherwise: str) -> str:
    """Keeps a link from sending someone on to another site."""
    return address if address and _LOCAL_PATH.fullmatch(address) else otherwise


def done(address: str, message: str | None = None, undo: dict[str, Any] | None = None) -> ResponseReturnValue:
    if message:
        flash({"text": message, "undo": undo})  # type: ignore[arg-type]
    return redirect(address, 303)


def start_job(spec: JobSpec, warnings: Sequence[str] = ()) -> ResponseReturnValue:
    """A form that is sent twice starts one job; changed and sent again, it starts another."""
    nonce = request.form.get("nonce")
    key = digest(nonce + spec.model_dump_json()) if nonce else None
    return done(url_for("jobs.show", job_id=queue().submit(spec, author(), key, warnings=warnings).id))


def shows_errors_on(page: View) -> Callable[[View], View]:
    """When the form is refused, shows `page` again with the cause. Its boxes keep their text and files."""
    wanted = inspect.signature(page).parameters

    def decorate(view: View) -> View:
        @wraps(view)
        def attempt(**path: Any) -> ResponseReturnValue:
            try:
                kept_uploads.restore()
                answer = view(**path)
            except (FoilsmithError, ServiceUnavailable) as error:
                g.kept_files = kept_uploads.keep(error)
                g.problem = problem = describe(error)
                if isinstance(error, PartialExportError):
                    body: ResponseReturnValue = render_template("partial_export.html")
                else:
                    body = page(**{name: value for name, value in path.items() if name in wanted})
                return make_response(body, problem.status, problem.headers)
            kept_uploads.forget()
            return answer

        return attempt

    return decorate
