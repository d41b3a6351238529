"""Schedules that replenish banks."""

import datetime
from functools import cache
from typing import Literal
from zoneinfo import available_timezones

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.core.jobs import Id, ReplenishSpec
from foilsmith.storage import banks, schedules, workers
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import Input, Name
from foilsmith.web.pages.forms import done, read, shows_errors_on

blueprint = Blueprint("schedules", __name__, url_prefix="/schedules")

# A cron expression's day, month and weekday.
_DAYS = {"daily": "* * *", "weekdays": "* * MON-FRI", "weekly": "* * MON", "monthly": "1 * *"}


class _NewSchedule(Input):
    bank_id: Id
    repeat: Literal["daily", "weekdays", "weekly", "monthly", "cron"]
    at: datetime.time = datetime.time(6)
    cron: Name = ""
    timezone: Name = "UTC"

    @property
    def expression(self) -> str:
        return self.cron if self.repeat == "cron" else f"{self.at.minute} {self.at.hour} {_DAYS[self.repeat]}"


@cache
def _timezones() -> list[str]:
    return sorted(available_timezones())


@blueprint.get("")
def index() -> ResponseReturnValue:
    with database().read() as session:
        return render_template(
            "schedules.html",
            rows=[(each, schedules.last_job(session, each.id)) for each in schedules.list_schedules(session)],
            banks={bank.id: bank for bank in banks.list_banks(session)},
            worker_alive=bool(workers.live_workers(session)),
            timezones=_timezones(),
        )


@blueprint.post("")
@shows_errors_on(index)
def create() -> ResponseReturnValue:
    wanted = read(_NewSchedule, request.form)
    queue().schedule(ReplenishSpec(bank_id=wanted.bank_id), wanted.expression, wanted.timezone, author())
    return done(url_for(".index"), "The schedule is set.")


@blueprint.post("/<int:schedule_id>/switch")
@shows_errors_on(index)
def switch(schedule_id: int) -> ResponseReturnValue:
    with database().write() as session:
        schedule = schedules.set_enabled(session, schedule_id, bool(request.form.get("enabled")))
    return done(
        url_for(".index"), "The schedule is resumed." if schedule.enabled else "The schedule is paused."
    )


@blueprint.post("/<int:schedule_id>/delete")
@shows_errors_on(index)
def delete(schedule_id: int) -> ResponseReturnValue:
    with database().write() as session:
        schedules.delete_schedule(session, schedule_id)
    return done(url_for(".index"), "The schedule is deleted.")
