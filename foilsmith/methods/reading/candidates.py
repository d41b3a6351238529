"""What could stand beside the key of a reading question, and how well."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from foilsmith.core.questions import Kind, Question
from foilsmith.methods.reading import english, general, russian
from foilsmith.methods.reading.claims import Change, Reader, Statement
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.polarity import is_negative
from foilsmith.methods.text.reading_kinds import reading_kind
from foilsmith.methods.text.reading_passage import Passage, passage_of, stems

KEY_SENTENCE_COST, OFF_CENTRE_COST = 1.5, 0.6
SAME_WORDING = 0.6
_KEY_SENTENCE = 0.45  # the share of the key's wording from which a sentence is what the key is about
_STATEMENTS = 40  # of a long passage, the most promising
_SHORTER = 1.5
_SHORT_KEY = 5  # words
_MAIN_THEME = 0.25  # the share of sentences from which a phrase might be a fair title
_SMALL_WORDS = frozenset({"a", "an", "the", "of", "in", "on", "for", "and", "to", "with", "at", "or"})
_SUBJECT = re.compile(r"\b(?:about|of|concerning|regarding) (?!the (?:following|passage|text|story))([^?]+)")


@dataclass
class Candidate:
    text: str
    cost: float  # lower is better
    source: Statement | None = None  # what it repeats or alters; None for what a model wrote
    change: Change | None = None


@dataclass(frozen=True)
class Item:
    question: Question
    kind: Kind  # `QUESTION` for any but a title or a statement
    passage: Passage

    @classmethod
    def of(cls, question: Question) -> "Item":
        passage = passage_of(question.passage or "", question_language(question))
        return cls(question, reading_kind(question) or Kind.QUESTION, passage)

    @property
    def key(self) -> str:
        return self.question.answer.strip()

    @property
    def reader(self) -> Reader:
        return cast(
            Reader, {"english": english, "russian": russian}.get(self.passage.entry.analyser, general)
        )

    def stems(self, text: str) -> frozenset[str]:
        return stems(text, self.passage.language)

    @cached_property
    def key_places(self) -> set[int]:
        """The sentences that the key is about. An option from them would repeat the key, or give it away."""
        asked = f"{self.question.stem} {self.key}" if self.kind is Kind.QUESTION else self.key
        shares = self.passage.shares(asked)
        least = max(0.8 * max(shares), _KEY_SENTENCE / 2)
        return {place for place, share in enumerate(shares) if share >= min(least, _KEY_SENTENCE)}

    def length_ratio(self, text: str) -> float:
        """To the key, as a logarithm."""
        return math.log((len(text) + 10) / (len(self.key) + 10))

    def misfit(self, text: str) -> float:
        """An option of another length than the key's stands out. Worst is for the key to be the longest."""
        ratio = self.length_ratio(text)
        return ratio if ratio > 0 else -_SHORTER * ratio

    def likeness(self, one: str, other: str) -> float:
        ours, theirs = self.stems(one), self.stems(other)
        return len(ours & theirs) / max(1, min(len(ours), len(theirs)))

    def echoes_key(self, text: str) -> bool:
        return self.likeness(text, self.key) > SAME_WORDING

    def dressed(self, text: str) -> str:
        """With the key's capitals and final stop."""
        key, text = self.key, text.strip()
        if self.kind is Kind.TITLE and self.passage.entry.is_english and _is_title_case(key):
            text = " ".join(w if w in _SMALL_WORDS else w[:1].upper() + w[1:] for w in text.split())
        if key[0].isupper() or (self.kind is not Kind.QUESTION and not key[0].islower()):
            text = text[:1].upper() + text[1:]
        if text.endswith(("?", "!", "？")):
            return text
        return text.rstrip(".。") + (key[-1] if key.endswith((".", "。")) else "")


def _is_title_case(title: str) -> bool:
    later = [word for word in title.split()[1:] if word.lower() not in _SMALL_WORDS]
    return 2 * sum(word[0].isupper() for word in later) > len(later)


def statements(item: Item) -> list[tuple[Statement, float]]:
    """The passage's claims, each with the cost of using it, cheapest first."""
    passage, taken = item.passage, item.key_places
    found: dict[str, tuple[Statement, float]] = {}
    subject = _SUBJECT.search(item.question.stem)
    wanted = item.stems(subject[1]) if subject else frozenset()
    for each in item.reader.statements(passage):
        cost = each.awkwardness + item.misfit(each.text) + KEY_SENTENCE_COST * (each.place in taken)
        off_subject = bool(wanted and not wanted & item.stems(each.text))
        cost += OFF_CENTRE_COST * (1 - passage.centrality(each.text) + off_subject)
        found.setdefault(each.text, (each, cost))
    return sorted(found.values(), key=lambda pair: pair[1])[:_STATEMENTS]


def falsehoods(item: Item, claims: Sequence[tuple[Statement, float]]) -> Iterator[Candidate]:
    for claim, cost in claims:
        for edit in item.reader.edits(claim.text, item.passage):
            yield Candidate(edit.text, cost + edit.change.value, claim, edit.change)


def _from_key(item: Item, cost: float) -> Iterator[Candidate]:
    made = falsehoods(item, [(Statement(item.key, -1, item.key), cost)])
    return (each for each in made if each.change is not Change.DENIED)


def _titles(item: Item) -> Iterator[Candidate]:
    """A wrong title names a detail, or turns the right one round."""
    passage, key = item.passage, item.stems(item.key)
    yield from (each for each in _from_key(item, 0.9) if each.change is not Change.STRANGER)
    topics = list(dict.fromkeys(item.reader.topics(passage)))
    for topic in topics:
        own = item.stems(topic)
        if own and not own <= key and passage.spread(topic) <= _MAIN_THEME:
            cost = item.misfit(topic) + 1.5 * (1 - passage.centrality(topic)) + 0.4 * (len(own) == 1)
            yield Candidate(topic, cost, Statement(topic, passage.nearest(topic, 1)[0], topic))


def _answers(item: Item) -> Iterator[Candidate]:
    """The key with one thing changed and, for a short one, other things of its sort."""
    stem = item.question.stem
    if is_negative(item.question):
        return  # whatever differs from the key is an exception too
    short, asked, changed = len(item.key.split()) <= _SHORT_KEY, item.stems(stem), Counter[frozenset[str]]()
    for each in _from_key(item, 0.0):
        lost = item.stems(item.key) - item.stems(each.text)
        # What the stem itself says is not in doubt. In a long key, a stranger's name is beside the point.
        if not lost & asked and (short or each.change is not Change.STRANGER):
            each.cost += 0.2 * changed[lost]
            changed[lost] += 1
            yield each
    if short:
        taken = item.key_places
        for text, place in item.reader.fellows(item.key.rstrip(".。"), item.passage):
            if not any(item.stems(text) <= item.stems(item.passage.sentences[each]) for each in taken):
                cost = 0.3 + item.misfit(text) + 0.4 * (1 - item.passage.centrality(text))
                yield Candidate(text, cost, Statement(text, place, text))


def from_passage(item: Item) -> Iterator[Candidate]:
    """What needs no trained model."""
    if item.kind is Kind.FALSE_STATEMENT:
        yield from (Candidate(claim.text, cost, claim) for claim, cost in statements(item))
    elif item.kind is Kind.TRUE_STATEMENT:
        yield from falsehoods(item, statements(item))
        yield from _from_key(item, 2.2)  # a student sees that one of the two must be the answer
    else:
        yield from _titles(item) if item.kind is Kind.TITLE else _answers(item)
