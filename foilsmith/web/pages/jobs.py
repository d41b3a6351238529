"""Jobs, watched as they run."""

from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlmodel import Session

from foilsmith.storage import adoption, banks, chunks, jobs, questions, search, workers
from foilsmith.storage.database import require
from foilsmith.storage.search import QuestionFilter
from foilsmith.storage.tables import Job, Source
from foilsmith.web import files
from foilsmith.web.context import database, queue
from foilsmith.web.inputs import DownloadRequest, JobsQuery, Named, Paging, RejectionsQuery
from foilsmith.web.pages.forms import done, read, shows_errors_on
from foilsmith.web.pages.wording import counted

blueprint = Blueprint("jobs", __name__, url_prefix="/jobs")

_SOURCES_NAMED = 3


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
        loose = job.bank_id is None and status.finished and adoption.has_loose_questions(session, job_id)
        page = search.list_questions(session, QuestionFilter(job_id=job_id), after)
        return render_template(
            "job.html",
            status=status,
            job=job,
            bank=None if job.bank_id is None else banks.get_bank(session, job.bank_id),
            sources=[require(session, Source, each) for each in job.spec["source_ids"][:_SOURCES_NAMED]],
            page=page,
            # While it runs, new questions go below those being read.
            made=questions.in_reading_order(session, job, page.items) if status.finished else page.items,
            scores=jobs.list_scores(session, job_id),
            flagged=_flagged_in_file(session, job) if status.finished else [],
            loose=loose,
            banks=banks.list_banks(session) if loose else (),
        )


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
    return files.export_job(job_id, wanted, ask_about_notes=True)


@blueprint.post("/<int:job_id>/cancel")
@shows_errors_on(show)
def cancel(job_id: int) -> ResponseReturnValue:
    queue().cancel(job_id)
    return done(url_for(".show", job_id=job_id), "The job is cancelled. What it made so far is kept.")


@blueprint.post("/<int:job_id>/retry")
@shows_errors_on(show)
def retry(job_id: int) -> ResponseReturnValue:
    queue().retry(job_id)
    return done(url_for(".show", job_id=job_id), "The job goes on from where it stopped.")


@blueprint.post("/<int:job_id>/move")
@shows_errors_on(show)
def move(job_id: int) -> ResponseReturnValue:
    with database().write() as session:
        bank = banks.ensure_bank(session, read(Named, request.form).name)
        moved, repeats = adoption.adopt_questions(session, job_id, bank.id)
    rest = f" The bank already had {repeats:,}." if repeats else ""
    return done(url_for("banks.show", bank_id=bank.id), f"Added {counted(moved, 'question')}.{rest}")
