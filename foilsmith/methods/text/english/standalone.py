"""Lifts a sentence out of its paragraph, and tells when it cannot be read without it."""

import re
from collections.abc import Sequence

from foilsmith.methods.text.english.tagging import FINITE, Token
from foilsmith.methods.text.english.words import PREPOSITIONS, capitalise, is_plural, singular, word_set

_CONNECTIVES = (
    "however|therefore|thus|hence|moreover|furthermore|in addition|additionally|in fact|indeed|of course|"
    "in contrast|by contrast|on the other hand|on the one hand|conversely|similarly|likewise|finally|lastly|"
    "consequently|as a result|in other words|that is|in short|in summary|specifically|more specifically|"
    "interestingly|importantly|surprisingly|unfortunately|fortunately|nevertheless|nonetheless|in turn|also|"
    "simply put|put simply|simply stated|in essence|essentially|basically|briefly|overall|ultimately|again|"
    "clearly|in the same way|in particular|"
    "alternatively|in comparison|by comparison|not surprisingly|so|though|"
    "as (?:you|we) (?:\\w+ ){0,4}\\w+|as (?:\\w+ )?(?:mentioned|noted|discussed|described|stated)(?: \\w+)?|"
    "as (?:its|the|their) name (?:suggests|implies)"
)
# Inside a sentence, these carry meaning.
_OPENING_ONLY = "first|second|third|fourth|next|together|in contrast to [^,]+|as opposed to [^,]+"
_OPENING = re.compile(
    rf"^(?:(?:{_CONNECTIVES}|{_OPENING_ONLY}),|(?:but|and|yet|thus|therefore),?|"
    r"(?:recall|remember|note|keep in mind) that|the term(?= [\w -]+ (?:refers|describes|means))) ",
    re.IGNORECASE,
)
_INTERJECTED = re.compile(rf", (?:{_CONNECTIVES}|then|too)(?<!that is)(?:,|(?=\.$))")
_PARENTHESIS = re.compile(r"\s+\((?:[^()]|\([^()]*\))*\)(?!\w)|\s*\[[\d,\s–-]+\]|\[citation needed\]")
_TRAILING_EXAMPLE = re.compile(
    r"^((?:\S+ ){7,}?\w+)(?:,|;|—) ?(?:as )?for (?:example|"
    r"instance),? (?:when|following|in|by|as|if|an?|the) .*"
)
_ALSO = re.compile(r"(?<!but)(?<!,) also(?! (?:called|known|referred|termed))")
_RUN_IN_HEADING = re.compile(r"^(?:[•*·▪-]|\d+[.)])\s+")


def tidy(sentence: str) -> str:
    """Drops citations, asides and the words that tie a sentence to the one before."""
    text = _RUN_IN_HEADING.sub("", " ".join(sentence.split()))
    # Brackets that hold a calculation are part of the claim.
    text = _PARENTHESIS.sub(lambda aside: aside[0] if re.search(r"\w ?[+×*^−] ?\w", aside[0]) else "", text)
    text = re.sub(r"^((?:If|When) [^,;]+), this is (called|known as)", r"\1, it is \2", text)
    text = _TRAILING_EXAMPLE.sub(r"\1.", text)
    opened = _OPENING.sub("", _OPENING.sub("", text))
    text = capitalise(opened) if opened != text else text
    return re.sub(r",(?=[.,;])|(?<=\w\.)\.$", "", _ALSO.sub("", _INTERJECTED.sub("", text)))


_LEANING = {
    "it points to something outside it": (
        r"\b(?:this|these|those(?! (?:that|who|which|of|in|on|with|\w+ed)\b)|"
        r"such(?! as| that)|here|the (?:only )?exception|a (?:second|third) (?=\w)\w+|(?:was|"
        r"as) another|preceding|the former|the latter|"
        r"the same(?=[,.])|aforementioned|respectively|the following|"
        r"as follows|as well(?! as)|instead(?! of)|"
        r"earlier|previous(?:ly(?! \w+ed))?|again|(?<!and )(?<!, )then|now|today|"
        r"currently|recent(?:ly)?|so far|thereafter|meanwhile|"
        r"(?:in|at|by|for|of|from|to) that (?:time|point|case|way|reason|year|period|end)|"
        r"the (?:final|other|others|rest|remaining|two|three|four|next|last|resulting|second|third)|"
        r"(?:an? |(?<!that )is )(?:similar|related)(?! to)|(?:is|are) (?:another|other)|"
        r"in other \w+s(?=\.)|and so (?:on|forth)|(?:is|are) (?:much )?(?:more|"
        r"less) (?!.*than|likely)\w+|(?:above|below|later|too|(?<!that are )similar|different|both|"
        r"either)(?=[,.]))\b"
    ),
    "it refers to the book": (
        r"\b(?:(?:the|see|in) (?:figure|table|diagram|picture|photo|video|slide|"
        r"section|graph)|(?:figure|fig|table|section)\.? \d+|"
        r"chapter|illustrat\w+|pictured|textbook|we (?:will|won.t|have seen|saw)|module|lesson|shown|"
        r"discuss(?:ed)?|mentioned|et al|https?://|www)\b"
    ),
    "it is the author speaking": r"\b(?:(?-i:I(?= \w+ )(?<![A-Za-z] I)|me|my)|let['’]s|let us)\b",
    "it is an example or a supposition": r"\b(?:for example|for instance|suppose|imagine|would)\b",
    "it goes on from another sentence": (
        r"^(?:(?:it|its|they|their|he|she|his|her|that|there|both|each|either|neither|another|others?|some|"
        r"one(?! of)|later|once|afterwards?|eventually|soon|still|yet|or|so|even|only|not|further|"
        r"additional|similar|subsequent\w*|initially|a (?:second|third|fourth|final|related|similar|further)|"
        r"the (?:first|final|fourth)|an (?:additional|alternative)|think|consider|look|see|notice|try)\b)"
    ),
    "it speaks of someone unnamed": r"^(?:\w+ ){2,3}(?:him\b|her(?= (?:with|to|in|from|and|as|at) |[,.]))",
    "it is not a plain statement": r"\[(?:image|formula|chart|object|template)\b|"
    r"[?!…=|•]|\. \. \.|:$|^[\"“‘'(]",
}
_LEANING_PATTERNS = {reason: re.compile(pattern, re.IGNORECASE) for reason, pattern in _LEANING.items()}
# After "the", and with nothing to say which one, these only make sense to someone who read what came before.
_POINTING_NOUNS = word_set("""
    statement process result study experiment participant subject researcher author group case situation
    problem idea term word name theory model method technique approach effect difference change reaction
    system structure stage phase step event test task question answer example issue condition disease
    disorder goal purpose reason finding data area region site project program plan act law treaty war battle
    city town company team game show series building museum school university church king man woman boy girl
    child baby student dog rat cat animal plant species molecule compound substance material product solution
    mixture complex protein enzyme gene tube layer cycle pathway mechanism concept phenomenon pattern behavior
    response trait organ device machine report book article period number value amount list message work
    patient client therapist family population organism particle object item sample chain bond energy
""")
_SINGULAR_PRONOUNS = word_set("it its")
_PLURAL_PRONOUNS = word_set("they them their")
_PERSONAL_PRONOUNS = word_set("he she him his her")


def why_dependent(text: str, tokens: Sequence[Token]) -> str | None:
    """The reason why a tidied sentence cannot stand alone, or None if it can."""
    for reason, pattern in _LEANING_PATTERNS.items():
        if pattern.search(text):
            return reason
    if text.count("“") != text.count("”") or text.count('"') % 2 or text.count("(") != text.count(")"):
        return "it is part of a longer quotation"
    if not any(token.tag in FINITE for token in tokens):
        return "it is not a full sentence"
    for index, token in enumerate(tokens):
        if _lacks_antecedent(token, tokens[:index]):
            return f"nothing says what “{token.text}” refers to"
        if _points_back(tokens, index) or _follows_that(tokens, index):
            return f"nothing says which {token.lower} is meant"
    return None


def _lacks_antecedent(token: Token, before: Sequence[Token]) -> bool:
    if token.lower == "you":
        return False
    if len(before) > 1 and before[-1].text == "," and before[0].lower in PREPOSITIONS and token.tag == "PRP":
        return all(earlier.tag not in FINITE for earlier in before)  # "With bias, it comes from ..."
    if len(before) > 1 and before[-1].lower == "of" and token.lower in ("its", "their"):
        before = before[:-2]  # "the demands of their habitat" are not the demands' own
    nouns = [earlier for earlier in before if earlier.is_noun or earlier.tag == "VBG"]
    if token.lower == "it" and before and before[0].lower in ("if", "when"):
        return len(before) < 5  # "When species diverge, it is called ..." refers to the whole clause
    if token.lower in _SINGULAR_PRONOUNS:
        return all(is_plural(noun.text) for noun in nouns)
    if token.lower in _PLURAL_PRONOUNS:
        people = ("person", "individual", "someone", "people", "and")
        return not any(is_plural(noun.text) for noun in nouns) and all(t.lower not in people for t in before)
    if token.lower in _PERSONAL_PRONOUNS:
        return all(noun.tag != "NNP" and noun.lower not in ("person", "individual") for noun in nouns)
    return False


def _points_back(tokens: Sequence[Token], index: int) -> bool:
    token = tokens[index]
    if index != 1 or tokens[index - 1].lower != "the" or singular(token.text) not in _POINTING_NOUNS:
        return False
    after = tokens[index + 1] if index + 1 < len(tokens) else Token(".", 0, ".")
    specified = after.lower in (
        "of",
        "that",
        "which",
        "who",
        "by",
        "in",
        "whereby",
        "through",
        "between",
        "for",
        "at",
    )
    return not (specified or after.is_noun or after.tag in ("VBN", "VBG", "JJ") or after.text in '“"')


def _follows_that(tokens: Sequence[Token], index: int) -> bool:
    """True of the noun in "the release of that energy", unless the sentence has already named it."""
    noun = tokens[index]
    start = next((i for i in range(index - 1, 0, -1) if not tokens[i].is_content), None)
    if not noun.is_noun or start is None or tokens[start].lower != "that":
        return False
    if any(earlier.lower == noun.lower for earlier in tokens[:start]) or (
        tokens[index + 1 : index + 2] and tokens[index + 1].is_noun
    ):
        return False
    before = tokens[start - 1]
    ends = start + 1 == index == len(tokens) - 2 and before.tag.startswith("VB")
    return ends or before.lower in PREPOSITIONS - {"in", "except"}
