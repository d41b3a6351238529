"""Shares the questions that are wanted among a text's passages, and groups them into calls to an author."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import TypeVar

from pydantic import BaseModel

from foilsmith.core.questions import Kind, Level

PASSAGE_WORDS = 700
CALL_QUESTIONS = 10
CALL_WORDS = 6000
KIND_MIX = {Kind.QUESTION: 7, Kind.CLOZE: 1, Kind.FALSE_STATEMENT: 1, Kind.TRUE_STATEMENT: 1}
LEVEL_MIX = {Level.APPLY: 4, Level.UNDERSTAND: 4, Level.RECALL: 2}
# With fewer questions than one in so many words, the author reads an even sample of the passages.
_WORDS_A_QUESTION = 600

Key = TypeVar("Key")


class Assignment(BaseModel):
    """One call's work. Aims and passages are named by their positions in the job's plan."""

    passages: list[int] = []
    aims: Counter[int] = Counter()


def share(count: int, weights: Mapping[Key, float], held: Mapping[Key, int]) -> Counter[Key]:
    """Gives each of `count` to whoever then holds least for its weight (Sainte-Laguë's method)."""
    keys = list(weights)
    given: Counter[Key] = Counter()

    def standing(index: int) -> tuple[float, int]:
        key = keys[index]
        return (held.get(key, 0) + given[key] + 0.5) / weights[key], index

    queue = sorted(map(standing, range(len(keys))))
    for _ in range(count if keys else 0):
        index = queue[0][1]
        given[keys[index]] += 1
        heapq.heapreplace(queue, standing(index))
    return given


def spread(count: int, words: Mapping[int, int], covered: Mapping[int, int]) -> Counter[int]:
    """Places questions at even steps through what the passages lack of their fair share.

    `share` would give a few questions to the longest passages, wherever those lie.
    """
    rate = (count + sum(covered.get(at, 0) for at in words)) / sum(words.values())
    lacking = list(accumulate(max(0, rate * size - covered.get(at, 0)) for at, size in words.items()))
    reached = [0, *(round(count * each / lacking[-1]) for each in lacking)]
    return +Counter(
        {at: after - before for at, before, after in zip(words, reached, reached[1:], strict=False)}
    )


def assign(
    wanted: Mapping[int, int],
    teaching: Mapping[int, Sequence[int]],
    words: Sequence[int],
    covered: Sequence[int],
    scale: float = 1,
) -> list[Assignment]:
    """`wanted` and the passages `teaching` it are by aim. `scale` shrinks the calls for a short context."""
    most = max(1, round(CALL_QUESTIONS * scale))
    quotas: dict[int, Counter[int]] = {}
    held = Counter(dict(enumerate(covered)))
    for aim, count in wanted.items():
        sizes = {at: max(1, words[at]) for at in teaching[aim]}
        placed = spread(count, sizes, held)
        held += placed
        for at in sizes if sum(sizes.values()) <= count * _WORDS_A_QUESTION else placed:
            quota = quotas.setdefault(at, Counter())
            # The rest waits for a later round, which will know what this one asked.
            quota[aim] = min(placed[at], most - quota.total())
    return list(_grouped(dict(sorted(quotas.items())), words, most, CALL_WORDS * scale))


def _grouped(
    quotas: Mapping[int, Counter[int]], words: Sequence[int], most: int, most_words: float
) -> Iterator[Assignment]:
    group, size = Assignment(), 0
    for at, quota in quotas.items():
        if group.aims.total() + quota.total() > most or size + words[at] > most_words:
            yield from [group] if group.aims else []
            group, size = Assignment(), 0
        group.passages.append(at)
        group.aims += quota
        size += words[at]
    yield from [group] if group.aims else []
