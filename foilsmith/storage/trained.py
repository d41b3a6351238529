"""Trained models: their versions, and which of them a name stands for."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Double
from sqlmodel import Field, Session, col, delete, select

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import OPEN_STATES, TRAINING_TYPES
from foilsmith.core.wording import name_key
from foilsmith.storage.database import now, require
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.schedules import delete_schedule, list_schedules
from foilsmith.storage.tables import (
    Job,
    ModelVersion,
    Numbered,
    QuestionSet,
    Schedule,
    TrainedModel,
    _choice,
    _owner,
)


class SwitchKind(StrEnum):
    TRAINED = "trained"
    CHOSEN = "chosen"
    ROLLED_BACK = "rolled-back"


class ModelSwitch(Numbered, table=True):
    """A record that a version became the current one. It outlives the version."""

    __tablename__ = "model_switch"

    model_id: int = _owner("trained_model", index=True)
    number: int
    kind: SwitchKind = Field(sa_type=_choice(SwitchKind))
    author: str
    created_at: float | None = Field(sa_type=Double)  # unknown, like its author, if it predates these records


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


def own_bank_id(session: Session, model: TrainedModel) -> int | None:
    """The bank that it last learnt from or, failing that, is scheduled to."""
    users: list[ModelVersion | Schedule] = [*list_versions(session, model.id), *schedules_of(session, model)]
    return next((each.bank_id for each in users if each.bank_id), None)


def list_switches(session: Session, model_id: int) -> Sequence[ModelSwitch]:
    """The newest first."""
    query = select(ModelSwitch).where(ModelSwitch.model_id == model_id)
    return session.exec(query.order_by(col(ModelSwitch.id).desc())).all()


def switch(session: Session, model: TrainedModel, number: int, kind: SwitchKind, author: str) -> None:
    """The caller holds the model's lock."""
    if number != model.current:
        model.current = number
        session.add(
            ModelSwitch(model_id=model.id, number=number, kind=kind, author=author, created_at=now(session))
        )


def make_current(session: Session, model_id: int, number: int, author: str) -> TrainedModel:
    model = require(session, TrainedModel, model_id, lock=True)
    switch(session, model, get_version(session, model, number).number, SwitchKind.CHOSEN, author)
    return model


def predecessor(session: Session, model: TrainedModel) -> ModelVersion | None:
    """The version that was in use before the current one, passing over any that was rolled back from."""
    used: list[int] = []
    for each in reversed(list_switches(session, model.id)):
        if each.kind is not SwitchKind.ROLLED_BACK:
            used.append(each.number)
        while used[-1] != each.number:
            used.pop()
    others = {each.number: each for each in list_versions(session, model.id) if each.number != model.current}
    return next((others[number] for number in reversed(used) if number in others), None)


def roll_back(session: Session, model_id: int, author: str, to: int | None = None) -> TrainedModel:
    """With `to`, a request that is repeated or out of date does not go back to some other version."""
    model = require(session, TrainedModel, model_id, lock=True)
    if to == model.current:
        return model
    if (earlier := predecessor(session, model)) is None:
        raise ConflictError(f'"{model.name}" has no earlier version that was in use before {model.current}.')
    if to not in (None, earlier.number):
        raise ConflictError(f"Version {model.current} has become the current one meanwhile. Choose again.")
    switch(session, model, earlier.number, SwitchKind.ROLLED_BACK, author)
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
