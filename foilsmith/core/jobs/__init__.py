"""What a job is asked to do: one validated type for form, API, command line and schedule.

A spec names stored things, never a path or an address. A base model must be one that the settings allow.
"""

from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from foilsmith.core.errors import InputError
from foilsmith.core.jobs.base import (
    MAX_COUNT,
    MAX_DISTRACTORS,
    MAX_ID,
    MAX_NAME_LENGTH,
    OPEN_STATES,
    Id,
    JobState,
    Queue,
)
from foilsmith.core.jobs.datasets import ConvertExamSpec, DatasetSpec, PickQuestionsSpec
from foilsmith.core.jobs.evaluations import (
    AnsweringSpec,
    EvaluateAnswererSpec,
    EvaluateDistractorsSpec,
    EvaluateRadSpec,
)
from foilsmith.core.jobs.questions import (
    CheckSpec,
    CompleteSpec,
    CompletionSpec,
    GenerateSpec,
    HealSpec,
    ReplenishSpec,
    RewriteSpec,
)
from foilsmith.core.jobs.training import (
    TrainAnswererSpec,
    TrainDistractorsSpec,
    TrainingSpec,
    TrainMorphologySpec,
)
from foilsmith.core.validation import plain_fault

__all__ = [
    "COMPLETING_FAMILIES",
    "DATASET_TYPES",
    "EVALUATION_SPECS",
    "MAX_COUNT",
    "MAX_DISTRACTORS",
    "MAX_ID",
    "MAX_NAME_LENGTH",
    "OPEN_STATES",
    "TRAINING_TYPES",
    "AnsweringSpec",
    "CheckSpec",
    "CompleteSpec",
    "CompletionSpec",
    "ConvertExamSpec",
    "DatasetSpec",
    "EvaluateAnswererSpec",
    "EvaluateDistractorsSpec",
    "EvaluateRadSpec",
    "GenerateSpec",
    "HealSpec",
    "Id",
    "JobSpec",
    "JobState",
    "PickQuestionsSpec",
    "Queue",
    "ReplenishSpec",
    "RewriteSpec",
    "TrainAnswererSpec",
    "TrainDistractorsSpec",
    "TrainMorphologySpec",
    "TrainingSpec",
    "explain",
    "parse_spec",
]

TRAINING_TYPES = ("train-distractors", "train-answerer", "train-morphology")
DATASET_TYPES = ("pick-questions", "convert-exam")
COMPLETING_FAMILIES = (TrainDistractorsSpec.family, TrainMorphologySpec.family)
EVALUATION_SPECS: dict[str, type[EvaluateRadSpec | EvaluateDistractorsSpec | EvaluateAnswererSpec]] = {
    "evaluate-rad": EvaluateRadSpec,
    "evaluate-distractors": EvaluateDistractorsSpec,
    "evaluate-answerer": EvaluateAnswererSpec,
}

JobSpec = Annotated[
    GenerateSpec
    | ReplenishSpec
    | RewriteSpec
    | HealSpec
    | CheckSpec
    | CompleteSpec
    | PickQuestionsSpec
    | ConvertExamSpec
    | TrainDistractorsSpec
    | TrainAnswererSpec
    | TrainMorphologySpec
    | EvaluateRadSpec
    | EvaluateDistractorsSpec
    | EvaluateAnswererSpec,
    Field(discriminator="type"),
]
_JOB_SPEC: TypeAdapter[JobSpec] = TypeAdapter(JobSpec)


def explain(error: ValidationError) -> str:
    """The first fault of a failed validation, on one line."""
    fault = error.errors()[0]
    if fault["type"] in ("union_tag_not_found", "union_tag_invalid"):
        return f"type: choose among {', '.join(_JOB_SPEC.json_schema()['discriminator']['mapping'])}"
    return plain_fault(fault, " ".join(map(str, fault["loc"])))


def parse_spec(data: object) -> JobSpec:
    try:
        return _JOB_SPEC.validate_python(data)
    except ValidationError as error:
        raise InputError(explain(error)) from error
