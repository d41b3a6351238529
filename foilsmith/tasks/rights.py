"""Refuses a job that names a bank, an upload or a trained model that is not its author's to use."""

from sqlmodel import Session, select

from foilsmith.core.jobs import JobSpec, TrainingSpec
from foilsmith.core.jobs.references import ids_in
from foilsmith.storage import trained, uploads
from foilsmith.storage.accounts import Account
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.members import Right
from foilsmith.storage.permissions import may, require_right, table_named_by
from foilsmith.storage.tables import Bank, TrainedModel


def require_spec(session: Session, author: str, spec: JobSpec, *, again: bool = False) -> None:
    """A command's author has no account, and may use anything. A job run `again` has its uploads."""
    account = session.exec(select(Account).where(Account.name == author)).first()
    if account is None or account.is_administrator:
        return
    for field, ids in ids_in(spec.model_dump(mode="json")).items():
        if (table := table_named_by(field)) is not None and not (again and uploads.table_named_by(field)):
            require_right(session, account, Right.EDIT, table, ids)
    name = (getattr(spec, "model", None) or "").partition("@")[0]
    if (model := trained.find_model(session, name)) and not may(
        session, account, Right.VIEW, TrainedModel, model.id
    ):
        raise NotFoundError(f'There is no trained model named "{name}".')
    if isinstance(spec, TrainingSpec) and (model := trained.find_model(session, spec.name)):
        _require_trainable(session, account, spec, model)


def _require_trainable(session: Session, account: Account, spec: TrainingSpec, model: TrainedModel) -> None:
    if not may(session, account, Right.EDIT, TrainedModel, model.id):
        raise ConflictError(f'The name "{spec.name}" is taken by a model that you may not change.')
    bank = spec.bank_id and session.get(Bank, spec.bank_id)
    learnt_from = {version.bank_id for version in trained.list_versions(session, model.id)}
    if bank and not bank.shared and bank.id not in learnt_from and model.owner is None:
        raise ConflictError(
            f'"{bank.name}" is private, so training "{model.name}" on it would take that model from '
            "everyone who is no member. Train under a new name."
        )
