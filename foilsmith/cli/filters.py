"""The options by which commands narrow a bank's questions."""

from collections.abc import Callable
from enum import StrEnum
from functools import wraps
from typing import Any

import click

from foilsmith.core.questions import MAX_POINTS, Kind, Level
from foilsmith.core.rad import RadVerdict
from foilsmith.storage.item_statistics import ResultsFilter


def choice(choices: type[StrEnum], or_empty: bool = False) -> dict[str, Any]:
    """For an option that takes one of these by its value."""
    return {
        "type": click.Choice([each.value for each in choices] + [""] * or_empty),
        "metavar": f"[{'|'.join(choices)}]",
        "callback": lambda _context, _option, value: value and choices(value),
    }


_OPTIONS: dict[str, dict[str, Any]] = {
    "category": {"metavar": "PATH", "help": "Only this topic and those beneath it."},
    "kind": {**choice(Kind), "help": "Only this kind."},
    "level": {**choice(Level), "help": "Only this level."},
    "difficulty": {"help": "Only this difficulty."},
    "objective": {"help": "Only this objective."},
    "points": {"type": click.FloatRange(0, MAX_POINTS), "metavar": "N", "help": "Only those worth this."},
    "flagged": {"is_flag": True, "help": "Only those with flags."},
    "verdict": {**choice(RadVerdict), "help": "Only those with this RAD verdict."},
    "results": {**choice(ResultsFilter), "help": "Only those that students' results flag, at all or so."},
    "search": {"metavar": "WORDS", "help": "Only those with all of these words."},
}


def narrowing_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets those that were given as `narrowing`, a dictionary of a `QuestionFilter`'s fields."""

    @wraps(command)
    def gathered(*arguments: Any, **options: Any) -> None:
        values = {name: options.pop(name) for name in _OPTIONS}
        given = {name: value for name, value in values.items() if value is not None and value is not False}
        command(*arguments, narrowing=given, **options)

    decorated: Callable[..., None] = gathered
    for name, settings in reversed(_OPTIONS.items()):
        decorated = click.option(f"--{name}", **settings)(decorated)
    return decorated
