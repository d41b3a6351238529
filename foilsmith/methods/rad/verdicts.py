"""Sorts a question by its key's probability with and without references."""

from collections.abc import Sequence

from foilsmith.core.answering import Choice
from foilsmith.core.questions import Evidence
from foilsmith.core.rad import RadVerdict
from foilsmith.methods.rad.references import content_terms
from foilsmith.methods.text.polarity import affirmed, compares_statements

SUSPECT_BELOW = 1 / 3  # of chance
GUESSABLE_FROM = 2 / 3  # of the way from chance to certainty
MIN_GAIN = 0.1
_TIE = 1e-9


def credit(probabilities: Sequence[float], key: int) -> float:
    """The chance of picking the key, when ties are broken at random."""
    best = [index for index, p in enumerate(probabilities) if p >= max(probabilities) - _TIE]
    return (key in best) / len(best)


def find_grounds(
    choice: Choice, key: int, favoured: int, references: Sequence[Evidence], language: str
) -> Evidence | None:
    """The reference that best ties the favoured option to the stem. Without one the answerer only guessed.

    For a negative stem it must tie the key to it, since what counts against that key is that it is so.
    """
    option = set(content_terms(choice.options[key if affirmed(choice.stem) else favoured], language))
    stem = set(content_terms(choice.stem, language)) - option
    statements = compares_statements(choice)

    def strength(reference: Evidence) -> int:
        found = content_terms(reference.text, language).keys()
        shared = len(option & found)
        return shared * (2 * shared >= len(option) if statements else len(stem & found))

    return max(filter(strength, references), key=strength, default=None)


def decide(closed: Sequence[float], opened: Sequence[float], key: int, grounded: bool) -> RadVerdict:
    chance = 1 / len(closed)
    if grounded and opened[key] < SUSPECT_BELOW * chance:
        return RadVerdict.SUSPECT_KEY
    if closed[key] >= chance + GUESSABLE_FROM * (1 - chance):
        return RadVerdict.GUESSABLE
    if credit(opened, key) == 1:
        if opened[key] - closed[key] >= MIN_GAIN:
            return RadVerdict.DISCRIMINATING
        if credit(closed, key) == 1:
            return RadVerdict.GUESSABLE
    return RadVerdict.NOT_ANSWERABLE
