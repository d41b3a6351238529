"""Trained models: their versions, and which of them a name stands for."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session, col, delete, select

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import OPEN_STATES, TRAINING_TYPES
from foilsmith.core.wording import name_key
from foilsmith.storage.database import require
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.schedules import delete_schedule, list_schedules
from foilsmith.storage.tables import Job, ModelVersion, QuestionSet, Schedule, TrainedModel


class Trained(NamedTuple):
    model: TrainedModel
    version: ModelVersion

    @property
    def label(self) -> str:
        return f"{self.model.name}@{self.version.number}"


def find_model(session: Session, name: str, *, lock: bool = False) -> TrainedModel | None:
    query = select(TrainedModel).where(TrainedModel.name_key == name_key(name))
    return session.exec(query.with_for_update() if lock else query).first()


def model_named(session: Session, name: str, *families: str) -> TrainedModel:
    model = find_model(session, name)
    if model is None:
        raise NotFoundError(f'There is no trained model named "{name}".')
    if families and model.family not in families:
        raise InputError(
            f'"{model.name}" is a model of the family {model.family}, not {" or ".join(families)}.'
        )
    return model


def get_version(session: Session, model: TrainedModel, number: int) -> ModelVersion:
    version = next((each for each in list_versions(session, model.id) if each.number == number), None)
    if version is None:
        raise NotFoundError(f'The model "{model.name}" has no version {number}.')
    return version


def resolve(session: Session, reference: str, *families: str) -> Trained:
    """`NAME` is a model's current version, and `NAME@3` its third."""
    name, marked, number = reference.partition("@")
    model = model_named(session, name, *families)
    if marked and not (number.isdecimal() and len(number) < 10):
        raise InputError(f'"{reference}" names no version. Write NAME@3 for the third.')
    return Trained(model, get_version(session, model, int(number) if marked else model.current))


def list_models(session: Session, *families: str) -> list[Trained]:
    """Each with its current version."""
    query = select(TrainedModel, ModelVersion).join(ModelVersion)
    rows = session.exec(
        query.where(ModelVersion.number == TrainedModel.current).order_by(TrainedModel.name_key)
    )
    return [Trained(model, version) for model, version in rows if not families or model.family in families]


def list_versions(session: Session, model_id: int) -> Sequence[ModelVersion]:
    """The newest first."""
    query = select(ModelVersion).where(ModelVersion.model_id == model_id)
    return session.exec(query.order_by(col(ModelVersion.number).desc())).all()


def made_by(session: Session, job_id: int) -> ModelVersion | None:
    return session.exec(select(ModelVersion).where(ModelVersion.job_id == job_id)).first()


def open_trainings(session: Session, name: str | None = None) -> list[Job]:
    """The oldest first."""
    query = (
        select(Job)
        .where(col(Job.state).in_(OPEN_STATES), col(Job.type).in_(TRAINING_TYPES))
        .order_by(col(Job.id))
    )
    return [
        job for job in session.exec(query) if name is None or name_key(job.spec["name"]) == name_key(name)
    ]


def schedules_of(session: Session, model: TrainedModel) -> list[Schedule]:
    return [each for each in list_schedules(session) if name_key(each.spec.get("name", "")) == model.name_key]


def make_current(session: Session, model_id: int, number: int) -> TrainedModel:
    model = require(session, TrainedModel, model_id, lock=True)
    model.current = get_version(session, model, number).number
    return model


def predecessor(session: Session, model: TrainedModel) -> ModelVersion | None:
    """The last version to be promoted before the current one."""
    earlier = (each for each in list_versions(session, model.id) if each.number < model.current)
    return next((each for each in earlier if each.promoted), None)


def roll_back(session: Session, model_id: int) -> TrainedModel:
    model = require(session, TrainedModel, model_id, lock=True)
    if (earlier := predecessor(session, model)) is None:
        raise ConflictError(f'"{model.name}" has no earlier version that was in use before {model.current}.')
    model.current = earlier.number
    return model


def delete_version(session: Session, model_id: int, number: int) -> None:
    """Its files go with the next sweep."""
    model = require(session, TrainedModel, model_id, lock=True)
    version = get_version(session, model, number)
    if number == model.current:
        raise ConflictError(
            f'Version {number} is the current one of "{model.name}". Switch to another first.'
        )
    _delete(session, Trained(model, version))


def delete_model(session: Session, model_id: int) -> None:
    """Deletes every version, the held-out set and its schedules, so that the name can start afresh."""
    model = require(session, TrainedModel, model_id, lock=True)
    if training := open_trainings(session, model.name):
        raise ConflictError(f'Job {training[0].id} is training "{model.name}". Cancel it first.')
    for version in list_versions(session, model_id):
        _delete(session, Trained(model, version))
    for schedule in schedules_of(session, model):
        delete_schedule(session, schedule.id)
    session.exec(delete(TrainedModel).where(col(TrainedModel.id) == model_id))
    session.exec(delete(QuestionSet).where(col(QuestionSet.id) == model.held_out_set_id))


def _delete(session: Session, trained: Trained) -> None:
    for job in session.exec(select(Job).where(col(Job.state).in_(OPEN_STATES))):
        if job.plan.get("model") == trained.label:
            raise ConflictError(f"Job {job.id} is using {trained.label}. Wait until it ends, or cancel it.")
    session.exec(delete(ModelVersion).where(col(ModelVersion.id) == trained.version.id))
    session.exec(delete(QuestionSet).where(col(QuestionSet.id) == trained.version.training_set_id))
