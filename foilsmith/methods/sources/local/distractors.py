"""Candidate distractors from the bank, the text's own terms, the local model and number rules."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from foilsmith.core.documents import Document, count_words
from foilsmith.core.instruct import InstructModel
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Provenance, Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods.prompts.local import LABEL, LocalPrompts
from foilsmith.methods.sources import Candidate, Judged
from foilsmith.methods.sources.local.siblings import find_siblings
from foilsmith.methods.sources.local.terms import MAX_KEY_WORDS, listed
from foilsmith.methods.sources.numbers import wrong_numbers
from foilsmith.methods.text.words import split_words

_SHORT_TOKENS, _LONG_TOKENS = 32, 64
_SIBLINGS = 2  # that go before the model's own, which are often invented
METHOD = "local"


def provenance(model: InstructModel, seed: int) -> Provenance:
    return Provenance(method=METHOD, model=model.name, seed=seed, prompt=LABEL)


@dataclass(frozen=True)
class LocalDistractors:
    model: InstructModel
    embedder: Embedder
    prompts: LocalPrompts
    seed: int
    terms: Sequence[str] = ()  # those that the text teaches
    reuse: Callable[[Sequence[Question]], list[dict[str, float]]] | None = None
    # Whether the model goes on with its list when too few pass. A draft is better dropped: its stem is vague.
    persistent: bool = False

    @property
    def provenance(self) -> Provenance:
        return provenance(self.model, self.seed)

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        asked = [each.question for each in questions]
        judged = [
            [*question.distractors, *(flag.option for flag in flags if flag.option)]
            for question, flags in questions
        ]
        reused = self.reuse(asked) if self.reuse else [{} for _ in asked]
        taught = set(map(answer_key, self.terms))
        keys = [each.answer for each in asked]
        siblings, offers = find_siblings(keys, self.terms, self.prompts.language, self.embedder), []
        for question, old, from_bank, alike, written in zip(
            asked, judged, reused, siblings, self._written(asked, judged), strict=True
        ):
            ranked = [
                *sorted(from_bank, key=from_bank.__getitem__, reverse=True),
                *(text for text in written if answer_key(text) in taught),
                *alike[:_SIBLINGS],
                *written,
                *alike,
            ]
            if is_number(question.answer):
                ranked += wrong_numbers(question.answer, random.Random(f"{self.seed}:{question.stem}"))
            offers.append([Candidate(text) for text in _fitting(ranked, question, old)][:count])
        return offers

    def _written(self, questions: Sequence[Question], judged: Sequence[Sequence[str]]) -> list[list[str]]:
        long = any(count_words(each.answer) > MAX_KEY_WORDS for each in questions)
        dialogues = [
            self.prompts.distractors(each, old if self.persistent else ())
            for each, old in zip(questions, judged, strict=True)
        ]
        written = map(listed, self.model.write(dialogues, _LONG_TOKENS if long else _SHORT_TOKENS, "\n"))
        # At a loss, it copies the examples' options.
        return [[] if len(self.prompts.example_options.intersection(own)) > 1 else own for own in written]


def is_number(key: str) -> bool:
    """A quantity or a date, but not a name with a digit in it, such as UTF-8."""
    return key.lstrip("$€£-−")[:1].isdigit()


def _fitting(texts: Sequence[str], question: Question, judged: Sequence[str]) -> Iterator[str]:
    """In the key's letter case, less those that repeat an option or the stem, or that hold the key."""

    def spaced(text: str) -> str:
        return f" {' '.join(split_words(text))} "

    seen, key, stem = (
        set(map(answer_key, (question.answer, *judged))),
        spaced(question.answer),
        spaced(question.stem),
    )
    for text in texts:
        words = spaced(text)
        echoes = (key in words and key != words) or (words in stem and count_words(text) > 1)
        if not echoes and answer_key(text) not in seen:
            seen.add(answer_key(text))
            yield _cased_like(question.answer, text)


def _cased_like(key: str, text: str) -> str:
    if key[:1].islower() and text[1:].islower():
        return text.lower()
    return text.capitalize() if key[:1].isupper() and key[1:].islower() and text.islower() else text
