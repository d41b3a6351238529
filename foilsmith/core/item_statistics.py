"""What students' answers say of a question and of an exam. `docs/statistics.md` has the method."""

from enum import StrEnum

from pydantic import BaseModel, Field

from foilsmith.core.estimates import Estimate
from foilsmith.core.questions import Flag

SMALL_CLASS = 50  # with fewer students, a discrimination's interval is over half a unit wide
RARE_SHARE = 0.05  # a distractor that fewer students choose is not working


class ItemRule(StrEnum):
    SUSPECT_KEY = "suspect-key"
    DEAD_DISTRACTOR = "dead-distractor"
    LOW_DISCRIMINATION = "low-discrimination"
    TOO_EASY = "too-easy"
    TOO_HARD = "too-hard"


class OptionStatistics(BaseModel):
    text: str
    count: int
    share: Estimate | None = Field(description="Of the students who were shown the question.")
    weak: Estimate | None = Field(description="Its share in the lowest third, by the other questions.")
    strong: Estimate | None = Field(description="Its share in the highest third.")
    correlation: float | None = Field(description="Of choosing it with the score on the other questions.")


class ItemStatistics(BaseModel):
    """A figure is None where the answers do not define it."""

    n: int = Field(description="The students who were shown the question.")
    blank: int
    key: int = Field(description="The key's place among `options`.")
    facility: Estimate | None = Field(description="The share of right answers.")
    discrimination: Estimate | None = Field(description="The item-rest correlation.")
    difficulty: Estimate | None = Field(
        description="The ability that gives even odds, in standard deviations from the average student."
    )
    options: list[OptionStatistics]
    flags: list[Flag] = []

    @property
    def distractors(self) -> list[OptionStatistics]:
        return [option for place, option in enumerate(self.options) if place != self.key]


class ScoreStatistics(BaseModel):
    """A score is the share of right answers among the questions that a student was shown."""

    mean: float
    median: float
    sd: float
    length: float = Field(description="The mean number of questions for each student.")
    distribution: list[int] = Field(
        description="The students in each tenth of the range. 100% is in the last."
    )
    alpha: Estimate | None
    standard_error: float | None = Field(description="Of measurement.")


class Analysis(BaseModel):
    students: int
    scores: ScoreStatistics | None
    items: list[ItemStatistics]
