"""Who is alive to run jobs, and with which models."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from foilsmith.storage import workers
from foilsmith.web.context import account, database, queue

blueprint = Blueprint("workers", __name__, url_prefix="/workers")


@blueprint.get("")
def index() -> ResponseReturnValue:
    with database().read() as session:
        alive, busy = workers.live_workers(session), workers.current_jobs(session)
    models = queue().settings.models.model_dump() if account().is_administrator else None
    return render_template("workers.html", workers=alive, busy=busy, models=models)
