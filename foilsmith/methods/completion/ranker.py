"""One score for a candidate from all its signals: the log-odds that a teacher would have written it."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from foilsmith.core.questions import Question
from foilsmith.methods.completion.lending import are_hits
from foilsmith.methods.completion.pools import Candidate

Weights = Mapping[str, float]

# Rounded from a logistic fit to textbook review questions and SciQ's validation set, with no bank.
_FIXED = {
    "constant": -3.9,
    "fill": 0.25,
    "list": 1.3,
    "counterpart": 0.23,
    "like_key": 0.8,
    "near_synonym": 0.0,
    "holds_key": 0.0,
    "in_stem": -1.6,
    "word_gap": -1.0,
    "same_head": -0.6,
    "same_ending": 0.25,
    "same_start": -0.14,
    "same_number": 1.0,
    "same_numeric": 1.2,
    "rarity_gap": -0.35,
}
_BANK = {"bank": 1.0, "lent": 0.0}
_GENERATOR = {"generator": 1.0, "constant": 1.0}
# What neither a bank nor a generator can know of, and so is not averaged with them.
_EXTRA = {"rule": 3.5, "taught": 2.3, "listed_with_key": 0.9}
_FLOOR = -3.9  # lower candidates are seldom the right sort of thing
# Towards the fixed rule, so that a few questions move it little, and a rare signal least of all.
_PULL, _LEAST_PULL = 40.0, 3.0


def fixed_weights(bank: bool, generator: bool) -> dict[str, float]:
    """The mean of the opinions to hand, each of which is a log-odds."""
    opinions = [_FIXED, *[_BANK] * bank, *[_GENERATOR] * generator]
    names = dict.fromkeys(name for opinion in opinions for name in opinion)
    return {name: sum(each.get(name, 0) for each in opinions) / len(opinions) for name in names} | _EXTRA


def _table(candidates: Sequence[Candidate], weights: Weights) -> NDArray[np.float64]:
    return np.array([[each.signals[name] for name in weights] for each in candidates]).reshape(
        -1, len(weights)
    )


def _scores(candidates: Sequence[Candidate], weights: Weights) -> NDArray[np.float64]:
    return np.asarray(_table(candidates, weights) @ list(weights.values()))


def rank(candidates: Sequence[Candidate], weights: Weights) -> list[Candidate]:
    """Best first, less the implausible. A bank on another subject cannot veto what the fixed rule likes."""
    scores = _scores(candidates, weights)
    plausible = np.maximum(scores, _scores(candidates, _FIXED | _EXTRA)) >= _FLOOR
    return [candidates[index] for index in np.argsort(-scores, kind="stable") if plausible[index]]


def fit_weights(lessons: Sequence[tuple[Question, Sequence[Candidate]]], start: Weights) -> dict[str, float]:
    """A logistic fit. The questions must have taught neither the bank's trees nor the generator."""
    table = _table([each for _, candidates in lessons for each in candidates], start)
    hits = np.array([hit for question, each in lessons for hit in are_hits(question, [c.text for c in each])])
    if not hits.any():
        return dict(start)
    prior, pull = np.array(list(start.values())), _PULL * table.var(axis=0) + _LEAST_PULL

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds, moved = table @ weights, weights - prior
        value = (np.logaddexp(0, odds) - hits * odds).sum() + (pull * moved**2).sum() / 2
        return value, table.T @ (special.expit(odds) - hits) + pull * moved

    return dict(zip(start, optimize.minimize(loss, prior, jac=True).x.tolist(), strict=True))
