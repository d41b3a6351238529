"""Words and their stems, in any language."""

import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex
import Stemmer

from foilsmith.core.languages import convert_script

_CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]"
# Marks belong to their word: `\w` without them cuts Tamil into pieces.
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{Nd}}_]--{_CJK}]"
_JOINER = rf"(?:(?<=\p{{L}})['’.:](?=\p{{L}})|(?<=\d)[.,](?=\d))(?={_LETTER})"
_WORD = regex.compile(rf"(?P<unspaced>{_CJK}+)|{_LETTER}+(?:{_JOINER}{_LETTER}+)*", regex.VERSION1)
_UNSPACED = regex.compile(_CJK)
_ARTICLE = regex.compile(
    r"(?i)^(?:(?:the|an?|d(?:e[mnrs]|ie|as|u)|ein\w{0,2}|el|l[aeo]s?|un[ae]?) |l['’])(?=\w{3})"
)
_FUNCTION_WORD = 5.9  # Zipf frequency
_stemming = threading.Lock()  # a stemmer has state


def normalise(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """Equal for spellings that differ in letter case, in ё and е, or in the two Chinese scripts."""
    text = normalise(text).lower().replace("ё", "е")
    return convert_script(text, "t2s") if is_unspaced(text) else text


def without_article(phrase: str) -> str:
    """In English, German, Spanish or French."""
    return str(_ARTICLE.sub("", phrase))


def split_words(text: str) -> Iterator[str]:
    """In lower case. Text without spaces becomes overlapping pairs of characters."""
    for match in _WORD.finditer(normalise(text).lower()):
        if run := match["unspaced"]:
            yield from (run[first : first + 2] for first in range(max(1, len(run) - 1)))
        else:
            yield match[0]


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the words stand. In text without spaces, each character counts as one."""
    for match in _WORD.finditer(text):
        if match["unspaced"]:
            yield from ((at, at + 1) for at in range(*match.span()))
        else:
            yield match.span()


def is_unspaced(text: str) -> bool:
    return _UNSPACED.search(text) is not None


@lru_cache(maxsize=64)
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language)
    except (KeyError, UnicodeError):
        return None


@lru_cache(maxsize=200_000)
def stem(word: str, language: str) -> str:
    """Snowball's, for a language code or an algorithm's name. The word itself where Snowball has none."""
    stemmer = _stemmer(language)
    with _stemming:
        return str(stemmer.stemWord(word)) if stemmer else word


def frequency(word: str, language: str) -> float:
    """On the Zipf scale: 7 for "the", 3 for one word in a million. 0 in a language that has no word list."""
    import wordfreq  # slow to import

    # Unspaced text would need a segmenter.
    known = language in _word_lists() and not is_unspaced(word)
    return float(wordfreq.zipf_frequency(word, language)) if known else 0.0


@lru_cache(maxsize=1)
def _word_lists() -> frozenset[str]:
    import wordfreq

    return frozenset(wordfreq.available_languages()) - {"zh", "ja", "ko"}


@lru_cache(maxsize=50_000)
def content_stems(text: str, language: str) -> frozenset[str]:
    """The stems of all but the commonest words."""
    words = (word for word in split_words(fold(text)) if frequency(word, language) < _FUNCTION_WORD)
    return frozenset(stem(word, language) for word in words)
