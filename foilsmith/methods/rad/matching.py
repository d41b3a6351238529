"""An answerer that understands nothing. Where it scores as well as a model, questions test only wording."""

from collections.abc import Sequence
from itertools import pairwise

from foilsmith.core.answering import Choice
from foilsmith.methods.text.polarity import affirmed
from foilsmith.methods.text.words import split_words


def _pieces(text: str) -> set[tuple[str, ...]]:
    words = list(split_words(text))
    return {*zip(words), *pairwise(words)}


def _matched(choice: Choice) -> list[float]:
    references, stem = [_pieces(text) for text in choice.references], _pieces(choice.stem)

    def match(option: set[tuple[str, ...]]) -> tuple[float, int]:
        found = [(len(option & text) / len(option), len(stem & text)) for text in references if option & text]
        return max(found, default=(0, 0))

    matches = [match(_pieces(option)) for option in choice.options]
    best = min(matches) if affirmed(choice.stem) else max(matches)
    return [(found == best) / matches.count(best) for found in matches]


class StringMatcher:
    """Picks the option with the largest share of its words and pairs of words in one reference.

    Ties go to the one whose reference has most of the stem. For a negative stem it picks the smallest.
    """

    def answer(self, choices: Sequence[Choice]) -> list[list[float]]:
        return [_matched(choice) for choice in choices]
