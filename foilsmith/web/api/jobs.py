"""Jobs and the workers that run them."""

from typing import Any

from flask import url_for
from pydantic import BaseModel, Field, RootModel

from foilsmith.core.findings import Finding
from foilsmith.core.jobs import EVALUATION_SPECS, Id, JobSpec, JobState
from foilsmith.core.questions import Flag, Question
from foilsmith.core.rad import RadScore
from foilsmith.core.training import CurvePoint
from foilsmith.storage import chunks, documents, jobs, rad, texts, workers
from foilsmith.tasks.adoption import add_to_bank
from foilsmith.web import downloads, files
from foilsmith.web.access import takes_uploads
from foilsmith.web.api.routing import Upload, route, stream
from foilsmith.web.api.shapes import NO_CONTENT, Output, PageOf, Time, present, present_list
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import (
    DownloadRequest,
    Format,
    Input,
    JobsQuery,
    Name,
    Paging,
    RadQuery,
    RejectionsQuery,
)
from foilsmith.web.subprocesses import on_store


class Score(Output):
    name: str
    value: float
    low: float | None
    high: float | None
    n: int


class Usage(Output):
    calls: int
    tokens: int = Field(description="Read and written.")


class Job(Output):
    id: int
    type: str
    state: JobState
    done: int
    total: int = Field(description="0 until a worker has planned the job.")
    progress: float = Field(description="`done` as a fraction of `total`.")
    seconds_left: float | None
    worker_alive: bool
    notice: str | None = Field(description="Why an open job is not moving.")
    warnings: list[str] = Field(description="What to bear in mind, such as a test that overlaps training.")
    summary: str | None = Field(description="What came of it, such as whether a version was promoted.")
    shortfall: str | None = Field(description="Why a job that succeeded made fewer than were wanted.")
    error: str | None = Field(description="Why it failed.")
    rejections: dict[str, int] = Field(description="What the gate turned down, by rule.")
    scores: list[Score]
    usage: Usage | None = Field(description="Of a chat model. Null if none was called.")
    files: str = Field(description="The names of the files that it was given, for people to read.")
    spec: dict[str, Any]
    bank_id: int | None
    schedule_id: int | None
    author: str
    created_at: Time
    finished_at: Time | None


class Curve(Output):
    items: list[CurvePoint]


class Rejection(Output):
    id: int
    kind: str
    stem: str
    answer: str
    rule: str
    option: str | None
    message: str


class Verdict(Output):
    id: str
    flags: list[Flag]


class RadResult(Output):
    id: int
    question_id: int | None = Field(description="Set for a bank's question.")
    question: Question = Field(description="As it was when the job began.")
    learned: bool = Field(description="Whether the answerer was trained on it.")
    rad: Finding | None = Field(description="Null until its turn comes, and if it is skipped.")
    score: RadScore | None = Field(description="Every option's probabilities, and the references.")
    skipped: str | None = Field(description="Why it could not be scored.")


class StoredText(Output):
    id: int
    words: int


class QuestionSet(Output):
    id: int
    questions: int
    errors: list[str]
    skipped: list[str]
    notes: list[str]


class Adopted(Output):
    moved: int
    repeats: int = Field(description="Left with the job, because the bank has them.")
    unfinished: int = Field(description="Left with the job, because they have no distractor.")


class Worker(Output):
    id: str
    host: str
    pid: int
    started_at: Time
    seen_at: Time
    queues: list[str]
    job_id: int | None = Field(description="The job that it is working on.")


class Workers(Output):
    items: list[Worker]


class NewJob(RootModel[JobSpec]):
    pass


class Submission(BaseModel):
    key: Name | None = Field(
        default=None, alias="Idempotency-Key", description="Repeat it to get the same job back, not a second."
    )


class Destination(Input):
    bank_id: Id


class QuestionSetUpload(Input):
    file: Upload
    format: Format | None = None
    unfinished: bool = Field(
        default=False,
        description="For `complete` and evaluations: take a stem and key alone, and keep unknown fields.",
    )
    several_keys: bool = Field(default=False, description="For `convert-exam`: take items with several keys.")


class TextUpload(Input):
    file: Upload


def _job(job_id: int) -> Job:
    with database().read() as session:
        status, scores = jobs.job_status(session, job_id), jobs.list_scores(session, job_id)
        job, names = status.job, documents.file_names(session, [status.job])[job_id]
    progress = job.done / job.total if job.total else float(job.state == JobState.SUCCEEDED)
    usage = status.usage._asdict() if status.usage.calls else None
    derived = {"progress": progress, "scores": scores, "usage": usage, "files": names}
    return Job.model_validate(job.model_dump() | vars(status) | derived)


@route("POST", "/jobs", Job, 202)
def submit_job(json: NewJob, headers: Submission) -> tuple[Job, int, dict[str, str]]:
    """Queue a job. Poll the address in `Location` for its state."""
    job = queue().submit(json.root, author(), headers.key)
    return _job(job.id), 202, {"Location": url_for("api.get_job", job_id=job.id)}


@route("GET", "/jobs", PageOf[Job])
def list_jobs(query: JobsQuery) -> dict[str, Any]:
    """List jobs, the newest first."""
    with database().read() as session:
        page = jobs.list_jobs(session, query.bank_id, query.state, query.after, query.limit)
    return present(page, lambda job: _job(job.id))


@route("GET", "/evaluations", PageOf[Job])
def list_evaluations(query: JobsQuery) -> dict[str, Any]:
    """List the jobs that score against a test set, the newest first."""
    with database().read() as session:
        page = jobs.list_jobs(session, query.bank_id, query.state, query.after, query.limit, EVALUATION_SPECS)
    return present(page, lambda job: _job(job.id))


@route("GET", "/jobs/<int:job_id>", Job)
def get_job(job_id: int) -> Job:
    """Get a job's state and progress."""
    return _job(job_id)


@route("DELETE", "/jobs/<int:job_id>", status=204)
def delete_job(job_id: int) -> tuple[str, int]:
    """Delete a job, its results and the uploads that only it uses. Questions in a bank stay."""
    queue().delete(job_id)
    return NO_CONTENT


@route("POST", "/jobs/<int:job_id>/cancel", Job)
def cancel_job(job_id: int) -> Job:
    """Stop a job. What it has made stays, but a training's checkpoint is deleted."""
    return _job(queue().cancel(job_id).id)


@route("POST", "/jobs/<int:job_id>/retry", Job)
def retry_job(job_id: int) -> Job:
    """Resume a failed or cancelled job where it stopped."""
    return _job(queue().retry(job_id, author()).id)


@route("GET", "/jobs/<int:job_id>/rejections", PageOf[Rejection])
def list_rejections(job_id: int, query: RejectionsQuery) -> dict[str, Any]:
    """List the drafts and distractors that the gate turned down."""
    with database().read() as session:
        jobs.job_status(session, job_id)
        page = jobs.list_rejections(session, job_id, query.rule, query.after, query.limit)
    return present(page, Rejection.model_validate)


@route("GET", "/jobs/<int:job_id>/verdicts", PageOf[Verdict])
def list_verdicts(job_id: int, query: Paging) -> dict[str, Any]:
    """List what a check job found, one item a question. Read it once the job has ended."""
    with database().read() as session:
        jobs.job_status(session, job_id)
        lines = list(enumerate(chunks.check_verdicts(session, job_id), start=1))
    return present_list(lines, lambda line: line[0], query, lambda line: Verdict.model_validate(line[1]))


@route("GET", "/jobs/<int:job_id>/rad", PageOf[RadResult])
def list_rad_results(job_id: int, query: RadQuery) -> dict[str, Any]:
    """List what a RAD job found, one item a question."""
    with database().read() as session:
        jobs.job_status(session, job_id)
        page = rad.list_results(session, job_id, query.verdict, query.after, query.limit)
    return present(page, RadResult.model_validate)


@route("GET", "/jobs/<int:job_id>/curve", Curve)
def get_curve(job_id: int) -> Curve:
    """Get a training job's losses so far."""
    return Curve(items=queue().status(job_id).job.plan.get("progress", {}).get("curve", []))


@route("GET", "/jobs/<int:job_id>/export")
def export_job(job_id: int, query: DownloadRequest) -> None:
    """Download what a job has made, but for rejected and retired questions."""
    stream(downloads.export_job(job_id, query))


@route("POST", "/jobs/<int:job_id>/move", Adopted)
def move_questions(job_id: int, json: Destination) -> Adopted:
    """Move a job's questions into a bank, with their sources. Completed ones are copied, as drafts."""
    return Adopted.model_validate(on_store(add_to_bank, job_id, json.bank_id, author()))


@route("POST", "/question-sets", QuestionSet, 201)
@takes_uploads
def upload_question_set(form: QuestionSetUpload) -> tuple[QuestionSet, int]:
    """Upload a file of questions for a job, without putting them in a bank."""
    stored = files.store_question_set(form.file, form.format, form.unfinished, form.several_keys)
    return QuestionSet.model_validate(stored), 201


@route("POST", "/texts", StoredText, 201)
@takes_uploads
def upload_text(form: TextUpload) -> tuple[StoredText, int]:
    """Upload a corpus for `train-morphology`, or tags for a baseline. It may be .xz or .gz."""
    text_id = files.store_text(form.file)
    with database().read() as session:
        return StoredText(id=text_id, words=texts.describe_text(session, text_id).words), 201


@route("GET", "/workers", Workers)
def list_workers() -> Workers:
    """List the workers that are alive."""
    with database().read() as session:
        alive, busy = workers.live_workers(session), workers.current_jobs(session)
    return Workers(items=[Worker(**worker.model_dump(), job_id=busy.get(worker.id)) for worker in alive])
