"""The two-parameter logistic model: P(right) = 1 / (1 + exp(-(slope * ability + intercept))).

It is fitted by marginal likelihood on sparse matrices. The IRT libraries take a dense table of students by
questions, which for a large bank would not fit in memory.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, log_expit, log_softmax

from foilsmith.methods.exams.responses import Floats, Integers, Marks

_ABILITIES = np.linspace(-5, 5, 41)  # the quadrature's nodes
_BLOCK = 8192  # students at a time
# The standard deviations of the priors, which are normal and centred on 0.
_LOG_SLOPE_SD, _INTERCEPT_SD, _SITTING_SD = 0.4, 2.5, 1.0


class Calibration(NamedTuple):
    slope: Floats
    intercept: Floats
    difficulty: Floats
    standard_error: Floats  # of the difficulty
    log_likelihood: float


def calibrate(marks: Marks, sitting: Integers, *, priors: bool = True) -> Calibration:
    """`sitting` is each student's, numbered from 0. Without priors, it takes hundreds of students."""
    model = _Model(marks, sitting, priors)
    answers, right = marks.by_item(), marks.by_item(marks.mark)
    start = np.zeros(len(model.precision))
    start[marks.items : 2 * marks.items] = 1.2 * np.log((right + 0.5) / (answers - right + 0.5))
    # Scaled by their rough standard errors, parameters converge alike however many answers each has.
    information = (right + 0.5) * (answers - right + 0.5) / (answers + 1)
    scale = (np.concatenate([information / 2, information, model.sizes]) + model.precision) ** -0.5

    def scaled(step: Floats) -> tuple[float, Floats]:
        loss, gradient = model.loss(start + step * scale)
        return loss, gradient * scale

    # Stops when each parameter is within about a hundredth of its standard error.
    options = {"gtol": 0.01, "ftol": 0, "maxiter": 300}
    fit = minimize(scaled, np.zeros_like(start), jac=True, method="L-BFGS-B", options=options)
    return model.calibration(start + fit.x * scale)


class _Model:
    """Its parameters are the items' log slopes, their intercepts, then the sittings' mean abilities."""

    def __init__(self, marks: Marks, sitting: Integers, priors: bool) -> None:
        self.items, self.sitting = marks.items, sitting
        self.sizes = np.bincount(sitting).astype(float)
        ones = np.ones(len(marks.mark))
        # A column for each item's wrong answers, then one for each item's right answers.
        columns = marks.item + marks.items * (marks.mark > 0.5)
        answers = sparse.csr_array((ones, (marks.student, columns)), (len(sitting), 2 * marks.items))
        self.blocks = [(at, answers[at : at + _BLOCK]) for at in range(0, len(sitting), _BLOCK)]
        self.asked = sparse.csr_array(
            (ones, (sitting[marks.student], marks.item)), (len(self.sizes), marks.items)
        )
        graph = sparse.block_array([[None, self.asked], [self.asked.T, None]])
        self.linked = connected_components(graph, directed=False)[1][: len(self.sizes)]
        self.weight = self.sizes / np.bincount(self.linked, self.sizes)[self.linked]
        deviations = np.repeat(
            [_LOG_SLOPE_SD, _INTERCEPT_SD, _SITTING_SD], [self.items, self.items, len(self.sizes)]
        )
        self.precision = priors / deviations**2

    def _unpack(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        log_slope, intercept, means = np.split(parameters, [self.items, 2 * self.items])
        # Among sittings that shared questions link, the average student is at 0.
        means = means - np.bincount(self.linked, means * self.weight)[self.linked]
        return np.exp(log_slope), intercept, means

    def _expect(self, logits: Floats, means: Floats) -> tuple[float, Floats, Floats, Floats]:
        """The log likelihood, the wrong and right answers expected at each ability, the means' gradient."""
        log_chances = log_expit(np.concatenate([-logits, logits]))
        log_priors = log_softmax(-((_ABILITIES - means[:, None]) ** 2) / 2, axis=1)
        total, counts, abilities = 0.0, np.zeros_like(log_chances), np.empty(len(self.sitting))
        for at, block in self.blocks:
            joint = block @ log_chances + log_priors[self.sitting[at : at + _BLOCK]]
            peak = joint.max(axis=1, keepdims=True)
            posterior = np.exp(joint - peak)
            mass = posterior.sum(axis=1, keepdims=True)
            posterior /= mass
            total += float((peak + np.log(mass)).sum())
            counts += block.T @ posterior
            abilities[at : at + _BLOCK] = posterior @ _ABILITIES
        pull = np.bincount(self.sitting, abilities) - self.sizes * (np.exp(log_priors) @ _ABILITIES)
        return total, counts[: self.items], counts[self.items :], pull

    def loss(self, parameters: Floats) -> tuple[float, Floats]:
        """The negative log posterior, and its gradient."""
        slope, intercept, means = self._unpack(parameters)
        logits = np.outer(slope, _ABILITIES) + intercept[:, None]
        log_likelihood, wrong, right, pull = self._expect(logits, means)
        residual = right - (right + wrong) * expit(logits)
        pull = pull - self.weight * np.bincount(self.linked, pull)[self.linked]
        gradient = np.concatenate([slope * (residual @ _ABILITIES), residual.sum(axis=1), pull])
        penalty = self.precision * parameters
        return float(penalty @ parameters / 2 - log_likelihood), penalty - gradient

    def calibration(self, parameters: Floats) -> Calibration:
        slope, intercept, means = self._unpack(parameters)
        logits = np.outer(slope, _ABILITIES) + intercept[:, None]
        log_likelihood, wrong, right, _ = self._expect(logits, means)
        information = (right + wrong) * expit(logits) * expit(-logits)
        # The delta method, on each item's information about its log slope (s) and its intercept (i).
        ss = slope**2 * (information @ _ABILITIES**2) + self.precision[: self.items]
        si = slope * (information @ _ABILITIES)
        ii = information.sum(axis=1) + self.precision[self.items : 2 * self.items]
        variance = (intercept**2 * ii + 2 * intercept * si + ss) / (slope**2 * (ss * ii - si**2))
        variance += self._scale_variance(slope**2 * information.sum(axis=1))
        return Calibration(slope, intercept, -intercept / slope, np.sqrt(variance), log_likelihood)

    def _scale_variance(self, information: Floats) -> Floats:
        """What an item inherits from its sittings, which only their shared questions place on the scale."""
        answers = np.maximum(self.asked.sum(axis=0), 1)
        share = sparse.csr_array(self.asked / answers)
        link = (share - share.power(2)) @ information
        linking = np.where(link > 0, 1 / (link + _SITTING_SD**-2), 0)
        variance: Floats = share.power(2).T @ linking + 1 / answers
        return variance
