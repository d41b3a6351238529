"""Turns a definition given in passing into a sentence of its own.

"Another tool is a survivorship curve, which is a graph of ..." cannot stand alone.
"A survivorship curve is a graph of ..." can.
"""

import re
from itertools import takewhile

from foilsmith.methods.text.english.mentions import Mention, Role, find_mentions
from foilsmith.methods.text.english.tagging import Token, is_noun_phrase, tag
from foilsmith.methods.text.english.words import (
    ARTICLES,
    FUNCTION_WORDS,
    PREPOSITIONS,
    capitalise,
    is_plural,
    verb_lemma,
    word_set,
)

_GLOSS = re.compile(
    r"[”\"]?(?:, which (?P<verb>is|are) |(?:: |—|, (?:or )?)(?=(?:an?|the) ))(?P<gloss>[^—;:]+)\.$"
)
_REST_OF_LIST = re.compile(r".*, (?:and|or) (?:an?|the) |(?:\S+ ){1,3}\S+, (?:an?|the|and|or) ")
_ENTRY = re.compile(r"(?P<term>(?:[\w/’'-]+ ){0,3}[\w/’'-]+)(?::| [–—-]) (?P<gloss>\w[^:]*?)\.?")
_NOT_HEADWORDS = word_set(
    "example examples note tip warning source answer question goal summary definition table figure"
)
_INTRODUCED = re.compile(r"\b(?:is|are|was|called|known as|to as|termed) (?:(?:an?|the) )?[“\"]?$")


def _restate(sentence: str, tokens: list[Token], mention: Mention) -> str | None:
    found = _GLOSS.match(sentence, mention.end)
    if not found or mention.role is Role.DEFINED or mention.is_name or _REST_OF_LIST.match(found["gloss"]):
        return None
    term = f"{mention.determiner} {mention.text}".strip()
    if mention.determiner not in ("", *ARTICLES) or not sentence[: mention.end].lower().endswith(
        term.lower()
    ):
        return None  # what is said of "a common ancestor" is not said of "an ancestor"
    # After a preposition, the aside may describe an earlier noun: "the breakdown of sugar, the process that".
    introduced = mention.role is Role.NAMED or _INTRODUCED.search(sentence, 0, mention.start)
    after_of = sentence[: mention.start].removesuffix(mention.determiner + " ").rstrip().endswith(" of")
    sure = introduced or (not after_of and (found["verb"] or sentence[mention.end] == ":"))
    gloss = [token for token in tokens if token.start >= found.start("gloss")]
    is_noun = gloss[0].lower in ARTICLES or (mention.plural and any(is_plural(t.text) for t in gloss[:3]))
    verb = "are" if mention.plural else "is"
    if sure and is_noun and is_noun_phrase(gloss) and found["verb"] in (None, verb):
        return capitalise(f"{term} {verb} {found['gloss']}.")
    return None


def _has_verb_and_object(tokens: list[Token]) -> bool:
    """Outside any relative clause. It finds the verbs that the tagger takes for nouns."""
    main = list(takewhile(lambda token: token.lower not in FUNCTION_WORDS - ARTICLES, tokens))
    return any(
        subject.is_noun
        and verb_lemma(verb.text)
        and not verb.lower.endswith(("ing", "ed"))
        and (after.lower in ARTICLES or after.tag == "CD")
        for subject, verb, after in zip(main, main[1:], main[2:], strict=False)
    )


def restate_entry(sentence: str, names: frozenset[str]) -> str:
    """A glossary entry or a slide's "term: meaning", as a sentence. Anything else comes back as it is."""
    found = _ENTRY.fullmatch(sentence)
    if not found or found["term"].split()[0].lower() in FUNCTION_WORDS or re.search(r"\d$", found["term"]):
        return sentence
    gloss = tag(found["gloss"], names)
    # "Weathering involves three steps: ..." and "Heat: Warm air speeds the drying" are no entries.
    if _has_verb_and_object(tag(found["term"], names)) or _has_verb_and_object(gloss):
        return sentence
    is_clause = gloss[0].lower in PREPOSITIONS or gloss[0].tag in ("VB", "VBP", "PRP")
    if (
        is_clause
        or len(found["gloss"].split()) < 4
        or not is_noun_phrase(gloss)
        or found["term"].lower() in _NOT_HEADWORDS
    ):
        return sentence
    term, meaning = found["term"].split(), found["gloss"].split()
    proper = all(word[0].isupper() for word in meaning[:2]) and meaning[0].lower() not in ARTICLES
    lowered = [word.lower() if word.istitle() and word not in names else word for word in term]
    opening = meaning[0] if proper or gloss[0].tag == "NNP" else meaning[0].lower()
    return f"The term “{' '.join(lowered)}” refers to {' '.join([opening, *meaning[1:]])}."


def restate_definitions(sentence: str, names: frozenset[str]) -> list[str]:
    if not re.search(r"[,:—]", sentence):
        return []
    tokens = tag(sentence, names)
    restated = (_restate(sentence, tokens, mention) for mention in find_mentions(sentence, tokens))
    return list(filter(None, restated))
