"""Rewrites a statement as a question whose answer is one of its terms."""

import re

from foilsmith.methods.text.english.mentions import LABEL, Mention, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.tagging import is_noun_phrase, tag
from foilsmith.methods.text.english.words import ARTICLES, FUNCTION_WORDS, capitalise, words

_EQUATES = re.compile(
    r" (?:(?:is|are|can be) (?:\w+ly )?defined as|refers? to|means(?! that)|denotes|describes(?! how)|"
    r"(?:is|are)(?= (?:an?|the|any|our) ))"
    # "The largest bone" describes a thing, and is not what its name means.
    r" (?!the (?:\w+ )?(?:\w+est|most|key|main|principal|primary|only|first|major) )(?P<rest>.+)"
)
_CALLED = re.compile(
    r"(?P<thing>.+?),? (?:is|are) (?:\w+ly |often |sometimes )?(?:called|termed|known as|referred to as) "
    r"(?:(?:an?|the|its|their) )?[“\"]?"
)
_THIS_IS_CALLED = re.compile(
    r"(?P<description>.+\.) (?P<this>Th(?:is|ese)(?: \w+){0,3}) (?P<verb>is|are) (?:\w+ ){1,3}"
    r"(?:(?:an?|the) )?[“\"]?"
)
_SECOND_CLAUSE = re.compile(r", but |;|, and (?:by|in|its|their|it|they|\w+ (?:is|are|was|were)) ")
_SECOND_VERB = re.compile(
    r",? (?:and|but) (?:\w+ly )?(?:is|are|has|have|can|does|do|it|they|\w+s (?:to|the|an?|in|on))\b"
)


def ask(sentence: EnglishSentence, mention: Mention) -> str | None:
    """None where no rule gives a sound question."""
    before, after = sentence.clean[: mention.start], sentence.clean[mention.end :].rstrip(".")
    if mention.role is Role.NAMED:
        return None if words(after) else _ask_for_name(before, sentence.tokens[0].tag == "NNP")
    if mention.determiner == LABEL:
        return f"Which term{after.removeprefix('”')}?"
    lead = re.sub(r"\b(?:an?|the) $", "", before, flags=re.IGNORECASE)
    is_subject = mention.role is not Role.APPOSED and (not lead or lead.endswith(", "))
    if not is_subject or _SECOND_CLAUSE.search(after) or re.match(r"[,:”\"]| or |.*[”\"]$", after):
        return None
    lead = "" if lead.endswith("ly, ") else lead
    if (found := _EQUATES.fullmatch(after)) and not (lead or mention.is_name or _SECOND_VERB.search(after)):
        return f"Which term refers to {found['rest']}?"
    return capitalise(f"{lead}which of the following{after}?")


def _ask_for_name(before: str, starts_with_name: bool) -> str | None:
    if pointed := _THIS_IS_CALLED.fullmatch(before):
        return f"{pointed['description']} What {pointed['verb']} {pointed['this'].lower()} called?"
    if not (found := _CALLED.fullmatch(before)) or not is_noun_phrase(tag(thing := found["thing"])):
        return None
    opens_clause = words(thing)[0].lower() in FUNCTION_WORDS - ARTICLES
    if opens_clause or re.search(r"\b(?:and|it|they|that|which|what)$|^\w+ly,", thing):
        return None
    return f"What is the term for {thing if starts_with_name else thing[0].lower() + thing[1:]}?"
