"""Options that are the key in another spelling: inflections, initials and equal values."""

import math
import re
from difflib import SequenceMatcher
from fractions import Fraction
from functools import cache
from typing import Any

from foilsmith.methods.text.english.words import FUNCTION_WORDS, after_article, root, uninflected, words
from foilsmith.methods.text.words import fold

_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty"
)
_NAMED_VALUES = {word: str(value) for value, word in enumerate(_NUMBER_WORDS.split())} | {
    "half": "1/2",
    "one half": "1/2",
    "one third": "1/3",
    "two thirds": "2/3",
    "one quarter": "1/4",
    "three quarters": "3/4",
    "one hundred": "100",
    "one thousand": "1000",
    "dozen": "12",
}
_NAMED_VALUE = re.compile(
    rf"^(?:an? )?({'|'.join(sorted(_NAMED_VALUES, key=len, reverse=True))})\b(?: an?\b)?"
)
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_QUANTITY = re.compile(
    r"(?P<number>[-+]?(?:\d{1,20}/[1-9]\d{0,20}|\d{0,20}\.?\d{1,20}(?:e[-+]?\d{1,2})?))\s*"
    rf"(?P<scale>{'|'.join(_SCALES)})?\s*(?P<unit>[^\d\s][^\d]{{0,30}})?"
)


@cache
def _units() -> Any:
    import pint  # slow to load, and only numbers with units need it

    return pint.UnitRegistry(autoconvert_offset_to_baseunit=True)


def _quantity(text: str) -> tuple[float, str] | None:
    plain = re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", text.strip().rstrip(".").replace("−", "-"))
    plain = re.sub(r"\s*[×x]\s*10\^", "e", plain).replace("½", "1/2").replace("¼", "1/4").replace("¾", "3/4")
    plain = re.sub(r"^(\d+) (?:in|out of) (\d+)$", r"\1/\2", plain)
    if named := _NAMED_VALUE.match(plain.lower().replace("-", " ")):
        plain = _NAMED_VALUES[named[1]] + plain[named.end() :]
    found = _QUANTITY.fullmatch(plain)
    if not found:
        return None
    value = float(Fraction(found["number"])) * _SCALES.get(found["scale"], 1)
    unit = (found["unit"] or "").strip()
    return (value / 100, "") if unit in ("%", "percent", "per cent") else (value, unit)


def equal_values(first: str, second: str) -> bool:
    one, other = _quantity(first), _quantity(second)
    if one is None or other is None:
        return False
    if one[1] == other[1]:
        return math.isclose(one[0], other[0])
    if not (one[1] and other[1]):
        return False
    try:
        return math.isclose(_units().Quantity(*one).to(other[1]).magnitude, other[0], abs_tol=1e-12)
    except Exception:  # pint's parser raises many kinds of error at what is not a unit
        return False


def _bare_words(text: str) -> list[str]:
    parts = re.findall(r"\w+|[^\w\s.,;'’\"“”-]|(?<!\w)-|-(?!\w)|(?<=\d)[.,](?=\d)", text)
    return after_article(parts)


def same_words(first: str, second: str) -> bool:
    """But for article, hyphens, case and number. In symbols and genotypes, case is the meaning."""
    one, other = _bare_words(first), _bare_words(second)
    return len(one) == len(other) and all(
        a == b
        or (min(len(a), len(b)) > 2 and _is_word(a) and _is_word(b) and uninflected(a) == uninflected(b))
        for a, b in zip(one, other, strict=True)
    )


def _is_word(text: str) -> bool:
    return text[1:].islower()


def abbreviates(short: str, long: str) -> bool:
    letters = re.sub(r"\.|s$", "", short.strip())
    parts = [part for word in words(long) for part in word.split("-")]
    if not (letters.isalpha() and letters.isupper() and len(letters) > 1 and len(parts) > 1):
        return False
    significant = [part for part in parts if part.lower() not in FUNCTION_WORDS]
    return letters.lower() in ("".join(part[0] for part in group).lower() for group in (parts, significant))


def look_like_variants(first: str, second: str) -> bool:
    """ "IP layer" and "Internetwork layer": a text often names one thing in two ways without saying so."""
    one, other = words(first), words(second)
    if len(one) == len(other) == 1:  # two spellings, or a clipped form
        return (
            SequenceMatcher(None, first, second).ratio() >= 0.8
            and first[:5] == second[:5]
            and first[-1] != second[-1]
        ) or root(first) == root(second)
    if min(len(one), len(other)) < 2 or uninflected(one[-1]) != uninflected(other[-1]):
        return False
    a, b = one[0], other[0]
    initial = a[0].lower() == b[0].lower() and a.isupper() != b.isupper() and min(len(a), len(b)) > 1
    return initial or (root(a) == root(b) and (len(one) != len(other) or one[1:] == other[1:]))


def contains_the_other(first: str, second: str) -> bool:
    """ "Cognitive therapy" and "cognitive-behavioral therapy": one is likely a kind of the other."""
    one, other = ({uninflected(word) for word in re.findall(r"\w+", text)} for text in (first, second))
    return one <= other or other <= one


def _same_spelling(first: str, second: str) -> bool:
    """Outside English, another inflection of the key may be the very thing that is tested."""
    one, other = (text.strip(" .。") for text in (first, second))
    is_symbol = len(one) <= 2 and one.isascii()  # "Co" is not "CO"
    return one == other or (fold(one) == fold(other) and not is_symbol and one.isupper() == other.isupper())


def why_equivalent(key: str, option: str, language: str = "en") -> str | None:
    if (same_words if language == "en" else _same_spelling)(key, option):
        return "it is the key in another form"
    if equal_values(key, option):
        return "it has the same value as the key"
    if abbreviates(key, option) or abbreviates(option, key):
        return "one abbreviates the other"
    return None
