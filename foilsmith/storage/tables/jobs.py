"""Jobs, their results, and the schedules and workers that drive them."""

from typing import Any

from sqlalchemy import JSON, Double, Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from foilsmith.core.findings import Finding
from foilsmith.core.jobs import JobState, Queue
from foilsmith.core.questions import Question
from foilsmith.core.rad import RadScore, RadVerdict
from foilsmith.storage.tables.base import _NO_REUSE, Numbered, _choice, _owner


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
