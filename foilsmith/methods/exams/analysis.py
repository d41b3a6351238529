"""Item analysis: from students' choices to each question's statistics and flags."""

from collections.abc import Iterator

import numpy as np

from foilsmith.core.estimates import Estimate
from foilsmith.core.item_statistics import Analysis, ItemStatistics, OptionStatistics
from foilsmith.core.responses import BLANK, SPOILT
from foilsmith.methods.exams.classical import Z_95, RestScores, correlation, proportion, score_statistics
from foilsmith.methods.exams.flags import item_flags
from foilsmith.methods.exams.irt import calibrate
from foilsmith.methods.exams.responses import Marks, Responses


def analyse(responses: Responses) -> Analysis:
    """Time and memory grow with the answers and the questions, and never with their product."""
    ids, student = np.unique(responses.student, return_inverse=True)
    keys = np.array([item.key for item in responses.items], dtype=int)
    item = responses.item.astype(np.intp)
    marks = Marks(student, item, (responses.choice == keys[item]).astype(float), len(keys))
    scores = score_statistics(marks) if len(ids) else None
    return Analysis(students=len(ids), scores=scores, items=list(_items(responses, marks)))


def _items(responses: Responses, marks: Marks) -> Iterator[ItemStatistics]:
    # All items' choices in one list. Each item has SPOILT and BLANK, then its options.
    widths = np.array([len(item.options) - SPOILT for item in responses.items], dtype=int)
    first = widths.cumsum() - widths - SPOILT
    item_of = np.repeat(np.arange(marks.items), widths)
    chosen = first[marks.item] + responses.choice.astype(np.intp)
    counts = np.bincount(chosen, minlength=len(item_of)).tolist()
    rest = RestScores(marks)
    correlations = rest.option_correlations(chosen, item_of).tolist()
    by_third = np.bincount(3 * chosen[rest.known] + rest.thirds(), minlength=3 * len(item_of))
    weak, strong = by_third[0::3].tolist(), by_third[2::3].tolist()
    discriminations, difficulties = rest.discrimination().tolist(), _difficulties(responses, marks)

    for index, (item, start) in enumerate(zip(responses.items, first.tolist(), strict=True)):
        choices = slice(start + SPOILT, start + len(item.options))
        n, n_weak, n_strong = sum(counts[choices]), sum(weak[choices]), sum(strong[choices])
        options = [
            OptionStatistics(
                text=text,
                count=counts[place],
                share=proportion(counts[place], n),
                weak=proportion(weak[place], n_weak),
                strong=proportion(strong[place], n_strong),
                correlation=None if np.isnan(correlations[place]) else correlations[place],
            )
            for place, text in enumerate(item.options, start)
        ]
        statistics = ItemStatistics(
            n=n,
            blank=counts[start + BLANK],
            key=item.key,
            facility=options[item.key].share,
            discrimination=correlation(discriminations[index], int(rest.n[index])),
            difficulty=difficulties[index] if n else None,
            options=options,
        )
        statistics.flags = item_flags(statistics)
        yield statistics


def _difficulties(responses: Responses, marks: Marks) -> list[Estimate]:
    if not len(marks.mark):
        return []
    sitting = np.zeros(marks.student.max() + 1, dtype=np.int64)
    if responses.sitting is not None:
        sitting[marks.student] = responses.sitting
    fit = calibrate(marks, np.unique(sitting, return_inverse=True)[1])
    rows = np.column_stack([fit.difficulty, Z_95 * fit.standard_error, marks.by_item()]).tolist()
    return [Estimate(value, value - half, value + half, int(n)) for value, half, n in rows]
