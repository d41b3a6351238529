"""The questions that distractors are scored on and, when they come with the test, the predictions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import EvaluateDistractorsSpec
from foilsmith.core.questions import Question
from foilsmith.core.repeats import answer_key
from foilsmith.storage.sources import load_question_set
from foilsmith.tasks.examples import name_some

# Where the contrastive paper's files keep their predictions, beside the gold distractors.
_PUBLISHED = "generated_distractors"

Prediction = Sequence[str]


@dataclass(frozen=True)
class TestSet:
    questions: list[Question]  # each has distractors
    predictions: list[Prediction] | None  # None when they have yet to be made
    warnings: list[str]


def load_test(session: Session, spec: EvaluateDistractorsSpec) -> TestSet:
    questions = load_question_set(session, spec.question_set_id)
    warnings = []
    if bare := [question.id for question in questions if not question.distractors]:
        if len(bare) == len(questions):
            raise InputError(f"None of the {len(bare):,} questions has distractors to score against.")
        warnings.append(
            f"{len(bare):,} of the {len(questions):,} questions have no distractors to score against, "
            f"and are left out: {name_some(bare)}."
        )
    asks_to_complete = (
        spec.bank_id or spec.model or spec.source_ids or spec.untuned or spec.method != "ranked"
    )
    if spec.predictions_set_id is not None:
        predictions = _match(questions, load_question_set(session, spec.predictions_set_id), warnings)
    elif not asks_to_complete and (predictions := _published(questions)):
        warnings.append(f'Scoring the file\'s own "{_PUBLISHED}"; nothing is completed.')
    else:
        return TestSet([question for question in questions if question.distractors], None, warnings)
    kept = [pair for pair in zip(questions, predictions, strict=True) if pair[0].distractors]
    return TestSet([question for question, _ in kept], [prediction for _, prediction in kept], warnings)


def _published(questions: Sequence[Question]) -> list[Prediction]:
    if not any(_PUBLISHED in question.other_fields for question in questions):
        return []
    for question in questions:
        options = question.other_fields.get(_PUBLISHED)
        if not isinstance(options, list) or not all(isinstance(option, str) for option in options):
            raise InputError(f'"{_PUBLISHED}" of {question.id} is missing, or is not a list of texts.')
    return [question.other_fields[_PUBLISHED] for question in questions]


def _match(questions: Sequence[Question], given: Sequence[Question], warnings: list[str]) -> list[Prediction]:
    if published := _published(given):
        _require_same_order(questions, given, warnings)
        return published
    if repeated := [label for label, times in Counter(each.id for each in given).items() if times > 1]:
        raise InputError(f"The predictions use an id more than once: {name_some(repeated)}.")
    by_id = {each.id: (*each.distractors, *each.spares) for each in given}
    missing = [question.id for question in questions if question.id not in by_id]
    if len(missing) == len(questions):
        raise InputError("No prediction has the id of a question. Give both files the same ids.")
    if missing:
        warnings.append(
            f"{len(missing):,} of the questions have no prediction, and score 0: {name_some(missing)}."
        )
    return [by_id.get(question.id, ()) for question in questions]


def _require_same_order(
    questions: Sequence[Question], given: Sequence[Question], warnings: list[str]
) -> None:
    differing = sum(
        answer_key(one.answer) != answer_key(other.answer)
        for one, other in zip(questions, given, strict=False)
    )
    if len(given) != len(questions) or 2 * differing > len(questions):
        raise InputError(
            f"The {len(given):,} predictions have no ids, and are not for these {len(questions):,} questions "
            "in the same order."
        )
    if differing:
        warnings.append(f"Predictions are matched by position, and {differing:,} were made for another key.")
