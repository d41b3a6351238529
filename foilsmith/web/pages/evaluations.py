"""Runs against test sets, and their scores."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue
from pydantic import Field

from foilsmith.core.jobs import (
    EVALUATION_SPECS,
    EvaluateAnswererSpec,
    EvaluateDistractorsSpec,
    EvaluateRadSpec,
    Id,
    TrainAnswererSpec,
)
from foilsmith.storage import banks, jobs, sources, trained
from foilsmith.web import files
from foilsmith.web.access import takes_uploads
from foilsmith.web.context import database, queue
from foilsmith.web.inputs import Input, Paging
from foilsmith.web.pages import explanations
from foilsmith.web.pages.complete import completion_choices, store_source_uploads, store_uploads
from foilsmith.web.pages.forms import read, shows_errors_on, start_job
from foilsmith.web.pages.rad_reports import MAX_COMPARED, comparison

blueprint = Blueprint("evaluations", __name__, url_prefix="/evaluations")
blueprint.record_once(lambda state: state.app.jinja_env.globals.update(explanations.GLOBALS))


class _Chosen(Input):
    runs: list[Id] = Field(max_length=MAX_COMPARED)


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
            "evaluations.html",
            page=page,
            rows=rows,
            banks=names,
            headline=[name for spec in EVALUATION_SPECS.values() for name in spec.headline],
            answerers=trained.list_models(session, TrainAnswererSpec.family),
            bases=queue().settings.distractor_bases,
            retriever=queue().settings.retriever,
            **completion_choices(session),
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


@blueprint.post("/rad")
@takes_uploads
@shows_errors_on(index)
def rad() -> ResponseReturnValue:
    file = request.files.get("file")
    whole_bank = request.form.get("bank_id") and not (file and file.filename)
    set_id, warnings = (None, []) if whole_bank else files.store_questions(file, unfinished=False)
    spec = read(EvaluateRadSpec, request.form, question_set_id=set_id, source_ids=store_source_uploads())
    return start_job(spec, warnings)


@blueprint.post("/answerer")
@takes_uploads
@shows_errors_on(index)
def answerer() -> ResponseReturnValue:
    set_id, warnings = files.store_questions(request.files.get("file"), unfinished=False)
    return start_job(read(EvaluateAnswererSpec, request.form, question_set_id=set_id), warnings)


@blueprint.get("/rad")
def compare() -> ResponseReturnValue:
    chosen = read(_Chosen, request.args, runs=request.args.getlist("run")).runs
    with database().read() as session:
        return render_template("rad_comparison.html", **comparison(session, chosen))
