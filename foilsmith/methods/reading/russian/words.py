"""Russian words with their likely readings, and a sentence's subject."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from foilsmith.methods.multilingual.inflection import PROPER, parses

SUBORDINATE = re.compile(r"(?:если|когда|хотя|пока|чтобы|поскольку|как|что|чем|где|кто|котор\w+)\b", re.I)
_PLAUSIBLE = 0.15  # of the likeliest reading's score


@lru_cache(maxsize=100_000)
def likely_parses(word: str) -> tuple[Any, ...]:
    found = parses(word)
    return tuple(each for each in found if each.score >= _PLAUSIBLE * found[0].score)


class Word(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def parses(self) -> tuple[Any, ...]:
        return likely_parses(self.text)

    @property
    def tag(self) -> Any:
        return self.parses[0].tag

    @property
    def lemma(self) -> str:
        return str(self.parses[0].normal_form).replace("ё", "е")

    def readings(self, *grammemes: str) -> list[Any]:
        return [each for each in self.parses if set(grammemes) <= each.tag.grammemes]

    @property
    def is_predicate(self) -> bool:
        return self.tag.POS == "VERB" or (self.tag.POS in ("ADJS", "PRTS") and not self.readings("NOUN"))

    @property
    def is_name(self) -> bool:
        unusual = PROPER & self.tag.grammemes or not self.parses[0].is_known
        return self.text[0].isupper() and bool(self.start or unusual)


def words_of(text: str) -> list[Word]:
    return [Word(found[0], *found.span()) for found in re.finditer(r"\w+(?:-\w+)*", text)]


def with_capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def concord(one: Any, other: Any) -> bool:
    if one.number != other.number:
        return False
    return one.number == "plur" or None in (one.gender, other.gender) or one.gender == other.gender


def subject_and_verb(text: str) -> tuple[Word, Word] | None:
    """The subject and the verb of the main clause."""
    without_asides = re.sub(r", (?:котор|\w+(?:вш|[уюая]щ))[^,]*,", lambda aside: " " * len(aside[0]), text)
    for part in re.finditer(r"[^,]+", without_asides):
        if SUBORDINATE.match(part[0].strip()):
            continue
        said = [word for word in words_of(text) if part.start() <= word.start < part.end()]
        said = [word for word in said if part[0][word.start - part.start()] != " "]
        verb = next((word for word in said if word.is_predicate), None)
        if verb is None:
            continue
        governed = False
        for word in said:
            nominal = word is not verb and (word.tag.POS == "NPRO" or word.is_name or word.readings("NOUN"))
            if nominal and not governed:
                listed = verb.tag.number == "plur" and " и " in text[word.end : verb.start]
                if any(listed or concord(each.tag, verb.tag) for each in word.readings("nomn")) or (
                    word.is_name
                    and word.start < verb.start
                    and (not word.parses[0].is_known or "Fixd" in word.tag)
                ):
                    return word, verb
            governed = word.tag.POS == "PREP" or (governed and not nominal)
        return None
    return None
