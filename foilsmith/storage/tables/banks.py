"""Banks, their targets and their counts."""

from sqlalchemy import Double
from sqlmodel import Field, SQLModel

from foilsmith.storage.tables.base import _NO_REUSE, Numbered, _choice, _owner
from foilsmith.storage.tables.questions import QuestionState


class Bank(Numbered, table=True):
    __table_args__ = _NO_REUSE

    name: str = Field(unique=True)
    target: int | None = None
    shared: bool = True  # every account may work in it; otherwise only its members
    created_at: float = Field(sa_type=Double)


class TopicTarget(SQLModel, table=True):
    __tablename__ = "topic_target"

    bank_id: int = _owner("bank", primary_key=True)
    topic: str = Field(primary_key=True)
    target: int


class Tally(SQLModel, table=True):
    """How many questions a bank has, kept with every change so that no page has to count them."""

    bank_id: int = _owner("bank", primary_key=True)
    topic: str = Field(primary_key=True)
    state: QuestionState = Field(sa_type=_choice(QuestionState), primary_key=True)
    questions: int = 0


class BankSource(SQLModel, table=True):
    __tablename__ = "bank_source"

    bank_id: int = _owner("bank", primary_key=True)
    source_id: int = _owner("source", primary_key=True)
