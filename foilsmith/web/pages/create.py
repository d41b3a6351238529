"""The first page: text in, a job started."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import GenerateSpec, TrainMorphologySpec
from foilsmith.core.languages import language_table, resolve_language
from foilsmith.core.questions import Kind
from foilsmith.storage import banks, jobs, trained, workers
from foilsmith.web import files
from foilsmith.web.access import takes_uploads
from foilsmith.web.context import database
from foilsmith.web.pages.forms import read, shows_errors_on, start_job

blueprint = Blueprint("create", __name__)

_RECENT_JOBS = 5


@blueprint.get("/")
def form() -> ResponseReturnValue:
    with database().read() as session:
        recent = jobs.list_jobs(session, limit=_RECENT_JOBS).items
        return render_template(
            "create.html",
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
    documents = files.read_documents(request.files.getlist("files"))
    if text := request.form.get("text", "").strip():
        documents.append(files.read_text("Pasted text.txt", text.encode()))
    if not documents and not request.form.get("bank_id"):
        raise InputError("Choose a document, or paste some text.")
    kinds = []  # a model of word forms has its own kind, and its own language
    if not request.form.get("model"):
        if not (kinds := request.form.getlist("kinds")):
            raise InputError("Choose at least one kind of question.")
        known = [Kind(kind) for kind in kinds if kind in set(Kind)]
        resolve_language(documents, request.form.get("language"), known)  # before anything is stored
    spec = read(
        GenerateSpec,
        request.form,
        source_ids=[source.id for source in files.store_sources(documents, None)] if documents else [],
        kinds=kinds,
        topics=[topic for topic in request.form.get("topics", "").split(",") if topic.strip()],
    )
    return start_job(spec)
