"""The model behind all ranking: a score is a weighted sum of features, and is read as log-odds."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

Weights = Mapping[str, float]  # by feature, and "constant"
Table = NDArray[np.float64]


def feature_table(rows: Sequence[Mapping[str, float]], weights: Weights) -> Table:
    """One column for each weight. A feature that a row lacks counts as 0."""
    table = [[row.get(name, float(name == "constant")) for name in weights] for row in rows]
    return np.array(table, dtype=np.float64).reshape(-1, len(weights))


def fit_logistic(table: Table, labels: NDArray[np.bool_], prior: Table, pull: Table) -> Table:
    """Logistic regression with a Gaussian prior, whose mean is `prior` and whose precision is `pull`."""

    def loss(weights: Table) -> tuple[float, Table]:
        odds, moved = table @ weights, weights - prior
        value = (np.logaddexp(0, odds) - labels * odds).sum() + (pull * moved**2).sum() / 2
        return value, table.T @ (special.expit(odds) - labels) + pull * moved

    return np.asarray(optimize.minimize(loss, prior, jac=True).x)
