"""Lifts a sentence out of its paragraph, and tells when it cannot be read without it."""

import re
from collections.abc import Sequence

from foilsmith.methods.text.english.tagging import FINITE, Token
from foilsmith.methods.text.english.words import capitalise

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
_ALSO = re.compile(r"(?<!but)(?<!,) also(?! (?:called|known|referred|termed))")
_RUN_IN_HEADING = re.compile(r"^(?:[•*·▪-]|\d+[.)])\s+")


def tidy(sentence: str) -> str:
    """Drops citations, asides and the words that tie a sentence to the one before."""
    text = _RUN_IN_HEADING.sub("", " ".join(sentence.split()))
    # Brackets that hold a calculation are part of the claim.
    text = _PARENTHESIS.sub(lambda aside: aside[0] if re.search(r"\w ?[+×*^−] ?\w", aside[0]) else "", text)
    opened = _OPENING.sub("", _OPENING.sub("", text))
    text = capitalise(opened) if opened != text else text
    return re.sub(r",(?=[.,;])|(?<=\w\.)\.$", "", _ALSO.sub("", _INTERJECTED.sub("", text)))


_LEANING = re.compile(
    # It points to something outside it.
    r"\b(?:this|these|those(?! (?:that|who|which|of|in|on|with|\w+ed)\b)|such(?! as| that)|here|respectively|"
    r"the (?:former|latter|following|other|rest|remaining|two|three|four|next|last|final|second|third)|"
    r"as well(?! as)|instead(?! of)|earlier|previous|again|then|now|today|recent(?:ly)?|"
    r"(?:is|are) (?:another|other|similar(?! to))|(?:above|below|later|too)(?=[,.]))\b"
    # It refers to the book, or is the author speaking.
    r"|\b(?:(?:figure|fig|table|section)\.? \d+|the (?:figure|table|diagram|graph|video|slide)|chapter"
    r"|illustrat\w+|module|lesson|shown|discuss(?:ed)?|"
    r"mentioned|et al|https?|www|(?-i:I(?= \w+ )(?<![A-Za-z] I)|me|my)|let['’]s|let us)\b"
    r"|\b(?:for example|for instance|suppose|imagine)\b"
    # It goes on from another sentence.
    r"|^(?:it|its|they|their|he|she|his|her|that|there|both|each|either|neither|another|others?|some|"
    r"one(?! of)|later|once|eventually|still|yet|or|so|even|only|not|further|additional|similar|"
    r"a (?:second|third|final|related|similar)|the first|an (?:additional|alternative)|consider|notice)\b"
    # It is not a plain statement.
    r"|\[(?:image|formula|chart|object|template)\b|[?!…=|•]|\. \. \.|:$|^\W",
    re.IGNORECASE,
)


def stands_alone(text: str, tokens: Sequence[Token]) -> bool:
    """For a tidied sentence."""
    paired = text.count("“") == text.count("”") and text.count("(") == text.count(")")
    if not paired or text.count('"') % 2 or _LEANING.search(text):
        return False
    dangling = (_lacks_antecedent(token, tokens[:index]) for index, token in enumerate(tokens))
    return any(token.tag in FINITE for token in tokens) and not any(dangling)


def _lacks_antecedent(token: Token, before: Sequence[Token]) -> bool:
    if token.lower in ("he", "she", "him", "his", "her"):
        return all(each.tag != "NNP" and each.lower not in ("person", "individual") for each in before)
    return token.lower in ("it", "its", "they", "them", "their") and not any(each.is_noun for each in before)
