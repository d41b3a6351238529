"""The models that are set, and trained models with their versions. A job trains them."""

from typing import Any

from pydantic import Field, RootModel

from foilsmith.core.answerers import RetrieverName
from foilsmith.core.jobs import TRAINING_TYPES, Id
from foilsmith.core.protocols import ModelNames
from foilsmith.storage import tables, trained
from foilsmith.storage.database import require
from foilsmith.web.access import administrators_only
from foilsmith.web.api.routing import route
from foilsmith.web.api.shapes import NO_CONTENT, Output, PageOf, Time, present_list
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import Input, Paging


class ScoreEstimate(Output):
    value: float
    low: float
    high: float
    n: int


class ModelVersion(Output):
    number: int
    base: str
    template: str
    recipe: dict[str, Any]
    data_hash: str
    examples: int
    scores: dict[str, ScoreEstimate] = Field(description="On the model's frozen held-out set.")
    promoted: bool = Field(description="Whether it became the current version when it was made.")
    reason: str
    job_id: int | None
    author: str
    created_at: Time


class ModelSwitch(Output):
    number: int = Field(description="The version that became the current one.")
    kind: trained.SwitchKind
    author: str
    created_at: Time | None


class TrainedModel(Output):
    id: int
    name: str
    family: str
    current: int = Field(description="The number of the version that the name stands for.")
    versions: list[ModelVersion] = Field(description="The newest first.")
    history: list[ModelSwitch] = Field(description="The newest first.")


class Chat(Output):
    model: str
    url: str = Field(description="Empty when each worker loads the model itself.")
    checker: str


class ModelsInUse(ModelNames):
    answerer: str = Field(description="For a job that names no trained one.")
    retriever: RetrieverName
    chat: Chat | None = Field(description="Null when the built-in models write.")


class Bases(RootModel[dict[str, list[str]]]):
    pass


class VersionChoice(Input):
    number: Id


def _model(model_id: int) -> TrainedModel:
    with database().read() as session:
        model = require(session, tables.TrainedModel, model_id)
        versions = [*map(ModelVersion.model_validate, trained.list_versions(session, model_id))]
        history = [*map(ModelSwitch.model_validate, trained.list_switches(session, model_id))]
    return TrainedModel(**model.model_dump(), versions=versions, history=history)


@route("GET", "/models", ModelsInUse)
@administrators_only
def get_models() -> ModelsInUse:
    """Name the model in each role. Administrators only. They are set in the server's environment alone."""
    settings = queue().settings
    chat = settings.chat
    return ModelsInUse(
        **settings.models.model_dump(),
        answerer=settings.answerer_name,
        retriever=settings.retriever,
        chat=Chat(model=chat.model, url=chat.url, checker=chat.checker or chat.model) if chat.model else None,
    )


@route("GET", "/bases", Bases)
def list_bases() -> Bases:
    """Name the models that a training job may start from, by family. The first of each is the default."""
    families = (job_type.removeprefix("train-") for job_type in TRAINING_TYPES)
    return Bases({family: list(queue().settings.bases(family)) for family in families})


@route("GET", "/trained-models", PageOf[TrainedModel])
def list_trained_models(query: Paging) -> dict[str, Any]:
    """List trained models."""
    with database().read() as session:
        ids = [each.model.id for each in trained.list_models(session)]
    return present_list(ids, int, query, _model)


@route("GET", "/trained-models/<int:model_id>", TrainedModel)
def get_trained_model(model_id: int) -> TrainedModel:
    """Get a model with all its versions."""
    return _model(model_id)


@route("PUT", "/trained-models/<int:model_id>/current", TrainedModel)
def choose_version(model_id: int, json: VersionChoice) -> TrainedModel:
    """Make a version the current one, whatever its scores."""
    with database().write() as session:
        trained.make_current(session, model_id, json.number, author())
    return _model(model_id)


@route("POST", "/trained-models/<int:model_id>/rollback", TrainedModel)
def roll_back(model_id: int) -> TrainedModel:
    """Go back to the version that was in use before the current one."""
    with database().write() as session:
        trained.roll_back(session, model_id, author())
    return _model(model_id)


@route("DELETE", "/trained-models/<int:model_id>/versions/<int:number>", status=204)
@administrators_only
def delete_version(model_id: int, number: int) -> tuple[str, int]:
    """Delete a version that is not the current one. Administrators only."""
    with database().write() as session:
        trained.delete_version(session, model_id, number)
    return NO_CONTENT


@route("DELETE", "/trained-models/<int:model_id>", status=204)
@administrators_only
def delete_trained_model(model_id: int) -> tuple[str, int]:
    """Delete a model with its versions, held-out set and schedules. Administrators only."""
    with database().write() as session:
        trained.delete_model(session, model_id)
    return NO_CONTENT
