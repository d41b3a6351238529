"""Students' answers: reading what other programs export, and matching it to questions."""

from foilsmith.formats.responses.attempts import ResponseFile
from foilsmith.formats.responses.reading import read_responses

__all__ = ["ResponseFile", "read_responses"]
