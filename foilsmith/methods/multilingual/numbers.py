"""Years and quantities, and wrong ones that look as likely."""

import math
import random
import re

from foilsmith.methods.multilingual.words import Mention, Sort

NUMBER = re.compile(r"\d{1,3}(?:[ ,\u00a0\u202f]\d{3})+(?!\d)|\d+(?:[.,]\d+)?")
_THOUSANDS = re.compile(r"[ ,\u00a0\u202f](?=\d{3}(?!\d))")
DECADE = "-[хе] год|年代"  # after its number
_LAST_YEAR = 2020  # a later one might lie in the text's future
_FACTORS = (0.22, 0.41, 0.64, 1.45, 2.1, 2.9, 4.2)  # far enough that "about" does not cover them
_FOILS = 6


def value(text: str) -> float:
    grouped = text if text.startswith("0") else _THOUSANDS.sub("", text)
    return float(grouped.replace(",", "."))


def other_numbers(mention: Mention, sentence: str, chance: random.Random) -> list[str]:
    """Written as the mention is, in an order that puts the key at any rank among the first three."""
    key = value(mention.lemma)
    values = _years(int(key), sentence, chance) if mention.sort is Sort.YEAR else _amounts(mention, sentence)
    lower = sorted((each for each in values if each < key), reverse=True)
    higher = sorted(each for each in values if each > key)
    below = chance.randint(0, 3)
    first = lower[:below] + higher[: 3 - below]
    chance.shuffle(first)
    ordered = dict.fromkeys([*first, *sorted(values, key=lambda each: abs(math.log(each / key)))])
    return [_written_like(each, mention.lemma) for each in ordered][:_FOILS]


def _years(key: int, sentence: str, chance: random.Random) -> list[float]:
    """They keep their place among the sentence's other years."""
    others = [int(year) for year in re.findall(r"(?<![\d.,])\d{3,4}(?![\d%])", sentence)]
    low = max((year for year in others if year < key), default=0)
    high = min((year for year in others if year > key), default=max(key, _LAST_YEAR) + 1)
    step = 3 if key >= 1900 else 5 if key >= 1400 else 10
    years = []
    for direction in (-1, 1):
        year = key
        for _ in range(4):
            year += direction * (step + chance.randrange(step))
            years.append(year)
    return [year for year in years if low < year < high]


def _amounts(mention: Mention, sentence: str) -> list[float]:
    key, after = value(mention.lemma), sentence[mention.end :].lstrip()
    if key in (0, 1):  # the other options would all lie on one side
        return []
    if re.match(DECADE, after):
        decades = (key + gap for gap in range(-40, 50, 10) if gap)
        return [each for each in decades if 0 < each < (100 if key < 100 else _LAST_YEAR)]
    if re.match(r"век|столет|世[纪紀]", after):
        return [each for each in range(int(key) - 3, int(key) + 4) if 0 < each <= 20 and each != key]
    if mention.text != mention.lemma:  # a small count, in words
        return [each for each in range(max(2, int(key) - 4), min(12, int(key) + 4) + 1) if each != key]
    decimals = _decimals(mention.text)
    digits = re.sub(r"\D", "", mention.text)
    zeros = 0 if decimals else len(digits) - len(digits.rstrip("0"))
    # As round as the key is, or the roundest option would be the answer.
    unit = 10.0 ** (zeros - decimals) if digits.strip("0") != "1" or not zeros else 10.0 ** (zeros - 1)
    amounts = {round(round(key * factor / unit) * unit, decimals) for factor in _FACTORS}
    if re.match(r"[%％]|процент", after):
        amounts |= {key + gap for gap in (-45, -30, -15, 15, 30)} if key >= 30 else set()
        amounts = {each for each in amounts if each < 100}
    spread: list[float] = []
    for each in sorted(amounts):
        if each >= min(key, 2) / 4 and each not in (1, key) and not (spread and each < 1.12 * spread[-1]):
            spread.append(each)
    return [each for each in spread if abs(each - key) >= 0.15 * key]


def _decimals(text: str) -> int:
    bare = text if text.startswith("0") else _THOUSANDS.sub("", text)
    return len(re.split("[.,]", bare + ".")[1])


def _written_like(number: float, model: str) -> str:
    group = None if model.startswith("0") else _THOUSANDS.search(model)
    if decimals := _decimals(model):
        return f"{number:.{decimals}f}".replace(".", model[-decimals - 1])
    return f"{round(number):,}".replace(",", group[0] if group else "")
