"""Statements, falsehoods and titles out of an English passage."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from foilsmith.methods.english.clauses import split_clauses
from foilsmith.methods.english.opposites import opposite
from foilsmith.methods.english.restating import name_the_person
from foilsmith.methods.english.standalone import tidy
from foilsmith.methods.english.tagging import FINITE, Token, noun_phrases, tag
from foilsmith.methods.english.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    capitalise,
    indefinite_article,
    inflect_verb,
    is_plural,
    parts_of_speech,
    verb_lemma,
    word_set,
)
from foilsmith.methods.reading import english_words as words
from foilsmith.methods.reading.claims import (
    Change,
    Edit,
    Statement,
    asserted,
    neighbours,
    number_edits,
    spliced,
)
from foilsmith.methods.reading.passages import Passage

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
    r"\b(?:this|these|those(?! who)|such(?! as)|here|then|the (?:other|others|rest|latter|former|same|following)"
    r"|another|(?:there|that|so|too|either|again|one|ones|others|both|as well|instead)(?=[,.])|let's|please"
    r"|(?:of|at|in|on|by|for|with|to|from|after|like|about) that|myths?|would|as follows)\b"
    r"|^(?:that|both|each|some(?= (?:are|were|have|say))|others?|one (?!of)|not|nor|or|neither|because|which"
    r"|what|how|why|maybe|perhaps|some(?:body|one)|you (?:know|see)|the (?:first|second|third|last|two|answer|reason|result|problem))\b"
    r"|[?!…:=|*_\[\]\"“”]|\.\.|www\.|@",
    re.IGNORECASE,
)
_AUTHOR = re.compile(r"\b(?:I(?:'\w+)?|[Mm]y|me|mine|myself)\b")
_REPORTS = word_set("say know think show find believe report tell")
_SHARED = word_set("you your yours yourself we our us ourselves")
_NEGATIVE = re.compile(
    r"n['’]t\b|\b(?:not|no|never|cannot|none|nothing|nobody|neither|hardly|few|little)\b", re.I
)
# A denial of these is still true, or no sentence at all.
_LOOSE = re.compile(
    r"\b(?:some|someone|something|sometimes|many|several|may|might|also|even|only|just|already|still|both|"
    r"often|always|very|one|almost|nearly|about \d|quite|rather|too|once|soon|finally|but|or)\b",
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
_FIXED = re.compile(rf"\b(?:{words.FIXED})\b", re.IGNORECASE)
_HONORIFIC = r"(?:Mr|Mrs|Ms|Miss|Dr|Professor)\.? "


@lru_cache(maxsize=64)
def _names(passage: Passage) -> frozenset[str]:
    inside = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", passage.text)
    opening = [word for word in re.findall(r"\b[A-Z][a-z]+", passage.text) if not parts_of_speech(word)]
    lower = set(re.findall(r"\b[a-z]+", passage.text)) | FUNCTION_WORDS
    return frozenset(word for word in inside + opening if word.lower() not in lower)


def _tokens(text: str, passage: Passage) -> list[Token]:
    return tag(text, _names(passage))


def _is_finite(token: Token) -> bool:
    return token.tag in FINITE or bool(re.search(r"n['’]t$|['’](?:re|ve|ll)$", token.text))


def _of_the_writer(text: str) -> str:
    """Unchanged where it would take a "he" or a "she"."""
    found = _AUTHOR.findall(text)
    if len(found) != 1 or re.search(r"\band I\b|\bI and\b|\b(?:we|our|us)\b", text):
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
    if word in ("they", "them", "their"):
        return not any(is_plural(each.text) or each.lower == "people" for each in nouns)
    if word == "it" and re.match(r"(?: is| was| takes| took)? (?:\w+ ){1,3}(?:to|that|for) ", after):
        return False
    return word in ("it", "its") and len([each for each in nouns if not is_plural(each.text)]) < 1 + (
        word == "it"
    )


def _awkwardness(text: str, passage: Passage) -> float | None:
    """None for what cannot be read by itself."""
    tokens = _tokens(text, passage)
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
    """The pronoun and the name of the one person that a passage is about, if it has no other "he" or "she"."""
    he, she = (len(re.findall(rf"(?i)\b(?:{each})\b", passage.text)) for each in ("he|his|him", "she|her"))
    subjects = Counter(
        found[1]
        for sentence in passage.sentences
        if (found := re.match(r"((?:[A-Z][a-z]+ ){1,3})(?:\w+ed|was|is|has|had|says|said|likes) ", sentence))
        and set(found[1].split()) <= _names(passage)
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
        named = previous[place] = name_the_person(plain, _tokens(previous.get(place - 1, ""), passage))
        for clause in split_clauses(_ATTRIBUTION.sub(".", named), _names(passage)):
            for text in _shorter(capitalise(_OPENING.sub("", clause))):
                retold = _of_the_writer(text)
                if (awkwardness := _awkwardness(retold, passage)) is not None:
                    premise = named if retold == text else named.replace(text[:-1], retold[:-1])
                    yield Statement(retold, place, premise, awkwardness)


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
        if others := neighbours(token.text if token.tag == "NNP" else token.lower, words.SERIES):
            if _RANGE.search(text[: token.start]) or after.lower in ("to", "or"):
                continue
            yield from (Edit(_replaced(text, token, other), Change.NUMBER) for other in others[:3])
        if token.tag == "NNP" or _NEGATIVE.search(text[: token.start]):
            continue
        lemma, change = verb_lemma(token.text), Change.OPPOSITE
        if token.tag.startswith("VB") and lemma in words.VERBS:
            # "helps people learn" has no opposite of one word.
            governs = lemma == "help" and any(each.tag in ("VB", "VBP") for each in tokens[index + 1 :])
            other = None if governs else inflect_verb(words.VERBS[lemma], token.tag)
        elif token.lower in words.SCOPE:
            counts = token.lower in ("some", "many", "most", "all", "few")
            opens = index == 0 and (after.lower in ("of", "people") or is_plural(after.text))
            other, change = words.SCOPE[token.lower] if opens or not counts else None, Change.SCOPE
        else:
            other = opposite(token.lower, token.tag, lemma)
            other = other or (None if token.tag.startswith("VB") else words.OPPOSITES.get(token.lower))
            change = Change.QUALITY if token.is_noun or (token.tag == "JJ" and after.is_noun) else change
        if index and said[index - 1] in ("more", "most", "less", "ever", "even"):
            continue
        if {"which", "as", "when", "while", "although", "though"} & set(said[:index]):
            change = Change.QUALITY
        gendered = token.is_noun and {"he", "she", "his", "her", "him"} & set(said[index:])
        if other and other not in said and not gendered:
            yield Edit(_replaced(text, token, other), change)


def _affirmed(text: str, tokens: Sequence[Token]) -> Iterator[Edit]:
    if len(_NEGATIVE.findall(text)) != 1 or _NEEDS_NEGATION.search(text):
        return
    if found := re.search(r"\b(do|does|did)(?: not|n['’]t) (\w+)", text):
        if lemma := verb_lemma(found[2]):
            verb = {"do": lemma, "does": inflect_verb(lemma, "VBZ"), "did": inflect_verb(lemma, "VBD")}
            yield Edit(spliced(text, *found.span(), verb[found[1]]), Change.AFFIRMED)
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
        for is_name, run in groupby(_tokens(sentence, passage), lambda token: token.text in _names(passage)):
            name = " ".join(token.text for token in run)
            quoted = re.escape(name)
            if not is_name or name in words.SERIES or re.search(rf"\b(?:[Tt]he|an?) {quoted}", passage.text):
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
    tokens = _tokens(text, passage)
    if tokens:
        for edit in (_word_edits, _affirmed, _denied):
            yield from edit(text, tokens)
        yield from _name_edits(text, passage)
        yield from number_edits(text, _BOUNDS)


_VAGUE = word_set("""
    time times year years day days week weeks month months hour hours minute minutes way ways thing things
    lot lots kind kinds number part end percent fact example case bit couple moment morning night people
    first last next same own new few little whole other past recent following such able sure today
""")


def _phrases(sentence: str, passage: Passage) -> Iterator[list[Token]]:
    """Noun phrases, also with the "of" phrase that follows."""
    tokens = _tokens(sentence, passage)
    spans = [
        (first, last)
        for first, last in noun_phrases(tokens)
        if all(
            re.fullmatch(r"[A-Za-z-]{3,}", each.text) and each.lower not in _VAGUE
            for each in tokens[first:last]
        )
    ]
    for (first, last), (second, end) in zip(spans, [*spans[1:], (0, 0)], strict=False):
        link = " ".join(token.lower for token in tokens[last:second])
        start = first - (first > 0 and tokens[first - 1].lower in ("a", "an", "the"))
        if link in ("of", "of the", "of a", "in", "in the", "for"):
            yield tokens[start:end]
        if not link.startswith("of") and (start < first or tokens[last - 1].tag != "NN"):
            yield tokens[start:last]


def topics(passage: Passage) -> Iterator[str]:
    for sentence in passage.sentences:
        for phrase in _phrases(sentence, passage):
            yield capitalise(" ".join(t.text if t.tag == "NNP" else t.lower for t in phrase))


def fellows(key: str, passage: Passage) -> Iterator[tuple[str, int]]:
    """A short English key is left to the ranker of terms."""
    yield from ()
