"""Who is alive to run jobs, and with which models."""

from functools import partial

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from foilsmith.storage import workers
from foilsmith.web.context import account, database, queue

blueprint = Blueprint("workers", __name__, url_prefix="/workers")


@blueprint.get("")
def index() -> ResponseReturnValue:
    with database().read() as session:
        alive, busy = workers.live_workers(session), workers.current_jobs(session)
    page = partial(render_template, "workers.html", workers=alive, busy=busy)
    if not account().is_administrator:
        return page()
    settings = queue().settings
    models = [(role, name, f"MODELS__{role}") for role, name in settings.models.model_dump().items()]
    models += [("answerer", settings.answerer, "answerer"), ("retriever", settings.retriever, "retriever")]
    return page(
        models=models, chat=settings.chat.model_dump(include={"model", "url", "checker", "token_budget"})
    )
