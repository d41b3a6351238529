"""Finds the test questions that a model or a bank has already seen."""

from collections.abc import Mapping, Sequence

from foilsmith.core.questions import Question
from foilsmith.core.splits import occurs_in
from foilsmith.storage import sources
from foilsmith.storage.trained import Trained
from foilsmith.worker.handler import Work


def training_data(work: Work, model: Trained | None) -> dict[str, Sequence[Question]]:
    """The held-out questions count too: they chose the weights, and a ranker learns from them."""
    if model is None:
        return {}
    set_ids = (model.version.training_set_id, model.model.held_out_set_id)
    with work.database.read() as session:
        data = [each for set_id in set_ids for each in sources.load_question_set(session, set_id)]
    return {f"the training data of {model.label}": data}


def find_overlap(
    questions: Sequence[Question], places: Mapping[str, Sequence[Question]], effect: str = "flatters"
) -> tuple[list[bool], list[str]]:
    """Whether each question may have been learned from, and a warning for each place where some were."""
    seen, warnings = [False] * len(questions), []
    for place, known in places.items():
        found = occurs_in(questions, known)
        seen = [one or other for one, other in zip(seen, found, strict=True)]
        if any(found):
            warnings.append(
                f"{sum(found):,} of the {len(found):,} test questions overlap {place}: they or their "
                f"near-duplicates occur there, which {effect} the scores."
            )
    if warnings:
        warnings[-1] += " No question is new." if all(seen) else " The scores are also given without them."
    return seen, warnings
