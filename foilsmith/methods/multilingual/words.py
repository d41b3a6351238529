"""What an analyser finds in a sentence."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Tag(StrEnum):
    NOUN = "noun"
    NAME = "name"
    ADJECTIVE = "adjective"
    VERB = "verb"
    NUMBER = "number"
    FUNCTION = "function"
    MARK = "mark"


class Word(NamedTuple):
    text: str
    start: int
    end: int
    lemma: str  # in lower case; for Chinese, in simplified characters
    tag: Tag

    @property
    def has_content(self) -> bool:
        return self.tag not in (Tag.FUNCTION, Tag.MARK)


class Sort(StrEnum):
    TERM = "term"
    PERSON = "person"
    PLACE = "place"
    NAME = "name"  # of anything else
    YEAR = "year"
    QUANTITY = "quantity"
    QUALITY = "quality"  # an adjective, a verb or an adverb that has siblings or an opposite


@dataclass(frozen=True)
class Mention:
    """A typed phrase at `start:end` of its sentence."""

    text: str
    start: int
    end: int
    sort: Sort
    lemma: str  # its dictionary form, which `Grammar.fit` takes; of a number, in digits
    siblings: tuple[str, ...] = ()  # other things of its very sort, by general knowledge
    defined: bool = False  # the sentence says what it is

    @property
    def is_number(self) -> bool:
        return self.sort in (Sort.YEAR, Sort.QUANTITY)
