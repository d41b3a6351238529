"""Foilsmith turns course material into multiple-choice questions with checked distractors.

The names here are its Python API. They are imported at first use, so that commands start quickly.
"""

TYPE_CHECKING = False  # `typing` is itself slow to import
if TYPE_CHECKING:
    from foilsmith.api import check, complete, generate, read_questions, write_questions
    from foilsmith.core.errors import FoilsmithError
    from foilsmith.core.questions import Flag, Kind, Level, Question

__all__ = [
    "Flag",
    "FoilsmithError",
    "Kind",
    "Level",
    "Question",
    "check",
    "complete",
    "generate",
    "read_questions",
    "write_questions",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'foilsmith' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("foilsmith.api"), name)
