"""RAD over a set of questions, beside its controls."""

from collections.abc import Sequence

import numpy as np

from foilsmith.core.errors import InputError
from foilsmith.core.estimates import Estimate, mean_of
from foilsmith.core.rad import RadScore, RadSkip
from foilsmith.methods.rad.verdicts import credit


def summarise(results: Sequence[RadScore | RadSkip]) -> dict[str, Estimate]:
    """Accuracies, and their differences with intervals that are paired by question."""
    scores = [result for result in results if isinstance(result, RadScore)]
    if not scores:
        reasons = [result.reason for result in results if isinstance(result, RadSkip)]
        raise InputError(
            f"No question could be scored. {reasons[0]}" if reasons else "There are no questions."
        )
    closed, opened, unrelated, matching = np.array(
        [[credit(p, s.key) for p in (s.closed_book, s.open_book, s.unrelated, s.matching)] for s in scores]
    ).T
    # With nothing to match, the string-matching answerer can only guess.
    chance = np.array([1 / len(score.options) for score in scores])
    values = {
        "rad": opened - closed,
        "closed_book": closed,
        "open_book": opened,
        "unrelated_rad": unrelated - closed,
        "unrelated_open_book": unrelated,
        "matching_rad": matching - chance,
        "matching_open_book": matching,
    }
    return {name: mean_of(each.tolist()) for name, each in values.items()}
