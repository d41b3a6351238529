"""Candidate distractors from the local model and number rules, for a user's own stem and key."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from foilsmith.core.documents import Document, count_words
from foilsmith.core.instruct import InstructModel
from foilsmith.core.questions import Provenance, Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods.prompts.local import LABEL, LocalPrompts, is_long, listed
from foilsmith.methods.sources import Candidate, Judged
from foilsmith.methods.sources.local.terms import is_number
from foilsmith.methods.sources.numbers import wrong_numbers
from foilsmith.methods.text.words import split_words

_SHORT_TOKENS, _LONG_TOKENS = 36, 72
METHOD = "local"


def provenance(model: InstructModel, seed: int) -> Provenance:
    return Provenance(method=METHOD, model=model.name, seed=seed, prompt=LABEL)


@dataclass(frozen=True)
class LocalDistractors:
    """When too few pass, the model goes on with its list."""

    model: InstructModel
    prompts: LocalPrompts
    seed: int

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
        long = any(is_long(each.answer) for each in asked)
        dialogues = list(map(self.prompts.distractors, asked, judged))
        replies, offers = self.model.write(dialogues, _LONG_TOKENS if long else _SHORT_TOKENS, "\n"), []
        for question, old, written in zip(asked, judged, map(listed, replies), strict=True):
            # At a loss, it copies the examples' options.
            copied = len(self.prompts.example_options.intersection(written)) > 1
            texts = [*(() if copied else written), *other_numbers(question, self.seed)]
            offers.append([Candidate(text) for text in fitting(texts, question, old)][:count])
        return offers


def other_numbers(question: Question, seed: int) -> list[str]:
    chance = random.Random(f"{seed}:{question.stem}")
    return wrong_numbers(question.answer, chance) if is_number(question.answer) else []


def fitting(texts: Sequence[str], question: Question, judged: Sequence[str] = ()) -> Iterator[str]:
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
