"""Final letters that belong to the next word's sound, and not to the word's grammar."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy import sparse

from foilsmith.methods.morphology.spelling import MARKS, letters

_MIN_WORDS = 20
_ECHO_SHARE = 0.6
_BOUND_INITIALS, _BOUND_SHARE = 2, 0.7


class Sandhi(BaseModel):
    # Added letters that echo the next word's first: அதைப் பார் and அதைக் கேள் both begin with அதை.
    joiners: list[str]
    joining: list[str]  # the words that were seen with one
    # All final letters that come before few initials, as in the older மரங் கொத்தி for மரம் கொத்தி.
    bound: list[str]


def without_joiner(word: str, joiners: Sequence[str], known: Container[str]) -> str:
    for joiner in joiners:
        if word.endswith(joiner) and word.removesuffix(joiner) in known:
            return word.removesuffix(joiner)
    return word


def find_sandhi(spellings: Sequence[str], text: NDArray[np.int32]) -> Sandhi:
    """Each word counts once, however often it occurs, so that one set phrase proves nothing."""
    finals: dict[str, int] = defaultdict(lambda: len(finals))
    final = np.array([finals[letters(spelling)[-1]] for spelling in spellings], dtype=np.int32)
    initial = np.array([0 if word in MARKS else ord(word[0]) for word in spellings], dtype=np.int32)
    weights = (1 / np.bincount(text))[text[:-1]]
    table = sparse.csr_array((weights, (final[text[:-1]], initial[text[1:]])))
    joiners, bound = [], []
    for letter, row in finals.items():
        cells = slice(*table.indptr[row : row + 2])
        following = Counter(dict(zip(table.indices[cells].tolist(), table.data[cells], strict=True)))
        words = following.total()
        del following[0]
        if words < _MIN_WORDS:
            continue
        if following[ord(letter[0])] >= _ECHO_SHARE * words:
            joiners.append(letter)
        if (
            letter in joiners
            or sum(n for _, n in following.most_common(_BOUND_INITIALS)) >= _BOUND_SHARE * words
        ):
            bound.append(letter)
    known = set(spellings)
    joining = {plain for word in known if (plain := without_joiner(word, joiners, known)) != word}
    return Sandhi(joiners=sorted(joiners), joining=sorted(joining), bound=sorted(bound))
