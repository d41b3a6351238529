"""Finds the noun phrases of a sentence, and whether it defines each, names it or only uses it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from foilsmith.methods.text.english.tagging import FINITE, Token, noun_phrases
from foilsmith.methods.text.english.words import (
    DETERMINERS,
    PREPOSITIONS,
    is_plural,
    parts_of_speech,
    phrase_key,
    singular,
    word_set,
)


class Role(IntEnum):
    """Ordered by how well the sentence pins the phrase down."""

    OTHER = 0
    SUBJECT = 1  # "Ribosomes build proteins."
    APPOSED = 2  # "... the cytosol, a gel that ...", or "In regression, a person ..."
    NAMED = 3  # "... is called osmosis."
    DEFINED = 4  # "Osmosis is the ..."


@dataclass(frozen=True)
class Mention:
    text: str  # as written mid-sentence
    start: int
    end: int
    determiner: str = ""  # in lower case
    plural: bool = False
    role: Role = Role.OTHER
    is_name: bool = False

    @property
    def key(self) -> str:
        return phrase_key(self.text)


LABEL = "label"  # in place of a determiner: a headword stands bare whatever its noun
_ENTRY = re.compile(r"The term “([^”]+)” refers to ")
_NAMING = re.compile(
    r"\b(?:called|termed|known(?: collectively)? as|referred to(?: collectively)? as|named|dubbed|"
    r"(?:call|term) (?:this|these|it|them)(?: \w+)?|the term|what we call) (?:an? |the |its |their )?[“\"]?$",
    re.IGNORECASE,
)
_ALIAS = (
    r"(?:,? (?:or|meaning|(?:also|sometimes|often|commonly) (?:called|known as|referred to as)) "
    r"[^,]{2,40},”?)?"
)
_DEFINING = re.compile(
    rf"[”\"]?{_ALIAS}(?:(?: (?:\w+ly|often))? (?:refers? to|means|describes|denotes|involves|consists? of|"
    r"(?:occurs?|happens?|results?|arises?|takes place|exists?) (?:when|if)|"
    r"(?:states?|holds?|asserts?|proposes?|posits?) that|"
    r"(?:is|are|can be) (?:\w+ly )?(?:defined|described|characterized|characterised) (?:as|by)|"
    r"(?:is|are|was|were) (?:\w+ly )?(?:an?|the|any|our|when|how|what|one (?:in which|whose|that)|those))\b)"
)
_COPULA = re.compile(rf"{_ALIAS} (?:is|are) (?!(?:\w+ly )?(?:responsible|characteristic) )(?:\w+ly )?")
_APPOSITION = re.compile(
    r"[”\"]?(?:, which (?:is|are|means|refers to) (?!why)|(?:, (?:or )?|"
    r"—)(?:an?|the) (?!\w+(?: \w+)?,|.*, (?:and|or) (?:an?|the) )|, in which)"
)
_FRAMES = re.compile(r", (?:(?=(?:an?|the|you|we) )|(?!(?:\w+ ){1,3}(?:and|or) |\w+(?: \w+)?,))")
_OPENING_PHRASE = re.compile(
    r"(?:\w+ly, |(?:In|During|Within|Among|For|According to|Unlike|Like|"
    r"By|On|At|From) [^,]{2,45}, |(?:In|By) \d{4} )?"
)
# Words that describe a thing in passing, and are no part of its name.
_PASSING_MODIFIERS = word_set(
    "other same different various certain specific particular important main major common typical new own "
    "entire whole single first second third last next similar possible additional numerous good best great "
    "larger smaller largest smallest tiny huge key overall actual given following individual "
    "respective net healthy remaining resulting word term so-called famous known only "
    "unique special original final related associated available necessary"
)
_RESTRICTING = word_set("that which who whose where of in with for between from by to within on")
_TAKE_OF = word_set("law theory principle hierarchy locus zone rate speed center centre frame division")


def _phrases(tokens: list[Token], text: str) -> Iterator[tuple[int, int]]:
    """Noun phrases, with "law of effect" and whatever follows "is called" kept whole."""
    phrases = noun_phrases(tokens)
    skip = False
    for (first, last), following in zip(phrases, [*phrases[1:], None], strict=False):
        if skip:
            skip = False
            continue
        named = _NAMING.search(text, 0, tokens[first].start)
        if following and following[0] == last + 1 and tokens[last].text == "of":
            skip = bool(named) or singular(tokens[last - 1].text) in _TAKE_OF
            last = following[1] if skip else last
        yield first, last


def _role(text: str, tokens: list[Token], first: int, last: int, determiner: str) -> Role:
    start, end = tokens[first].start, tokens[last - 1].end
    if _NAMING.search(text, 0, start):
        goes_on = last < len(tokens) and tokens[last].is_content and tokens[last].tag not in (*FINITE, "VB")
        return Role.OTHER if goes_on else Role.NAMED
    lead = text[:start].removesuffix("“").removesuffix('"')
    lead = lead[: len(lead) - len(determiner) - 1] if determiner else lead
    if determiner in ("", "a", "an", "the") and _OPENING_PHRASE.fullmatch(lead):
        if _DEFINING.match(text, end) or _equated_with_noun(text, tokens, end):
            return Role.DEFINED
        following = [token for token in tokens[last : last + 2] if token.tag != "RB"]
        if following and following[0].tag in FINITE:
            return Role.SUBJECT
    if lead in ("In ", "With ", "During ", "According to ") and _FRAMES.match(text, end):
        return Role.OTHER if is_plural(tokens[last - 1].text) or _is_name(tokens[last - 1]) else Role.APPOSED
    return (
        Role.APPOSED if _APPOSITION.match(text, end) and _is_apposition(tokens, first, last) else Role.OTHER
    )


def _equated_with_noun(text: str, tokens: list[Token], end: int) -> bool:
    """ "Lysosomes are small sacs that ...", as against "Lysosomes are small"."""
    copula = _COPULA.match(text, end)
    rest = [token for token in tokens if copula and token.start >= copula.end()]
    for token in rest:
        if token.is_noun:
            # "Reptiles are ectotherms" puts them in a class, which others belong to as well.
            after = [later for later in rest if later.start > token.start and not later.is_noun][:2]
            return bool(after) and (
                after[0].text in _RESTRICTING or any(later.tag in ("JJ", "VBN", "VBG") for later in after)
            )
        if (
            token.tag[:2] != "JJ"
            and token.text != ","
            and "-" not in token.text
            and "ADJ" not in parts_of_speech(token.text)
        ):
            break
    return False


def _is_apposition(tokens: list[Token], first: int, last: int) -> bool:
    """The comma after "In plants, the ..." ends an opening phrase instead."""
    has_verb = any(token.tag in FINITE for token in tokens[:first])
    opens_clause = tokens[0].lower in PREPOSITIONS or tokens[0].tag in ("IN", "WRB", "TO", "VBG", "VBN")
    first_comma = all(token.text != "," for token in tokens[:last])
    return not (opens_clause and first_comma) and (has_verb or first <= 1)


def _headword(text: str) -> Mention | None:
    """The term of a restated glossary entry, whatever parts of speech it is made of."""
    found = _ENTRY.match(text)
    if not found:
        return None
    return Mention(found[1], *found.span(1), LABEL, is_plural(found[1].split()[-1]), Role.DEFINED)


def find_mentions(text: str, tokens: list[Token]) -> list[Mention]:
    headword = _headword(text)
    phrases = [
        span for span in _phrases(tokens, text) if not headword or tokens[span[0]].start > headword.end
    ]
    mentions = [headword] if headword else []
    for first, last in phrases:
        before = [token for token in tokens[:first] if token.text not in '“"'][-1:]
        determiner = before[0].lower if before and before[0].lower in DETERMINERS - {"that"} else ""
        if before and before[0].tag == "CD":
            determiner = "several"
        role = _role(text, tokens, first, last, determiner)
        if role is Role.NAMED and determiner in ("its", "their"):
            determiner = LABEL
        is_name = _is_name(tokens[last - 1])
        if is_name:  # "the Persian scholar Ibn Sina"
            titles = [
                i for i in range(first, last - 1) if tokens[i].tag in ("NN", "JJ") and len(tokens[i].text) > 3
            ]
            first, determiner = (titles[-1] + 1, "") if titles else (first, determiner)
        while first < last - 1 and _is_passing(tokens[first], is_name, role):
            first += 1
            role = role if is_name else Role.OTHER
            determiner = "" if is_name else determiner or "some"
        start, end = tokens[first].start, tokens[last - 1].end
        phrase = text[start:end]
        if first == 0 and tokens[0].tag != "NNP":
            phrase = phrase[0].lower() + phrase[1:]
        if re.search(r"['’]s$", phrase):
            continue
        head = next(
            (tokens[i - 1] for i in range(first + 1, last) if tokens[i].text == "of"), tokens[last - 1]
        )
        verb = tokens[last].lower if last < len(tokens) and role in (Role.SUBJECT, Role.DEFINED) else ""
        plural = verb in ("are", "were") or (is_plural(head.text) and verb not in ("is", "was"))
        mentions.append(Mention(phrase, start, end, determiner, plural, role, is_name))
    return mentions


def _is_name(token: Token) -> bool:
    return token.tag == "NNP" and not re.fullmatch(r"[A-Z\d]+s?|.*\d.*", token.text)


def _is_passing(token: Token, in_name: bool, role: Role) -> bool:
    if in_name:  # "the botanist Matthias Schleiden"
        return token.tag != "NNP"
    return role is not Role.NAMED and token.tag != "NNP" and token.lower in _PASSING_MODIFIERS
