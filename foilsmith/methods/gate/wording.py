"""Rules on how a question reads: the stem gives nothing away, and no option stands out."""

import re
from collections.abc import Sequence

from foilsmith.core.options import is_catch_all
from foilsmith.core.questions import Flag
from foilsmith.methods.gate.equivalence import (
    abbreviates,
    contains_the_other,
    look_like_variants,
    why_equivalent,
)
from foilsmith.methods.text.english.words import content_words, root, roots
from foilsmith.methods.text.index import locate

MAX_LENGTH_RATIO = 2.6
_SHARED_PREFIX = 6
_ABOUT_OPTIONS = re.compile(
    r"\b(?:of (?:the )?(?:above|these|them|those)|the above)\b|^(?:none|all|both|neither)$"
    r"|^(?:both |neither )?[a-e](?:,| and| or| nor) [a-e]\b",
    re.IGNORECASE,
)


def speaks_of_options(option: str) -> bool:
    return is_catch_all(option) or _ABOUT_OPTIONS.search(option) is not None


def _echoes(word: str, stem: str) -> bool:
    """Also across a derivation that the stemmer misses: "magnification" and "magnifies"."""
    prefix = word.lower()[:_SHARED_PREFIX]
    return root(word) in roots(stem) or (
        len(prefix) == _SHARED_PREFIX
        and any(other.lower().startswith(prefix) for other in content_words(stem))
    )


def echoed_words(key: str, stem: str) -> list[str]:
    return [word for word in content_words(key) if _echoes(word, stem)]


def gives_key_away(stem: str, key: str) -> Flag | None:
    """Whatever the distractors are."""
    if echoed_words(key, stem) == content_words(key):
        return Flag(rule="giveaway", message="The stem repeats the key's own words.")
    if any(abbreviates(word, key) for word in content_words(stem)):
        return Flag(rule="giveaway", message="The stem abbreviates the key.")
    return None


def lone_echo(stem: str, key: str, distractors: Sequence[str]) -> Flag | None:
    for word in echoed_words(key, stem):
        if not any(root(word) in roots(distractor) for distractor in distractors):
            return Flag(rule="giveaway", message=f"“{word}” is in the stem and in the key alone.")
    return None


def misfit(stem: str, key: str, option: str, chosen: Sequence[str] = ()) -> Flag | None:
    """Why a student could dismiss the option, or two of them, without knowing the material."""

    def flag(rule: str, message: str) -> Flag:
        return Flag(rule=rule, option=option, message=message)

    own = roots(option) - roots(key)
    if locate(option, stem) or (own and own <= roots(stem)):
        return flag("in-stem", f"“{option}” is named in the stem.")
    shorter, longer = sorted((len(key), len(option)))
    if longer > MAX_LENGTH_RATIO * shorter and longer - shorter > 12:
        return flag("length", f"“{option}” is far from the key's length.")
    if bool(re.match(r"\d", key)) != bool(re.match(r"\d", option)):
        return flag("form", f"Only one of “{option}” and the key is a number.")
    for other in chosen:
        if (
            why_equivalent(other, option)
            or look_like_variants(other, option)
            or contains_the_other(other, option)
        ):
            return flag("repeated-option", f"“{option}” overlaps “{other}”.")
    return None
