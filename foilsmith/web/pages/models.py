"""Trained models: training one, comparing its versions, and going back."""

from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel

from foilsmith.core.answerers import AnswererRecipe
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.jobs import Id, TrainAnswererSpec, TrainDistractorsSpec, TrainMorphologySpec
from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.storage import banks, trained
from foilsmith.storage.database import require
from foilsmith.storage.tables import TrainedModel
from foilsmith.tasks.examples import retraining
from foilsmith.web import files
from foilsmith.web.access import administrators_only, takes_uploads
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import Input
from foilsmith.web.pages.forms import done, read, shows_errors_on, start_job

blueprint = Blueprint("models", __name__, url_prefix="/models")

_RECIPES: dict[str, type[BaseModel]] = {
    TrainDistractorsSpec.family: DistractorRecipe,
    TrainAnswererSpec.family: AnswererRecipe,
    TrainMorphologySpec.family: MorphologyRecipe,
}


class _Retraining(Input):
    bank_id: Id


@blueprint.get("")
def index() -> ResponseReturnValue:
    with database().read() as session:
        return render_template(
            "models.html",
            models=trained.list_models(session),
            training=trained.open_trainings(session),
            bank_statuses=[banks.bank_status(session, bank.id) for bank in banks.list_banks(session)],
            bases={family: queue().settings.bases(family) for family in _RECIPES},
            recipes={family: recipe.model_json_schema()["properties"] for family, recipe in _RECIPES.items()},
        )


def _train_on_questions(spec_type: type[TrainDistractorsSpec | TrainAnswererSpec]) -> ResponseReturnValue:
    recipe = read(_RECIPES[spec_type.family], request.form)
    stored = [files.store_questions(each, False) for each in request.files.getlist("files") if each.filename]
    spec = read(spec_type, request.form, question_set_ids=[set_id for set_id, _ in stored], recipe=recipe)
    return start_job(spec, [warning for _, warnings in stored for warning in warnings])


@blueprint.post("/distractors")
@takes_uploads
@shows_errors_on(index)
def train_distractors() -> ResponseReturnValue:
    return _train_on_questions(TrainDistractorsSpec)


@blueprint.post("/answerer")
@takes_uploads
@shows_errors_on(index)
def train_answerer() -> ResponseReturnValue:
    return _train_on_questions(TrainAnswererSpec)


@blueprint.post("/morphology")
@takes_uploads
@shows_errors_on(index)
def train_morphology() -> ResponseReturnValue:
    recipe = read(MorphologyRecipe, request.form)
    text_ids = [files.store_text(each) for each in request.files.getlist("files") if each.filename]
    return start_job(read(TrainMorphologySpec, request.form, text_ids=text_ids, recipe=recipe))


@blueprint.get("/<int:model_id>")
def show(model_id: int) -> ResponseReturnValue:
    with database().read() as session:
        model = require(session, TrainedModel, model_id)
        versions = trained.list_versions(session, model_id)
        current = trained.get_version(session, model, model.current)
        return render_template(
            "model.html",
            model=model,
            versions=versions,
            current=current,
            own_bank_id=trained.own_bank_id(session, model),
            switches=trained.list_switches(session, model_id),
            changes={each.number: _differences(each.recipe, current.recipe) for each in versions},
            earlier=trained.predecessor(session, model),
            training=trained.open_trainings(session, model.name),
            bank_statuses=[banks.bank_status(session, bank.id) for bank in banks.list_banks(session)],
            schedules=[each for each in trained.schedules_of(session, model) if each.enabled],
        )


def _differences(recipe: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in recipe.items() if other.get(name) != value}


@blueprint.post("/<int:model_id>/retrain")
@shows_errors_on(show)
def retrain(model_id: int) -> ResponseReturnValue:
    with database().read() as session:
        name = require(session, TrainedModel, model_id).name
        spec = retraining(session, name, read(_Retraining, request.form).bank_id)
    return start_job(spec)


@blueprint.post("/<int:model_id>/versions/<int:number>/use")
@shows_errors_on(show)
def use(model_id: int, number: int) -> ResponseReturnValue:
    with database().write() as session:
        trained.make_current(session, model_id, number, author())
    return done(url_for(".show", model_id=model_id), f"Version {number} is now the current one.")


@blueprint.post("/<int:model_id>/versions/<int:number>/rollback")
@shows_errors_on(show)
def roll_back(model_id: int, number: int) -> ResponseReturnValue:
    with database().write() as session:
        trained.roll_back(session, model_id, author(), to=number)
    return done(url_for(".show", model_id=model_id), f"Version {number} is now the current one.")


@blueprint.post("/<int:model_id>/versions/<int:number>/delete")
@administrators_only
@shows_errors_on(show)
def delete_version(model_id: int, number: int) -> ResponseReturnValue:
    with database().write() as session:
        trained.delete_version(session, model_id, number)
    return done(url_for(".show", model_id=model_id), f"Version {number} is deleted.")


@blueprint.post("/<int:model_id>/delete")
@administrators_only
@shows_errors_on(show)
def delete(model_id: int) -> ResponseReturnValue:
    with database().write() as session:
        trained.delete_model(session, model_id)
    return done(url_for(".index"), "The model is deleted.")
