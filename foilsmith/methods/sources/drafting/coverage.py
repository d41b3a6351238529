"""What earlier questions have used, so that new ones repeat nothing and spread over the text."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from foilsmith.core.questions import STATEMENT_KINDS, Question
from foilsmith.methods.text.english.words import phrase_key
from foilsmith.methods.text.index import TextIndex
from foilsmith.methods.text.sentences import Sentence

SAME_FACT = 0.86  # a section's summary says its facts again in other words
_SAME_DEFINITION = 0.55


class Coverage:
    def __init__(
        self,
        index: TextIndex[Sentence],
        held: Iterable[Question],
        correction: str,
        definitions: Iterable[Sequence[Sentence]],
    ) -> None:
        self._index, self._correction = index, correction
        self._same_term: dict[Sentence, list[Sentence]] = defaultdict(list)
        for sentences in definitions:
            for sentence in sentences:
                self._same_term[sentence] += sentences
        self._by_text: dict[str, list[Sentence]] = defaultdict(list)
        for sentence in index.sentences:
            for text in {sentence.text, sentence.cited, sentence.clean}:
                self._by_text[text].append(sentence)
        size = len(index.sentences)
        self._tested = np.zeros(size, dtype=bool)
        self._shown = np.zeros(size, dtype=int)
        self._distance = np.full(size, np.inf)
        self._count = 0
        self.keys: Counter[str] = Counter()
        self.options: Counter[str] = Counter()
        for question in held:
            self.add(question)

    def _same_fact(self, text: str) -> list[int]:
        vectors = self._index.vectors
        sentences = self._by_text.get(text, [])
        alike = {int(i) for s in sentences for i in np.flatnonzero(vectors @ vectors[s.index] >= SAME_FACT)}
        # Two definitions of one term are one fact, in words that may differ more.
        alike |= {
            other.index
            for s in sentences
            for other in self._same_term[s]
            if self._index.similarity(other, s) >= _SAME_DEFINITION
        }
        return sorted(alike | {other.index for s in sentences for other in self._by_text[s.text]})

    def add(self, question: Question) -> None:
        self.options.update(question.options)
        if question.kind in STATEMENT_KINDS:
            # A false option's feedback is the sentence that it was made from.
            for option in question.options:
                self._shown[
                    self._same_fact(
                        question.option_feedback.get(option, option).removeprefix(self._correction)
                    )
                ] += 1
        else:
            self.keys[phrase_key(question.answer)] += 1
        if question.evidence and (cited := self._by_text.get(question.evidence.text)):
            self._tested[self._same_fact(question.evidence.text)] = True
            self._distance = np.minimum(self._distance, abs(np.arange(len(self._distance)) - cited[0].index))
            self._count += 1

    def tested(self, sentence: Sentence) -> bool:
        """Whether a question's key rests on this fact."""
        return bool(self._tested[sentence.index])

    def shown(self, sentence: Sentence) -> int:
        """How many statement questions have this fact among their options."""
        return int(self._shown[sentence.index])

    def freshness(self, sentence: Sentence, pending: Iterable[Sentence] = ()) -> float:
        """From 0 beside another question to 1 in a stretch that has none."""
        distances = [abs(sentence.index - other.index) for other in pending]
        spacing = len(self._distance) / (self._count + len(distances) + 2)
        return 1 - math.exp(-min([self._distance[sentence.index], *distances]) / (0.5 * spacing))
