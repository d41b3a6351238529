"""Ranks drafts by how likely a teacher is to use them unedited: a logistic model on a few cheap features."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from scipy import special

from foilsmith.core.questions import Question
from foilsmith.methods.logistic import Weights, feature_table, fit_logistic

Features = Mapping[str, float]

WEIGHTS_FILE = Path(__file__).with_suffix(".json")
LEAST_CHANCE = 0.5
BANK_PULL = 30.0  # about 120 verdicts then weigh as much as the built-in weights
_LEAST_PULL = 0.05  # for a feature that does not vary


@cache
def built_in_weights() -> Weights:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))


def usable_chance(draft: Question, weights: Weights) -> float:
    assert draft.provenance and draft.provenance.features
    return float(
        special.expit(feature_table([draft.provenance.features], weights) @ list(weights.values()))[0]
    )


def refit(labelled: Sequence[tuple[Features, bool]], prior: Weights, pull: float) -> dict[str, float]:
    """`pull` holds the weights near `prior`, so that a few labels move them little."""
    table = feature_table([features for features, _ in labelled], prior)
    # Centred, so that the share of usable drafts moves the constant alone.
    centre = table.mean(axis=0) * [name != "constant" for name in prior]
    start, constant = np.array(list(prior.values())), list(prior).index("constant")
    start[constant] += start @ centre
    pulls = pull * table.var(axis=0) + _LEAST_PULL
    pulls[constant] = pull
    weights = fit_logistic(table - centre, np.array([usable for _, usable in labelled]), start, pulls)
    weights[constant] -= weights @ centre
    return dict(zip(prior, weights.tolist(), strict=True))
