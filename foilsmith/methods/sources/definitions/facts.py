"""Picks the sentences that explain a term well enough to ask for it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from foilsmith.core.questions import BLANK
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.text.english.mentions import LABEL, Role
from foilsmith.methods.text.english.terms import Term
from foilsmith.methods.text.english.words import roots, words

_STEM_WORDS = range(6, 43)
_MIN_SCORE = 0.3
# A clue with less information fits several answers. A plain claim must say more than a definition.
_DEFINITION_INFORMATION, _CLAIM_INFORMATION = 5.0, 8.5
_ROLE_SCORES = {Role.DEFINED: 1.0, Role.NAMED: 0.95, Role.APPOSED: 0.7, Role.SUBJECT: 0.6}
_OPENING = len("According to the")  # characters within which a term is what its sentence is about

MAYBE = re.compile(r"\b(?:may|might|could|should|seems?|perhaps|probably)\b")
_HEDGED = re.compile(rf"{MAYBE.pattern}|\b(?:appears? to|tends? to|likely|must|will|not|never|no|cannot)\b")
_VAGUE = re.compile(
    r"\b(?:important|essential|crucial|vital|critical|useful|interesting|common|popular|famous|controversial|"
    r"unique|significant|special|familiar|diverse|great|good|difficult|vague|[Ee]xamples?|roles?|"
    r"one of the (?:most|\w+est)|one (?:type|kind|form|way)|(?:well|best)-known)\b"
)
# "X is a difficult concept" has the shape of a definition, and defines nothing.
_OPINION = re.compile(rf" (?:is|are) (?:an? |the )?(?:\w+ly |very )?{_VAGUE.pattern}")
_UNSURE = re.compile(r"\b(?:probably|perhaps|arguably)\b")
_UNSPECIFIC = re.compile(
    r"\b(?:many|various|variety|several|different|vary|varies|differs?|some|can|other)\b"
)
_PERSONAL = re.compile(r"\b(?:your?|yourself|we|us)\b", re.IGNORECASE)
_GENDERED = re.compile(r"\b(?:s?he|his|hers?|him|wife|husband|wom[ae]n|father|mother)\b")


def find_slots(terms: Sequence[Term]) -> list[Slot]:
    """Best first."""
    slots = (Slot(use.sentence, use.mention, term) for term in terms for use in term.uses)
    scored = (replace(slot, score=_score(slot)) for slot in slots if _can_be_asked(slot))
    return sorted((slot for slot in scored if slot.score >= _MIN_SCORE), key=lambda slot: -slot.score)


def _can_be_asked(slot: Slot) -> bool:
    sentence, mention, term = slot.sentence, slot.mention, slot.term
    if mention.role is Role.OTHER or mention.determiner not in ("", "a", "an", "the", LABEL):
        return False
    if len(words(sentence.clean)) not in _STEM_WORDS or not sentence.stands_alone:
        return False
    if term.is_name:  # a "she" in the clue would rule most names out
        return mention.role in (Role.DEFINED, Role.SUBJECT) and not _GENDERED.search(sentence.clean)
    if slot.explains:  # a definition may say "you" of nobody in particular
        return mention.start < _OPENING or not _PERSONAL.search(sentence.clean)
    # A plain claim does not itself show that its subject is a term. "The server" asks which one.
    is_term = term.defined or term.highlighted or term.technical
    points_back = mention.determiner == "the" and term.one_of_many
    is_general = not (sentence.is_past or sentence.extracted or _PERSONAL.search(sentence.clean))
    return is_term and is_general and not points_back


def _score(slot: Slot) -> float:
    """0 for a clue too thin or too unsure to have one answer."""
    vague = _VAGUE.search(slot.clue)
    needed = _DEFINITION_INFORMATION if slot.explains else _CLAIM_INFORMATION
    unsure = not slot.explains and (vague or _HEDGED.search(slot.clue))
    opinion = _OPINION.match(slot.sentence.clean, slot.mention.end) or _UNSURE.search(slot.clue)
    if unsure or opinion or slot.information < (2 * needed if vague else needed):
        return 0.0
    loose = vague or (not slot.explains and _UNSPECIFIC.search(slot.clue))
    return (
        _ROLE_SCORES[slot.mention.role]
        * (0.3 + 0.7 * min(slot.term.weight, 1.1))
        * min(1.0, 0.5 + slot.information / 30)
        * min(1.0, 1.6 - len(words(slot.clue)) / 45)
        * (0.6 if loose else 1.0)
        * (0.5 if len(roots(slot.clue.replace(BLANK, ""))) < 4 else 1.0)
    )
