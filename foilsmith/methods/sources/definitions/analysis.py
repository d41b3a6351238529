"""What is worked out about a text once: its terms, its facts, and what the gate is told of each option."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from foilsmith.core.documents import Document
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag
from foilsmith.methods.gate.entailment import OVERLAP, VOUCHED_OVERLAP, Distractor
from foilsmith.methods.gate.relations import are_aliases
from foilsmith.methods.gate.selection import Selection
from foilsmith.methods.gate.wording import misfit
from foilsmith.methods.sources.definitions.facts import find_slots
from foilsmith.methods.sources.definitions.siblings import SiblingRanker
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.text.english.mentions import Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import Term, Use, find_terms
from foilsmith.methods.text.english.words import phrase_key, roots
from foilsmith.methods.text.index import TextIndex, split_once

_MIN_TERM_WEIGHT = 0.13
# Lighter terms are mostly passing nouns that a sentence happens to describe. A short text repeats no term.
_MIN_KEY_WEIGHT, _MIN_KEY_WEIGHT_IF_SHORT = 0.5, 0.33
_SHORT_TEXT = 60  # sentences
# The masked model's look at each term is the costliest step of the analysis, so the tail is left out.
_TERMS_ALWAYS, _SENTENCES_PER_TERM = 120, 6
# How far the key's sentence must contradict an option, where less than the gate's default will do.
_REFUTED_BETWEEN_DEFINITIONS, _REFUTED_WHEN_TOLD_APART = 0.65, 0.05
_FULL_DEFINITION = 11  # information; "a cell with a large nucleus" has less, and may fit a sibling
_ALIKE = 0.66  # similarity
_SHARED_WORDS, _STRAY_WORDS = 0.33, 0.2  # shares of a clue


class TextAnalysis:
    def __init__(self, documents: Sequence[Document], models: Models) -> None:
        sentences = [each for each in split_once(tuple(documents), "en") if isinstance(each, EnglishSentence)]
        self.index = TextIndex(sentences, "en", models.embedder)
        self.terms = [
            term for term in find_terms(sentences) if term.established and term.weight >= _MIN_TERM_WEIGHT
        ][: _TERMS_ALWAYS + len(sentences) // _SENTENCES_PER_TERM]
        self._by_key = {term.key: term for term in self.terms}
        least = _MIN_KEY_WEIGHT if len(sentences) > _SHORT_TEXT else _MIN_KEY_WEIGHT_IF_SHORT
        self.slots = find_slots([term for term in self.terms if term.weight >= least])
        self.siblings = cache(SiblingRanker(self.index, self.terms, models).rank)

    def term(self, phrase: str) -> Term | None:
        return self._by_key.get(phrase_key(phrase))

    def selection(
        self, slot: Slot, candidates: list[str], wanted: int, needed: int, beside_key: bool
    ) -> Selection:
        """`beside_key` is false for a statement, which has no better answer to be compared with."""
        describe = partial(self._distractor, slot, beside_key)
        return Selection(candidates, describe, partial(self._misfit, slot), wanted, needed)

    def _misfit(self, slot: Slot, option: str, others: Sequence[str]) -> Flag | None:
        for other in others:
            if any(are_aliases(option, other, each.text) for each in self.index.naming(option, other)):
                return Flag(rule="repeated-option", option=option, message=f"“{option}” is “{other}” again.")
        return misfit(slot.clue, slot.key, option, others)

    def _distractor(self, slot: Slot, beside_key: bool, option: str) -> Distractor:
        term = self.term(option)
        overlap = 0.0 if slot.term.is_name else VOUCHED_OVERLAP if term else OVERLAP
        case = Distractor(slot.key, option, slot.say, slot.sentence.clean, max_overlap=overlap)
        if term and (described := self._description(term, slot)):
            case = replace(case, description=described.clean, described_alike=self._alike(slot, described))
        if slot.shareable or not beside_key:
            return replace(case, refutation=math.inf)  # only its own description can rule it out
        if term and term.explained and slot.term.explained and self._told_apart(slot, option):
            return replace(case, refutation=_REFUTED_WHEN_TOLD_APART)
        if term and term.defined and slot.explains and slot.information >= _FULL_DEFINITION:
            return replace(case, refutation=_REFUTED_BETWEEN_DEFINITIONS)
        return case

    def _description(self, term: Term, slot: Slot) -> EnglishSentence | None:
        """The sentence that best says what the term is."""
        uses = [
            use for use in term.uses if use.mention.role > Role.OTHER and use.sentence is not slot.sentence
        ]

        def aptness(use: Use) -> float:
            return self.index.similarity(use.sentence, slot.sentence) + 0.15 * min(
                use.mention.role, Role.NAMED
            )

        return max(uses, key=aptness).sentence if uses else None

    def _alike(self, slot: Slot, described: EnglishSentence) -> bool:
        """Whether the option's description says much of what the clue does, in meaning or in its words."""
        return (
            self.index.similarity(described, slot.sentence) >= _ALIKE
            or self.index.share(slot.sentence.roots - roots(slot.key), [described]) >= _SHARED_WORDS
        )

    def _told_apart(self, slot: Slot, option: str) -> bool:
        """The text says hardly any of the clue wherever it speaks of the option."""
        clue = slot.sentence.roots - roots(slot.key) - roots(option)
        return self.index.share(clue, self.index.naming(option)) < _STRAY_WORDS
