"""Question files in and out, one module a format."""

from foilsmith.formats.questions.reading import read_questions
from foilsmith.formats.questions.registry import FORMATS, Format, format_for
from foilsmith.formats.questions.results import Problem, ReadResult, Refusal, WriteResult
from foilsmith.formats.questions.writing import write_questions

__all__ = [
    "FORMATS",
    "Format",
    "Problem",
    "ReadResult",
    "Refusal",
    "WriteResult",
    "format_for",
    "read_questions",
    "write_questions",
]
