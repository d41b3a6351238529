"""Ranks a text's terms as distractors for one of them. Whether they are wrong is for the gate to say."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from foilsmith.core.protocols import MASK, Continuer, Embedder, Filler
from foilsmith.methods.gate.equivalence import contains_the_other, look_like_variants
from foilsmith.methods.gate.relations import are_aliases, is_kind_of, listed_together
from foilsmith.methods.gate.wording import misfit
from foilsmith.methods.sources.definitions.categories import Category
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.text.english.mentions import LABEL, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import Term, heading_terms
from foilsmith.methods.text.english.words import is_plural, parts_of_speech, plural, rarity, singular, words
from foilsmith.methods.text.index import TextIndex

MIN_PLAUSIBILITY = 1.8
MIN_LIKENESS = 0.25
_MIN_NAME_LIKENESS = 0.65
_LABEL_SHARE = 0.06
_GUESSES = 15
_MIN_GUESS_RARITY = 1.2
_MAX_GUESS_LABEL_SHARE = 0.02
_DEFINED_ALLOWANCE = 0.6  # any term that the text defines is a fair option for another's definition
_ALIKE = 0.72  # under this, two terms are often not the same sort of thing
_RERANKED = 10
_USUAL_GAIN = 8.0  # nats
_GAIN_WEIGHT = 0.04
_LISTED_BONUS = 0.45
_NEARBY_SENTENCES = 30
_GENDERED = re.compile(r"\b(?:s?he|his|hers?|him|(?:him|her)self|wife|husband|woman|father|mother)\b")


class SiblingRanker:
    """Finds the terms of the text that a student could take for the key."""

    def __init__(
        self,
        index: TextIndex[EnglishSentence],
        terms: Sequence[Term],
        categories: Mapping[Term, Category],
        embedder: Embedder,
    ) -> None:
        self._index = index
        self._categories = categories
        self._vectors = dict(zip(terms, embedder.embed([term.text for term in terms]), strict=True))
        self._headings = {
            term: {
                key: depth
                for depth, heading in enumerate(term.best_use.sentence.block.headings)
                for key in heading_terms(heading)
            }
            for term in terms
        }
        self._heads = Counter(term.head for term in terms if " " in term.key)
        self._members = _count_members(terms)
        self._other_names = cache(self._find_other_names)
        self._kinship = cache(self._measure_kinship)

    def rank(self, slot: Slot, any_article: bool) -> dict[str, float]:
        key = slot.term
        if key is None:
            return {}
        scores = {}
        for term in self._vectors:
            if term is not key and (form := self._fitting_form(slot, key, term, any_article)):
                score = self._kinship(key, term) + self._nearness(slot, term)
                floor = MIN_PLAUSIBILITY - _DEFINED_ALLOWANCE * (
                    term.defined and slot.mention.role >= Role.APPOSED
                )
                if score >= floor and not (
                    contains_the_other(slot.key, form) or misfit(slot.clue, slot.key, form)
                ):
                    scores[form] = score
        return dict(sorted(scores.items(), key=lambda item: -item[1]))

    def _fitting_form(self, slot: Slot, key: Term, term: Term, any_article: bool) -> str | None:
        """The term as it would stand in the blank, if it is the same sort of thing and the grammar allows."""
        mention, is_person = slot.mention, self._categories[key].is_person
        if self._sort(term) != self._sort(key):
            return None
        if self._likeness(key, term) < MIN_LIKENESS and not (key.defined and term.defined):
            return None
        if key.is_name and self._likeness(key, term) < _MIN_NAME_LIKENESS:
            return None  # no student takes a country for a city
        if self._other_names(key) & self._other_names(term):
            return None
        if self._members[term] >= 2 > self._members[key]:  # "organelle" is likely true of any organelle
            return None
        if self._nested(key, term) or self._nested(term, key):
            return None
        if is_person:
            if term.head in words(slot.clue.lower()):
                return None
            if (
                _GENDERED.search(slot.clue)
                and self._categories[term].is_woman != self._categories[key].is_woman
            ):
                return None
            return term.text if (" " in term.key) == (" " in key.key) and term.head != key.head else None
        # "... a sugar called ____" drops the article of any noun.
        bare_label = (
            any_article
            or mention.determiner == LABEL
            or (mention.role is Role.NAMED and not mention.determiner and not key.takes(""))
        )
        return (
            term.form(mention.plural)
            if mention.plural or bare_label or term.takes(mention.determiner)
            else None
        )

    def _sort(self, term: Term) -> tuple[bool, ...]:
        numbered = any(character.isdecimal() for character in term.key) and not term.is_acronym
        return term.is_name, term.is_acronym, term.is_adjective, numbered, self._categories[term].is_person

    def _likeness(self, key: Term, term: Term) -> float:
        """Two people, or two kinds of one thing, are alike whatever the model makes of their names."""
        obvious = key.head == term.head or self._categories[key].is_person
        return max(self._categories[key].likeness(self._categories[term]), _ALIKE * obvious)

    def _find_other_names(self, term: Term) -> frozenset[Term]:
        """With the term itself. Two terms that share a name are one, though no sentence may say so."""
        beside = {mention.key for use in term.uses for mention in use.sentence.mentions}
        return frozenset(
            other
            for other in self._vectors
            if other is term
            or (other.head == term.head and look_like_variants(term.text, other.text))
            or (
                other.key in beside
                and any(are_aliases(term.text, other.text, use.sentence.text) for use in term.uses)
            )
        )

    def _nested(self, member: Term, kind: Term) -> bool:
        """A term explained under another's heading, or taken for a sort of it, is no sibling of it."""
        if self._categories[member].labels.get(kind.key, 0) > _LABEL_SHARE:
            return True
        above = self._headings[member]
        return kind.key in above and above.get(member.key, math.inf) > above[kind.key]

    def _measure_kinship(self, key: Term, term: Term) -> float:
        """About 1 for an unrelated term of the chapter, over 2.5 for one that is easily confused.

        Closeness of meaning counts for little, since it favours synonyms as much as siblings. A term that
        the text teaches is both more tempting and less often right than one that it only uses.
        """
        likeness = self._likeness(key, term)
        score = (
            1.6 * likeness
            - min(0.3, 1.5 * max(0.0, _ALIKE - likeness))
            + 0.3 * float(self._vectors[key] @ self._vectors[term])
            + _same_ending(key.head, term.head)
            + 1.1 * (0.55 if term.is_name else min(term.weight, 0.9))
            + 0.1 * term.explained
            + 0.3 * (key.countable == term.countable)  # a thing or a process
            + 0.3 * (key.best_use.sentence.block.location == term.best_use.sentence.block.location)
            - 0.35 * (self._heads[term.key] >= 2 > self._heads[key.key])  # "lobe" beside "frontal lobe"
            - 0.1 * abs(len(words(key.key)) - len(words(term.key)))
        )
        if score < MIN_PLAUSIBILITY - 0.8:
            return score
        together = self._index.naming(key.text, term.text)
        return score + _LISTED_BONUS * any(listed_together(key.text, term.text, s.clean) for s in together)

    def _nearness(self, slot: Slot, term: Term) -> float:
        vectors = self._index.vectors
        explained_alike = float(vectors[term.best_use.sentence.index] @ vectors[slot.sentence.index])
        distance = min(abs(use.sentence.index - slot.sentence.index) for use in term.uses)
        return 0.3 * min(explained_alike, 0.7) + 0.1 * math.exp(-distance / _NEARBY_SENTENCES)


def _same_ending(one: str, other: str) -> float:
    """Two "-ases" or two "-isms" are often of one family. Two "-ions" seldom are."""
    if one == other:
        return 0.45
    return 0.0 if one[-3:] != other[-3:] else 0.15 if one.endswith(("ion", "ing", "ity")) else 0.3


def _count_members(terms: Sequence[Term]) -> Counter[Term]:
    """How many other terms the text gives as kinds of each."""
    by_key = {term.key: term for term in terms}
    members: Counter[Term] = Counter()
    for member in terms:
        kinds = {
            kind
            for use in member.uses
            for mention in use.sentence.mentions
            for key in (mention.key, mention.key.rpartition(" ")[2])
            if (kind := by_key.get(key))
            and kind is not member
            and is_kind_of(member.text, kind.text, use.sentence.text)
        }
        members.update(kinds)
    return members


def guessed_siblings(
    slots: Sequence[Slot], categories: Mapping[Term, Category], filler: Filler
) -> list[list[str]]:
    """Things that the masked model would list beside each key, for a text too short to have its own."""
    probes = []
    for slot in slots:
        assert slot.term
        labels = categories[slot.term].labels
        label = max(labels, key=lambda label: labels[label])
        article = "the " if slot.mention.determiner == "the" else ""
        key = (slot.term.form(True) if slot.mention.determiner in ("a", "an") else None) or slot.key
        probes.append(
            f"{slot.sentence.clean} This chapter covers {plural(label) or label} "
            f"such as {article}{key} and {article}{MASK}."
        )
    guesses = []
    for slot, fills in zip(slots, filler.fill(probes, _GUESSES), strict=True):
        assert slot.term
        counted = slot.mention.plural or slot.mention.determiner in ("a", "an")
        nouns = [
            word if slot.mention.plural or not counted else singular(word)
            for word in fills
            if word.islower() == slot.key.islower()
            and "NOUN" in parts_of_speech(word)
            and is_plural(word) == counted
            and rarity(word) >= _MIN_GUESS_RARITY
            and categories[slot.term].labels.get(singular(word), 0) < _MAX_GUESS_LABEL_SHARE
        ]
        guesses.append(list(dict.fromkeys(nouns)))
    return guesses


def rerank(key: str, scores: Mapping[str, float], continuer: Continuer) -> dict[str, float]:
    """Adjusts the best few by how much the key makes a language model expect each as its counterpart.

    It tells "runoff and percolation" from "runoff and sunlight", and costs too much to ask of every pair.
    """
    options = list(scores)[:_RERANKED]
    leads = [f"Compare {key} and", "Compare this and"]
    texts = [*leads, *(f"{lead} {option}" for option in options for lead in leads)]
    totals = [score.total for score in continuer.score(texts)] if options else [0.0, 0.0]
    gains = [after_key - alone for after_key, alone in zip(totals[::2], totals[1::2], strict=True)]
    adjusted = {
        option: scores[option] + max(-0.3, min(0.2, _GAIN_WEIGHT * (gain - gains[0] - _USUAL_GAIN)))
        for option, gain in zip(options, gains[1:], strict=True)
    }
    return dict(sorted(adjusted.items(), key=lambda item: -item[1]))
