"""Trained models, and the folders that hold them."""

from typing import Any

from sqlalchemy import JSON, Double, UniqueConstraint
from sqlmodel import Field, SQLModel

from foilsmith.core.estimates import Estimate
from foilsmith.storage.tables.base import _NO_REUSE, Numbered, _owner


class StoreIdentity(SQLModel, table=True):
    """One random row. It keeps apart the files and caches of two databases that share a home."""

    __tablename__ = "store_identity"

    id: str = Field(primary_key=True)


class StoredFolder(SQLModel, table=True):
    """A checkpoint or a trained model, on PostgreSQL; see `storage.folders`."""

    __tablename__ = "stored_folder"

    name: str = Field(primary_key=True)
    sizes: dict[str, int] = Field(sa_type=JSON)  # of its files, by relative path


class FolderPiece(SQLModel, table=True):
    __tablename__ = "folder_piece"

    folder: str = Field(foreign_key="stored_folder.name", ondelete="CASCADE", primary_key=True)
    path: str = Field(primary_key=True)
    number: int = Field(primary_key=True)
    data: bytes


class TrainedModel(Numbered, table=True):
    """A name under which versions are trained. It exists from its first version on."""

    __tablename__ = "trained_model"
    __table_args__ = _NO_REUSE

    name: str
    name_key: str = Field(unique=True)
    family: str
    owner: str | None = None  # the author whose own files it learnt from, if it is theirs alone
    held_out_set_id: int = Field(foreign_key="question_set.id")  # frozen, so that all versions compare
    current: int = 0  # the number of the version that the name stands for
    # These outlive a deleted version: its number is not given again, nor its data trained on by a schedule.
    last_number: int = 0
    last_data_hash: str = ""


class ModelVersion(Numbered, table=True):
    """The result of one training. It never changes."""

    __tablename__ = "model_version"
    __table_args__ = (UniqueConstraint("model_id", "number"), _NO_REUSE)

    model_id: int = _owner("trained_model")
    number: int
    job_id: int | None = Field(default=None, foreign_key="job.id", ondelete="SET NULL")
    bank_id: int | None = None  # that it learnt from, until that bank is deleted
    folder: str
    base: str
    template: str
    recipe: dict[str, Any] = Field(sa_type=JSON)
    data_hash: str
    training_set_id: int = Field(foreign_key="question_set.id")  # kept to warn of tests that overlap it
    examples: int
    score_data: dict[str, Any] = Field(sa_type=JSON)  # on the held-out set
    promoted: bool = False  # whether it became current when it was made
    reason: str = ""
    author: str
    created_at: float = Field(sa_type=Double)

    @property
    def scores(self) -> dict[str, Estimate]:
        return {name: Estimate(**fields) for name, fields in self.score_data.items()}
