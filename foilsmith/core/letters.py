"""The letters of a question's options, which matter when one option names others: "Both A and B"."""

from string import ascii_uppercase

from foilsmith.core.arrangement import arrange
from foilsmith.core.options import named_places, naming_others
from foilsmith.core.questions import Question


def option_letters(question: Question) -> dict[str, str]:
    """Each option's letter in every export, in that order. Empty if exports choose the order."""
    if question.shuffle and not naming_others(question.options):
        return {}
    return dict(zip(next(arrange([question])).options, ascii_uppercase, strict=False))


def relettered(before: Question, after: Question) -> list[str]:
    """The options that a change has kept, but whose letters now stand for something else."""
    naming = [option for option in naming_others(before.options) if option in after.options]
    if not naming:
        return []
    old, new = list(option_letters(before)), list(option_letters(after)) or after.options
    return [
        option
        for option in naming
        if any(old[place : place + 1] != new[place : place + 1] for place in named_places(option))
    ]
