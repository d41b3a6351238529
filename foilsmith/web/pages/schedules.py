"""Schedules that replenish and heal banks, and retrain models."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

from flask import Blueprint, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.core.jobs import HealSpec, Id, JobSpec, ReplenishSpec
from foilsmith.storage import banks, schedules, trained, workers
from foilsmith.storage.database import require
from foilsmith.storage.members import Right
from foilsmith.storage.tables import Schedule
from foilsmith.tasks.examples import retraining
from foilsmith.web.access import may, needs
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import Input, Name
from foilsmith.web.pages.forms import done, read, shows_errors_on
from foilsmith.web.pages.schedule_times import WEEKDAYS, Times

blueprint = Blueprint("schedules", __name__, url_prefix="/schedules")


_HEAL = "@heal"  # no model's name has an @


class _Work(Input):
    bank_id: Id
    retrain: Name = ""  # a model to train on the bank, or `_HEAL`, instead of replenishing it


@cache
def _timezones() -> list[str]:
    return sorted(available_timezones())


def _read_times() -> Times:
    return read(Times, request.form, weekdays=request.form.getlist("weekdays"))


def _time_fields(endpoint: str, times: Times) -> dict[str, Any]:
    """What the boxes show: `times`, or what was typed if the form that posts to `endpoint` was refused."""
    shown = times.model_dump() | {"at": times.at.strftime("%H:%M")}
    if g.get("problem") and request.endpoint == endpoint:
        shown |= request.form.to_dict() | {"weekdays": request.form.getlist("weekdays")}
    return {"times": shown, "weekdays": WEEKDAYS, "timezones": _timezones()}


@blueprint.get("")
def index() -> ResponseReturnValue:
    with database().read() as session:
        model = trained.find_model(session, request.args.get("retrain", ""))
        seen = banks.list_banks(session)
        return render_template(
            "schedules.html",
            rows=[(each, schedules.last_job(session, each.id)) for each in schedules.list_schedules(session)],
            banks={bank.id: bank for bank in seen},
            editable=[bank for bank in seen if may(Right.EDIT, bank)],
            worker_alive=bool(workers.live_workers(session)),
            models=trained.list_models(session),
            usual_bank_id=model and trained.own_bank_id(session, model),
            **_time_fields("schedules.create", Times.model_construct(repeat="daily", timezone="")),
        )


@blueprint.post("")
@shows_errors_on(index)
def create() -> ResponseReturnValue:
    wanted, times = read(_Work, request.form), _read_times()
    spec: JobSpec = ReplenishSpec(bank_id=wanted.bank_id)
    if wanted.retrain == _HEAL:
        spec = HealSpec(bank_id=wanted.bank_id)
    elif wanted.retrain:
        with database().read() as session:
            spec = retraining(session, wanted.retrain, wanted.bank_id)
    queue().schedule(spec, times.expression(), times.timezone, author())
    return done(url_for(".index"), "The schedule is set.")


@blueprint.get("/<int:schedule_id>")
@needs(Right.EDIT)
def edit(schedule_id: int) -> ResponseReturnValue:
    with database().read() as session:
        schedule = require(session, Schedule, schedule_id)
        bank = schedule.bank_id and banks.get_bank(session, schedule.bank_id)
    fields = _time_fields("schedules.change", Times.of(schedule.cron, schedule.timezone))
    return render_template("schedule.html", schedule=schedule, bank=bank, **fields)


@blueprint.post("/<int:schedule_id>")
@shows_errors_on(edit)
def change(schedule_id: int) -> ResponseReturnValue:
    times = _read_times()
    with database().write() as session:
        schedules.set_times(session, schedule_id, times.expression(), times.timezone)
    return done(url_for(".index"), "The schedule is changed.")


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
