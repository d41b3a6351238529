"""Parts a sentence that makes two claims, so that a question tests one."""

import re

from foilsmith.methods.text.english.standalone import tidy
from foilsmith.methods.text.english.tagging import FINITE, Token, tag
from foilsmith.methods.text.english.words import capitalise, word_set

_JOIN = re.compile(r"[;:] (?!and |or )|, (?:and|whereas|while|but) ")
_SUBORDINATING = word_set("if when while because although though since as once unless whereas after before")
_RELATIVE = word_set("that which who whom whose where when how why whether if because")


def _has_main_clause(tokens: list[Token]) -> bool:
    for index, token in enumerate(tokens):
        if token.lower in _RELATIVE:
            return False
        if token.tag in FINITE:
            return any(earlier.is_noun or earlier.tag == "PRP" for earlier in tokens[:index])
    return False


def split_clauses(sentence: str, names: frozenset[str]) -> list[str]:
    for join in _JOIN.finditer(sentence):
        left, right = sentence[: join.start()], sentence[join.end() :]
        before, after = tag(left + ".", names), tag(right, names)
        if (
            len(before) < (7 if join[0] == ": " else 5)
            or len(after) < 5
            or before[0].lower in _SUBORDINATING
            or ":" in left
        ):
            continue
        # After a comma or "that", "and" may be continuing a list or a reported claim.
        if join[0] == ", and " and re.search(r",|\bthat\b", left):
            continue
        starts_with_subject = (
            after[0].tag in ("DT", "PRP", "JJ") or after[0].is_noun or join[0] in ("; ", ": ")
        )
        if starts_with_subject and _has_main_clause(before) and _has_main_clause(after):
            return [left.removesuffix(".") + ".", *split_clauses(tidy(capitalise(right)), names)]
    return [sentence]
