"""Jobs that train a model. The type of each is "train-" and its family."""

from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, field_serializer, model_validator

from foilsmith.core.answerers import AnswererRecipe
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.jobs.base import Id, Ids, ModelName, Queue, Spec
from foilsmith.core.morphology import MorphologyRecipe

_INHERITED = "A setting that is left out is the current version's, or else its default."


class TrainingSpec(Spec):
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
    recipe: BaseModel | None = None

    @field_serializer("recipe")
    def _chosen_settings(self, recipe: BaseModel | None) -> dict[str, Any] | None:
        """Stored without its defaults, so that they do not pass for choices."""
        return None if recipe is None else recipe.model_dump(mode="json", exclude_unset=True)


class _FromQuestionsSpec(TrainingSpec):
    @model_validator(mode="after")
    def _has_examples(self) -> Self:
        if self.bank_id is None and not self.question_set_ids:
            raise ValueError("name a set of questions, or a bank, to learn from")
        return self


class TrainDistractorsSpec(_FromQuestionsSpec):
    """Fine-tune a generator of distractors on uploaded files, a bank's approved questions, or both."""

    family: ClassVar[str] = "distractors"

    type: Literal["train-distractors"] = "train-distractors"
    recipe: DistractorRecipe | None = Field(default=None, description=_INHERITED)


class TrainAnswererSpec(_FromQuestionsSpec):
    """Fine-tune an encoder to pick the key, on uploaded files, a bank's approved questions, or both."""

    family: ClassVar[str] = "answerer"

    type: Literal["train-answerer"] = "train-answerer"
    recipe: AnswererRecipe | None = Field(default=None, description=_INHERITED)


class TrainMorphologySpec(TrainingSpec):
    """Learn a language's word forms from stored texts, a bank's sources, or both."""

    family: ClassVar[str] = "morphology"

    type: Literal["train-morphology"] = "train-morphology"
    text_ids: Ids = Field(default=(), description="The corpus, from `POST /api/texts`.")
    question_set_ids: Ids = Field(default=(), max_length=0)
    bank_id: Id | None = Field(default=None, description="Learn from its sources.")
    base: None = None
    recipe: MorphologyRecipe | None = Field(default=None, description=_INHERITED)

    @model_validator(mode="after")
    def _has_corpus(self) -> Self:
        if self.bank_id is None and not self.text_ids:
            raise ValueError("name a corpus, or a bank that has sources, to learn from")
        return self
