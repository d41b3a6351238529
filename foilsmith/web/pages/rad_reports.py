"""What the report of a RAD run, and the comparison of several, show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import JobState
from foilsmith.core.rad import RadVerdict
from foilsmith.storage import banks, jobs, rad, sources
from foilsmith.storage.database import require
from foilsmith.storage.tables import Job, Score
from foilsmith.web.inputs import RadQuery
from foilsmith.web.pages.charts import IntervalAxis, scatter

MAX_COMPARED = 50
_COMPARED_AT_FIRST = 8
_TYPE = "evaluate-rad"
_DIFFERENCES = ("rad", "unrelated_rad", "matching_rad")
# Cells to a side of the plot. A large run gets few, so that its page stays small.
_FINE_UP_TO, _FINE, _COARSE = 400, 100, 20


@dataclass(frozen=True)
class Run:
    job: Job
    name: str
    scores: dict[str, Score]
    counts: dict[RadVerdict, int]


def _name(session: Session, job: Job) -> str:
    if job.bank_id is not None and not job.spec["question_set_id"]:
        return banks.get_bank(session, job.bank_id).name
    return sources.question_set_name(session, job.spec["question_set_id"]) or ""


def _run(session: Session, job: Job) -> Run:
    scores = {score.name: score for score in jobs.list_scores(session, job.id)}
    return Run(job, _name(session, job), scores, rad.verdict_counts(session, job.id))


def _axis(runs: Sequence[Run]) -> IntervalAxis:
    return IntervalAxis.around([run.scores[name] for run in runs if run.scores for name in _DIFFERENCES])


def report(session: Session, job: Job, query: RadQuery) -> dict[str, Any]:
    run = _run(session, job)
    steps = _FINE if job.total <= _FINE_UP_TO else _COARSE
    return {
        "run": run,
        "axis": _axis([run]),
        "marks": scatter(rad.clusters(session, job.id, steps)),
        "verdict": query.verdict,
        "page": rad.list_results(session, job.id, query.verdict, query.after),
    }


def comparison(session: Session, job_ids: Sequence[int]) -> dict[str, Any]:
    """With none chosen, the latest run of each bank or file."""
    recent = jobs.list_jobs(session, state=JobState.SUCCEEDED, limit=MAX_COMPARED, types=[_TYPE]).items
    names = {job.id: _name(session, job) for job in recent}
    latest: dict[str, Job] = {}
    for job in recent:
        latest.setdefault(names[job.id], job)
    chosen = [require(session, Job, job_id) for job_id in dict.fromkeys(job_ids)]
    for job in chosen:
        if (job.type, job.state) != (_TYPE, JobState.SUCCEEDED):
            raise InputError(f"Job {job.id} is not a finished RAD evaluation.")
    runs = [_run(session, job) for job in chosen or list(latest.values())[:_COMPARED_AT_FIRST]]
    return {"runs": runs, "axis": _axis(runs), "recent": recent, "names": names}
