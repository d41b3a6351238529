"""Statements, falsehoods and titles out of an English passage."""

from foilsmith.methods.reading.english.altering import edits
from foilsmith.methods.reading.english.lifting import statements
from foilsmith.methods.reading.english.phrases import fellows, topics

__all__ = ["edits", "fellows", "statements", "topics"]
