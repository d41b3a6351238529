"""What a job is asked to do: one validated type for form, API, command line and schedule.

A spec names stored things by id, never a path, an address or a model.
"""

from enum import StrEnum
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from foilsmith.core.errors import InputError
from foilsmith.core.questions import GENERATED_KINDS, Kind

MAX_ID = 2**31 - 1
MAX_COUNT = 100_000
MAX_NAME_LENGTH = 200

T = TypeVar("T")


class JobState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


OPEN_STATES = (JobState.QUEUED, JobState.RUNNING)


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _generated(kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
    if not set(kinds) <= set(GENERATED_KINDS):
        raise ValueError(f"choose among {', '.join(GENERATED_KINDS)}")
    return tuple(kind for kind in GENERATED_KINDS if kind in kinds or not kinds)


Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Topic = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)]


class _Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    source_ids: Annotated[tuple[Id, ...], Field(max_length=10_000), AfterValidator(_distinct)] = Field(
        default=(), description="Stored sources. None means all of the bank's."
    )


class GenerationSpec(_Spec):
    kinds: Annotated[tuple[Kind, ...], AfterValidator(_generated)] = GENERATED_KINDS
    language: str | None = Field(default=None, max_length=20, description="Detected when not given.")
    seed: int = Field(default=0, ge=0, le=MAX_ID)


class GenerateSpec(GenerationSpec):
    """Make `count` questions. With a bank, they join it as drafts and repeat nothing that it holds."""

    type: Literal["generate"] = "generate"
    bank_id: Id | None = None
    count: int = Field(default=20, ge=1, le=MAX_COUNT)
    topics: Annotated[tuple[Topic, ...], Field(max_length=50), AfterValidator(_distinct)] = ()

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if self.bank_id is None and not self.source_ids:
            raise ValueError("name a source, or a bank that has sources")
        return self


class ReplenishSpec(GenerationSpec):
    """Make what a bank lacks to reach its targets, counting drafts that await review."""

    type: Literal["replenish"] = "replenish"
    bank_id: Id


class CheckSpec(_Spec):
    """Judge an uploaded file's questions, or flag a bank's drafts and approved questions for review."""

    type: Literal["check"] = "check"
    bank_id: Id | None = None
    question_set_id: Id | None = None

    @model_validator(mode="after")
    def _has_questions(self) -> Self:
        if (self.bank_id is None) == (self.question_set_id is None):
            raise ValueError("name either a bank or a set of questions")
        return self


JobSpec = Annotated[GenerateSpec | ReplenishSpec | CheckSpec, Field(discriminator="type")]
_JOB_SPEC: TypeAdapter[JobSpec] = TypeAdapter(JobSpec)


def explain(error: ValidationError) -> str:
    """The first fault of a failed validation, on one line."""
    fault = error.errors()[0]
    if fault["type"] in ("union_tag_not_found", "union_tag_invalid"):
        return f"type: choose among {', '.join(_JOB_SPEC.json_schema()['discriminator']['mapping'])}"
    place = " ".join(str(step) for step in fault["loc"])
    message = fault["msg"].removeprefix("Value error, ")
    return f"{place}: {message}" if place else message


def parse_spec(data: object) -> JobSpec:
    try:
        return _JOB_SPEC.validate_python(data)
    except ValidationError as error:
        raise InputError(explain(error)) from error
