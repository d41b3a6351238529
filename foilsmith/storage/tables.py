"""The tables. Times are seconds since the epoch by the database's clock.

Change one only together with a migration; see docs/architecture.md.
"""

from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Double, Enum, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from foilsmith.core.estimates import Estimate
from foilsmith.core.findings import Finding
from foilsmith.core.jobs import JobState, Queue
from foilsmith.core.questions import Flag, Question
from foilsmith.core.rad import RadScore, RadVerdict

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}
# An id that was handed out is never given to another row.
_NO_REUSE = {"sqlite_autoincrement": True}


class QuestionState(StrEnum):
    DRAFT = "draft"
    APPROVED = "approved"
    REJECTED = "rejected"
    RETIRED = "retired"


# What counts towards a target.
LIVE_STATES = (QuestionState.DRAFT, QuestionState.APPROVED)


def _choice(choices: type[StrEnum]) -> Any:
    return Enum(choices, native_enum=False, length=20, values_callable=lambda each: [c.value for c in each])


def _owner(table: str, **options: Any) -> Any:
    """A reference to the row that this one is deleted with."""
    return Field(foreign_key=f"{table}.id", ondelete="CASCADE", **options)


class Numbered(SQLModel):
    id: int = Field(default=None, primary_key=True)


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


class Upload(Numbered):
    held_until: float | None = Field(default=None, sa_type=Double, index=True)  # see `storage.uploads`


class Source(Upload, table=True):
    """An uploaded document. It never changes, and is stored once however many banks and jobs use it."""

    __table_args__ = _NO_REUSE

    digest: str = Field(unique=True)
    name: str
    words: int
    warnings: list[str] = Field(sa_type=JSON)
    created_at: float = Field(sa_type=Double)


class SourceText(SQLModel, table=True):
    __tablename__ = "source_text"

    source_id: int = _owner("source", primary_key=True)
    document: str  # a Document as JSON


class BankSource(SQLModel, table=True):
    __tablename__ = "bank_source"

    bank_id: int = _owner("bank", primary_key=True)
    source_id: int = _owner("source", primary_key=True)


class QuestionSet(Upload, table=True):
    """An uploaded file's questions, as the input of a job. They belong to no bank."""

    __tablename__ = "question_set"
    __table_args__ = _NO_REUSE

    digest: str = Field(unique=True)
    name: str
    questions: str  # a JSON list


class StoredText(Upload, table=True):
    """A corpus or a list of tags: plain text that is too long, or too bare, to be a source."""

    __tablename__ = "stored_text"
    __table_args__ = _NO_REUSE

    digest: str = Field(unique=True)
    words: int
    packed: bytes  # UTF-8, compressed by zlib


class Schedule(Numbered, table=True):
    __table_args__ = _NO_REUSE

    bank_id: int | None = _owner("bank", default=None)
    spec: dict[str, Any] = Field(sa_type=JSON)
    cron: str
    timezone: str
    enabled: bool = True
    next_due: float = Field(sa_type=Double)
    author: str
    private: bool = False  # as a job's


class Job(Numbered, table=True):
    __table_args__ = (
        UniqueConstraint("author", "idempotency_key"),
        UniqueConstraint("schedule_id", "due_at"),
        Index(None, "bank_id", "id"),
        Index(None, "state", "id"),
        _NO_REUSE,
    )

    type: str
    spec: dict[str, Any] = Field(sa_type=JSON)
    state: JobState = Field(default=JobState.QUEUED, sa_type=_choice(JobState))
    bank_id: int | None = _owner("bank", default=None)
    author: str
    private: bool = False  # its author's, and not its bank's; see `storage.jobs.is_private`
    idempotency_key: str | None = None
    schedule_id: int | None = Field(default=None, foreign_key="schedule.id", ondelete="SET NULL")
    due_at: float | None = Field(default=None, sa_type=Double)
    done: int = 0
    total: int = 0
    rejections: dict[str, int] = Field(default_factory=dict, sa_type=JSON)  # by rule
    plan: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)  # the handler's own notes
    warnings: list[str] = Field(default_factory=list, sa_type=JSON)
    summary: str | None = None  # what came of it, where its counts do not say
    folder: str | None = Field(default=None, index=True)  # its checkpoint; see `storage.folders`
    shortfall: str | None = None
    error: str | None = None
    created_at: float = Field(sa_type=Double)
    started_at: float | None = Field(default=None, sa_type=Double)
    progressed_at: float | None = Field(default=None, sa_type=Double)
    finished_at: float | None = Field(default=None, sa_type=Double)


class Chunk(Numbered, table=True):
    """A unit of work. A job's first has no payload, and plans the others."""

    __table_args__ = (
        Index(None, "state", "worker"),
        Index(None, "job_id", "state", "lane", "id"),
        _NO_REUSE,
    )

    job_id: int = _owner("job")
    queue: Queue = Field(default=Queue.GENERAL, sa_type=_choice(Queue))
    # Lanes of a job may run side by side. Low lanes go first, so a worker stays with one part of a text.
    lane: int = 0
    state: JobState = Field(default=JobState.QUEUED, sa_type=_choice(JobState))
    attempt: int = 0
    crashes: int = 0
    errors: int = 0
    worker: str | None = None
    lease_until: float | None = Field(default=None, sa_type=Double)
    error: str | None = None
    payload: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    result: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)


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


class StoredRejection(Numbered, table=True):
    __tablename__ = "rejection"
    __table_args__ = (Index(None, "job_id", "id"),)

    job_id: int = _owner("job")
    kind: str
    stem: str
    answer: str
    rule: str
    option: str | None = None
    message: str


class Score(Numbered, table=True):
    """A measurement that a job made."""

    job_id: int = _owner("job", index=True)
    name: str
    value: float = Field(sa_type=Double)
    low: float | None = Field(default=None, sa_type=Double)
    high: float | None = Field(default=None, sa_type=Double)
    n: int


class RadResult(Numbered, table=True):
    """A question of a RAD job, as it was when the job began. Its turn gives it a score or a reason."""

    __tablename__ = "rad_result"
    __table_args__ = (Index(None, "job_id", "id"), Index(None, "job_id", "verdict", "id"))

    job_id: int = _owner("job")
    question_id: int | None = None  # of the job's bank, so the two are deleted together
    content: dict[str, Any] = Field(sa_type=JSON)
    learned: bool = False  # the answerer was trained on it
    skipped: str | None = None  # why it could not be scored
    score_data: dict[str, Any] | None = Field(default=None, sa_type=JSON)

    # Copied out of `score_data`, to be counted and plotted. The probabilities are the key's.
    verdict: RadVerdict | None = Field(default=None, sa_type=_choice(RadVerdict))
    closed_book: float | None = Field(default=None, sa_type=Double)
    open_book: float | None = Field(default=None, sa_type=Double)

    @property
    def question(self) -> Question:
        return Question.model_validate(self.content)

    @property
    def score(self) -> RadScore | None:
        return RadScore.model_validate(self.score_data) if self.score_data else None

    @property
    def rad(self) -> Finding | None:
        return Finding.of(score, self.job_id) if (score := self.score) else None


class Worker(SQLModel, table=True):
    """A process that runs chunks. It counts as alive until `alive_until`, which its heartbeat moves on."""

    id: str = Field(primary_key=True)
    host: str
    pid: int
    only_job_id: int | None = None  # set for a command that runs its own job and serves no queue
    queues: list[str] = Field(default_factory=list, sa_type=JSON)
    chat_model: str = ""  # its author, if it has one
    chat_url: str = ""
    started_at: float = Field(sa_type=Double)
    seen_at: float = Field(default=0, sa_type=Double)
    alive_until: float = Field(default=0, sa_type=Double)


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
