"""`jobs`."""

from pathlib import Path

import click

from foilsmith.cli.check import print_verdicts
from foilsmith.cli.options import bank_option
from foilsmith.cli.output import Output, output_options
from foilsmith.cli.printing import clock, note, print_table, say
from foilsmith.cli.progress import watch_job
from foilsmith.cli.rad import print_rad
from foilsmith.cli.scores import print_scores
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import EVALUATION_SPECS, OPEN_STATES, TRAINING_TYPES
from foilsmith.core.wording import counted
from foilsmith.storage import banks, documents, jobs, workers
from foilsmith.tasks.adoption import add_to_bank
from foilsmith.tasks.exchange import export_job

_id_argument = click.argument("job_id", type=int, metavar="ID")


@click.group("jobs", invoke_without_command=True)
@click.pass_context
def jobs_command(context: click.Context) -> None:
    """List the latest jobs, or act on one."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@jobs_command.command("list")
@click.option("--bank", metavar="NAME", help="Only this bank's.")
@click.option(
    "--limit", type=click.IntRange(1, 10_000), default=20, show_default=True, metavar="N", help="How many."
)
@pass_services
def list_(services: Services, bank: str | None, limit: int) -> None:
    """List jobs, newest first."""
    bank_id = None if bank is None else services.bank_id(bank)
    services.queue.sweep()  # so that a job whose worker has died is not shown as running
    with services.database.read() as session:
        names: dict[int | None, str] = {each.id: each.name for each in banks.list_banks(session)}
        found = jobs.list_jobs(session, bank_id, limit=limit).items
        alive, files = workers.live_workers(session), documents.file_names(session, found)
    rows = [
        (j.id, j.type, j.state, f"{j.done}/{j.total}", clock(j.created_at), names.get(j.bank_id), files[j.id])
        for j in found
    ]
    print_table(("id", "job", "state", "done", "submitted", "bank", "files"), rows, "No jobs yet.")
    if not alive and any(job.state in OPEN_STATES for job in found):
        note("No worker is alive. Start `foilsmith worker`, or run one job with `foilsmith jobs watch ID`.")


@jobs_command.command()
@_id_argument
@pass_services
def show(services: Services, job_id: int) -> None:
    """Show a job's state and scores, and what it rejected and why."""
    services.queue.sweep()
    status = services.queue.status(job_id)
    job = status.job
    say(f"Job {job.id}, {job.type}, by {job.author}: {job.state}, {job.done} of {job.total} done.")
    for line in filter(None, (*job.warnings, status.notice, job.summary, job.error, job.shortfall)):
        say(line)
    if status.usage.calls:
        say(f"Chat model: {counted(status.usage.calls, 'call')}, {counted(status.usage.tokens, 'token')}.")
    print_scores(services, job_id)
    if status.rejections:
        print_table(("rejected", "rule"), [(number, rule) for rule, number in status.rejections.items()], "")


@jobs_command.command()
@_id_argument
@click.option("--json", "as_json", is_flag=True, help="Print JSON, as the job's own command does.")
@pass_services
def verdicts(services: Services, job_id: int, as_json: bool) -> None:
    """List what a check or a RAD evaluation found for each question."""
    job = services.queue.status(job_id).job
    if job.type == "check":
        print_verdicts(services, job_id, as_json)
    elif job.type == "evaluate-rad":
        print_rad(services, job_id, as_json, verdicts=True)
    else:
        raise InputError(f"Job {job_id} is of the type {job.type}, which gives no verdicts.")


def _finish(services: Services, job_id: int) -> None:
    job = watch_job(services, job_id)
    if job.type == "check":
        print_verdicts(services, job_id, as_json=False)
    elif job.type in (*EVALUATION_SPECS, *TRAINING_TYPES):
        print_scores(services, job_id)
    elif job.type == "heal":
        note("`foilsmith heal list` shows the proposals.")
    elif job.done:
        note(f"Job {job_id} made {job.done} of {job.total}. `foilsmith jobs export {job_id}` writes them.")


@jobs_command.command()
@_id_argument
@pass_services
def watch(services: Services, job_id: int) -> None:
    """Follow a job to its end, running it here if no worker is alive."""
    _finish(services, job_id)


@jobs_command.command()
@_id_argument
@pass_services
def cancel(services: Services, job_id: int) -> None:
    """Stop a job. What it has made stays, but a training's checkpoint is deleted."""
    services.queue.cancel(job_id)


@jobs_command.command()
@_id_argument
@pass_services
def retry(services: Services, job_id: int) -> None:
    """Resume a failed or cancelled job where it stopped, and watch it."""
    services.queue.retry(job_id)
    _finish(services, job_id)


@jobs_command.command()
@_id_argument
@pass_services
def delete(services: Services, job_id: int) -> None:
    """Delete a job, its results and the files that only it uses. Questions in a bank stay."""
    services.queue.delete(job_id)
    note(f"Deleted job {job_id}.")


@jobs_command.command()
@_id_argument
@bank_option
@pass_services
def move(services: Services, job_id: int, bank: str) -> None:
    """Put a job's questions in a bank, which is created if need be."""
    note(str(add_to_bank(services.database, job_id, bank, services.author)))


@jobs_command.command()
@_id_argument
@output_options
@pass_services
def export(services: Services, job_id: int, out: Path | None, format_name: str | None) -> None:
    """Write the questions that a job has made."""
    output = Output(out, format_name)
    with output.open() as stream:
        output.accept(export_job(services.database, job_id, stream, output.format, f"Job {job_id}"))
