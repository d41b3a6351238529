"""Schedules that replenish banks and retrain models."""

import datetime
from functools import cache
from typing import Literal
from zoneinfo import available_timezones

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.core.jobs import Id, JobSpec, ReplenishSpec
from foilsmith.storage import banks, schedules, trained, workers
from foilsmith.tasks.examples import retraining
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import Input, Name
from foilsmith.web.pages.forms import done, read, shows_errors_on

blueprint = Blueprint("schedules", __name__, url_prefix="/schedules")

# A cron expression's day, month and weekday.
_DAYS = {"daily": "* * *", "weekdays": "* * MON-FRI", "weekly": "* * MON", "monthly": "1 * *"}


class _NewSchedule(Input):
    bank_id: Id
    retrain: Name = ""  # a model to train on the bank, instead of replenishing it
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
            models=trained.list_models(session),
            timezones=_timezones(),
        )


@blueprint.post("")
@shows_errors_on(index)
def create() -> ResponseReturnValue:
    wanted = read(_NewSchedule, request.form)
    spec: JobSpec = ReplenishSpec(bank_id=wanted.bank_id)
    if wanted.retrain:
        with database().read() as session:
            spec = retraining(session, wanted.retrain, wanted.bank_id)
    queue().schedule(spec, wanted.expression, wanted.timezone, author())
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
