"""Jobs, watched as they run."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session

from foilsmith.core.jobs import (
    EVALUATION_SPECS,
    TRAINING_TYPES,
    CompleteSpec,
    DatasetSpec,
    EvaluateRadSpec,
    HealSpec,
    RewriteSpec,
    TrainingSpec,
    parse_spec,
)
from foilsmith.core.training import Progress
from foilsmith.storage import banks, chunks, documents, jobs, questions, search, sources, trained, workers
from foilsmith.storage.database import require
from foilsmith.storage.search import QuestionFilter
from foilsmith.storage.tables import Job, Source
from foilsmith.tasks.adoption import add_to_bank, has_questions_to_add
from foilsmith.web import downloads
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import DownloadRequest, JobsQuery, Named, Paging, RadQuery, RejectionsQuery
from foilsmith.web.pages.charts import loss_chart
from foilsmith.web.pages.forms import done, read, shows_errors_on
from foilsmith.web.pages.rad_reports import report
from foilsmith.web.subprocesses import on_store

blueprint = Blueprint("jobs", __name__, url_prefix="/jobs")

_SOURCES_NAMED = 3


@blueprint.app_template_global()
def file_names(listed: Sequence[Job]) -> dict[int, str]:
    with database().read() as session:
        return documents.file_names(session, listed)


@blueprint.get("")
def index() -> ResponseReturnValue:
    query = read(JobsQuery, request.args)
    with database().read() as session:
        return render_template(
            "jobs.html",
            page=jobs.list_jobs(session, query.bank_id, query.state, query.after),
            query=query,
            banks={bank.id: bank for bank in banks.list_banks(session)},
            worker_alive=bool(workers.live_workers(session)),
        )


@blueprint.get("/<int:job_id>")
def show(job_id: int) -> ResponseReturnValue:
    after = read(Paging, request.args).after
    with database().read() as session:
        status = jobs.job_status(session, job_id)
        job = status.job
        spec = parse_spec(job.spec)
        if isinstance(spec, CompleteSpec | DatasetSpec):
            template, own = "job_complete.html", _completed(session, job, after or 0)
        elif isinstance(spec, RewriteSpec):
            template, own = "job_rewrite.html", {"stored": search.get_question(session, spec.question_id)}
        elif isinstance(spec, HealSpec):
            template, own = "job_heal.html", {}
        elif isinstance(spec, TrainingSpec):
            template, own = "job_training.html", _training(session, job)
        elif isinstance(spec, EvaluateRadSpec):
            template, own = "job_rad.html", report(session, job, read(RadQuery, request.args))
        elif job.type in EVALUATION_SPECS:
            template, own = "job_evaluation.html", {}
        else:
            template, own = "job.html", _made_or_checked(session, status, after)
        return render_template(
            template,
            status=status,
            job=job,
            unit=spec.unit,
            bank=None if job.bank_id is None else banks.get_bank(session, job.bank_id),
            file_name=sources.question_set_name(session, job.spec.get("question_set_id") or 0),
            sources=[require(session, Source, each) for each in spec.source_ids[:_SOURCES_NAMED]],
            banks=banks.list_banks(session) if has_questions_to_add(session, job) else None,
            scores=jobs.list_scores(session, job_id),
            **own,
        )


def _made_or_checked(session: Session, status: jobs.JobStatus, after: int | None) -> dict[str, Any]:
    job = status.job
    page = search.list_questions(session, QuestionFilter(job_id=job.id), after)
    return {
        "page": page,
        # While it runs, new questions go below those being read.
        "made": questions.in_reading_order(session, job, page.items) if status.finished else page.items,
        "flagged": _flagged_in_file(session, job) if status.finished else [],
    }


def _completed(session: Session, job: Job, lane: int) -> dict[str, Any]:
    """A page is one chunk's questions."""
    return {
        "made": chunks.completed_questions(session, job.id, lane),
        "page": {"next_cursor": lane + 1 if chunks.has_lane(session, job.id, lane + 1) else None},
    }


def _training(session: Session, job: Job) -> dict[str, Any]:
    progress = Progress.model_validate(job.plan["progress"]) if "progress" in job.plan else None
    return {
        "progress": progress,
        "chart": progress and loss_chart(progress),
        "version": trained.made_by(session, job.id),
    }


def _flagged_in_file(session: Session, job: Job) -> list[dict[str, Any]]:
    """A bank's questions carry their own flags; a file's are known to its job alone."""
    verdicts = chunks.check_verdicts(session, job.id) if job.spec.get("question_set_id") else ()
    return [line for line in verdicts if line["flags"]]


@blueprint.get("/<int:job_id>/rejections")
def rejections(job_id: int) -> ResponseReturnValue:
    query = read(RejectionsQuery, request.args)
    with database().read() as session:
        status = jobs.job_status(session, job_id)
        page = jobs.list_rejections(session, job_id, query.rule, query.after)
    return render_template("rejections.html", status=status, job=status.job, page=page, rule=query.rule)


@blueprint.get("/<int:job_id>/download")
@shows_errors_on(show)
def download(job_id: int) -> ResponseReturnValue:
    wanted = read(DownloadRequest, request.args)
    return downloads.export_job(job_id, wanted, ask_about_notes=True)


@blueprint.post("/<int:job_id>/cancel")
@shows_errors_on(show)
def cancel(job_id: int) -> ResponseReturnValue:
    training = queue().cancel(job_id).type in TRAINING_TYPES
    after = "Its checkpoint is deleted." if training else "What it made so far is kept."
    return done(url_for(".show", job_id=job_id), f"The job is cancelled. {after}")


@blueprint.post("/<int:job_id>/retry")
@shows_errors_on(show)
def retry(job_id: int) -> ResponseReturnValue:
    job = queue().retry(job_id, author())
    anew = job.type in TRAINING_TYPES and not job.folder
    message = "Training starts again." if anew else "The job goes on from where it stopped."
    return done(url_for(".show", job_id=job_id), message)


@blueprint.post("/<int:job_id>/move")
@shows_errors_on(show)
def move(job_id: int) -> ResponseReturnValue:
    adopted = on_store(add_to_bank, job_id, read(Named, request.form).name, author())
    return done(url_for("banks.show", bank_id=adopted.bank_id), str(adopted))


@blueprint.post("/<int:job_id>/delete")
def delete(job_id: int) -> ResponseReturnValue:
    queue().delete(job_id)
    return done(url_for(".index"), f"Job {job_id} is deleted.")
