"""Jobs that score against a test set. Each names in `headline` the scores that a list shows."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from foilsmith.core.answerers import RetrieverName
from foilsmith.core.jobs.base import Id, Ids, ModelReference, Spec
from foilsmith.core.jobs.questions import CompletionSpec


class EvaluateDistractorsSpec(CompletionSpec):
    """Hide the questions' distractors, complete them, and score the result against those hidden."""

    headline: ClassVar[tuple[str, ...]] = ("p_at_1", "f1_at_3", "mrr", "chrf")

    type: Literal["evaluate-distractors"] = "evaluate-distractors"
    passages: bool = Field(default=True, description="Whether the questions keep passages and evidence.")
    predictions_set_id: Id | None = Field(default=None, description="Score these, and complete nothing.")
    paper: bool = Field(default=False, description="Score as the contrastive paper does.")
    bertscore: bool | None = Field(
        default=None, description="It needs a model of its own. By default, only for reading questions."
    )
    untuned: str | None = Field(
        default=None,
        min_length=1,
        max_length=4096,
        description="For reading questions: one of `GET /api/bases`, to write alone as a baseline.",
    )

    @model_validator(mode="after")
    def _untuned_writes_alone(self) -> Self:
        others = self.model, self.bank_id, self.source_ids, self.predictions_set_id, self.method != "ranked"
        if self.untuned and (any(others) or not self.passages):
            raise ValueError(
                "an untuned model needs the passages, and takes no model, bank, source or method"
            )
        return self


class AnsweringSpec(Spec):
    model: ModelReference | None = Field(
        default=None, description="A trained answerer, NAME or NAME@3, in place of the one that is set."
    )


class EvaluateRadSpec(AnsweringSpec):
    """Answer a file's questions, or else a bank's, with and without references from the sources."""

    headline: ClassVar[tuple[str, ...]] = ("rad", "closed_book", "open_book", "unrelated_rad", "matching_rad")

    type: Literal["evaluate-rad"] = "evaluate-rad"
    source_ids: Ids = Field(default=(), description="Stored sources, to be read beside the bank's.")
    question_set_id: Id | None = None
    bank_id: Id | None = Field(
        default=None,
        description="Without a set, its drafts and approved questions are scored, and keep their verdicts.",
    )
    retriever: RetrieverName | None = Field(default=None, description="By default the one that is set.")
    bare_keywords: bool = Field(
        default=False, description="Search for each keyword alone, as the paper does."
    )
    language: str | None = Field(
        default=None,
        pattern="^[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8})*$",
        max_length=20,
        description="The sources' code. Detected when not given.",
    )

    @model_validator(mode="after")
    def _has_questions(self) -> Self:
        if self.bank_id is None and self.question_set_id is None:
            raise ValueError("name a set of questions, or a bank")
        return self


class EvaluateAnswererSpec(AnsweringSpec):
    """Score how often an answerer picks the key, given each question's own passage or evidence."""

    headline: ClassVar[tuple[str, ...]] = ("accuracy", "closed_book", "chance")

    type: Literal["evaluate-answerer"] = "evaluate-answerer"
    question_set_id: Id
    source_ids: Ids = Field(default=(), max_length=0)
    bank_id: None = None
