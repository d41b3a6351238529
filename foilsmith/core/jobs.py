"""What a job is asked to do: one validated type for form, API, command line and schedule.

A spec names stored things, never a path or an address. A base model must be one that the settings allow.
"""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal, Self, TypeVar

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

from foilsmith.core.completion import Method
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.errors import InputError
from foilsmith.core.questions import GENERATED_KINDS, Kind
from foilsmith.core.training import Recipe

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


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(values))


def _generated(kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
    if not set(kinds) <= set(GENERATED_KINDS):
        raise ValueError(f"choose among {', '.join(GENERATED_KINDS)}")
    return tuple(kind for kind in GENERATED_KINDS if kind in kinds or not kinds)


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
Ids = Annotated[tuple[Id, ...], Field(max_length=10_000), AfterValidator(_distinct)]
Topic = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH)]
ModelName = Annotated[Topic, AfterValidator(_model_name)]
ModelReference = Annotated[Topic, AfterValidator(_model_reference)]


class _Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    queue: ClassVar[Queue] = Queue.GENERAL
    unit: ClassVar[str] = "question"  # what the job's `done` and `total` count

    source_ids: Ids = Field(default=(), description="Stored sources. None means all of the bank's.")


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


class CompletionSpec(_Spec):
    question_set_id: Id
    source_ids: Ids = Field(default=(), description="Stored sources that the questions are about.")
    bank_id: Id | None = Field(default=None, description="Lends its approved questions, and is not changed.")
    model: ModelReference | None = Field(default=None, description="A trained model: NAME, or NAME@3.")
    method: Method = "ranked"
    seed: int = Field(default=0, ge=0, le=MAX_ID)


class CompleteSpec(CompletionSpec):
    """Bring each of an uploaded file's questions up to `count` distractors."""

    type: Literal["complete"] = "complete"
    count: int = Field(default=3, ge=1, le=MAX_DISTRACTORS)


class EvaluateDistractorsSpec(CompletionSpec):
    """Hide the questions' distractors, complete them, and score the result against those hidden."""

    headline: ClassVar[tuple[str, ...]] = ("p_at_1", "f1_at_3", "mrr")  # the scores that a list shows

    type: Literal["evaluate-distractors"] = "evaluate-distractors"
    passages: bool = Field(default=True, description="Whether the questions keep passages and evidence.")
    predictions_set_id: Id | None = Field(default=None, description="Score these, and complete nothing.")
    paper: bool = Field(default=False, description="Score as the contrastive paper does.")


class TrainingSpec(_Spec):
    """Train the next version of the model called `name`."""

    queue: ClassVar[Queue] = Queue.TRAINING
    unit: ClassVar[str] = "step"
    family: ClassVar[str]

    name: ModelName
    source_ids: Ids = Field(default=(), max_length=0)
    question_set_ids: Ids = ()
    bank_id: Id | None = Field(default=None, description="Learn from its approved questions.")
    base: str | None = Field(
        default=None,
        min_length=1,
        max_length=4096,
        description="One of `GET /api/bases`. By default the current version's, or else the first of those.",
    )
    recipe: Recipe | None = None


class TrainDistractorsSpec(TrainingSpec):
    """Fine-tune a generator of distractors on uploaded files, a bank's approved questions, or both."""

    family: ClassVar[str] = "distractors"

    type: Literal["train-distractors"] = "train-distractors"
    recipe: DistractorRecipe | None = Field(
        default=None, description="By default the current version's, or else the defaults."
    )

    @model_validator(mode="after")
    def _has_examples(self) -> Self:
        if self.bank_id is None and not self.question_set_ids:
            raise ValueError("name a set of questions, or a bank, to learn from")
        return self


# The type of each is "train-" and its family.
TRAINING_TYPES = ("train-distractors",)
EVALUATION_SPECS = {spec.model_fields["type"].default: spec for spec in (EvaluateDistractorsSpec,)}

JobSpec = Annotated[
    GenerateSpec | ReplenishSpec | CheckSpec | CompleteSpec | TrainDistractorsSpec | EvaluateDistractorsSpec,
    Field(discriminator="type"),
]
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
