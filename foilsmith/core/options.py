"""Options whose place in the list means something."""

import re
from collections.abc import Sequence

MAX_OPTIONS = 26  # A to Z

_CATCH_ALL = re.compile(
    r"""(?:all|none|both|neither|any|either)
        (?:\ (?:of\ )?(?:the\ )?(?:above|these|those|them|preceding|previous|foregoing)
            (?:\ (?:answers?|options?|choices?|statements?))?(?:\ above)?
          |\ (?:of\ )?(?:the\ )?(?:answers?|options?|choices?)(?:\ above)?)
        (?:\ (?:is|are)\b.*)?
      |(?:all|none|both|neither)\ of\ the\ above\b.*
      |(?:all|none|both|neither)\ (?:is|are)\ (?:correct|true|right)
      |both|neither
      |(?:вс[её]|ничего\ из|ни\ один\ из)\ (?:выше)?перечисленн\w+
      |以上(?:都|皆|均|全)\w{1,4}
      |(?:alle|keine)\ der\ (?:oben\ )?genannten\b.*
      |(?:todas|ninguna\ de)\ las\ anteriores\b.*""",
    re.VERBOSE,
)
_LABEL = r"\(?\b[a-h1-8]\b\)?"
_LABELS = re.compile(
    rf"""(?P<lead>(?:both|neither|either|only|all\ of)\ )?(?P<noun>(?:answers?|options?|choices?)\ )?
        (?P<labels>{_LABEL}(?:(?:,\ ?|,?\ (?:and|or|nor|&|\+|but\ not)\ ){_LABEL})*)
        (?:\ only|\ above|\ (?:is|are)(?:\ both|\ all)?\ (?:correct|true|right|false|wrong|incorrect))?""",
    re.VERBOSE,
)
_NUMBER_WORDS = {
    word: value
    for words in (
        "zero one two three four five six seven eight nine ten eleven twelve",
        "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    )
    for value, word in enumerate(words.split())
}
_DIGITS = r"\d{1,3}(?:[, ]\d{3}){1,6}(?:\.\d+)?|\d{1,20}(?:[.,]\d+)?|\.\d+"
_QUANTITY = re.compile(
    rf"""(?P<before>(?:[^\W\d]+\ ){{0,2}}?[~≈$€£¥]?)
        (?:(?P<sign>[-−–+]?)(?P<digits>{_DIGITS})(?:/(?P<divisor>[1-9]\d{{0,9}}))?(?:st|nd|rd|th)?
          |(?P<word>{"|".join(_NUMBER_WORDS)})(?=$|\ ))
        (?:(?:\ ?[-–]\ ?|\ to\ )(?:{_DIGITS}))?
        (?P<after>[^\d]{{0,30}})""",
    re.VERBOSE,
)


def _plain(option: str) -> str:
    return " ".join(option.casefold().split()).rstrip(".。")


def is_catch_all(option: str) -> bool:
    """Whether the option sums up the others, as "None of the above" does."""
    return _CATCH_ALL.fullmatch(_plain(option)) is not None


def about_other_options(options: Sequence[str]) -> set[str]:
    """Those with no meaning of their own: "None of the above", "both a and b"."""
    return {*filter(is_catch_all, options), *naming_others(options)}


def naming_others(options: Sequence[str]) -> list[str]:
    """The options that name other options by their labels, as "both a and b" does."""
    matches = {option: _LABELS.fullmatch(_plain(option)) for option in options}
    # Among blood groups, or the labels of a figure, the letters are themselves the subject.
    if sum(match is None for match in matches.values()) < 2:
        return []
    return [option for option, match in matches.items() if match and _names_options(match, len(options))]


def named_places(option: str) -> list[int]:
    """The places that such an option names: 0 and 2 for "both a and c"."""
    match = _LABELS.fullmatch(_plain(option))
    return (
        [int(label) - 1 if label.isdigit() else ord(label) - ord("a") for label in _labels(match)]
        if match
        else []
    )


def _labels(match: re.Match[str]) -> list[str]:
    return re.findall(r"\b\w\b", match["labels"])


def _names_options(match: re.Match[str], count: int) -> bool:
    labels = _labels(match)
    if len(labels) < 2 and not match["noun"]:
        return False
    if labels[0].isdigit() and not (match["lead"] or match["noun"]):
        return False
    return all(label in "abcdefgh"[:count] + "12345678"[:count] for label in labels)


def numeric_values(options: Sequence[str]) -> list[float] | None:
    """Each option's value, if all are numbers in one unit. A range counts as its start."""
    values, units = [], set()
    for option in options:
        match = _QUANTITY.fullmatch(_plain(option))
        if match is None:
            return None
        units.add((match["before"], match["after"].strip().removesuffix("s")))
        values.append(_value(match))
    return values if len(units) == 1 else None


def _value(match: re.Match[str]) -> float:
    if match["word"]:
        return _NUMBER_WORDS[match["word"]]
    digits = match["digits"]
    if not digits.startswith("0"):
        digits = re.sub(r"[, ](?=\d{3}(?!\d))", "", digits)
    size = float(digits.replace(",", ".").replace(" ", "")) / int(match["divisor"] or 1)
    return size if match["sign"] in ("", "+") else -size
