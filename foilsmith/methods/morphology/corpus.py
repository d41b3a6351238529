"""Plain text as an array of word numbers, which takes four bytes a word."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from foilsmith.core.errors import InputError
from foilsmith.core.morphology import MAX_WORDS, MIN_WORDS
from foilsmith.methods.morphology.sandhi import Sandhi, find_sandhi, without_joiner
from foilsmith.methods.morphology.spelling import MARKS, STOP, script_of, tokens, word_or_mark

Numbers = NDArray[np.int32]


@dataclass(frozen=True)
class Corpus:
    script: str
    words: list[str]  # the marks, then the words from the commonest down
    text: Numbers  # begins and ends with a stop
    sandhi: Sandhi  # `words` are without their joiners

    @cached_property
    def counts(self) -> Numbers:
        return np.bincount(self.text, minlength=len(self.words)).astype(np.int32)

    @property
    def size(self) -> int:
        return int(self.counts[len(MARKS) :].sum())

    def sentences(self) -> Iterator[list[str]]:
        stops = np.flatnonzero(self.text == MARKS.index(STOP)).tolist()
        for start, stop in pairwise(stops):
            yield [self.words[word] for word in self.text[start:stop].tolist() if word >= len(MARKS)]


def read_corpus(paragraphs: Iterable[str]) -> Corpus:
    """Reads one paragraph at a time, and keeps the words of the commonest script."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    stream = array("i", [numbers[STOP]])
    for paragraph in paragraphs:
        stream.extend(map(numbers.__getitem__, tokens(paragraph)))
        if stream[-1] != numbers[STOP]:
            stream.append(numbers[STOP])
        if len(stream) > MAX_WORDS:
            raise InputError(
                f"The corpus has more than the limit of {MAX_WORDS:,} words and punctuation marks. "
                "Train on a part of it."
            )
    spellings, text = list(numbers), np.asarray(stream, dtype=np.int32)
    scripts: Counter[str] = Counter()
    for spelling, count in zip(spellings, np.bincount(text).tolist(), strict=True):
        scripts[script_of(spelling)] += count
    del scripts[""]
    script, size = scripts.most_common(1)[0] if scripts else ("", 0)
    if size < MIN_WORDS:
        raise InputError(
            f"The corpus is too small to learn word forms from: it has {size:,} words, and at least "
            f"{MIN_WORDS:,} are needed. A million or more give the best results."
        )
    spellings = [word_or_mark(spelling, script) for spelling in spellings]
    sandhi, known = find_sandhi(spellings, text), set(spellings)
    plain = [without_joiner(spelling, sandhi.joiners, known) for spelling in spellings]
    return Corpus(script, *_renumber(plain, text), sandhi)


def _renumber(spellings: list[str], text: Numbers) -> tuple[list[str], Numbers]:
    counts: Counter[str] = Counter()
    for spelling, count in zip(spellings, np.bincount(text).tolist(), strict=True):
        counts[spelling] += count
    words = [*MARKS, *(word for word, _ in counts.most_common() if word not in MARKS)]
    numbers = {word: number for number, word in enumerate(words)}
    return words, np.array([numbers[spelling] for spelling in spellings], dtype=np.int32)[text]
