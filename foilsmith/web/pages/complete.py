"""Stems and keys in, a job that adds distractors started."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from sqlmodel import Session

from foilsmith.core.jobs import COMPLETING_FAMILIES, CompleteSpec
from foilsmith.storage import banks, jobs, trained
from foilsmith.web import files
from foilsmith.web.access import takes_uploads
from foilsmith.web.context import database
from foilsmith.web.pages.forms import read, shows_errors_on, start_job

blueprint = Blueprint("complete", __name__, url_prefix="/complete")

_RECENT_JOBS = 5


def completion_choices(session: Session) -> dict[str, Any]:
    """What the template `parts/completion_fields.html` offers."""
    return {
        "bank_statuses": [banks.bank_status(session, bank.id) for bank in banks.list_banks(session)],
        "models": trained.list_models(session, *COMPLETING_FAMILIES),
    }


def store_source_uploads() -> list[int]:
    documents = files.chosen(request.files.getlist("sources"))
    return [source.id for source in files.store_sources(documents, None)] if documents else []


def store_uploads() -> tuple[dict[str, Any], list[str]]:
    """The fields of a `CompletionSpec` that the form's files give, and warnings of what was not read."""
    set_id, warnings = files.store_questions(request.files.get("file"), unfinished=True)
    tags = request.files.get("tags")
    tags_id = files.store_text(tags) if tags and tags.filename else None
    return {"question_set_id": set_id, "source_ids": store_source_uploads(), "tags_id": tags_id}, warnings


@blueprint.get("")
def form() -> ResponseReturnValue:
    with database().read() as session:
        recent = jobs.list_jobs(session, limit=_RECENT_JOBS, types=["complete"]).items
        return render_template("complete.html", jobs=recent, **completion_choices(session))


@blueprint.post("")
@takes_uploads
@shows_errors_on(form)
def start() -> ResponseReturnValue:
    uploads, warnings = store_uploads()
    return start_job(read(CompleteSpec, request.form, **uploads), warnings)
