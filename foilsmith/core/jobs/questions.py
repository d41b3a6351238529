"""Jobs that write, check and complete questions."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from foilsmith.core.completion import Method
from foilsmith.core.jobs.base import (
    MAX_COUNT,
    MAX_DISTRACTORS,
    MAX_ID,
    Id,
    Ids,
    ModelReference,
    Spec,
    Topic,
    distinct,
)
from foilsmith.core.morphology import Baseline
from foilsmith.core.questions import GENERATED_KINDS, Kind, Level

MAX_OBJECTIVES = 200
MAX_SENTENCE_LENGTH = 500

Objective = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_SENTENCE_LENGTH)
]


def _generated(kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
    if not set(kinds) <= set(GENERATED_KINDS):
        raise ValueError(f"choose among {', '.join(GENERATED_KINDS)}")
    return tuple(kind for kind in GENERATED_KINDS if kind in kinds or not kinds)


class GenerationSpec(Spec):
    kinds: Annotated[tuple[Kind, ...], AfterValidator(_generated)] = GENERATED_KINDS
    levels: Annotated[tuple[Level, ...], AfterValidator(distinct)] = Field(
        default=(), description="None means a mix. Those above recall need a chat model."
    )
    language: str | None = Field(
        default=None,
        max_length=20,
        description="A code of the language table, such as ru or zh-Hant. Detected when not given.",
    )
    seed: int = Field(default=0, ge=0, le=MAX_ID)
    model: ModelReference | None = Field(
        default=None, description="A morphology model, to make grammar exercises. They are all `cloze`."
    )

    @model_validator(mode="before")
    @classmethod
    def _cloze_by_default(cls, fields: Any) -> Any:
        if isinstance(fields, dict) and fields.get("model") and not fields.get("kinds"):
            return fields | {"kinds": (Kind.CLOZE,)}
        return fields

    @model_validator(mode="after")
    def _model_makes_the_kinds(self) -> Self:
        if self.model and self.kinds != (Kind.CLOZE,):
            raise ValueError("a morphology model makes only the kind cloze")
        return self


class GenerateSpec(GenerationSpec):
    """Make `count` questions. With a bank, they join it as drafts and repeat nothing that it holds."""

    type: Literal["generate"] = "generate"
    bank_id: Id | None = None
    count: int = Field(default=20, ge=1, le=MAX_COUNT)
    topics: Annotated[tuple[Topic, ...], Field(max_length=50), AfterValidator(distinct)] = ()
    objectives: Annotated[
        tuple[Objective, ...], Field(max_length=MAX_OBJECTIVES), AfterValidator(distinct)
    ] = Field(default=(), description="What students should be able to do. They need a chat model.")

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if self.bank_id is None and not self.source_ids:
            raise ValueError("name a source, or a bank that has sources")
        return self


class ReplenishSpec(GenerationSpec):
    """Make what a bank lacks to reach its targets, counting drafts that await review."""

    type: Literal["replenish"] = "replenish"
    bank_id: Id


class RewriteSpec(Spec):
    """Have the chat model redo a bank's question, or one of its distractors, as a new version in draft."""

    type: Literal["rewrite"] = "rewrite"
    bank_id: Id
    question_id: Id
    version: Id = Field(description="The version to redo. The job fails if the question has changed since.")
    distractor: str | None = Field(default=None, description="Its text. None means the whole question.")
    instruction: str = Field(default="", max_length=MAX_SENTENCE_LENGTH)


class HealSpec(Spec):
    """Propose a change for each question that students' results flag. Only a person's acceptance makes it."""

    type: Literal["heal"] = "heal"
    bank_id: Id


class CheckSpec(Spec):
    """Judge an uploaded file's questions, or flag a bank's drafts and approved questions for review."""

    type: Literal["check"] = "check"
    bank_id: Id | None = None
    question_set_id: Id | None = None

    @model_validator(mode="after")
    def _has_questions(self) -> Self:
        if (self.bank_id is None) == (self.question_set_id is None):
            raise ValueError("name either a bank or a set of questions")
        return self


class CompletionSpec(Spec):
    question_set_id: Id
    source_ids: Ids = Field(default=(), description="Stored sources that the questions are about.")
    bank_id: Id | None = Field(default=None, description="Lends its approved questions, and is not changed.")
    model: ModelReference | None = Field(default=None, description="A trained model: NAME, or NAME@3.")
    method: Method = "ranked"
    seed: int = Field(default=0, ge=0, le=MAX_ID)
    baseline: Baseline | None = Field(
        default=None, description="With a morphology model: an unchecked baseline in place of its own choice."
    )
    tags_id: Id | None = Field(
        default=None, description="A stored text of words' tags, for `part-of-speech`."
    )

    @model_validator(mode="after")
    def _tags_have_their_baseline(self) -> Self:
        if (self.baseline == "part-of-speech") != (self.tags_id is not None):
            raise ValueError("the part-of-speech baseline needs a file of tags, and nothing else uses one")
        return self


class CompleteSpec(CompletionSpec):
    """Bring each of an uploaded file's questions up to `count` distractors."""

    type: Literal["complete"] = "complete"
    count: int = Field(default=3, ge=1, le=MAX_DISTRACTORS)
