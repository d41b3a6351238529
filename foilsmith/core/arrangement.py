"""Where the key goes, so that its position tells a student nothing."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from foilsmith.core.markup import to_plain
from foilsmith.core.options import is_catch_all, naming_others, numeric_values
from foilsmith.core.questions import Question

# Positions are dealt for this many questions at once. Dealing one round of A to D at a time would
# be as even, but would let a student work out every fourth key.
_BLOCK = 1000
_CUSTOMARY_PAIRS = (["true", "false"], ["yes", "no"])


def arrange(questions: Iterable[Question], seed: int = 0) -> Iterator[Question]:
    """The same questions in the same order, with keys spread evenly over the positions.

    Numbers go in ascending order and "None of the above" last, and options that name each other stay
    as they are. Such questions get `shuffle=False`, and the other keys make up for where theirs fall.
    """
    dealer = _Dealer(random.Random(seed))
    remaining = iter(questions)
    while block := [_settle(question) for question in islice(remaining, _BLOCK)]:
        waiting: dict[tuple[int, int], list[int]] = defaultdict(list)
        for index, (question, places) in enumerate(block):
            size = len(question.distractors) + 1
            if places:
                waiting[places, size].append(index)
            else:
                dealer.count(size, question.answer_index or 0)
        dealt: dict[int, int] = {}
        for (places, size), indexes in sorted(waiting.items()):
            dealt.update(zip(indexes, dealer.deal(size, places, len(indexes)), strict=True))
        for index, (question, places) in enumerate(block):
            yield question.model_copy(update={"answer_index": dealt[index]}) if places else question


class _Dealer:
    """Keeps positions even among questions with the same number of options and, next, among all."""

    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._by_size: Counter[tuple[int, int]] = Counter()
        self._overall: Counter[int] = Counter()

    def count(self, size: int, position: int) -> None:
        self._by_size[size, position] += 1
        self._overall[position] += 1

    def deal(self, size: int, places: int, how_many: int) -> list[int]:
        def use(position: int) -> tuple[int, int, float]:
            return self._by_size[size, position], self._overall[position], self._chance.random()

        positions = []
        for _ in range(how_many):
            positions.append(min(range(places), key=use))
            self.count(size, positions[-1])
        self._chance.shuffle(positions)
        return positions


def _settle(question: Question) -> tuple[Question, int]:
    """Applies whatever order the options call for. Also gives the number of places left open to the key."""
    options = question.options
    placed = question.answer_index is not None
    if naming := naming_others(options):
        if not placed and (question.answer in naming or is_catch_all(question.answer)):
            return _in_order(question, [*question.distractors, question.answer]), 0
        return _in_order(question, options), 0
    if not question.shuffle and (placed or not is_catch_all(question.answer)):
        return _in_order(question, options), 0

    last = [option for option in options if is_catch_all(option)]
    rest = [option for option in options if option not in last]
    if (ordered := _natural_order(rest, question.marked)) is not None:
        return _in_order(question, ordered + last), 0
    if last:
        return _in_order(question, rest + last), 0 if question.answer in last else len(rest)
    return question, len(options)


def _natural_order(options: list[str], marked: bool) -> list[str] | None:
    if len(options) < 2:
        return None
    if values := numeric_values([to_plain(option, marked) for option in options]):
        return [option for _, option in sorted(zip(values, options, strict=True))]
    folded = [option.strip().casefold() for option in options]
    if folded in _CUSTOMARY_PAIRS:
        return options
    return options[::-1] if folded[::-1] in _CUSTOMARY_PAIRS else None


def _in_order(question: Question, options: list[str]) -> Question:
    unmoved = options == question.options
    index = (question.answer_index or 0) if unmoved else options.index(question.answer)
    distractors = (*options[:index], *options[index + 1 :])
    return question.model_copy(update={"distractors": distractors, "answer_index": index, "shuffle": False})
