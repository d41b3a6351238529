"""Telling which option became which, from the lists before and after an edit."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product

_COMPARED = 300  # characters


def counterparts(before: Sequence[str], after: Sequence[str]) -> dict[int, int]:
    """Each option's new place, by its old one. One that is missing was removed.

    An option is found by its text or, if it was reworded, between the same neighbours.
    """
    pairs = {
        old: after.index(text)
        for old, text in enumerate(before)
        if text in after and text not in before[:old]
    }
    for _, start, stop, new_start, new_stop in SequenceMatcher(None, before, after).get_opcodes():
        gone = [old for old in range(start, stop) if old not in pairs]
        come = [new for new in range(new_start, new_stop) if new not in pairs.values()]
        if len(gone) == len(come):
            pairs.update(zip(gone, come, strict=True))
            continue
        for old, new in sorted(product(gone, come), key=lambda at: -_likeness(before[at[0]], after[at[1]])):
            if old not in pairs and new not in pairs.values():
                pairs[old] = new
    return pairs


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one[:_COMPARED], other[:_COMPARED]).ratio()
