"""Rewrites a statement as a question whose answer is one of its phrases."""

import re

from foilsmith.methods.text.english.mentions import LABEL, Mention, Role
from foilsmith.methods.text.english.tagging import is_noun_phrase, tag
from foilsmith.methods.text.english.words import ARTICLES, FUNCTION_WORDS, verb_lemma, words

_EQUATES = re.compile(
    r" (?:(?:is|are|can be) (?:\w+ly )?defined as|refers? to|means(?! that)|denotes|describes(?! how)|"
    r"(?:is|are)(?= (?:an?|the|any|our) )) (?P<rest>.+)"
)
_WHEN = re.compile(r" (?:is|occurs|happens|takes place|results|arises) (?P<rest>when .+)")
_CALLED = re.compile(
    r"(?P<thing>.+?),? (?P<verb>is|are) (?:\w+ly |often |sometimes )?(?:called|termed|"
    r"known as|referred to as) (?:(?:an?|the|its|their) )?[“\"]?"
)
_THIS_IS_CALLED = re.compile(
    r"(?P<description>.+\.) (?P<this>Th(?:is|"
    r"ese)(?: \w+){0,3}) (?P<verb>is|are) (?:\w+ ){1,3}(?:(?:an?|the) )?[“\"]?"
)
_WHEN_IT_IS_CALLED = re.compile(r"(?:When|If) ([^,]+?),? it is (?:called|known as|termed) (?:(?:an?|the) )?")
_SECOND_VERB = re.compile(
    r",? (?:and|but) (?:\w+ly )?(?:is|are|has|have|can|does|do|it|they|\w+s (?:to|the|an?|in|on))\b"
)
# "... are the key part of the defence and attack infected cells" makes two claims.
_JOINED = re.compile(r" and (\w+) (?!of )\w")


def _lower_first(text: str, is_name: bool) -> str:
    return text if is_name or not re.match(r"[A-Z][a-z-]* ", text) else text[0].lower() + text[1:]


def _goes_on(predicate: str, mention: Mention) -> bool:
    if re.search(r"\b(?:that|which|who|to)\b", predicate):
        return False
    return any(
        verb_lemma(word) and (verb_lemma(word) == word) == mention.plural and not word.endswith(("ed", "ing"))
        for word in _JOINED.findall(predicate)
    )


def ask(sentence: str, mention: Mention, starts_with_name: bool, is_person: bool) -> str | None:
    """None where no rule gives a sound question."""
    before, after = sentence[: mention.start], sentence[mention.end :].rstrip(".")
    if re.search(r", but |;|, and (?:by|in|its|their|it|they|\w+ (?:is|are|was|were)) ", after):
        return None
    if mention.determiner == LABEL and mention.role is Role.DEFINED:
        return f"Which term{after.removeprefix('”')}?"
    if sentence.endswith((".”", '."')) or (
        re.match(r"[,:;”\"]| or ", after) and mention.role is not Role.APPOSED
    ):
        return None
    if mention.role is Role.NAMED:
        return _ask_for_name(before, after, starts_with_name)
    lead = re.sub(r"\b(?:an?|the) $", "", before, flags=re.IGNORECASE)
    if mention.role is Role.APPOSED and lead in ("In ", "With ", "During "):
        return f"Which term describes the case in which {after[2:]}?"
    if mention.role not in (Role.SUBJECT, Role.DEFINED) or (lead and not lead.endswith(", ")):
        return None
    if lead.endswith("ly, "):
        lead = ""
    after = re.sub(
        r"^ is (?:the|an?) (?:\w+ )?(?:term|name|word) (?:used )?(?:to describe|for|given to) ",
        " refers to ",
        after,
    )
    if is_person:
        question = f"who{after}"
    elif mention.is_name or _SECOND_VERB.search(after) or _goes_on(after, mention):
        question = f"which of the following{after}"
    elif found := _WHEN.fullmatch(after):
        question = f"which of the following occurs {found['rest']}"
    elif (
        (found := _EQUATES.fullmatch(after))
        and not lead
        and not re.match(
            r"the (?:\w+ )?(?:\w+est|most|key|main|principal|primary|only|first|major) ", found["rest"]
        )
    ):
        question = f"which term refers to {found['rest']}"
    else:
        question = f"which of the following{after}"
    return f"{lead}{question}?" if lead else f"{question[0].upper()}{question[1:]}?"


def _ask_for_name(before: str, after: str, starts_with_name: bool) -> str | None:
    if (pointed := _THIS_IS_CALLED.fullmatch(before)) and not words(after):
        return f"{pointed['description']} What {pointed['verb']} {pointed['this'].lower()} called?"
    if (event := _WHEN_IT_IS_CALLED.fullmatch(before)) and not words(after):
        return f"What is it called when {event[1]}?"
    found = _CALLED.fullmatch(before)
    if not found or words(after):
        return None
    if not is_noun_phrase(tag(found["thing"])):
        return None
    first = words(found["thing"])[0].lower()
    whole_subject = (first in ARTICLES or first not in FUNCTION_WORDS) and not re.search(
        r"\b(?:and|it|they|that|which|what)$|^\w+ly,", found["thing"]
    )
    return (
        f"What is the term for {_lower_first(found['thing'], starts_with_name)}?" if whole_subject else None
    )
