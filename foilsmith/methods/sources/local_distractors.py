"""Candidate distractors from the bank, number rules, the text's own terms and the small local model."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from foilsmith.core.documents import Document, count_words
from foilsmith.core.instruct import InstructModel
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Provenance, Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods.prompts.local import SEPARATOR, LocalPrompts
from foilsmith.methods.sources import Candidate, Judged
from foilsmith.methods.sources.key_terms import MAX_KEY_WORDS, tidy
from foilsmith.methods.sources.numbers import wrong_numbers
from foilsmith.methods.text.words import split_words

_SHORT_TOKENS, _LONG_TOKENS = 32, 64
_SIBLINGS = 2
# Cosines with the key. A term that shares its first or last word is of its sort on less.
_LIKE, _LIKE_IN_FORM, _SYNONYM = 0.65, 0.45, 0.9


@dataclass(frozen=True)
class LocalDistractors:
    model: InstructModel
    embedder: Embedder
    prompts: LocalPrompts
    provenance: Provenance
    terms: Sequence[str] = ()  # those that the text teaches
    lend: Callable[[Sequence[Question]], list[dict[str, float]]] | None = None

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        asked = [each.question for each in questions]
        lent = self.lend(asked) if self.lend else [{} for _ in asked]
        offers = []
        found = zip(questions, lent, self._siblings(asked), self._written(asked), strict=True)
        for (question, flags), from_bank, siblings, written in found:
            key = question.answer
            numbers = (
                wrong_numbers(key, random.Random(f"{self.provenance.seed}:{question.stem}"))
                if is_number(key)
                else []
            )
            written.sort(key=lambda text: answer_key(text) not in map(answer_key, self.terms))
            ranked = (
                *sorted(from_bank, key=from_bank.__getitem__, reverse=True),
                *siblings,
                *written,
                *numbers,
            )
            taken = [*question.options, *(flag.option for flag in flags if flag.option)]
            offers.append([Candidate(text) for text in _fitting(ranked, question, taken)][:count])
        return offers

    def _written(self, questions: Sequence[Question]) -> list[list[str]]:
        long = any(count_words(each.answer) > MAX_KEY_WORDS for each in questions)
        dialogues = list(map(self.prompts.distractors, questions))
        replies = self.model.write(dialogues, _LONG_TOKENS if long else _SHORT_TOKENS, "\n")
        listed = (each.text.split(SEPARATOR.strip())[: None if each.ended else -1] for each in replies)
        written = [list(map(tidy, texts)) for texts in listed]
        # At a loss, it copies the examples' options.
        return [[] if len(self.prompts.example_options.intersection(own)) > 1 else own for own in written]

    def _siblings(self, questions: Sequence[Question]) -> Iterator[list[str]]:
        """The text's terms that are like each key, in sense and in length."""
        vectors = self.embedder.embed([*(each.answer for each in questions), *self.terms])
        for question, vector in zip(questions, vectors, strict=False):
            key = list(split_words(question.answer))
            likeness = {
                term: float(cosine)
                for term, cosine in zip(self.terms, vectors[len(questions) :] @ vector, strict=True)
                if key and len(words := list(split_words(term))) == len(key) and words != key
                if (_LIKE_IN_FORM if words[0] == key[0] or words[-1] == key[-1] else _LIKE)
                < cosine
                < _SYNONYM
            }
            yield sorted(likeness, key=likeness.__getitem__, reverse=True)[:_SIBLINGS]


def is_number(key: str) -> bool:
    """A quantity or a date, but not a name with a digit in it, such as UTF-8."""
    return key.lstrip("$€£-−")[:1].isdigit()


def _fitting(texts: Sequence[str], question: Question, taken: Sequence[str]) -> Iterator[str]:
    """In the key's letter case, less those that repeat an option or the stem, or that hold the key."""
    seen, key = set(map(answer_key, taken)), f" {' '.join(split_words(question.answer))} "
    stem = f" {' '.join(split_words(question.stem))} "
    for text in texts:
        words = f" {' '.join(split_words(text))} "
        echoes = (key in words and key != words) or (words in stem and count_words(text) > 1)
        if text and not echoes and answer_key(text) not in seen:
            seen.add(answer_key(text))
            yield _cased_like(question.answer, text)


def _cased_like(key: str, text: str) -> str:
    if key[0].islower() and text[1:].islower():
        return text.lower()
    return text.capitalize() if key[0].isupper() and key[1:].islower() and text.islower() else text
