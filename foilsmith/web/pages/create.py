"""The first page: text in, a job started."""

from urllib.parse import urlsplit

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import GenerateSpec, TrainMorphologySpec
from foilsmith.core.languages import language_table
from foilsmith.core.questions import Level
from foilsmith.storage import banks, jobs, trained, workers
from foilsmith.web import files
from foilsmith.web.access import takes_uploads
from foilsmith.web.context import database, queue
from foilsmith.web.pages.forms import read, shows_errors_on, start_job

blueprint = Blueprint("create", __name__)

_RECENT_JOBS = 5
_LEVELS = {
    Level.RECALL: "Remember a term or a fact.",
    Level.UNDERSTAND: "Explain, compare, or tell cause from effect.",
    Level.APPLY: "Work out a new case, a calculation or code.",
}


@blueprint.get("/")
def form() -> ResponseReturnValue:
    with database().read() as session:
        recent = jobs.list_jobs(session, limit=_RECENT_JOBS).items
        authors = workers.authors(session, queue().settings.chat)
        return render_template(
            "create.html",
            authors=[(author.model, urlsplit(author.url).hostname) for author in authors],
            levels=_LEVELS if any(author.model for author in authors) else {},
            banks={bank.id: bank for bank in banks.list_banks(session)},
            jobs=recent,
            languages=language_table(),
            models=trained.list_models(session, TrainMorphologySpec.family),
            worker_alive=bool(workers.live_workers(session)),
        )


@blueprint.post("/")
@takes_uploads
@shows_errors_on(form)
def start() -> ResponseReturnValue:
    documents = files.chosen(request.files.getlist("files"))
    if text := request.form.get("text", "").strip():
        documents.append(files.File("Pasted text.txt", text.encode()))
    if not documents and not request.form.get("bank_id"):
        raise InputError("Choose a document, or paste some text.")
    # A model of word forms takes none of these.
    subject: dict[str, list[str]] = {"kinds": [], "levels": [], "objectives": []}
    if not request.form.get("model"):
        subject = {name: request.form.getlist(name) for name in ("kinds", "levels")}
        subject["objectives"] = _parts(request.form.get("objectives", "").splitlines())
        if not subject["kinds"]:
            raise InputError("Choose at least one kind of question.")
    spec = read(
        GenerateSpec,
        request.form,
        source_ids=[source.id for source in files.store_sources(documents, None)] if documents else [],
        topics=_parts(request.form.get("topics", "").split(",")),
        **subject,
    )
    return start_job(spec)


def _parts(parts: list[str]) -> list[str]:
    return [part for part in parts if part.strip()]
