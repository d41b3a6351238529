"""Finds the questions that are nearest in wording to a text, in any language."""

import heapq
import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from foilsmith.core.questions import Question
from foilsmith.methods.text.words import split_words

_STEM_LETTERS = 5  # word beginnings stand in for a stemmer
_RIVALS, _RIVAL_SHARE = 4, 0.2
_ASKING_ABOUT, _ABOUT_SHARE = 30, 0.55
_COMMON = 500  # a word in more questions than this says little, and is slow to follow


def word_stems(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in split_words(text)}


def subject_of(question: Question) -> str:
    return " ".join((question.stem, question.answer, question.evidence.text if question.evidence else ""))


class QuestionIndex:
    """Unlike a BM25 index it can grow, and be searched as it was when it was smaller."""

    def __init__(self, questions: Iterable[Question] = ()) -> None:
        self._questions: list[Question] = []
        self._sizes: list[int] = []
        self._holders: dict[str, list[int]] = defaultdict(list)
        self.add(questions)

    def __len__(self) -> int:
        return len(self._questions)

    def add(self, questions: Iterable[Question]) -> None:
        for question in questions:
            stems = word_stems(subject_of(question))
            for stem in stems:
                self._holders[stem].append(len(self._questions))
            self._questions.append(question)
            self._sizes.append(len(stems))

    def nearest(self, text: str, count: int, share: float, first: int | None = None) -> list[Question]:
        """Among the `first` so many, those with at least `share` of their words in the text."""
        size, stems = len(self) if first is None else first, word_stems(text)
        scores: Counter[int] = Counter()
        for stem in stems:
            holders = list(takewhile(size.__gt__, self._holders.get(stem, [])[: _COMMON + 1]))
            if 0 < len(holders) <= _COMMON:
                scores.update(dict.fromkeys(holders, round(100 * math.log(1 + size / len(holders)))))
        best = heapq.nlargest(count, scores, key=lambda at: (scores[at] / math.sqrt(self._sizes[at]), -at))
        return [
            self._questions[at]
            for at in best
            if len(stems & word_stems(subject_of(self._questions[at]))) >= share * self._sizes[at]
        ]

    def rivals(self, questions: Sequence[Question], first: int | None = None) -> list[Question]:
        """Those that some new questions might repeat."""
        found = (self.nearest(subject_of(each), _RIVALS, _RIVAL_SHARE, first) for each in questions)
        return list({id(rival): rival for own in found for rival in own}.values())


class DraftIndex:
    """A bank's questions, and the drafts of assignments that are worked on side by side.

    Each assignment is shown the drafts of those before it and no others, whichever finishes first.
    """

    def __init__(self, known: Iterable[Question]) -> None:
        self._index = QuestionIndex(known)
        self._starts = [len(self._index)]  # of each assignment's drafts in the index
        self._early: dict[int, Sequence[Question]] = {}
        self._grown = threading.Condition()

    def asking_about(self, text: str) -> list[Question]:
        return self._index.nearest(text, _ASKING_ABOUT, _ABOUT_SHARE, self._starts[0])

    @contextmanager
    def turn(self, number: int) -> Iterator[Callable[[Sequence[Question]], list[Question]]]:
        """Gives a function that takes an assignment's drafts, and returns what they might repeat."""

        def rivals(drafts: Sequence[Question]) -> list[Question]:
            with self._grown:
                self._publish(number, drafts)
                self._grown.wait_for(lambda: number < len(self._starts))
            return self._index.rivals(drafts, self._starts[number])

        try:
            yield rivals
        finally:
            with self._grown:
                self._publish(number, ())  # if it failed first, later ones must not wait for it

    def _publish(self, number: int, drafts: Sequence[Question]) -> None:
        self._early.setdefault(number, drafts)
        while (due := self._early.get(len(self._starts) - 1)) is not None:
            self._index.add(due)
            self._starts.append(len(self._index))
        self._grown.notify_all()
