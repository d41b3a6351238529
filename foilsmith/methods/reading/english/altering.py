"""Makes an English statement false by one change."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from foilsmith.methods.reading.claims import Change, Edit, neighbours, number_edits, spliced
from foilsmith.methods.reading.english import lexicon
from foilsmith.methods.reading.english.words import names_in, tagged
from foilsmith.methods.sources.definitions.opposites import opposite
from foilsmith.methods.text.english.tagging import FINITE, Token
from foilsmith.methods.text.english.words import (
    AUXILIARIES,
    indefinite_article,
    inflect_verb,
    is_plural,
    parts_of_speech,
    verb_lemma,
    word_set,
)
from foilsmith.methods.text.reading_passage import Passage

_REPORTS = word_set("say know think show find believe report tell begin start")
_NEGATIVE = re.compile(
    r"n['’]t\b|\b(?:not|no|never|cannot|none|nothing|nobody|neither|hardly|few|little)\b", re.I
)
# A denial of these is still true, or no sentence at all.
_LOOSE = re.compile(
    r"\b(?:some|someone|something|sometimes|many|several|may|might|also|even|only|just|already|still|both|"
    r"often|always|very|one|almost|nearly|about \d|quite|rather|too|once|soon"
    r"|finally|but|or|more and more)\b",
    re.IGNORECASE,
)
_BOUNDS = re.compile(
    r"\b(?:up to|(?:less|fewer) than|under|within|below|between|at most|before|by|top|last|past|next) \D?\d"
)
_RANGE = re.compile(r"\b(?:to|or|and|next|last|past|top|within|than|over|least|most) $")
_NEEDS_NEGATION = re.compile(
    r"\b(?:any\w*|ever|yet|at all|only|just|until|but|even|either|longer|nor|much)\b"
)
_UNCONTRACTED = {"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall"}
_FIXED = re.compile(rf"\b(?:{lexicon.FIXED})\b", re.IGNORECASE)
_HONORIFIC = r"(?:Mr|Mrs|Ms|Miss|Dr|Professor)\.? "


def _replaced(text: str, token: Token, new: str) -> str:
    """With "a" or "an" to suit."""
    if article := re.search(r"\b[Aa]n? $", text[: token.start]):
        return spliced(text, article.start(), token.end, f"{indefinite_article(new)} {new}")
    return spliced(text, token.start, token.end, new.capitalize() if token.text.istitle() else new)


def _word_edits(text: str, tokens: Sequence[Token]) -> Iterator[Edit]:
    fixed = [found.span() for found in _FIXED.finditer(text)]
    said = [token.lower for token in tokens]
    for index, token in enumerate(tokens):
        if any(start <= token.start < end for start, end in fixed) or said.count(token.lower) > 1:
            continue
        after = tokens[index + 1] if index + 1 < len(tokens) else Token(".", 0, ".")
        if others := neighbours(token.text if token.tag == "NNP" else token.lower, lexicon.SERIES):
            if _RANGE.search(text[: token.start]) or after.lower in ("to", "or"):
                continue
            yield from (Edit(_replaced(text, token, other), Change.NUMBER) for other in others[:3])
        if token.tag == "NNP" or _NEGATIVE.search(text[: token.start]):
            continue
        lemma, change = verb_lemma(token.text), Change.OPPOSITE
        if token.tag.startswith("VB") and lemma in lexicon.VERBS:
            other: str | None = inflect_verb(lexicon.VERBS[lemma], token.tag)
        elif token.lower in lexicon.SCOPE:
            counts = token.lower in ("some", "many", "most", "all", "few")
            opens = index == 0 and (after.lower in ("of", "people") or is_plural(after.text))
            other, change = lexicon.SCOPE[token.lower] if opens or not counts else None, Change.SCOPE
        else:
            # "neat and dirty" refutes itself.
            passed = token.tag.startswith("VB") or (
                not token.is_noun and "and" in (said[index - 1], after.lower)
            )
            other = (
                None
                if passed
                else opposite(token.lower, token.tag, None) or lexicon.OPPOSITES.get(token.lower)
            )
            change = Change.QUALITY if token.is_noun or (token.tag == "JJ" and after.is_noun) else change
        if index and said[index - 1] in ("more", "most", "less", "ever", "even"):
            continue
        if {"which", "as", "when", "while", "although", "though"} & set(said[:index]):
            change = Change.QUALITY
        gendered = token.is_noun and (after.tag == "NNP" or {"he", "she", "his", "her", "him"} & set(said))
        if other and other not in said and not gendered:
            yield Edit(_replaced(text, token, other), change)


def _affirmed(text: str, tokens: Sequence[Token]) -> Iterator[Edit]:
    if len(_NEGATIVE.findall(text)) != 1 or _NEEDS_NEGATION.search(text):
        return
    if found := re.search(r"\b(do|does|did)(?: not|n['’]t) (\w+)", text):
        if lemma := verb_lemma(found[2]):
            forms = {"do": lemma, "does": inflect_verb(lemma, "VBZ"), "did": inflect_verb(lemma, "VBD")}
            yield Edit(spliced(text, *found.span(), forms[found[1]]), Change.AFFIRMED)
    elif found := re.search(r"\bcannot\b|\b(\w+)(?: not\b|n['’]t)", text):
        verb = _UNCONTRACTED.get(found[0].replace("’", "'")) or found[1]
        if verb in AUXILIARIES - {"may", "might", "need"}:
            yield Edit(spliced(text, *found.span(), verb), Change.AFFIRMED)


def _denied(text: str, tokens: Sequence[Token]) -> Iterator[Edit]:
    index = next((index for index, token in enumerate(tokens) if token.tag in FINITE), 0)
    verb, before = tokens[index], {token.lower for token in tokens[:index]}
    if not index or _NEGATIVE.search(text) or _LOOSE.search(text) or tokens[index - 1].tag == "RB":
        return
    if before & {"who", "which", "that", "when", "as", "after", "while", "although", "since", "all", "every"}:
        return
    if verb_lemma(verb.text) in _REPORTS or any(each.tag in FINITE for each in tokens[index + 1 :]):
        return
    following = tokens[index + 1 : index + 3]
    possesses = verb_lemma(verb.text) == "have" and not any(each.tag in ("VBN", "VBD") for each in following)
    if verb.lower in AUXILIARIES - {"do", "does", "did"} and not possesses:
        if "there" not in before:
            yield Edit(
                spliced(text, verb.end, verb.end, "not" if verb.text == "can" else " not"), Change.DENIED
            )
    elif (lemma := verb_lemma(verb.text)) and not re.search(r" and \w+(?:ed|s)\b|,", text[verb.end :]):
        does = "did" if verb.tag == "VBD" else "do" if verb.lower == lemma else "does"
        yield Edit(spliced(text, verb.start, verb.end, f"{does} not {lemma}"), Change.DENIED)


@lru_cache(maxsize=64)
def _proper_names(passage: Passage) -> dict[str, tuple[str, int]]:
    """Those that the words around them show to be a person's or a place's, with their first sentence."""
    found: dict[str, tuple[str, int]] = {}
    for place, sentence in enumerate(passage.sentences):
        for is_name, run in groupby(tagged(sentence, passage), lambda token: token.text in names_in(passage)):
            name = " ".join(token.text for token in run)
            quoted = re.escape(name)
            if (
                not is_name
                or name in lexicon.SERIES
                or re.search(rf"\b(?:[Tt]he|an?) {quoted}", passage.text)
            ):
                continue
            if parts_of_speech(name) or re.search("(?:ish|ese|French|German|ian)$", name):
                continue
            if re.search(rf"\b(?:in|visit\w*) {quoted}(?![\w'’]| [A-Z])", passage.text):
                found.setdefault(name, ("place", place))
            elif re.search(
                rf"(?:{_HONORIFIC}|(?:said|says|told|named) ){quoted}|{quoted},? "
                r"(?:said|says|told|asked|who|\d\d,|thinks|thought|likes|wanted|felt)",
                passage.text,
            ):
                found.setdefault(name, (f"person of {len(name.split())} words", place))
    return found


def _name_edits(text: str, passage: Passage) -> Iterator[Edit]:
    names = _proper_names(passage)
    for name, (sort, _) in names.items():
        found = re.search(rf"(?<![A-Z]\w\w )\b{re.escape(name)}\b(?! [A-Z]|, [A-Z])", text)
        if not found or (sort != "place" and re.search(rf"\b(?:s?he|his|her|him)\b|{_HONORIFIC}", text)):
            continue
        for other, (other_sort, _) in names.items():
            # Side by side, two names are one person's, or a town and its country.
            together = re.search(rf"{name}\b.{{0,8}}\b{other}|{other}\b.{{0,8}}\b{name}", passage.text)
            if other_sort == sort and other not in text and not together:
                yield Edit(spliced(text, *found.span(), other), Change.NAME)


def edits(text: str, passage: Passage) -> Iterator[Edit]:
    tokens = tagged(text, passage)
    if tokens:
        for edit in (_word_edits, _affirmed, _denied):
            yield from edit(text, tokens)
        yield from _name_edits(text, passage)
        yield from number_edits(text, _BOUNDS)
