"""Picks the sentences worth asking about, and the words in them worth asking for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from foilsmith.methods.sources.definitions.categories import Category
from foilsmith.methods.sources.definitions.context import YEAR, Context
from foilsmith.methods.sources.definitions.slots import UNSPECIFIC, Slot, scored
from foilsmith.methods.text.english.mentions import LABEL, Mention, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import Term
from foilsmith.methods.text.english.words import FUNCTION_WORDS, words

STEM_WORDS = range(6, 43)
MIN_KEY_WEIGHT = 0.33
_CENTRAL_WEIGHT = 0.45
_PARTICULAR = re.compile(r"(?:The|If|As|Because|Although|While|When|To|After|By)\b(?! \w+ of )|.* will ")
_GOES_ON = re.compile(r" [a-z]\b(?=[,.]| (?:is|and) )|(?<=\.[A-Z])\. ")  # "chlorophyll a", "U.S. adults"


class FactFinder:
    def __init__(
        self,
        sentences: Sequence[EnglishSentence],
        terms: Sequence[Term],
        categories: Mapping[Term, Category],
        short: bool,
    ) -> None:
        """A `short` text cannot repeat its terms or spare a plain sentence, so less is asked of both."""
        self._sentences = sentences
        self._terms = {term.key: term for term in categories}
        self._short = short
        self._context = Context(sentences, {term.key: term for term in terms}, categories, short)

    def slots(self) -> list[Slot]:
        """Best first."""
        found = [
            replace(slot, score=slot.score * self._context.ease(sentence))
            for sentence in self._sentences
            if _is_stem_shaped(sentence.clean) and self._context.stands_alone(sentence)
            for slot in self._slots_of(sentence)
        ]
        return sorted(found, key=lambda slot: -slot.score)

    def _slots_of(self, sentence: EnglishSentence) -> list[Slot]:
        used = [
            Slot(sentence, mention, self._terms[mention.key])
            for mention in sentence.mentions
            if mention.key in self._terms
        ]
        central = [slot for slot in used if _weight(slot) >= _CENTRAL_WEIGHT]
        is_event = _is_event(sentence)
        has_subject = any(
            slot.mention.role in (Role.SUBJECT, Role.DEFINED) and _weight(slot) >= MIN_KEY_WEIGHT
            for slot in used
        )
        pinned_down = is_event or has_subject or len(central) > 1
        slots = [
            scored(slot, max(_weight(slot), MIN_KEY_WEIGHT), self._short)
            for slot in used
            if _can_be_blanked(slot)
            and (slot.mention.role is not Role.OTHER or (pinned_down and _completes(slot)))
            and self._is_taught(slot, is_event)
        ]
        if (
            is_event
            and (year := YEAR.search(sentence.clean))
            and len(re.findall(r"\d{4}", sentence.clean)) == 1
        ):
            slots.append(scored(Slot(sentence, Mention(year[0], *year.span())), MIN_KEY_WEIGHT, self._short))
        if not slots and central and central[0].mention in sentence.mentions[:2] and _is_general(sentence):
            # Nothing to ask for, but it can be a true option, or be made false by one of its plain words.
            slots.append(replace(central[0], mention=replace(central[0].mention, role=Role.OTHER)))
        return slots

    def _is_taught(self, slot: Slot, is_event: bool) -> bool:
        term, role = slot.term, slot.mention.role
        assert term
        if term.is_name and (is_event or self._context.is_narrative):
            return True
        if self._short:
            return role > Role.OTHER
        # A plain claim does not itself show that its subject is a term.
        shown = (term.defined or term.highlighted or term.technical) and not term.key.endswith(
            ("ist", "ician")
        )
        return term.weight >= MIN_KEY_WEIGHT and (role > Role.SUBJECT or shown)


def _weight(slot: Slot) -> float:
    return slot.term.weight if slot.term else 0.0


def _is_stem_shaped(text: str) -> bool:
    found = words(text)
    return len(found) in STEM_WORDS and text[0].isalnum() and found[0] not in FUNCTION_WORDS


def _is_event(sentence: EnglishSentence) -> bool:
    """Who did what, where or when."""
    names, dated = sum(mention.is_name for mention in sentence.mentions), bool(YEAR.search(sentence.clean))
    if names >= 2 and dated:
        return True
    return sentence.is_past and names + dated >= 2 and sentence.mentions[0].role is not Role.OTHER


def _is_general(sentence: EnglishSentence) -> bool:
    return not (sentence.is_past or _PARTICULAR.match(sentence.clean) or UNSPECIFIC.search(sentence.clean))


def _can_be_blanked(slot: Slot) -> bool:
    mention = slot.mention
    whole = not _GOES_ON.match(slot.sentence.clean, mention.end)
    if mention.is_name and mention.role is Role.OTHER:  # "in central ____"
        whole &= not any(t.end == mention.start - 1 and t.tag == "JJ" for t in slot.sentence.tokens)
        whole &= not slot.sentence.clean.startswith(("'", "’"), mention.end)
    return whole and not mention.in_list and mention.determiner in ("", "a", "an", "the", LABEL)


def _completes(slot: Slot) -> bool:
    """A blank in the middle of a sentence is a guessing game, unless it asks for a name."""
    term = slot.term
    assert term
    if term.is_name:
        return not slot.sentence.clean[slot.mention.end :].startswith(" of")
    return slot.ends_sentence and term.weight >= _CENTRAL_WEIGHT and (term.defined or term.highlighted)
