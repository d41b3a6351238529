"""Fits the probes and the ranker, and reads the labelled data that they are fitted on.

`states.npz` has, for each probe and labelled item, the model's hidden state and odds, the label, and the
number of its text. `labels.jsonl` has each finished draft's features and labels. Neither holds any text.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from foilsmith.methods import ranking
from foilsmith.methods.logistic import feature_table
from foilsmith.methods.probes import Probe

STATES_FILE, LABELS_FILE = (Path(__file__).with_name(name) for name in ("states.npz", "labels.jsonl"))
FOLDS = 6
PROBE_C = 5.0  # the inverse of the penalty on the weights
ODDS_SIZE = 0.5  # of the model's own odds, beside a state of length 1
RANKER_PULL = 20.0


class States(NamedTuple):
    levels: np.ndarray  # whole standard deviations from the mean, which keeps the file small and costs little
    mean: np.ndarray
    deviation: np.ndarray
    odds: np.ndarray
    labels: np.ndarray
    texts: np.ndarray

    @classmethod
    def of(cls, inputs: np.ndarray, labels: list[bool], texts: list[int]) -> "States":
        states = inputs[:, :-2]
        mean, deviation = states.mean(axis=0), states.std(axis=0)
        levels = ((states - mean) / deviation).round().astype(np.int8)
        return cls(levels, mean, deviation, inputs[:, -2], np.array(labels), np.array(texts, np.uint8))

    def inputs(self) -> np.ndarray:
        """As `probe_inputs` gave them, but for the rounding."""
        return np.column_stack([self.levels * self.deviation + self.mean, self.odds, np.ones_like(self.odds)])


def array_name(probe: Probe, field: str) -> str:
    """The two probes on distractors read the same states, which are stored once."""
    return f"{Probe.RIGHT if probe is Probe.TEMPTING and field != 'labels' else probe}.{field}"


def read_states() -> dict[Probe, States]:
    with np.load(STATES_FILE) as file:
        return {probe: States(*(file[array_name(probe, name)] for name in States._fields)) for probe in Probe}


def read_labels() -> list[dict]:
    return list(map(json.loads, LABELS_FILE.read_text("utf-8").splitlines()))


def fit_probe(states: States, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    scale = np.append(states.deviation * len(states.mean) ** 0.5, (states.odds.std() or 1) / ODDS_SIZE)
    centre = np.append(states.mean, states.odds.mean())
    table = (states.inputs()[rows, :-1].astype(np.float64) - centre) / scale
    # A looser fit stops at a point that depends on how the processor rounds.
    model = LogisticRegression(C=PROBE_C, tol=1e-7, max_iter=2000).fit(table, states.labels[rows])
    weights = model.coef_[0] / scale
    return np.append(weights, model.intercept_[0] - weights @ centre).astype(np.float32)


def fit_ranker(drafts: list[dict]) -> dict[str, float]:
    prior = dict.fromkeys((*drafts[0]["features"], "constant"), 0.0)
    twice = [each for each in drafts if each["wrong"]]  # a wrong or second key is the worst fault
    labelled = [(each["features"], each["usable"]) for each in (*drafts, *twice)]
    return ranking.refit(labelled, prior, RANKER_PULL)


def held_out(texts: np.ndarray, predict: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
    """Each item's log-odds, by a model fitted without its text. `predict` takes both sets of rows."""
    odds = np.zeros(len(texts))
    for fold in range(FOLDS):
        own = texts % FOLDS == fold
        odds[own] = predict(~own, own)
    return odds


def held_out_probe(states: States, inputs: np.ndarray) -> np.ndarray:
    return held_out(states.texts, lambda fitted, own: inputs[own] @ fit_probe(states, fitted))


def held_out_ranker(drafts: list[dict]) -> np.ndarray:
    def predict(fitted: np.ndarray, own: np.ndarray) -> np.ndarray:
        weights = fit_ranker([drafts[at] for at in fitted.nonzero()[0]])
        return feature_table([each["features"] for each in drafts], weights)[own] @ list(weights.values())

    return held_out(np.array([each["text"] for each in drafts]), predict)
