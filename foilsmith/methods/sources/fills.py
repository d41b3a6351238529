"""Candidates that need no bank and no training: what pretrained models put beside the key."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from foilsmith.core.documents import Document
from foilsmith.core.generation import Candidate
from foilsmith.core.protocols import MASK, Continuer, Filler
from foilsmith.core.questions import Provenance, Question
from foilsmith.methods.sources import Features, Judged
from foilsmith.methods.text.english.forms import bare, identity
from foilsmith.methods.text.english.words import FUNCTION_WORDS, parts_of_speech, rarity

_FILLS = 30
_STEM_WORDS = 40
_LIST_TOKENS = 24
_LISTED = re.compile(r"^[B-F]\. +(\S[^\n]*?) *\n", re.MULTILINE)


def _stem(question: Question) -> str:
    return " ".join(re.sub(r"_{2,}", "___", question.stem).split()[-_STEM_WORDS:])


def _is_word(fill: str) -> bool:
    """As against a piece of one, such as "mit"."""
    known = bool(parts_of_speech(fill)) or rarity(fill) < 3 - (len(fill) < 5)
    return len(fill) > 2 and fill.lower() not in FUNCTION_WORDS and known


def _frames(key: str) -> list[str]:
    """The key with one word masked: the whole of it, or the word that tells it from its kind."""
    first, _, rest = key.partition(" ")
    head, of, _ = key.rpartition(" of ")
    return [MASK, f"{head}{of}{MASK}" if of else f"{MASK} {rest}"] if rest and first.isalpha() else [MASK]


@dataclass(frozen=True)
class MaskedFills:
    """A masked model's words for "The answer is KEY, not ____"."""

    filler: Filler
    provenance = Provenance(method="fill")

    def _probabilities(self, questions: Sequence[Question]) -> list[dict[str, float]]:
        probes = [
            (index, frame, probe)
            for index, question in enumerate(questions)
            for key in [bare(question.answer)]
            for frame in _frames(key)
            for probe in (
                f"{_stem(question)} The answer is {key}, not {frame}.",
                f"Students often confuse {key} with {frame}.",
            )
        ]
        found: list[dict[str, float]] = [defaultdict(float) for _ in questions]
        every = self.filler.fill([text for *_, text in probes], _FILLS)
        for (index, frame, _), fills in zip(probes, every, strict=True):
            for word in filter(_is_word, fills):
                found[index][frame.replace(MASK, word)] += fills[word] / 2
        return found

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        found = self._probabilities([each.question for each in questions])
        return [list(map(Candidate, sorted(each, key=each.__getitem__, reverse=True))) for each in found]

    def features(
        self, questions: Sequence[Question], options: Sequence[Sequence[str]]
    ) -> list[list[Features]]:
        def total(fills: dict[str, float], text: str) -> float:
            return sum(chance for fill, chance in fills.items() if identity(fill) == identity(text))

        return [
            [{"fill": math.log1p(1000 * total(fills, text))} for text in texts]
            for fills, texts in zip(self._probabilities(questions), options, strict=True)
        ]


@dataclass(frozen=True)
class ListedOptions:
    """How a causal model goes on with a list of options that starts with the key."""

    continuer: Continuer
    provenance = Provenance(method="list")

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        openings = [f"{_stem(each)}\nA. {bare(each.answer)}\nB." for each, _ in questions]
        lists = (
            re.split(r"(?<=\n)\n", f"B.{text}")[0] for text in self.continuer.extend(openings, _LIST_TOKENS)
        )
        return [list(map(Candidate, _LISTED.findall(text))) for text in lists]

    def features(
        self, questions: Sequence[Question], options: Sequence[Sequence[str]]
    ) -> list[list[Features]]:
        """Each option's log-likelihood as the key's counterpart."""
        leads = [f"Compare {bare(each.answer)} and" for each in questions]
        wholes = [
            f"{lead} {bare(text)}." for lead, texts in zip(leads, options, strict=True) for text in texts
        ]
        totals = [score.total for score in self.continuer.score([*leads, *wholes])]
        after = iter(totals[len(leads) :])
        # A long key's counterparts are all unlikely, so count by the pair of words.
        return [
            [{"counterpart": (next(after) - lead) / max(1, len(text.split()) / 2)} for text in texts]
            for lead, texts in zip(totals, options, strict=False)
        ]
