"""Comparing those who wrote a bank's questions, by how the questions did with students."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from pydantic import BaseModel, Field

from foilsmith.core.estimates import Estimate
from foilsmith.core.item_statistics import RARE_SHARE, ItemStatistics
from foilsmith.core.questions import Provenance
from foilsmith.core.rad import RadVerdict
from foilsmith.storage.database import Database
from foilsmith.storage.proven import first_results

MIN_STUDENTS = 20  # with fewer, one student makes a distractor count as working
IMPORTED, GENERATED, COMPLETED = "Imported", "Generated", "Imported, with generated distractors"


class Group(BaseModel):
    name: str
    questions: int
    discrimination: Estimate | None = Field(description="The mean: value, low, high and n.")
    working_distractors: Estimate | None = Field(description="The share that at least 5% of students chose.")
    flagged: int
    rad: dict[RadVerdict, int] = Field(description="How many have each verdict.")


class Comparison(BaseModel):
    """Each question counts once, as students first met it, even if it has been changed or retired since."""

    origins: list[Group]
    authors: list[Group] = Field(
        description="The models and methods that generated questions or distractors."
    )
    verdicts: list[Group] = Field(description="The same questions, by RAD's verdict.")


class _Judged(NamedTuple):
    statistics: ItemStatistics
    verdict: RadVerdict | None


def compare_authors(database: Database, bank_id: int) -> Comparison:
    groups: dict[str, dict[str, list[_Judged]]] = {
        name: defaultdict(list) for name in Comparison.model_fields
    }
    with database.read() as session:
        for provenance, statistics, verdict in first_results(session, bank_id, MIN_STUDENTS):
            names = {
                "origins": _origin(provenance),
                "authors": provenance and _author(provenance),
                "verdicts": verdict,
            }
            for table, name in names.items():
                if name:
                    groups[table][name].append(_Judged(statistics, verdict))
    return Comparison(
        **{table: [_group(*each) for each in sorted(own.items())] for table, own in groups.items()}
    )


def _origin(provenance: Provenance | None) -> str:
    if provenance is None:
        return IMPORTED
    return COMPLETED if provenance.method.startswith("complete") else GENERATED


def _author(provenance: Provenance) -> str:
    return f"{provenance.model} ({provenance.method})" if provenance.model else provenance.method


def _group(name: str, judged: Sequence[_Judged]) -> Group:
    from foilsmith.methods.exams.classical import proportion  # slow to import

    items = [each.statistics for each in judged]
    working = [
        fmean(option.count >= RARE_SHARE * item.n for option in item.distractors)
        for item in items
        if item.distractors
    ]
    return Group(
        name=name,
        questions=len(items),
        discrimination=_mean_correlation(
            [item.discrimination.value for item in items if item.discrimination]
        ),
        working_distractors=proportion(sum(working), len(working)),
        flagged=sum(bool(item.flags) for item in items),
        rad=Counter(each.verdict for each in judged if each.verdict),
    )


def _mean_correlation(values: Sequence[float]) -> Estimate | None:
    """With Student's interval, since a bootstrap's is far too narrow for an author of a few questions."""
    from scipy.special import stdtrit  # slow to import

    if not (n := len(values)):
        return None
    mean = fmean(values)
    half = float(stdtrit(n - 1, 0.975)) * stdev(values) / n**0.5 if n > 1 else 2
    return Estimate(mean, max(-1, mean - half), min(1, mean + half), n)
