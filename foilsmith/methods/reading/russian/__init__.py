"""Statements, falsehoods and titles out of a Russian passage."""

from foilsmith.methods.reading.russian.altering import edits
from foilsmith.methods.reading.russian.lifting import statements
from foilsmith.methods.reading.russian.phrases import fellows, topics

__all__ = ["edits", "fellows", "statements", "topics"]
