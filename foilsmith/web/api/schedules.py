"""Jobs on a cron schedule."""

from typing import Any

from pydantic import Field

from foilsmith.core.jobs import Id, JobSpec
from foilsmith.storage import schedules, tables
from foilsmith.web.api.routing import route
from foilsmith.web.api.shapes import NO_CONTENT, Output, PageOf, Time, present_list
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import Input, Name, Paging


class Schedule(Output):
    id: int
    bank_id: int | None
    spec: dict[str, Any]
    cron: str
    timezone: str
    enabled: bool
    next_due: Time
    last_job_id: int | None
    author: str


class NewSchedule(Input):
    spec: JobSpec
    cron: Name = Field(examples=["0 6 * * MON"])
    timezone: Name = Field(default="UTC", examples=["Europe/Paris"])


class ScheduleChange(Input):
    """What is left out stays as it is."""

    enabled: bool | None = None
    cron: Name | None = None
    timezone: Name | None = None


class SchedulesQuery(Paging):
    bank_id: Id | None = None


def _schedule(row: tables.Schedule) -> Schedule:
    with database().read() as session:
        job = schedules.last_job(session, row.id)
    return Schedule(**row.model_dump(), last_job_id=job.id if job else None)


@route("GET", "/schedules", PageOf[Schedule])
def list_schedules(query: SchedulesQuery) -> dict[str, Any]:
    """List schedules."""
    with database().read() as session:
        rows = schedules.list_schedules(session, query.bank_id)
    return present_list(rows, lambda row: row.id, query, _schedule)


@route("POST", "/schedules", Schedule, 201)
def create_schedule(json: NewSchedule) -> tuple[Schedule, int]:
    """Run a job whenever a five-field cron expression comes due in a time zone. An equal one is a 409."""
    return _schedule(queue().schedule(json.spec, json.cron, json.timezone, author())), 201


@route("PATCH", "/schedules/<int:schedule_id>", Schedule)
def change_schedule(schedule_id: int, json: ScheduleChange) -> Schedule:
    """Change a schedule's times, or pause or resume it."""
    with database().write() as session:
        row = schedules.set_times(session, schedule_id, json.cron, json.timezone)
        if json.enabled is not None:
            schedules.set_enabled(session, schedule_id, json.enabled)
    return _schedule(row)


@route("DELETE", "/schedules/<int:schedule_id>", status=204)
def delete_schedule(schedule_id: int) -> tuple[str, int]:
    """Delete a schedule. Its jobs stay."""
    with database().write() as session:
        schedules.delete_schedule(session, schedule_id)
    return NO_CONTENT
