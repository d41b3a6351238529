"""Questions and their histories."""

from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Double, Index, UniqueConstraint
from sqlmodel import Field

from foilsmith.core.findings import Finding
from foilsmith.core.questions import Flag, Question
from foilsmith.core.rad import RadVerdict
from foilsmith.storage.tables.base import _NO_REUSE, Numbered, _choice, _owner


class QuestionState(StrEnum):
    DRAFT = "draft"
    APPROVED = "approved"
    REJECTED = "rejected"
    RETIRED = "retired"


# What counts towards a target.
LIVE_STATES = (QuestionState.DRAFT, QuestionState.APPROVED)


class Wording(Numbered):
    """One version of a question, and what was said against it."""

    content: dict[str, Any] = Field(sa_type=JSON)  # with evidence, provenance and spares
    flag_data: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON)

    @property
    def question(self) -> Question:
        return Question.model_validate(self.content)

    @property
    def flags(self) -> list[Flag]:
        return [Flag.model_validate(flag) for flag in self.flag_data]


class StoredQuestion(Wording, table=True):
    """A question of a bank or, when its job has no bank, of that job alone."""

    __tablename__ = "question"
    __table_args__ = (
        UniqueConstraint("bank_id", "first_fingerprint"),
        Index(None, "bank_id", "fingerprint"),
        Index(None, "bank_id", "label"),
        Index(None, "bank_id", "answer_key"),
        Index(None, "bank_id", "source_id", "block"),
        Index(None, "bank_id", "id"),
        Index(None, "bank_id", "state", "id"),
        Index(None, "bank_id", "topic_key", "id"),
        Index(None, "bank_id", "topic_key", "state", "id"),
        Index(None, "bank_id", "kind", "id"),
        Index(None, "bank_id", "kind", "state", "id"),
        Index(None, "bank_id", "flagged", "id"),
        Index(None, "bank_id", "flagged", "state", "id"),
        Index(None, "bank_id", "verdict", "id"),
        Index(None, "bank_id", "verdict", "state", "id"),
        Index(None, "job_id", "id"),
        _NO_REUSE,
    )

    bank_id: int | None = _owner("bank", default=None)
    job_id: int | None = _owner("job", default=None)
    state: QuestionState = Field(sa_type=_choice(QuestionState))
    reason: str = ""  # why it was rejected or retired
    version: int = 1
    flagged: bool = False
    # Of the latest RAD run, until what was asked is edited.
    verdict: RadVerdict | None = Field(default=None, sa_type=_choice(RadVerdict))
    finding_data: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    # Of its wordings whose key students' results doubt. Kept by `storage/item_statistics.py`.
    suspect_fingerprints: list[str] | None = Field(default=None, sa_type=JSON)
    source_id: int | None = Field(default=None, foreign_key="source.id", index=True)
    block: int | None = None  # the source's block that holds the evidence
    exported_at: float | None = Field(default=None, sa_type=Double)  # cleared by an edit
    created_at: float = Field(sa_type=Double)
    first_fingerprint: str  # outlives edits, so importing the original again adds nothing

    # Copied out of `content`, to be indexed.
    label: str  # the id that files carry, unique in a bank
    kind: str | None = None
    topic_key: str = ""
    fingerprint: str
    answer_key: str
    search_text: str

    @property
    def rad(self) -> Finding | None:
        return Finding.model_validate(self.finding_data) if self.finding_data else None

    @property
    def results_doubt_key(self) -> bool:
        return self.fingerprint in (self.suspect_fingerprints or ())


class Revision(Wording, table=True):
    """One change: who made it, and the version, state, content and flags that it replaced."""

    __table_args__ = (UniqueConstraint("question_id", "version"),)

    question_id: int = _owner("question")
    version: int
    state: QuestionState = Field(sa_type=_choice(QuestionState))
    action: str  # "edited", "swapped" or the new state
    reason: str = ""
    author: str
    created_at: float = Field(sa_type=Double)
