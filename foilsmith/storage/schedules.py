"""Jobs on a cron schedule."""

from collections.abc import Sequence
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from sqlmodel import Session, col, select, update

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import JobSpec, parse_spec
from foilsmith.storage import uploads
from foilsmith.storage.database import advisory_lock, now, require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.jobs import create_job
from foilsmith.storage.tables import Bank, Job, Schedule


def next_due(cron: str, timezone: str, after: float) -> float:
    """The first time after `after` that a five-field cron expression names in a time zone."""
    try:
        zone = ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(
            f'"{timezone}" is not a time zone. Use a name such as Europe/Paris or UTC.'
        ) from error
    advice = 'Give minute, hour, day, month and weekday, such as "0 6 * * MON".'
    if len(cron.split()) != 5:
        raise InputError(f'"{cron}" is not a cron expression. {advice}')
    try:
        # A time in the hour that the clocks repeat can lie before `after`.
        times = (time.timestamp() for time in CronSim(cron, datetime.fromtimestamp(after, zone)))
        return next(time for time in times if time > after)
    except (CronSimError, ValueError) as error:
        raise InputError(f'"{cron}" is not a cron expression ({str(error).lower()}). {advice}') from error
    except StopIteration:
        raise InputError(f'"{cron}" never comes due.') from None


def _times(cron: str) -> tuple[object, ...]:
    """Equal for two spellings of the same times, such as MON and 1."""
    fields = CronSim(cron, datetime.now(UTC))
    weekdays = {0 if day == 7 else day for day in fields.weekdays}
    return fields.minutes, fields.hours, fields.days, fields.months, weekdays, fields.day_and


def _refuse_twin(session: Session, schedule: Schedule) -> None:
    """The caller has taken its turn."""
    alike = select(Schedule).where(
        col(Schedule.bank_id).is_not_distinct_from(schedule.bank_id), Schedule.timezone == schedule.timezone
    )
    for other in session.exec(alike).all():
        same_times = other is not schedule and _times(other.cron) == _times(schedule.cron)
        in_sight = not other.private or other.author == schedule.author
        if same_times and in_sight and parse_spec(other.spec) == parse_spec(schedule.spec):
            paused = "" if other.enabled else " It is paused; resume it."
            raise ConflictError(f"Schedule {other.id} already runs this job at these times.{paused}")


def create_schedule(session: Session, spec: JobSpec, cron: str, timezone: str, author: str) -> Schedule:
    advisory_lock(session)
    if spec.bank_id is not None:
        require(session, Bank, spec.bank_id)
    uploads.take_up(session, spec)
    schedule = Schedule(
        bank_id=spec.bank_id,
        spec=spec.model_dump(mode="json"),
        cron=" ".join(cron.split()),
        timezone=timezone,
        next_due=next_due(cron, timezone, now(session)),
        author=author,
    )
    _refuse_twin(session, schedule)
    session.add(schedule)
    session.flush()
    return schedule


def list_schedules(session: Session, bank_id: int | None = None) -> Sequence[Schedule]:
    query = select(Schedule) if bank_id is None else select(Schedule).where(Schedule.bank_id == bank_id)
    return session.exec(query.order_by(col(Schedule.id))).all()


def last_job(session: Session, schedule_id: int) -> Job | None:
    query = select(Job).where(Job.schedule_id == schedule_id).order_by(col(Job.due_at).desc())
    return session.exec(query.limit(1)).first()


def set_enabled(session: Session, schedule_id: int, enabled: bool) -> Schedule:
    """A schedule that is resumed does not make up for the time it was paused."""
    schedule = require(session, Schedule, schedule_id, lock=True)
    if enabled and not schedule.enabled:
        schedule.next_due = next_due(schedule.cron, schedule.timezone, now(session))
    schedule.enabled = enabled
    return schedule


def set_times(session: Session, schedule_id: int, cron: str | None, timezone: str | None) -> Schedule:
    """What is None stays as it is."""
    schedule = require(session, Schedule, schedule_id, lock=True)
    cron = schedule.cron if cron is None else " ".join(cron.split())
    timezone = schedule.timezone if timezone is None else timezone
    if (cron, timezone) != (schedule.cron, schedule.timezone):
        advisory_lock(session)
        schedule.next_due = next_due(cron, timezone, now(session))
        schedule.cron, schedule.timezone = cron, timezone
        _refuse_twin(session, schedule)
    return schedule


def delete_schedule(session: Session, schedule_id: int) -> None:
    schedule = require(session, Schedule, schedule_id, lock=True)
    uploads.let_go(session, schedule.spec)
    session.delete(schedule)


def due_schedules(session: Session) -> Sequence[Schedule]:
    return session.exec(select(Schedule).where(Schedule.enabled, Schedule.next_due <= now(session))).all()


def fire_schedule(session: Session, due: Schedule) -> Job | None:
    """Starts the job of a schedule that was read as due, unless another sweeper has.

    The next time is counted from now, so that any length of downtime is caught up with one job.
    """
    due_at = due.next_due
    moved = session.exec(
        update(Schedule)
        .where(col(Schedule.id) == due.id, col(Schedule.next_due) == due_at, col(Schedule.enabled))
        .values(next_due=next_due(due.cron, due.timezone, now(session)))
    )
    if not moved.rowcount:
        return None
    job = create_job(session, parse_spec(due.spec), due.author)
    job.schedule_id, job.due_at = due.id, due_at
    return job
