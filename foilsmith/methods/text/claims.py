"""Turns a stem and one of its options into the claim that choosing the option makes."""

import re

from foilsmith.core.answering import Choice
from foilsmith.core.questions import STATEMENT_KINDS, Kind, Question
from foilsmith.methods.text.english.tagging import FINITE, tag
from foilsmith.methods.text.english.words import capitalise, words
from foilsmith.methods.text.polarity import compares_statements

_BLANK = re.compile(r"_{2,}|(?<!\S)_(?!\w)|[(（]\s*[)）]")
_ASKS_FOR_TRUTH = re.compile(r"\b(?:statements?|true|correct|accurate)\b", re.IGNORECASE)
_WH_PHRASE = re.compile(
    r"(?:^|(?<=[,.:] ))(?:which|what|who)\b(?: one)?(?: of (?:the following|these))?", re.IGNORECASE
)


def as_statement(question: Question, option: str, language: str = "en") -> str:
    stem = question.stem.strip()
    if language != "en":
        if question.kind in STATEMENT_KINDS or compares_statements(Choice(stem, tuple(question.options))):
            return option
        return _BLANK.sub(lambda _: option, stem) if len(_BLANK.findall(stem)) == 1 else f"{stem} {option}"
    if question.kind is Kind.TRUE_STATEMENT or (_ASKS_FOR_TRUTH.search(stem) and len(words(option)) > 3):
        return option
    blanks = len(_BLANK.findall(stem))
    if blanks:
        parts = re.split(r" ?[;,] ", option) if blanks > 1 else [option.rstrip(".")]
        if len(parts) == blanks:
            return capitalise(_BLANK.sub(lambda _: parts.pop(0), stem))
    elif not stem.endswith("?"):
        return f"{stem.rstrip(':.… ')} {option.rstrip('.')}."
    elif found := _WH_PHRASE.search(stem):
        rest = stem[found.end() : -1]
        verb = next((token for token in tag(f"the{rest}.") if token.tag in FINITE), None)
        # "Which gas do plants take in?" asks for the object, which has no fixed place in the statement.
        if verb and verb.lower not in ("do", "does", "did"):
            return capitalise(f"{stem[: found.start()]}{option.rstrip('.')} {rest[verb.start - 3 :]}.")
    return f"{stem} {capitalise(option).rstrip('.')}."
