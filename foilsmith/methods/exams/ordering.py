"""The order of a form's questions, and of their options."""

import random
from collections import defaultdict
from collections.abc import Sequence

from foilsmith.core.arrangement import arrange
from foilsmith.core.options import is_catch_all, naming_others
from foilsmith.core.questions import Question

_TRIES = 30


def order_questions(
    questions: Sequence[Question], seed: str, earlier: Sequence[Sequence[int]] = ()
) -> list[int]:
    """Their indexes. Those on one passage stay together, and few stand where they do on `earlier` forms."""
    chance = random.Random(seed)
    groups: dict[str | int, list[int]] = defaultdict(list)
    for index, question in enumerate(questions):
        groups[question.passage or index].append(index)

    def shuffled() -> list[int]:
        order = chance.sample([*groups.values()], len(groups))
        return [index for group in order for index in chance.sample(group, len(group))]

    def unmoved(order: list[int]) -> int:
        return sum(one == other for form in earlier for one, other in zip(order, form, strict=True))

    return min((shuffled() for _ in range(_TRIES if earlier else 1)), key=unmoved)


def order_options(questions: Sequence[Question], seed: str) -> list[Question]:
    """Shuffled wherever their order means nothing, with the keys spread evenly over the letters."""
    chance = random.Random(seed)
    return list(arrange((_shuffled(question, seed) for question in questions), chance.getrandbits(32)))


def in_place_of(old: Question, new: Question, seed: str) -> Question:
    """`new` with its key under the letter that the old one had, if it may stand there."""
    [placed] = order_options([new], seed)
    if placed.shuffle and (old.answer_index or 0) <= len(placed.distractors):
        return placed.model_copy(update={"answer_index": old.answer_index or 0})
    return placed


def _shuffled(question: Question, seed: str) -> Question:
    if not question.shuffle or naming_others(question.options):
        return question
    free = [option for option in question.distractors if not is_catch_all(option)]
    random.Random(f"{seed} {question.id}").shuffle(free)
    return question.model_copy(update={"distractors": (*free, *filter(is_catch_all, question.distractors))})
