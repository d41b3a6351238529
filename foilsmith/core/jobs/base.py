"""What all jobs share: their states and queues, and the fields of their specs."""

from enum import StrEnum
from typing import Annotated, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

MAX_ID = 2**31 - 1
MAX_COUNT = 100_000
MAX_NAME_LENGTH = 200
MAX_DISTRACTORS = 9

T = TypeVar("T")


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


OPEN_STATES = (JobState.QUEUED, JobState.RUNNING)


class Queue(StrEnum):
    """A worker that serves both takes general work first."""

    GENERAL = "general"
    TRAINING = "training"


def distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _model_name(name: str) -> str:
    if "@" in name or not name.isprintable():
        raise ValueError('a model\'s name is one line of text without "@", which marks a version')
    return name


def _model_reference(reference: str) -> str:
    name, marked, number = reference.partition("@")
    if marked and not (name and number.isascii() and number.isdigit() and len(number) < 10):
        raise ValueError("write NAME, or NAME@3 for its third version")
    _model_name(name)
    return reference


Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Ids = Annotated[tuple[Id, ...], Field(max_length=10_000), AfterValidator(distinct)]
Topic = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)]
ModelName = Annotated[Topic, AfterValidator(_model_name)]
ModelReference = Annotated[Topic, AfterValidator(_model_reference)]


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    queue: ClassVar[Queue] = Queue.GENERAL
    unit: ClassVar[str] = "question"  # what the job's `done` and `total` count

    source_ids: Ids = Field(default=(), description="Stored sources. None means all of the bank's.")
