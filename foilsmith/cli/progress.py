"""Running a job from a command, with its progress on standard error."""

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from foilsmith.cli.printing import note
from foilsmith.cli.services import Services
from foilsmith.core.errors import FoilsmithError
from foilsmith.core.jobs import EVALUATION_SPECS, JobSpec, JobState, TrainingSpec, parse_spec
from foilsmith.core.wording import counted
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.jobs import JobStatus
from foilsmith.storage.tables import Job

_USEFUL_IN_PART = ("generate", "replenish", "check", "complete")


def _how_to_resume(job_id: int) -> str:
    return f"`foilsmith jobs retry {job_id}` goes on from here."


def _roughly(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"


def run_job(services: Services, spec: JobSpec) -> Job:
    """Submits a job and sees it through. Interrupting the command cancels the job."""
    job_id = services.queue.submit(spec, services.author, any_base=True).id
    try:
        return watch_job(services, job_id)
    except KeyboardInterrupt:
        try:
            services.queue.cancel(job_id)
            anew = f"`foilsmith jobs retry {job_id}` trains again from the first step."
            note(f"Cancelled. {anew if isinstance(spec, TrainingSpec) else _how_to_resume(job_id)}")
        except ConflictError as finished:
            note(str(finished))
        raise


def watch_job(services: Services, job_id: int) -> Job:
    """Returns a job that succeeded at least in part, having said what is missing. Raises for any other."""
    from foilsmith.worker.runner import run_until_done  # slow to import

    unit = parse_spec(services.queue.status(job_id).job.spec).unit
    console = Console(stderr=True)
    columns = (
        SpinnerColumn(),
        BarColumn(),
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=None)
        said = {"starting"}
        reached: set[int] = set()

        def report(status: JobStatus) -> None:
            job = status.job
            steps = f"{job.done:,} of {job.total:,} {unit}s" if job.total else "starting"
            if curve := job.plan.get("progress", {}).get("curve"):
                steps += f", loss {curve[-1]['loss']:.3f}"
            left = f", about {_roughly(status.seconds_left)} left" if status.seconds_left else ""
            bar.update(task, description=steps + left, completed=job.done, total=job.total or None)
            # A log file gets a line for each hundredth in place of the bar.
            logged = not console.is_terminal and job.done and not status.finished
            if logged:
                logged = (hundredths := 100 * job.done // job.total) not in reached
                reached.add(hundredths)
            for line in (*job.warnings, status.notice, steps if logged else None):
                if line and line not in said:
                    said.add(line)
                    note(line)

        status = run_until_done(services.queue, job_id, services.pipelines, report)
    job, usage = status.job, status.usage
    if usage.calls:
        note(f"The chat model took {counted(usage.calls, 'call')} and {counted(usage.tokens, 'token')}.")
    if job.state == JobState.CANCELLED:
        raise FoilsmithError(f"Job {job_id} was cancelled.")
    fault = job.error or job.shortfall
    # With every item done, it was the summing up that failed, and a retry would only fail again.
    if (fault and not job.done) or (job.error and job.type in EVALUATION_SPECS and job.done == job.total):
        raise FoilsmithError(fault)
    if job.error and job.type not in _USEFUL_IN_PART:
        raise FoilsmithError(f"Stopped at {job.done} of {job.total}: {job.error} {_how_to_resume(job_id)}")
    if job.summary:
        note(job.summary)
    if job.error:
        note(f"Stopped at {job.done} of {job.total}: {job.error} {_how_to_resume(job_id)}")
    elif job.shortfall:
        note(job.shortfall)
    return job
