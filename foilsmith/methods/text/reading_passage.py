"""A reading question and its passage, whose sentences are found by the words that they share with a claim."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, takewhile

from foilsmith.core.documents import count_words
from foilsmith.core.questions import Kind, Question
from foilsmith.methods.text.language import question_language, table_entry
from foilsmith.methods.text.reading_kinds import reading_kind
from foilsmith.methods.text.sentences import split_sentences
from foilsmith.methods.text.words import content_stems

_EXCERPT = 400  # words; the local model reads no more of a passage
_RELATED = 0.4  # the share of a claim's wording from which a sentence bears on it
_LIST_MARK = re.compile(r"^(?:[-–—•*]|\(?(?:\d|[A-Da-dА-Га-г])[.)])\s+")
_QUOTED = re.compile(r"[\"«“]([^\"«»“”]*)[\"»”][.,]?")
_SMALL_WORDS = frozenset({"a", "an", "the", "of", "in", "on", "for", "and", "to", "with", "at", "or"})
_PREFIX = 6  # letters that two derivations of one word share
# Exams number their sentences, and RACE often has no space between two.
_NUMBERING = re.compile(r"(?:^|(?<=[\s\"«—–-]))\(\d{1,3}\)\s*")
_CREDIT = re.compile(r"\((?:[Пп]о [А-ЯЁ]|Adapted from)")  # a passage ends where it names its source
_WRAPPED = re.compile(r"(?<=[\w,]) ?\r?\n(?=[a-zа-я])")
_RUN_TOGETHER = re.compile(r"(?<=[a-zа-я]{2}[.?!])(?=[A-ZА-Я](?:[a-zа-я]| ))|(?<=[a-z],)(?=[A-Za-z])")


def stems(text: str, language: str) -> frozenset[str]:
    return frozenset(each if each.isdigit() else each[:_PREFIX] for each in content_stems(text, language))


def paragraphs(text: str, language: str) -> list[list[str]]:
    """Each as its sentences."""
    if len(_NUMBERING.findall(text)) > 2:
        text = _NUMBERING.sub("", text.strip('" \n'))
    lines = _RUN_TOGETHER.sub(" ", _WRAPPED.sub(" ", text)).splitlines()
    found = (list(split_sentences(" ".join(line.split()), language)) for line in lines)
    return list(filter(None, found))


class Passage:
    def __init__(self, text: str, language: str) -> None:
        self.language, self.entry = language, table_entry(language, text)
        every = [sentence for part in paragraphs(text, language) for sentence in part]
        self.sentences = every[:1] + list(takewhile(lambda each: not _CREDIT.match(each), every[1:]))
        self._stems = [stems(sentence, language) for sentence in self.sentences]
        self._spread = Counter(stem for each in self._stems for stem in each)

    def _weight(self, found: frozenset[str]) -> float:
        size = len(self.sentences) + 1
        return math.fsum(math.log(size / max(1, self._spread[stem])) for stem in found)

    def shares(self, claim: str) -> list[float]:
        """How much of the claim's wording each sentence has. A word used everywhere says little."""
        wanted = stems(claim, self.language)
        whole = self._weight(wanted) or 1.0
        return [self._weight(wanted & each) / whole for each in self._stems]

    def nearest(self, claim: str, count: int) -> list[int]:
        shares = self.shares(claim)
        return sorted(range(len(shares)), key=lambda index: -shares[index])[:count]

    def related(self, claim: str) -> list[int]:
        """Up to three sentences that bear on the claim, the nearest first."""
        shares = self.shares(claim)
        return [at for at in self.nearest(claim, 3) if shares[at] >= _RELATED]

    def centrality(self, at: int) -> float:
        """How much a sentence is about what the passage keeps coming back to."""
        return sum(map(math.log, sorted(self._spread[stem] for stem in self._stems[at])[-4:]))

    def join(self, indices: Sequence[int]) -> str:
        return ("" if self.entry.script == "Han" else " ").join(self.sentences[index] for index in indices)


@lru_cache(maxsize=256)
def passage_of(text: str, language: str) -> Passage:
    return Passage(text, language)


class ReadingItem:
    def __init__(self, question: Question) -> None:
        self.question, self.key = question, question.answer.strip()
        self.kind = reading_kind(question) or Kind.QUESTION  # for any but a title or a statement
        self.passage = passage_of(question.passage or "", question_language(question))

    @cached_property
    def excerpt(self) -> list[int]:
        """The sentences of a short passage. Of a long one, those around what the question is about."""
        sentences, [centre] = self.passage.sentences, self.passage.nearest(self.subject, 1)
        outward = sorted(range(len(sentences)), key=lambda at: abs(at - centre))
        words = accumulate(count_words(sentences[at]) for at in outward)
        return sorted(
            at for at, total in zip(outward, words, strict=True) if total <= _EXCERPT or at == centre
        )

    @property
    def subject(self) -> str:
        return f"{self.question.stem} {self.key}" if self.kind is Kind.QUESTION else self.key

    def length_gap(self, text: str) -> float:
        """From the key's length, as the logarithm of their ratio."""
        return abs(math.log((len(text) + 10) / (len(self.key) + 10)))

    def styled(self, written: str) -> str:
        """A model's option without a list's marks, and with the key's capitals and final stop."""
        key, text = self.key, _LIST_MARK.sub("", " ".join(written.split()))
        text = quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text
        if not re.search(r"\w", text):
            return ""
        if self.kind is Kind.TITLE and self.passage.entry.is_english:
            later = [word[0].isupper() for word in key.split()[1:] if word.lower() not in _SMALL_WORDS]
            if 2 * sum(later) > len(later):
                text = " ".join(w if w in _SMALL_WORDS else w[0].upper() + w[1:] for w in text.split())
        if key[0].isupper():
            text = text[0].upper() + text[1:]
        stop = key[-1] if key.endswith((".", "。")) else ""
        return text if text.endswith(("?", "!", "？")) else text.rstrip(".。") + stop
