"""Classical test theory, for students who need not have had the same questions."""

import numpy as np
from scipy.special import fdtri

from foilsmith.core.estimates import Estimate
from foilsmith.core.item_statistics import ScoreStatistics
from foilsmith.methods.exams.responses import Floats, Integers, Marks

Z_95 = 1.959964
_NO_VARIANCE = 1e-12  # what rounding leaves of a variance of 0
_PRIOR_ANSWERS = 4  # the facility of a question that few have had is drawn towards the mean


def proportion(count: float, n: float) -> Estimate | None:
    """With Wilson's interval."""
    if not n:
        return None
    centre = (count + Z_95**2 / 2) / (n + Z_95**2)
    half = Z_95 * (count * (n - count) / n + Z_95**2 / 4) ** 0.5 / (n + Z_95**2)
    value = count / n
    return Estimate(value, min(value, max(centre - half, 0)), max(value, min(centre + half, 1)), int(n))


def correlation(r: float, n: int, z: float = Z_95) -> Estimate | None:
    """With Fisher's interval."""
    if np.isnan(r):
        return None
    if n <= 3 or abs(r) == 1:
        return Estimate(r, -1.0, 1.0, n)
    low, high = np.tanh(np.arctanh(r) + np.array([-z, z]) / (n - 3) ** 0.5).tolist()
    return Estimate(r, low, high, n)


class RestScores:
    """For each answer, how well its student did on the other questions.

    Marks are taken relative to each question's facility, so that an easier paper makes no student look
    stronger. Where all had the same questions, that changes no correlation and no rank.
    """

    def __init__(self, marks: Marks) -> None:
        mean = marks.mark.sum() / max(len(marks.mark), 1)
        usual = (marks.by_item(marks.mark) + _PRIOR_ANSWERS * mean) / (marks.by_item() + _PRIOR_ANSWERS)
        above = marks.mark - usual[marks.item]
        others = marks.by_student()[marks.student] - 1
        self.known = others > 0  # a student who had one question has no rest score
        rest = (marks.by_student(above)[marks.student] - above)[self.known] / others[self.known]
        self._marks = Marks(
            marks.student[self.known], marks.item[self.known], marks.mark[self.known], marks.items
        )
        self.n = self._marks.by_item()
        self._centred = rest - self._mean(rest)[self._marks.item]
        self._variance = self._mean(self._centred**2)

    def _mean(self, values: Floats) -> Floats:
        return self._marks.by_item(values) / np.maximum(self.n, 1)

    def discrimination(self) -> Floats:
        """Each item's correlation with the rest score, or NaN."""
        mark = self._marks.mark
        variance = self._mean(mark**2) - self._mean(mark) ** 2
        return _pearson(self._mean(mark * self._centred), variance, self._variance)

    def option_correlations(self, option: Integers, item_of: Integers) -> Floats:
        """`option` is each answer's place in the list of all items' options, whose items are `item_of`."""
        n, option = np.maximum(self.n, 1)[item_of], option[self.known]
        share = np.bincount(option, minlength=len(item_of)) / n
        covariance = np.bincount(option, self._centred, len(item_of)) / n
        return _pearson(covariance, share * (1 - share), self._variance[item_of])

    def thirds(self) -> Integers:
        """0, 1 or 2 for each known answer, from weak to strong within its item. Ties stay together."""
        item = self._marks.item
        ordered = item.astype(np.int64) * 10**8 + np.rint(self._centred * 10**7).astype(np.int64)
        _, place, ties = np.unique(ordered, return_inverse=True, return_counts=True)
        midrank = (ties.cumsum() - ties / 2)[place] - (self.n.cumsum() - self.n)[item]
        thirds: Integers = (3 * midrank / self.n[item]).astype(np.int64)
        return thirds


def _pearson(covariance: Floats, first: Floats, second: Floats) -> Floats:
    defined = (first > _NO_VARIANCE) & (second > _NO_VARIANCE)
    r: Floats = np.clip(covariance / np.sqrt(np.where(defined, first * second, np.nan)), -1, 1)
    return r


def score_statistics(marks: Marks) -> ScoreStatistics:
    shown = marks.by_student()
    scores = marks.by_student(marks.mark) / shown
    tenths = np.minimum((scores * 10 + 1e-9).astype(int), 9)
    alpha, standard_error = _reliability(marks) or (None, None)
    return ScoreStatistics(
        mean=scores.mean(),
        median=float(np.median(scores)),
        sd=scores.std(ddof=1) if len(scores) > 1 else 0,
        length=shown.mean(),
        distribution=np.bincount(tenths, minlength=10).tolist(),
        alpha=alpha,
        standard_error=standard_error,
    )


def _reliability(marks: Marks) -> tuple[Estimate, float] | None:
    """Hoyt's analysis of variance, which is Cronbach's alpha when all had the same questions.

    Returns it with Feldt's interval, and the standard error of a score.
    """
    shown, answers = marks.by_student(), marks.by_item()
    students = len(shown)
    freedom = len(marks.mark) - students - np.count_nonzero(answers) + 1
    above = marks.mark - (marks.by_item(marks.mark) / np.maximum(answers, 1))[marks.item]
    scores = marks.by_student(above) / shown
    if students < 3 or freedom < 1 or scores.var() < _NO_VARIANCE:
        return None
    error = float(((above - scores[marks.student]) ** 2).sum() / freedom * (1 / shown).mean())
    ratio = error / float(scores.var(ddof=1))
    low, high = (1 - ratio * fdtri(students - 1, freedom, [0.975, 0.025])).tolist()
    return Estimate(1 - ratio, low, high, students), error**0.5
