"""Parts questions into those to learn from and those to judge by, keeping near-duplicates together."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from foilsmith.core.questions import Question
from foilsmith.core.repeats import answer_key, fingerprint

HELD_OUT_SHARE = 0.1
MIN_HELD_OUT = 10
MAX_HELD_OUT = 500
_SIMILAR_STEMS = 0.5  # Jaccard, over words
_COMPARED = 200  # earlier questions with the same key, so that a bank full of "True" stays quick


class Split(NamedTuple):
    training: list[Question]
    held_out: list[Question]


def _near_pairs(questions: Sequence[Question], by_text: bool) -> Iterator[tuple[int, int]]:
    """Those with the same key and either the same distractors or a similar stem, or on the same text."""
    first: dict[object, int] = {}
    by_key: dict[str, list[tuple[int, set[str]]]] = defaultdict(list)
    for index, question in enumerate(questions):
        key, stem = answer_key(question.answer), set(_words(question.stem))
        options = question.distractors and (key, frozenset(map(answer_key, question.distractors)))
        texts = (question.passage, question.evidence and question.evidence.text) if by_text else ()
        for mark in filter(None, (options, *texts)):
            yield index, first.setdefault(mark, index)
        for earlier, other in by_key[key][-_COMPARED:]:
            if len(stem & other) >= _SIMILAR_STEMS * len(stem | other):
                yield index, earlier
        by_key[key].append((index, stem))


def group_near_duplicates(questions: Sequence[Question], by_text: bool = True) -> list[int]:
    """For each question, the index of the first of its group."""
    parents = list(range(len(questions)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for pair in _near_pairs(questions, by_text):
        low, high = sorted(map(root, pair))
        parents[high] = low
    return [root(index) for index in range(len(questions))]


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


def _identities(question: Question) -> Iterator[object]:
    """An edit of the key leaves at least one of these as it was. An id alone is not one: files reuse them."""
    stem = _words(question.stem), question.passage
    options = frozenset(map(answer_key, question.options))
    distractors = frozenset(map(answer_key, question.distractors))
    if question.id:
        yield "stem", question.id, stem
    if distractors:
        for kept in (("options", options), ("distractors", distractors)):
            yield kept, stem
            if question.id:
                yield kept, question.id


def _edits_of(known: Sequence[Question], questions: Sequence[Question]) -> list[bool]:
    """Whether each question is a `known` one, though perhaps with another key."""
    identities = {each for question in known for each in _identities(question)}
    return [not identities.isdisjoint(_identities(question)) for question in questions]


def occurs_in(questions: Sequence[Question], seen: Sequence[Question]) -> list[bool]:
    """Whether each question has a near-duplicate or an earlier version among those `seen`."""
    groups = group_near_duplicates([*seen, *questions], by_text=False)
    pairs = zip(groups[len(seen) :], _edits_of(seen, questions), strict=True)
    return [first < len(seen) or edited for first, edited in pairs]


def split(questions: Sequence[Question], seed: int = 0, frozen: Sequence[Question] = ()) -> Split:
    """`frozen` is an earlier held-out set, to be kept. The order of `questions` does not matter."""
    ordered = sorted(
        questions, key=lambda each: hashlib.sha256(f"{seed} {fingerprint(each)}".encode()).digest()
    )
    barred = [*frozen, *compress(ordered, _edits_of(frozen, ordered))]
    firsts = group_near_duplicates([*barred, *ordered])[len(barred) :]
    if frozen:
        kept = [each for each, first in zip(ordered, firsts, strict=True) if first >= len(barred)]
        return Split(kept, list(frozen))
    groups: dict[int, list[Question]] = defaultdict(list)
    for question, first in zip(ordered, firsts, strict=True):
        groups[first].append(question)
    wanted = min(MAX_HELD_OUT, max(MIN_HELD_OUT, round(HELD_OUT_SHARE * len(questions))))
    result = Split([], [])
    for group in groups.values():
        fits = len(result.held_out) + len(group) <= wanted
        (result.held_out if fits else result.training).extend(group)
    return result
