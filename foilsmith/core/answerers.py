"""Trained answerers: what they learn from, how they are trained and how they are scored."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from foilsmith.core.answering import Answerer, Choice
from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.core.splits import MIN_HELD_OUT, Split, split
from foilsmith.core.training import Recipe

RetrieverName = Literal["bm25", "lucene"]

DEFAULT_ANSWERER = "google/flan-t5-base"
DEFAULT_ENCODER = "distilbert/distilbert-base-uncased"
MIN_TRAINING = 30


class AnswererRecipe(Recipe):
    batch_size: int = Field(default=16, ge=1, le=1024)
    learning_rate: float = Field(default=5e-5, gt=0, le=1)
    loss: Literal["polytuplet", "cross-entropy"] = "polytuplet"
    dimensions: int = Field(default=64, ge=2, le=4096, description="Of the polytuplet model's unit vectors.")
    margin: float = Field(default=1.4, gt=0, le=4, description="In squared distance, which is at most 4.")
    polytuplet_weight: float = Field(default=2, ge=0, le=100, description="Cross-entropy has weight 1.")
    hard_share: float = Field(
        default=0.5, gt=0, lt=1, description="Hard negatives' share of the weight; semi-hard get the rest."
    )
    dropout: float = Field(default=0.1, ge=0, lt=1, description="On the pooled states.")
    encoder_dropout: bool = Field(default=False, description="The encoder's own, which is slow on a CPU.")
    frozen_layers: int = Field(
        default=0, ge=0, le=100, description="Lowest layers left untrained, for speed."
    )
    passage_tokens: int = Field(default=256, ge=1, le=8192, description="A longer passage loses its end.")
    withheld_share: float = Field(
        default=0.25, ge=0, lt=1, description="How often the passage is hidden. RAD needs more than 0."
    )
    trials: int = Field(default=0, ge=0, le=100, description="Settings that Hyperband tries first.")
    trial_examples: int = Field(
        default=1000, ge=10, le=1_000_000, description="The most a trial learns from."
    )


def answerable(question: Question) -> bool:
    """Whether there is a choice to make, and its key can be told from the other options."""
    key, *others = (option.strip() for option in (question.answer, *question.distractors))
    return bool(key and others and all(others) and key not in others)


def as_choice(question: Question) -> Choice:
    """With its key first, and its passage or else its evidence as the reference."""
    text = question.passage or (question.evidence.text if question.evidence else "")
    return Choice(question.stem, (question.answer, *question.distractors), (text,) if text else ())


def answerer_split(
    questions: Sequence[Question], recipe: AnswererRecipe, frozen: Sequence[Question] = ()
) -> Split:
    """Leaves out the questions that are not `answerable`, and refuses what is too little to train on."""
    fit = [question for question in questions if answerable(question)]
    if len(fit) < MIN_TRAINING + MIN_HELD_OUT:
        unfit = len(questions) - len(fit)
        why = f" Left out for no distractor, an empty option or a repeated key: {unfit}." if unfit else ""
        raise InputError(
            f"An answerer needs at least {MIN_TRAINING + MIN_HELD_OUT} questions, not {len(fit)}.{why}"
        )
    parts = _require_both(split(fit, recipe.seed, frozen), MIN_TRAINING)
    if recipe.trials:
        search_split(parts.training, recipe)
    return parts


def search_split(training: Sequence[Question], recipe: AnswererRecipe) -> Split:
    """Settings are compared within the training part, so the held-out score is not tuned on."""
    parts = _require_both(split(training, recipe.seed), MIN_TRAINING - MIN_HELD_OUT)
    return Split(parts.training[: recipe.trial_examples], parts.held_out[: recipe.trial_examples // 2])


def _require_both(parts: Split, least: int) -> Split:
    if len(parts.training) < least or len(parts.held_out) < MIN_HELD_OUT // 2:
        raise InputError(
            "Too many of these questions repeat each other or share a passage to hold any out fairly: "
            f"{len(parts.training)} would be trained on and {len(parts.held_out)} held out. "
            "Add questions on other passages."
        )
    return parts


def mark(probabilities: list[float]) -> float:
    """1 where the first option is the likeliest and 0 where it is not. Options that tie share the mark."""
    return (probabilities[0] == max(probabilities)) / probabilities.count(max(probabilities))


def marks(answerer: Answerer, questions: Sequence[Question], closed_book: bool = False) -> list[float]:
    """`mean_of` these is the accuracy with its interval."""
    choices = [as_choice(question) for question in questions]
    if closed_book:
        choices = [choice._replace(references=()) for choice in choices]
    return [mark(row) for row in answerer.answer(choices)]
