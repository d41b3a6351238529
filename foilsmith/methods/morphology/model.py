"""A trained model: a folder with one JSON file and one of arrays."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from foilsmith.core.errors import ModelError
from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.core.protocols import Vectors
from foilsmith.methods.morphology.corpus import Numbers
from foilsmith.methods.morphology.endings import EndingModel
from foilsmith.methods.morphology.families import KIN, kinship
from foilsmith.methods.morphology.rules import Rule, splits
from foilsmith.methods.morphology.sandhi import Sandhi
from foilsmith.methods.morphology.spelling import MARKS, common_start, fold, letters
from foilsmith.methods.morphology.stacking import Stacking
from foilsmith.methods.morphology.trigrams import Trigrams

_TEXT, _ARRAYS = "morphology.json", "morphology.npz"
_FAMILY_BONUS = 0.05


class Lexicon(BaseModel):
    format: Literal[1] = 1
    language: str
    script: str
    recipe: MorphologyRecipe
    corpus_words: int
    words: list[str]  # the marks, then the attested words from the commonest down
    sandhi: Sandhi
    stacking: Stacking
    rules: list[Rule]


class _Text(BaseModel):
    lexicon: Lexicon
    endings: list[str]
    cues: list[str]


@dataclass(frozen=True)
class Morphology:
    lexicon: Lexicon
    counts: Numbers
    roots: Numbers
    vectors: Vectors  # of the first words only
    trigrams: Trigrams
    endings: EndingModel

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.lexicon.words)}

    @cached_property
    def joining(self) -> frozenset[str]:
        return frozenset(self.lexicon.sandhi.joining)

    @cached_property
    def _rewrites(self) -> dict[str, dict[str, float]]:
        rewrites: dict[str, dict[str, float]] = defaultdict(dict)
        for rule in self.lexicon.rules:
            rewrites[rule.one][rule.other] = rewrites[rule.other][rule.one] = rule.strength
        return dict(rewrites)

    def plain(self, word: str) -> str:
        """As the model spells it: folded, and without a sandhi letter."""
        word = fold(word)
        if word in self.numbers:
            return word
        joiner = next(filter(word.endswith, self.lexicon.sandhi.joiners), "")
        return word.removesuffix(joiner) or word

    def relatives(self, word: str) -> dict[str, float]:
        """The attested forms of a plain word, each with its kinship. The word itself need not be attested."""
        numbers, recipe = self.numbers, self.lexicon.recipe
        # Both suffixes may begin with the stem's last consonant, under different vowels: நூல், நூலை.
        found = [
            (stem + other, len(common_start(word, stem + other)), strength)
            for stem, suffix in splits(word, max(1, recipe.min_stem - 1), recipe.max_suffix)
            for other, strength in self._rewrites.get(suffix, {}).items()
            if stem + other in numbers and len(letters(common_start(word, stem + other))) >= recipe.min_stem
        ]
        if not found:
            return {}
        forms, stem_sizes, strengths = zip(*found, strict=True)
        own = numbers.get(word, len(numbers))
        pairs = np.array([(own, numbers[form]) for form in forms], dtype=np.int32)
        scores = kinship(strengths, stem_sizes, pairs, self.vectors)
        if word in numbers:
            scores += _FAMILY_BONUS * (self.roots[pairs[:, 1]] == self.roots[own])
        return {form: score for form, score in zip(forms, scores.tolist(), strict=True) if score >= KIN}

    def family(self, word: str) -> list[str]:
        """The other words of a plain word's tree, from the commonest down."""
        if word not in self.numbers:
            return []
        members = np.flatnonzero(self.roots == self.roots[self.numbers[word]])
        return [self.lexicon.words[member] for member in members if member != self.numbers[word]]

    def summary(self) -> dict[str, str | int]:
        lexicon = self.lexicon
        return {
            "language": lexicon.language,
            "script": lexicon.script,
            "corpus_words": lexicon.corpus_words,
            "forms": len(lexicon.words) - len(MARKS),
            "vectors": max(0, len(self.vectors) - len(MARKS)),
            "rules": len(lexicon.rules),
            "families": int((np.bincount(self.roots) > 1).sum()),
            "trigrams": self.trigrams.rows.shape[1],
        }

    def save(self, folder: Path) -> None:
        text = _Text(lexicon=self.lexicon, endings=self.endings.endings, cues=self.endings.cues)
        (folder / _TEXT).write_text(text.model_dump_json(), encoding="utf-8")
        np.savez_compressed(
            folder / _ARRAYS,
            counts=self.counts,
            roots=self.roots,
            vectors=self.vectors.astype(np.float16),
            trigrams=self.trigrams.rows,
            ending_vectors=self.endings.ending_vectors,
            cue_vectors=self.endings.cue_vectors.astype(np.float16),
            spread=self.endings.spread,
        )


def load_morphology(folder: Path) -> Morphology:
    try:
        text = _Text.model_validate_json((folder / _TEXT).read_bytes())
        with (folder / _ARRAYS).open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            cue_vectors = arrays["cue_vectors"].astype(np.float32)
            return Morphology(
                text.lexicon,
                arrays["counts"],
                arrays["roots"],
                arrays["vectors"].astype(np.float32),
                Trigrams(arrays["trigrams"]),
                EndingModel(text.endings, text.cues, arrays["ending_vectors"], cue_vectors, arrays["spread"]),
            )
    except (OSError, ValueError, KeyError, EOFError, BadZipFile, zlib.error) as error:
        raise ModelError(f"{folder} does not hold a whole morphology model. Train it again.") from error
