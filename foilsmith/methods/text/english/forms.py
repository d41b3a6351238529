"""An option's identity, and its form beside a key: one that differs in case, article or number stands out."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from foilsmith.core.repeats import answer_key
from foilsmith.methods.text.english.words import (
    capitalise,
    indefinite_article,
    is_plural,
    parts_of_speech,
    singular,
)

_ARTICLE = re.compile(r"(?:[Tt]he|[Aa]n|a|A(?= [a-z]{2})) (?=\w)")
_LATIN_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_LAST_WORD = re.compile(r"(?<!\S)[A-Za-z]{3,}$")


def bare(option: str) -> str:
    """Without its article and its final stop."""
    text = " ".join(option.split())
    text = text[found.end() :] if (found := _ARTICLE.match(text)) else text
    return text.removesuffix(".") if text.count(".") == 1 else text


@lru_cache(maxsize=200_000)
def identity(option: str) -> str:
    """Equal for an option's spellings in any case and number, with or without accents."""
    plain = _LATIN_ACCENT.sub("", unicodedata.normalize("NFD", answer_key(option)))
    return _LAST_WORD.sub(lambda word: singular(word[0]), plain)


@lru_cache(maxsize=200_000)
def in_plural(option: str) -> bool:
    head = _LAST_WORD.search(bare(option).partition(" of ")[0])
    return bool(head and is_plural(head[0].lower()))


def _in_case_of(key: str, option: str) -> str:
    if key[:1].isupper() and not key.partition(" ")[0][1:2].isupper():
        return capitalise(option)
    first, space, rest = option.partition(" ")
    # "Golgi apparatus" keeps its capital, and a lone word would stand out by one.
    common = first.istitle() and rest == rest.lower() and (not rest or parts_of_speech(first))
    return first.lower() + space + rest if key.islower() and common else option


def like_key(key: str, spellings: Iterable[str]) -> str:
    """The spelling that best matches the key, dressed as the key is. Earlier spellings win ties."""
    plain = bare(key)
    text = max(
        map(bare, spellings),
        key=lambda text: (in_plural(text) == in_plural(plain), text[:1].isupper() == plain[:1].isupper()),
    )
    text = _in_case_of(plain, text)
    if found := _ARTICLE.match(key.strip()):
        definite = found[0].lower() == "the "
        article = "the " if definite else "" if in_plural(text) else f"{indefinite_article(text)} "
        text = capitalise(article + text) if found[0][0].isupper() else article + text
    return text + "." * (key.rstrip().endswith(".") and not plain.endswith(".") and not text.endswith("."))
