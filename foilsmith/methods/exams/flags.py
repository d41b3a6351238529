"""The five faults that students' answers can show. Each is a test, so a small class raises few."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import bdtr, log_ndtr

from foilsmith.core.item_statistics import RARE_SHARE, ItemRule, ItemStatistics, OptionStatistics
from foilsmith.core.questions import Flag
from foilsmith.methods.exams.classical import correlation

MIN_ANSWERS = 10
EASY, HARD, LOW_DISCRIMINATION = 0.9, 0.3, 0.2
_SIGNIFICANCE, _Z_ONE_SIDED = 0.05, 1.644854

# A true key's log odds rise by about this much for each standard deviation of the rest score.
_SLOPE_MEAN, _SLOPE_SD = 0.8, 0.45
_POPULARITY = 2.0  # and it tends to be chosen more often than a distractor
_FLAT_LOG_ODDS = -2.0  # that a question's true key does not rise with the rest score
# The log odds that a rival needs. A small class needs more, since the approximation is rougher.
_SUSPECT_LOG_ODDS, _CAUTION = 1.75, 50


def item_flags(item: ItemStatistics) -> list[Flag]:
    answered = sum(option.count for option in item.options)
    if answered < MIN_ANSWERS:
        return []
    # A wrong key also makes a question look hard and undiscriminating, so those are not reported with it.
    suspect = _suspect_key(item)
    return [*([suspect] if suspect else _level_flags(item)), *_dead_distractors(item, answered)]


def _fewer_than(share: float, count: int, n: int) -> bool:
    """An exact binomial test."""
    return bool(bdtr(count, n, share) < _SIGNIFICANCE)


def _level_flags(item: ItemStatistics) -> Iterator[Flag]:
    right = item.options[item.key].count
    if _fewer_than(1 - EASY, item.n - right, item.n):
        message = f"{right} of {item.n} students got it right, so it tells little about who knows more."
        yield Flag(rule=ItemRule.TOO_EASY, message=message)
        return  # with so few wrong answers, no correlation can be high
    if _fewer_than(HARD, right, item.n):
        yield Flag(rule=ItemRule.TOO_HARD, message=f"Only {right} of {item.n} students got it right.")
    found = item.discrimination
    bounded = correlation(found.value, found.n, _Z_ONE_SIDED) if found else None
    if bounded and bounded.high < LOW_DISCRIMINATION:
        message = (
            "Students who did well on the other questions did little or no better on this one "
            f"(discrimination {bounded.value:z.2f}, from {bounded.n} students)."
        )
        yield Flag(rule=ItemRule.LOW_DISCRIMINATION, message=message)


def _dead_distractors(item: ItemStatistics, answered: int) -> Iterator[Flag]:
    if len(item.options) < 3:  # a lone distractor that nobody chooses is a question that is too easy
        return
    for option in item.distractors:
        tempts_weak = option.weak is not None and option.weak.value >= RARE_SHARE
        if not tempts_weak and _fewer_than(RARE_SHARE, option.count, answered):
            who = f"Only {option.count}" if option.count else "None"
            message = f"{who} of {item.n} students chose “{option.text}”."
            yield Flag(rule=ItemRule.DEAD_DISTRACTOR, option=option.text, message=message)


def _suspect_key(item: ItemStatistics) -> Flag | None:
    if not item.distractors:
        return None
    key = item.options[item.key]
    rival = max(item.distractors, key=lambda option: _key_evidence(option, item.n))
    # The key is also right if the question simply does not discriminate.
    sound = np.logaddexp(_key_evidence(key, item.n), _popularity(key) + _FLAT_LOG_ODDS)
    if _key_evidence(rival, item.n) - sound < _SUSPECT_LOG_ODDS + _CAUTION / item.n:
        return None
    message = (
        f"Check the key: {rival.count} of {item.n} students chose “{rival.text}”, and {key.count} the key."
    )
    if rival.strong and key.strong and rival.strong.value > key.strong.value:
        message += (
            f" Among the strongest third it was {rival.strong.value:.0%} against {key.strong.value:.0%}."
        )
    return Flag(rule=ItemRule.SUSPECT_KEY, option=rival.text, message=message)


def _popularity(option: OptionStatistics) -> float:
    return _POPULARITY * math.log(option.count + 2)


def _key_evidence(option: OptionStatistics, n: int) -> float:
    """The log Bayes factor for this option being the true key, up to a constant of the question."""
    evidence = _popularity(option)
    if option.correlation is None:
        return evidence
    # The normal approximation to a logistic regression of choosing it on the rest score.
    information = option.count * (n - option.count) / n
    score = option.correlation * math.sqrt(n * information)
    precision = information + _SLOPE_SD**-2
    z = (score + _SLOPE_MEAN / _SLOPE_SD**2) / math.sqrt(precision)
    prior_z = _SLOPE_MEAN / _SLOPE_SD
    positive = float(log_ndtr(z) - log_ndtr(prior_z))  # the prior allows only a rising slope
    return evidence + (z**2 - prior_z**2 - math.log(precision * _SLOPE_SD**2)) / 2 + positive
