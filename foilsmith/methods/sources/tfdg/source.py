"""TFDG on a text in any language, with no rules of grammar. English has better facts from `definitions`."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import starmap
from typing import NamedTuple

from foilsmith.core.documents import Document, count_words
from foilsmith.core.generation import Request
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import STATEMENT_KINDS, Question
from foilsmith.methods.gate.entailment import Distractor
from foilsmith.methods.gate.selection import Selection
from foilsmith.methods.sources import Drafts, Judged
from foilsmith.methods.sources.drafting.builder import BatchBuilder, Draft, with_spares
from foilsmith.methods.sources.numbers import wrong_numbers
from foilsmith.methods.sources.tfdg.steps import Steps
from foilsmith.methods.text.index import TextIndex
from foilsmith.methods.text.sentences import Sentence, sentences_of
from foilsmith.methods.text.words import fold, frequency, is_unspaced, stem, word_spans

_WORDS = range(6, 31)
_NOT_A_STATEMENT = re.compile(r"[?!？！:：;；…=|•§$\\\[\]{}<>]|://|^\W|^\d+[.)]")
_PAIRED_MARKS = ("()", "（）", "«»", "「」")
_NUMBER = re.compile(r"(?<![A-Za-z\d.,/–-])(?:\d{1,3}(?:[ \u00a0]\d{3})+|\d+(?:[.,]\d+)?)(?![A-Za-z\d/–-])")
_NEAR = 14  # characters within which "at least" makes a number a mere bound
_KEYWORDS = 2
_COMMON = 5.0  # Zipf frequency
_OVERLAP = 0.4  # a free fill is often a synonym, so little doubt is allowed
_REFUTED = 0.97
_NUMBER_SCORE, _WORD_SCORE = 0.6, 0.45


class _Word(NamedTuple):
    text: str
    start: int
    end: int


def _words(text: str) -> Iterator[_Word]:
    """Those long enough to carry meaning."""
    if is_unspaced(text):
        import rjieba  # its dictionary takes a moment to load

        return (
            word
            for word in starmap(_Word, rjieba.tokenize(text))
            if len(word.text) > 1 and word.text.isalpha()
        )
    found = (_Word(text[start:end], start, end) for start, end in word_spans(text))
    return (each for each in found if len(each.text) > 3 and each.text.isalpha())


class PlainFacts:
    def __init__(self, index: TextIndex[Sentence], language: Language) -> None:
        self._index, self._language = index, language
        self._counts = Counter(
            self._stem(word.text) for each in index.sentences for word in _words(each.text)
        )
        self._keywords = cache(self._find_keywords)
        found = (self._keywords(each) for each in index.sentences if self._stands_alone(each.clean))
        self.facts = [keywords[0] for keywords in found if keywords]

    def _stem(self, word: str) -> str:
        return stem(fold(word), self._index.language)

    def _has_any(self, listed: str, text: str) -> bool:
        return any(self._index.locate(word, text) for word in listed.split())

    def _stands_alone(self, text: str) -> bool:
        return (
            count_words(text) in _WORDS
            and text.endswith((".", "。"))
            and not (text[0].islower() or _NOT_A_STATEMENT.search(text))
            and all(text.count(pair[0]) == text.count(pair[1]) for pair in _PAIRED_MARKS)
            and not re.match(rf"(?:{self._language.connectives})(?![a-zа-я])", text)
            and not self._has_any(self._language.leaning, text)
        )

    def _find_keywords(self, sentence: Sentence) -> list[Draft]:
        """Exact numbers, and then the words that are rare in the language and recur in the text."""
        text = sentence.clean
        numbers = [
            Draft(sentence, _Word(found[0], found.start(), found.end()), score=_NUMBER_SCORE)
            for found in _NUMBER.finditer(text)
            if not self._has_any(self._language.bounds, text[max(0, found.start() - _NEAR) : found.end() + 3])
        ]
        words = [word for word in _words(text) if word.start and self._is_term(word.text)]
        once = [word for word in words if len(self._index.locate(word.text, text)) == 1]
        once.sort(key=lambda word: frequency(word.text, self._index.language))
        return [*numbers[:1], *(Draft(sentence, word, score=_WORD_SCORE) for word in once[:_KEYWORDS])]

    def _is_term(self, word: str) -> bool:
        return self._counts[self._stem(word)] > 1 and frequency(word, self._index.language) < _COMMON

    def keywords(self, fact: Draft) -> list[Draft]:
        return self._keywords(fact.sentence)

    def replacements(self, keyword: Draft, fills: Sequence[str]) -> list[str]:
        """Only fills that the text itself uses, since it could not show another word to be false."""
        key, text = keyword.key, keyword.sentence.clean
        if key[0].isdigit():
            return wrong_numbers(key, random.Random(text))
        return [
            word
            for word in map(self._language.respell, fills)
            if self._is_term(word)
            and word[0].isupper() == key[0].isupper()
            and not self._index.locate(word, text)
        ]

    def say(self, keyword: Draft, replacement: str) -> str:
        return keyword.around(replacement)

    def selection(self, keyword: Draft, replacements: list[str], wanted: int) -> Selection:
        case = Distractor(keyword.key, "", keyword.around, keyword.sentence.clean)
        if not keyword.key[0].isdigit():
            case = replace(case, refutation=_REFUTED, max_overlap=_OVERLAP)
        return Selection(replacements, lambda option: replace(case, option=option), wanted=wanted)


class Tfdg:
    """It analyses one text, once. `models` are the language's own."""

    def __init__(self, documents: Sequence[Document], language: Language, models: Models) -> None:
        self._language, self._models = language, models
        self._index = TextIndex(sentences_of(documents, language.primary), language.primary, models.embedder)
        self._facts = PlainFacts(self._index, language)

    def draft(self, documents: Sequence[Document], request: Request) -> Drafts:
        batch = BatchBuilder(self._index, self._language, self._models, request)
        steps = Steps(batch, self._facts)
        return batch.fill(lambda kind, count: kind in STATEMENT_KINDS and steps.make(kind, count))

    def revise(
        self, documents: Sequence[Document], request: Request, failed: Sequence[Judged]
    ) -> list[Question]:
        return with_spares(failed)
