"""A passage's names, and its sentences tagged with them in mind."""

import re
from functools import lru_cache

from foilsmith.methods.text.english.tagging import Token, tag
from foilsmith.methods.text.english.words import FUNCTION_WORDS, parts_of_speech
from foilsmith.methods.text.reading_passage import Passage


@lru_cache(maxsize=64)
def names_in(passage: Passage) -> frozenset[str]:
    inside = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", passage.text)
    opening = [word for word in re.findall(r"\b[A-Z][a-z]+", passage.text) if not parts_of_speech(word)]
    lower = set(re.findall(r"\b[a-z]+", passage.text)) | FUNCTION_WORDS
    return frozenset(word for word in inside + opening if word.lower() not in lower)


def tagged(text: str, passage: Passage) -> list[Token]:
    return tag(text, names_in(passage))
