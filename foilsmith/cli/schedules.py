"""`schedules`."""

from zoneinfo import ZoneInfo

import click
from tzlocal import get_localzone_name

from foilsmith.cli.options import bank_option, kind_option, level_option, morphology_option
from foilsmith.cli.printing import clock, note, print_table
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.jobs import parse_spec
from foilsmith.storage import banks, schedules
from foilsmith.storage.tables import Schedule
from foilsmith.tasks.examples import retraining

_id_argument = click.argument("schedule_id", type=int, metavar="ID")


def _job(schedule: Schedule) -> str:
    return " ".join(filter(None, (schedule.spec["type"], schedule.spec.get("name"))))


def _next(schedule: Schedule) -> str:
    return clock(schedule.next_due, ZoneInfo(schedule.timezone)) if schedule.enabled else "paused"


@click.group("schedules", invoke_without_command=True)
@click.pass_context
def schedules_command(context: click.Context) -> None:
    """List the schedules, or act on one. They fire while `serve` or a worker runs."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@schedules_command.command("list")
@pass_services
def list_(services: Services) -> None:
    """List the schedules."""
    with services.database.read() as session:
        names: dict[int | None, str] = {bank.id: bank.name for bank in banks.list_banks(session)}
        found = schedules.list_schedules(session)
    rows = [(s.id, _job(s), names.get(s.bank_id), s.cron, s.timezone, _next(s)) for s in found]
    print_table(("id", "job", "bank", "cron", "time zone", "next"), rows, "No schedules yet.")


@schedules_command.command()
@click.argument("cron")
@bank_option
@click.option("--timezone", metavar="ZONE", help="Such as Europe/Paris. The default is this machine's.")
@kind_option
@level_option
@morphology_option
@click.option("--retrain", metavar="MODEL", help="Train this model on the bank, instead of replenishing it.")
@click.option("--heal", is_flag=True, help="Heal the bank from its results, instead of replenishing it.")
@pass_services
def add(
    services: Services,
    cron: str,
    bank: str,
    timezone: str | None,
    kinds: tuple[str, ...],
    levels: tuple[str, ...],
    model: str | None,
    retrain: str | None,
    heal: bool,
) -> None:
    """Replenish or heal a bank, or retrain a model on it, whenever CRON comes due.

    CRON is minute, hour, day, month and weekday: "0 6 * * MON" is every Monday at six.

    Retraining keeps the current version's base and settings, and is skipped while the approved questions, or
    for a morphology model the sources, are unchanged.
    """
    bank_id = services.bank_id(bank)
    if heal:
        if kinds or levels or model or retrain:
            raise click.UsageError("--heal takes no --kind, --level, --model or --retrain.")
        spec = parse_spec({"type": "heal", "bank_id": bank_id})
    elif retrain is None:
        spec = parse_spec(
            {"type": "replenish", "bank_id": bank_id, "kinds": kinds, "levels": levels, "model": model}
        )
    elif kinds or levels or model:
        raise click.UsageError("--kind, --level and --model are for replenishing, not for --retrain.")
    else:
        with services.database.read() as session:
            spec = retraining(session, retrain, bank_id)
    schedule = services.queue.schedule(spec, cron, timezone or get_localzone_name() or "UTC", services.author)
    note(f"Schedule {schedule.id} first runs at {_next(schedule)} {schedule.timezone}.")


@schedules_command.command()
@_id_argument
@click.argument("cron", required=False)
@click.option("--timezone", metavar="ZONE", help="Such as Europe/Paris.")
@pass_services
def change(services: Services, schedule_id: int, cron: str | None, timezone: str | None) -> None:
    """Give a schedule other times, another time zone, or both."""
    if cron is None and timezone is None:
        raise click.UsageError("Give CRON, --timezone or both.")
    with services.database.write() as session:
        schedule = schedules.set_times(session, schedule_id, cron, timezone)
    when = f"next runs at {_next(schedule)} {schedule.timezone}" if schedule.enabled else "is still paused"
    note(f"Schedule {schedule.id} is changed, and {when}.")


@schedules_command.command()
@_id_argument
@pass_services
def pause(services: Services, schedule_id: int) -> None:
    """Stop a schedule from firing."""
    with services.database.write() as session:
        schedules.set_enabled(session, schedule_id, False)


@schedules_command.command()
@_id_argument
@pass_services
def resume(services: Services, schedule_id: int) -> None:
    """Let a paused schedule fire again."""
    with services.database.write() as session:
        schedules.set_enabled(session, schedule_id, True)


@schedules_command.command()
@_id_argument
@pass_services
def remove(services: Services, schedule_id: int) -> None:
    """Delete a schedule."""
    with services.database.write() as session:
        schedules.delete_schedule(session, schedule_id)
