"""How often each word stands between two others."""

from dataclasses import dataclass

import numpy as np

from foilsmith.methods.morphology.corpus import Numbers

_BITS = 21  # for each word's number


@dataclass(frozen=True)
class Trigrams:
    rows: Numbers  # four of them: word, left, right and count, sorted by word

    def around(self, word: int) -> Numbers:
        """The left word, right word and count of each trigram that has `word` in the middle."""
        start, stop = np.searchsorted(self.rows[0], np.array([word, word + 1], dtype=np.int32))
        return self.rows[1:, start:stop]


def count_trigrams(text: Numbers) -> Trigrams:
    wide = text.astype(np.int64)
    packed, counts = np.unique(wide[1:-1] << 2 * _BITS | wide[:-2] << _BITS | wide[2:], return_counts=True)
    words = [packed >> shift & (1 << _BITS) - 1 for shift in (2 * _BITS, _BITS, 0)]
    return Trigrams(np.array([*words, counts], dtype=np.int32))
