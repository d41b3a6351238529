"""Lifts out of an English passage the claims that can be read by themselves."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from foilsmith.methods.reading.claims import Statement, asserted
from foilsmith.methods.reading.english.words import names_in, tagged
from foilsmith.methods.text.english.clauses import split_clauses
from foilsmith.methods.text.english.restating import name_the_person
from foilsmith.methods.text.english.standalone import tidy
from foilsmith.methods.text.english.tagging import FINITE, Token
from foilsmith.methods.text.english.words import (
    AUXILIARIES,
    capitalise,
    inflect_verb,
    is_plural,
    verb_lemma,
    word_set,
)
from foilsmith.methods.text.reading_passage import Passage

_OPENING = re.compile(
    r"^(?:(?:So|Then|Still|Now|Today|Soon|Later|Suddenly|Luckily|Sadly|Actually|Instead|Besides|Meanwhile|"
    r"Eventually|Anyway|Well|Yes|After all|At last|In the end|One day|For example|For instance|What's more|"
    r"First(?:ly| of all)?|Second(?:ly)?|Third(?:ly)?|Last(?:ly)?|In a word|Above all)\b,? )+"
)
_ATTRIBUTION = re.compile(r",? (?:(?:[\w.]+ ){1,3}(?:said|says|added|adds)|(?:said|says|according to) .*)\.$")
_TAIL = re.compile(
    r", (?:which|who|where|but|and|so|because|although|though|while|including|such as|\w+ing) |; | ?-- ?"
)
_LEANS = re.compile(
    r"\b(?:this|these|those(?! who)|such(?! as)|here|then|the (?:other|others|rest"
    r"|latter|former|same|following)"
    r"|another|(?:there|that|so|too|either|again|one|ones|others|both|as well|instead)(?=[,.])|let's|please"
    r"|(?:of|at|in|on|by|for|with|to|from|after|like|about) that|myths?|would|as follows)\b"
    r"|^(?:that|both|each|some(?= (?:are|were|have|say))|others?|one (?!of)|not|nor|or|neither|because|which"
    r"|what|how|why|maybe|perhaps|some(?:body|one)|you (?:know|see)|the (?:first"
    r"|second|third|last|two|answer|reason|result|problem))\b"
    r"|[?!…:=|*_\[\]\"“”]|\.\.|www\.|@",
    re.IGNORECASE,
)
_AUTHOR = re.compile(r"\b(?:I(?:'\w+)?|[Mm]y|me|mine|myself)\b")
_SHARED = word_set("you your yours yourself we our us ourselves")


def _is_finite(token: Token) -> bool:
    return token.tag in FINITE or bool(re.search(r"n['’]t$|['’](?:re|ve|ll)$", token.text))


def _of_the_writer(text: str) -> str:
    """Unchanged where it would take a "he" or a "she"."""
    found = _AUTHOR.findall(text)
    if len(found) != 1 or re.search(r"\band I\b|\bI \w+(?<!ed) .* and |\bI and\b|\b(?:we|our|us)\b", text):
        return text

    def verb(said: re.Match[str]) -> str:
        word = said[2]
        present = word not in AUXILIARIES and word == verb_lemma(word) and word != inflect_verb(word, "VBD")
        known = {"am": "is", "have": "has", "do": "does", "don't": "doesn't", "haven't": "hasn't"}
        return f"the writer {said[1]}{known.get(word) or (inflect_verb(word, 'VBZ') if present else word)}"

    text = re.sub(r"\bI ((?:\w+ly |never |always |often |still |also |just )?)([\w']+)", verb, text)
    return capitalise(re.sub(r"\bme\b", "the writer", re.sub(r"\b[Mm]y\b", "the writer's", text)))


def _lacks_antecedent(token: Token, before: Sequence[Token], after: str) -> bool:
    word = re.sub("['’].*", "", token.lower)
    nouns = [each for each in before if each.is_noun]
    if word in ("he", "she", "him", "his", "her"):
        subjects = [each for each in nouns if each.tag == "NNP" or word in ("his", "her")]
        return not subjects or any(each.lower.startswith("writer") for each in nouns)
    if word == "they" and any(each.lower in _SHARED for each in before):
        return True
    if word in ("they", "them", "their"):
        return not any(is_plural(each.text) or each.lower == "people" for each in nouns)
    if word == "it" and re.match(r"(?: is| was| takes| took)? (?:\w+ ){1,3}(?:to|that|for) ", after):
        return False
    return word in ("it", "its") and len([each for each in nouns if not is_plural(each.text)]) < 1 + (
        word == "it"
    )


def _awkwardness(text: str, passage: Passage) -> float | None:
    """None for what cannot be read by itself."""
    tokens = tagged(text, passage)
    verb = next((index for index, token in enumerate(tokens) if _is_finite(token)), 0)
    if len(tokens) < 5 or not verb or not text[0].isupper() or _LEANS.search(text) or _AUTHOR.search(text):
        return None
    has_subject = any(each.is_noun or each.tag in ("PRP", "EX", "VBG") for each in tokens[:verb])
    opens_aside = tokens[0].lower in (
        "when",
        "while",
        "although",
        "though",
        "as",
        "after",
        "since",
        "once",
        "if",
    )
    if not has_subject or tokens[0].tag in ("VB", "VBP") or (opens_aside and "," not in text):
        return None
    if any(_lacks_antecedent(each, tokens[:index], text[each.end :]) for index, each in enumerate(tokens)):
        return None
    if not any(each.is_noun for each in tokens) or tokens[-2].lower in AUXILIARIES | {"said", "says"}:
        return None
    return 0.4 * any(token.lower in _SHARED for token in tokens) + 0.15 * text.count(",")


def _shorter(clause: str) -> Iterator[str]:
    yield clause
    for tail in _TAIL.finditer(clause):
        head = clause[: tail.start()]
        in_list = tail[0] == ", and " and "," in head
        if not in_list and not re.search(
            r"\bnot (?:only|just|because)\b|\b(?:used to|thought|seem\w*)\b", head
        ):
            yield f"{head}."


def _lone_person(passage: Passage) -> tuple[str, str] | None:
    """The pronoun and the name of the person that a passage is about, if it has only one."""
    he, she = (len(re.findall(rf"(?i)\b(?:{each})\b", passage.text)) for each in ("he|his|him", "she|her"))
    subjects = Counter(
        found[1]
        for sentence in passage.sentences
        if (found := re.match(r"((?:[A-Z][a-z]+ ){1,3})(?:\w+ed|was|is|has|had|says|said|likes) ", sentence))
        and set(found[1].split()) <= names_in(passage)
    )
    others = re.search(
        r"\b(?:father|dad|mother|mom|mum|brother|sister|son|daughter|man|woman|boy|girl)\b", passage.text
    )
    if (
        (he and she)
        or others
        or not subjects
        or not set.intersection(*(set(each.split()) for each in subjects))
    ):
        return None
    return "He " if he else "She ", subjects.most_common(1)[0][0]


def statements(passage: Passage) -> Iterator[Statement]:
    previous: dict[int, str] = {}
    person = _lone_person(passage)
    for place, sentence in asserted(passage):
        plain = tidy(capitalise(_OPENING.sub("", tidy(re.sub(r" (?=[.,;])", "", sentence)))))
        if person and plain.startswith(person[0]):
            plain = plain.replace(*person, 1)
        named = previous[place] = name_the_person(plain, tagged(previous.get(place - 1, ""), passage))
        for clause in split_clauses(_ATTRIBUTION.sub(".", named), names_in(passage)):
            for text in _shorter(capitalise(_OPENING.sub("", clause))):
                retold = _of_the_writer(text)
                if (awkwardness := _awkwardness(retold, passage)) is not None:
                    premise = named if retold == text else named.replace(text[:-1], retold[:-1])
                    yield Statement(retold, place, premise, awkwardness)
