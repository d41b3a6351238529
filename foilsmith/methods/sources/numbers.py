"""Wrong numbers, quantities and dates, in the key's own wording and format."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction

from foilsmith.core.documents import Document
from foilsmith.core.generation import Candidate
from foilsmith.core.questions import Provenance
from foilsmith.methods.sources import Judged
from foilsmith.methods.text.english.words import parts_of_speech, plural

_SERIES = [
    (words.split(), cyclic)
    for words, cyclic in (
        ("January February March April May June July August September October November December", True),
        ("Monday Tuesday Wednesday Thursday Friday Saturday Sunday", True),
        ("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen", False),
        ("ten twenty thirty forty fifty sixty seventy eighty ninety", False),
        ("first second third fourth fifth sixth seventh eighth ninth tenth", False),
    )
]
_NUMBER = re.compile(r"(?<![A-Za-zА-я\d_.^])(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d{1,15})?(?!\d)")
_FRACTION = re.compile(r"(?<![\w./])(\d{1,4})/([1-9]\d{0,3})(?![\w/])")
_POWER = re.compile(r"(?<=10\^)-?\d{1,3}")
_YEAR = re.compile(
    r"(?<![A-Za-z\d.,$€£])(?:1\d|20)\d\d(?=s?(?:$|[-–/,.年]| (?:AD|BC|CE|BCE|to|and|год[ау]?|г)\b))"
)
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d{1,2}(?!\d))|(?<=\b0),(?=\d)")
_THOUSANDS_SPACE = re.compile(r"(?<=\d)[ \u00a0\u202f](?=\d{3}(?!\d))")
_PERCENTAGE = re.compile(r"[%％]|per ?cent|процент|[Pp]rozent|por ciento|pour cent")
_ORDINAL = re.compile(r"(\d+)(?:st|nd|rd|th)\b")
_MAX_WORDS = 6  # in a longer key, a number is seldom the point
_REACH = 6
SHOWN = 3

Shift = Callable[[int], str | None]  # the key moved by some steps, if that makes sense


def _at(key: str, found: re.Match[str], text: object) -> str:
    return f"{key[: found.start()]}{text}{key[found.end() :]}"


def _ordinal(found: re.Match[str]) -> str:
    number = int(found[1])
    return found[1] + (
        "th" if number % 100 // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    )


def _in_plural(text: str) -> str:
    """For what follows "1" or "one": "2 hours", but "2 km" and "2 percent"."""
    found = re.search(r"(?<= )(?!percent)[a-z]{3,}$", text)
    return _at(text, found, plural(found[0]) or found[0]) if found and parts_of_speech(found[0]) else text


def _years(key: str, chance: random.Random) -> Shift | None:
    years = [int(year) for year in _YEAR.findall(key)]
    if not years or re.search(r"\d{4}[-–/]\d\d$", key):
        return None
    rounded = max(size for size in (1, 10, 100) if all(year % size == 0 for year in years))
    step = rounded if key.endswith("s") else min(rounded, 10) if rounded > 1 else 3 if years[0] > 1900 else 7
    latest = date.today().year if years[-1] <= date.today().year else 9999

    def moved(steps: int) -> str | None:
        gap = steps * step + (chance.randrange(-1, 2) if rounded == 1 else 0)
        return _YEAR.sub(lambda year: str(int(year[0]) + gap), key) if years[-1] + gap <= latest else None

    return moved


def _powers(key: str, _: random.Random) -> Shift | None:
    found = _POWER.search(key)
    return (lambda steps: _at(key, found, int(found[0]) + steps)) if found else None


def _fractions(key: str, _: random.Random) -> Shift | None:
    if not (found := _FRACTION.search(key)):
        return None
    value, parts = Fraction(found[0]), int(found[2])
    sizes = {2, 3, 4, parts, 2 * parts}
    scale = {Fraction(top, size) for size in sizes for top in range(1, size * (int(value) + 1))}
    ordered = sorted({each for each in scale if each.denominator > 1} | {value})
    places = {place - ordered.index(value): each for place, each in enumerate(ordered)}
    return lambda steps: _at(key, found, places[steps]) if steps in places else None


def _numbers(key: str, _: random.Random) -> Shift | None:
    if not (values := [Decimal(text.replace(",", "")) for text in _NUMBER.findall(key)]):
        return None
    size = max(values)
    # As round as the key, and about a fifth of it.
    unit = Decimal(1).scaleb(int(size.normalize().as_tuple().exponent)) if size else Decimal(1)
    if size >= 10 and size == unit:
        unit /= 5
    elif size % 5 == 0 and size > 10:
        unit = max(unit, Decimal(5))
    step = unit * max(1, round(size / unit / (10 if _PERCENTAGE.search(key) and size > 50 else 6)))
    if _ORDINAL.search(key):
        step = Decimal(1)
    if len(values) > 1:  # a range moves clear of itself
        step = max(step, size - min(values))
    ceiling = Decimal(100 if _PERCENTAGE.search(key) and size <= 100 else "Infinity")
    if any(month in key for month in _SERIES[0][0]):
        ceiling = max(size, Decimal(28))
    # "1 hour" and "2 hours" differ in more than their digits.
    counted = bool(re.search(r"\d [a-z]{3,}s\b", key))

    def moved(steps: int) -> str | None:
        def changed(found: re.Match[str]) -> str:
            value = Decimal(found[0].replace(",", "")) + steps * step
            return f"{value:{',' * (',' in found[0])}.{len(found[0].partition('.')[2])}f}"

        lowest = min(values) + steps * step
        if lowest <= 0 or (counted and lowest == 1) or size + steps * step > ceiling:
            return None
        text = _ORDINAL.sub(_ordinal, _NUMBER.sub(changed, key))
        return _in_plural(text) if values == [1] and not _ORDINAL.search(key) else text

    return moved


def _series(key: str, _: random.Random) -> Shift | None:
    for names, cyclic in _SERIES:
        if found := re.search(
            rf"(?<![\w-])(?:{'|'.join(names)})(?![\w-])", key, 0 if cyclic else re.IGNORECASE
        ):
            return _along(key, found, names, cyclic)
    return None


def _along(key: str, found: re.Match[str], names: Sequence[str], cyclic: bool) -> Shift:
    start = [name.lower() for name in names].index(found[0].lower())
    lowest = int(names[0] == "one" and key.endswith("s"))

    def moved(steps: int) -> str | None:
        place = (start + steps) % len(names) if cyclic else start + steps
        if place == start or not lowest <= place < len(names):
            return None
        text = _at(key, found, names[place].capitalize() if found[0].istitle() else names[place])
        return _in_plural(text) if names[start] == "one" else text

    return moved


def wrong_numbers(key: str, chance: random.Random) -> list[str]:
    """Best first. Beside the first three, the key is as likely to be least or greatest as to lie between."""
    if len(key.split()) > _MAX_WORDS:
        return []
    for local, english in ((_DECIMAL_COMMA, "."), (_THOUSANDS_SPACE, ",")):
        if mark := local.search(key):
            others = wrong_numbers(local.sub(english, key), chance)
            return [re.sub(rf"(?<=\d)[{english}](?=\d)", mark[0], other) for other in others]
    shifts = (rule(key, chance) for rule in (_years, _powers, _fractions, _numbers, _series))
    if not (shift := next(filter(None, shifts), None)):
        return []
    centre = chance.randrange(SHOWN + 1) - SHOWN / 2
    order = sorted(
        (steps for steps in range(-_REACH, _REACH + 1) if steps), key=lambda steps: abs(steps - centre)
    )
    return list(dict.fromkeys(option for steps in order if (option := shift(steps))))[:_REACH]


@dataclass(frozen=True)
class Numbers:
    seed: int
    provenance = Provenance(method="rules")

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        found = (
            wrong_numbers(each.answer, random.Random(f"{self.seed} {each.stem}")) for each, _ in questions
        )
        return [list(map(Candidate, each)) for each in found]
