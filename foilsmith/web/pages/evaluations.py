"""Runs against test sets, and their scores."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from foilsmith.core.jobs import EVALUATION_SPECS, EvaluateDistractorsSpec
from foilsmith.storage import banks, jobs, sources
from foilsmith.web import files
from foilsmith.web.access import takes_uploads
from foilsmith.web.context import database
from foilsmith.web.inputs import Paging
from foilsmith.web.pages.complete import completion_choices, store_uploads
from foilsmith.web.pages.forms import read, shows_errors_on, start_job

blueprint = Blueprint("evaluations", __name__, url_prefix="/evaluations")


@blueprint.get("")
def index() -> ResponseReturnValue:
    with database().read() as session:
        page = jobs.list_jobs(session, after=read(Paging, request.args).after, types=EVALUATION_SPECS)
        rows = [
            (
                job,
                sources.question_set_name(session, job.spec.get("question_set_id") or 0),
                [
                    s
                    for s in jobs.list_scores(session, job.id)
                    if s.name in EVALUATION_SPECS[job.type].headline
                ],
            )
            for job in page.items
        ]
        names = {bank.id: bank.name for bank in banks.list_banks(session)}
        return render_template(
            "evaluations.html", page=page, rows=rows, banks=names, **completion_choices(session)
        )


@blueprint.post("/distractors")
@takes_uploads
@shows_errors_on(index)
def distractors() -> ResponseReturnValue:
    uploads, warnings = store_uploads()
    if (given := request.files.get("predictions")) and given.filename:
        uploads["predictions_set_id"], more = files.store_questions(given, unfinished=True)
        warnings += more
    spec = read(
        EvaluateDistractorsSpec, request.form, **uploads, passages=not request.form.get("no_passages")
    )
    return start_job(spec, warnings)
