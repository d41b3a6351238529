"""What to do about a question that students' answers fault."""

from difflib import get_close_matches
from enum import StrEnum
from typing import NamedTuple

from foilsmith.core.item_statistics import ItemRule, ItemStatistics
from foilsmith.core.options import naming_others
from foilsmith.core.questions import Flag, Question


class Remedy(StrEnum):
    KEY = "key"  # the option that strong students chose becomes the key
    QUESTION = "question"  # it is retired, and a new one takes its place
    DISTRACTORS = "distractors"  # the dead ones are replaced


class Treatment(NamedTuple):
    remedy: Remedy
    flags: list[Flag]

    @property
    def options(self) -> list[str]:
        return [flag.option for flag in self.flags if flag.option]

    @property
    def grounds(self) -> list[str]:
        """The same for as long as further results bear it out."""
        return sorted(f"{flag.rule} {flag.option or ''}".strip() for flag in self.flags)


def treatments(statistics: ItemStatistics) -> list[Treatment]:
    """The most urgent first. A later one is tried once those before it have been dismissed."""

    def flagged(*rules: ItemRule) -> list[Flag]:
        return [flag for flag in statistics.flags if flag.rule in rules]

    # Replacing an option would change what "Both A and B" means.
    lettered = naming_others([option.text for option in statistics.options])
    found = [
        Treatment(Remedy.KEY, flagged(ItemRule.SUSPECT_KEY)),
        Treatment(Remedy.QUESTION, flagged(ItemRule.LOW_DISCRIMINATION, ItemRule.TOO_HARD)),
        Treatment(Remedy.DISTRACTORS, [] if lettered else flagged(ItemRule.DEAD_DISTRACTOR)),
        Treatment(Remedy.QUESTION, flagged(ItemRule.TOO_EASY)),  # better distractors may be enough
    ]
    return [each for each in found if each.flags]


def present_spelling(question: Question, option: str) -> str:
    """An option that students were shown, as the question has it now: its spacing or notation may differ."""
    return option if option in question.options else get_close_matches(option, question.options, 1, 0)[0]


def with_proven_distractors(question: Question, statistics: ItemStatistics) -> Question:
    """Without those that are dead or may be right, and with the most chosen first."""
    faulted = {flag.option for flag in statistics.flags}
    ranked = sorted(statistics.distractors, key=lambda option: -option.count)
    kept = tuple(present_spelling(question, each.text) for each in ranked if each.text not in faulted)
    return question.model_copy(update={"distractors": kept, "answer_index": None})
