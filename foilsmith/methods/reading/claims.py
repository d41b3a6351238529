"""What reading questions need to know of a language, and the parts that all languages share."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple, Protocol

from foilsmith.methods.text.reading_passage import Passage

_QUOTATION_SENTENCES = 6  # after so many, the closing mark was lost
_SPEECH_SENTENCES = 1  # a dash opens speech, and nothing closes it
_SPEECH = re.compile(r"^[—–−-]|[:.!?…] ?[—–−-] ?[А-ЯЁ]|^(?:[A-Z][a-z]* ?){1,2}:")
_NUMBER = re.compile(
    r"(?<![\dA-Za-z.,:/–-])(?<!\d )(?:\d{1,3}(?:[, ]\d{3})+|\d{1,9})(?![A-Za-z\d]|[.,:/–-] ?\d)"
)
_RANGE_END = re.compile(r" (?:to|or|или|и) \d")
_TAKEN_BACK = re.compile(
    r"^(?:(?:But|Yet|However|Well),? )?(?:(?:(?:this|that|it|they|I|we|you)(?: is| was| are| were|'s)|"
    r"(?:this|that) isn't) (?:\w+ )?(?:wrong|not true|true\?|false|a myth|mistaken)|wrong|false|not so|no\b)"
    r"|^(?:(?:Но|Однако|Увы),? )?(?:это не так|это неправда|это неверно"
    r"|не тут-то было|ничего подобного|нет\b)"
    r"|^(?:但是?|然而|其实)，?(?:这|事实)?(?:并非如此|不然|是错)",
    re.IGNORECASE,
)


class Statement(NamedTuple):
    """A claim of the passage that can be read by itself."""

    text: str
    place: int  # of its sentence
    premise: str  # that sentence, naming people as the text does
    awkwardness: float = 0.0
    restated: bool = False  # by a model, which may have made it up


class Change(Enum):
    """A way to make a statement false. The value is how readily a student would see through it."""

    OPPOSITE = 0.0
    NAME = 0.1
    NUMBER = 0.15
    SCOPE = 0.25
    AFFIRMED = 0.3
    QUALITY = 0.5  # the opposite of an adjective that only describes
    STRANGER = 0.6  # a name that the passage does not have
    DENIED = 0.7


class Edit(NamedTuple):
    text: str
    change: Change


class Reader(Protocol):
    """For one language. A module can be one."""

    def statements(self, passage: Passage) -> Iterator[Statement]: ...

    def edits(self, text: str, passage: Passage) -> Iterator[Edit]:
        """Each differs from the text in one thing, and is meant to contradict it."""

    def topics(self, passage: Passage) -> Iterator[str]:
        """The passage's noun phrases, as a title would have them."""

    def fellows(self, key: str, passage: Passage) -> Iterator[tuple[str, int]]:
        """The passage's phrases that could answer what a short key does, each with its sentence."""


def asserted(passage: Passage) -> Iterator[tuple[int, str]]:
    """The sentences that the passage says in its own voice, and does not take back in the next."""
    quoting = speaking = 0
    for place, sentence in enumerate(passage.sentences):
        speaking = _SPEECH_SENTENCES + 1 if _SPEECH.search(sentence) else max(0, speaking - 1)
        spoken = quoting or speaking or sentence[0] in "\"“«「'"
        opened = sum(map(sentence.count, "“«「")) - sum(map(sentence.count, "”»」"))
        if sentence.count('"') % 2:
            opened = -1 if quoting else 1
        quoting = 0 if opened < 0 else _QUOTATION_SENTENCES if opened else max(0, quoting - 1)
        following = "".join(passage.sentences[place + 1 : place + 2])
        finished = re.search(r"[.…!。][\"”»]?$", sentence)
        if finished and not (spoken or opened or _TAKEN_BACK.match(following)):
            yield place, sentence


def denies(text: str) -> bool:
    return bool(re.search(r"(?i)n['’]t\b|\b(?:not?|never|cannot|не|нет|нельзя)\b|[不没沒]", text))


def spliced(text: str, start: int, end: int, new: str) -> str:
    """`new` takes the capital that it replaces at the start."""
    result = text[:start] + new + text[end:]
    return result[0].upper() + result[1:] if start == 0 and text[0].isupper() and result else result


def pairs(table: str) -> dict[str, str]:
    """ "a/b" goes both ways and "a>b" one way. The first that names a word holds."""
    found: dict[str, str] = {}
    for entry in table.split():
        one, other = (word.replace("_", " ") for word in re.split("[/>]", entry))
        found.setdefault(one, other)
        if "/" in entry:
            found.setdefault(other, one)
    return found


def neighbours(word: str, series: str) -> list[str]:
    """The other words of its line, those a few places away first."""
    line = next((each.split() for each in series.splitlines() if word in each.split()), [])
    others = [each for each in line if each != word]
    return sorted(others, key=lambda each: abs(abs(line.index(each) - line.index(word)) - 2))


def _other_values(value: int, ceiling: int) -> list[int]:
    """Russian nouns agree with a number's last digits, so those keep their class. Larger ones come first."""
    if 1000 < value < 2100 and value % 100:
        return [value - step for step in ((3, 10, 6) if value > 1900 else (20, 9, 31))]
    if 2 <= value <= 4:
        return [each for each in (4, 3, 2) if each != value]
    round_size = 10 ** (len(str(value)) - len(str(value).rstrip("0")))
    if value % 10 in (1, 2, 3, 4) and not 10 < value % 100 < 15:
        unit = 20 if value < 100 else 10 ** (len(str(value)) - 1)
    else:
        unit = max(round_size, 10 ** (len(str(value)) - 1) if value > 20 else 1)
    step = unit * max(1, round(value / unit / 2))
    moved = (value + step, value + 2 * step, value - step, value - 2 * step)
    return [each for each in moved if 4 < each <= ceiling and (unit > 1 or each <= 20)] if value > 1 else []


def number_edits(text: str, bounds: re.Pattern[str]) -> Iterator[Edit]:
    """`bounds` finds the words that leave a number open, as "up to" does: another might be true too."""
    if bounds.search(text):
        return
    for found in _NUMBER.finditer(text):
        if re.search(r"\d (?:to|or|или|и) $", text[: found.start()]) or _RANGE_END.match(text, found.end()):
            continue
        value = int(re.sub(r"\D", "", found[0]))
        around = text[max(0, found.start() - 12) : found.end() + 12]
        ceiling = 99 if re.search(r"%|per ?cent|процент", around) else 10**12
        if value <= 31 and re.search(r"[A-Z][a-z]+ \d|\d [A-Z]|[ap]\.?m\b|clock|\d \w+[ая]\b", around):
            ceiling = 12 if value <= 12 else 28
        mark = "," if "," in found[0] else " " if " " in found[0] else ""
        for other in _other_values(value, ceiling):
            written = f"{other:,}".replace(",", mark)
            yield Edit(spliced(text, *found.span(), written), Change.NUMBER)
