"""Single words: their forms, their rarity and their articles."""

import re
from collections.abc import Sequence
from functools import lru_cache

import lemminflect

from foilsmith.methods.text.words import frequency, stem

WORD = re.compile(r"\w+(?:[-–‐'’/.]\w+)*[+⁺⁻]?")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = word_set("a an the")
DETERMINERS = ARTICLES | word_set(
    "this that these those each every some any no all both either neither another such its their his her our "
    "your my many much most several few"
)
PREPOSITIONS = word_set(
    "about above across after against along among around as at before behind below beneath beside between "
    "beyond by despite during except for from in inside into like near of off on onto out outside over per "
    "since through throughout to toward towards under unlike until up upon via with within without"
)
AUXILIARIES = word_set(
    "is are was were be been being has have had do does did can cannot could may might must shall should "
    "will would"
)
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | AUXILIARIES
    | word_set(
        "and or but nor so yet if than then when where while whereas because although though whether unless "
        "which who whom whose what why how not it they he she we you them him us me itself themselves there "
        "here also only just very more less other others one ones once too"
    )
)

_CLASSICAL_ENDING = re.compile(r"(?<=\w{4})(?:ata|ae|ia|ium|ion|um|us|on|is|es|a|i|s|e)$")
_CLASSICAL_PLURAL = re.compile(r"(?:ae|ata|taxa|(?:chondr|ang|id|pod|thel)ia|[^aeiou]i|ei)$")
_SILENT_H = re.compile(r"h(?:our|onest|onou?r|eir)")
_CONSONANT_SOUND = re.compile(r"eu|uni(?![nm])|u[rst][aeiou]|ubi|one\b|once")


def words(text: str) -> list[str]:
    return WORD.findall(text)


@lru_cache(maxsize=100_000)
def parts_of_speech(word: str) -> frozenset[str]:
    """Everything that the dictionary says the word can be; empty for a word that it lacks."""
    return frozenset(lemminflect.getAllLemmas(word.lower()))


@lru_cache(maxsize=100_000)
def singular(noun: str) -> str:
    """In lower case."""
    lower = noun.lower()
    if known := lemminflect.getAllLemmas(lower, upos="NOUN").get("NOUN"):
        # The dictionary also gives other spellings as lemmas: "glycerin" for "glycerol".
        inflected = lower not in known or lower.endswith(("s", "a", "i", "ae"))
        return str(next((lemma for lemma in known if lemma != lower and inflected), lower))
    if lower.endswith("ics"):  # "cladistics"
        return lower
    if lower.endswith("ies"):
        return lower[:-3] + "y"
    if re.search(r"(?:ss|x|ch|sh)es$", lower):
        return lower[:-2]
    return lower[:-1] if re.search(r"\w\w[^siu'’]s$", lower) and not noun.isupper() else lower


def is_plural(noun: str) -> bool:
    lower = noun.lower()
    if lower.endswith("ics"):
        return False
    return singular(noun) != lower or (
        noun.islower() and not parts_of_speech(noun) and bool(_CLASSICAL_PLURAL.search(lower))
    )


def plural(noun: str) -> str | None:
    """None where the form would be a guess."""
    if known := lemminflect.getAllInflections(noun, upos="NOUN").get("NNS"):
        return str(known[0])
    return noun + "s" if re.search(r"[bdegklprt]$|[^o]n$", noun) else None


def verb_lemma(word: str) -> str | None:
    known = lemminflect.getAllLemmas(word.lower(), upos="VERB").get("VERB")
    return str(known[0]) if known else None


def inflect_verb(lemma: str, tag: str) -> str:
    return str(lemminflect.getInflection(lemma, tag=tag)[0])


@lru_cache(maxsize=100_000)
def root(word: str) -> str:
    """Equal for a word's inflections and near derivations, Latin and Greek plurals included."""
    base = re.sub(r"['’]s$", "", word.lower())
    return _CLASSICAL_ENDING.sub("", stem(singular(base), "en"))


@lru_cache(maxsize=100_000)
def uninflected(word: str) -> str:
    """Equal for a noun's singular and plural only: unlike `root`, it keeps "organ" apart from "organism"."""
    return _CLASSICAL_ENDING.sub("", singular(word))


def content_words(text: str) -> list[str]:
    parts = (part for word in words(text) for part in re.split(r"[-–‐/]", word))
    return [part for part in parts if part.lower() not in FUNCTION_WORDS]


def roots(text: str) -> frozenset[str]:
    return frozenset(map(root, content_words(text)))


def after_article(parts: Sequence[str]) -> list[str]:
    """A phrase's words, less a leading article. A lone "A" is kept."""
    return list(parts[1:] if len(parts) > 1 and parts[0].lower() in ARTICLES else parts)


def phrase_key(phrase: str) -> str:
    """Equal for a phrase in the singular and the plural, with or without article, hyphens or capitals."""
    parts = after_article([part for word in words(phrase) for part in re.split(r"[-–‐]", word)])
    return " ".join([*(part.lower() for part in parts[:-1]), *map(singular, parts[-1:])])


@lru_cache(maxsize=100_000)
def rarity(word: str) -> float:
    """From 0 for the commonest words to 6 for those unknown to general English."""
    return max(0.0, 6 - max(frequency(word, "en"), frequency(singular(word), "en")))


def information(text: str) -> float:
    """How much a text says, as the number and the rarity of its distinct words."""
    return sum({root(word): 0.5 + min(rarity(word), 3.0) for word in content_words(text)}.values())


def indefinite_article(phrase: str) -> str:
    first = re.split(r"[-\s]", phrase)[0]
    if len(first) == 1 or (first.isupper() and len(first) <= 3):
        return "an" if first[0].upper() in "AEFHILMNORSX" else "a"
    lower = phrase.lower()
    vowel = lower[:1] in "aeiou" and not _CONSONANT_SOUND.match(lower)
    return "an" if vowel or _SILENT_H.match(lower) else "a"


def capitalise(text: str) -> str:
    """Leaves mRNA and pH alone."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.islower() and first[:1].isascii() else text
