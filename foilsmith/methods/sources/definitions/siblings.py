"""Ranks a text's terms as distractors for one of them. Whether they are wrong is for the gate to say."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from foilsmith.core.protocols import MASK, Continuer, Filler, Models
from foilsmith.methods.gate.equivalence import contains_the_other, look_like_variants
from foilsmith.methods.gate.relations import are_aliases, is_kind_of, listed_together
from foilsmith.methods.gate.wording import misfit
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.text.english.mentions import LABEL, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import Term, heading_terms
from foilsmith.methods.text.english.words import capitalise, singular, words
from foilsmith.methods.text.index import TextIndex

_MIN_PLAUSIBILITY = 2.2
# Whoever has not learnt a definition is somewhat tempted by any other term that the text defines.
_MIN_PLAUSIBILITY_OF_DEFINED = 1.45
_MIN_LIKENESS, _MIN_NAME_LIKENESS = 0.25, 0.65
_ALIKE = 0.72  # under this likeness, two terms are often not the same sort of thing
_CATEGORY_SHARE = 0.06
_CONTEXT_WORDS, _GUESSES = 30, 60
_RERANKED = 10
_USUAL_GAIN, _GAIN_WEIGHT = 8.0, 0.04  # nats, and plausibility for each


def best_first(scores: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


class SiblingRanker:
    """Finds the terms of the text that a student could take for the key."""

    def __init__(self, index: TextIndex[EnglishSentence], terms: Sequence[Term], models: Models) -> None:
        self._index = index
        self._categories = _categorise(terms, models.filler)
        self._vectors = dict(zip(terms, models.embedder.embed([term.text for term in terms]), strict=True))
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
        """Each in the form that the blank needs, with its plausibility, best first.

        `any_article` also offers terms that need another article than the key's.
        """
        key, scores = slot.term, {}
        for term in self._vectors:
            if self._could_be_sibling(key, term) and (form := _fitting_form(slot, term, any_article)):
                score = self._kinship(key, term) + self._nearness(slot, term)
                floor = (
                    _MIN_PLAUSIBILITY_OF_DEFINED if term.explained and slot.explains else _MIN_PLAUSIBILITY
                )
                if score >= floor and not (
                    contains_the_other(slot.key, form) or misfit(slot.clue, slot.key, form)
                ):
                    scores[form] = score
        return best_first(scores)

    def _could_be_sibling(self, key: Term, term: Term) -> bool:
        if _sort(term) != _sort(key) or self._other_names(key) & self._other_names(term):
            return False
        if self._likeness(key, term) < _MIN_LIKENESS and not (key.explained and term.explained):
            return False
        if key.is_name and (key.head == term.head or self._likeness(key, term) < _MIN_NAME_LIKENESS):
            return False  # no student takes a country for a person
        if self._members[term] >= 2 > self._members[key]:  # "organelle" is likely true of any organelle
            return False
        return not (self._nested(key, term) or self._nested(term, key))

    def _likeness(self, key: Term, term: Term) -> float:
        """The Bhattacharyya coefficient of their categories. Two kinds of one thing are alike anyway."""
        one, other = self._categories[key], self._categories[term]
        shared = math.fsum(math.sqrt(one[label] * other[label]) for label in one.keys() & other.keys())
        return max(shared, _ALIKE * (key.head == term.head))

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
        if self._categories[member].get(kind.key, 0) > _CATEGORY_SHARE:
            return True
        above = self._headings[member]
        return kind.key in above and above.get(member.key, math.inf) > above[kind.key]

    def _measure_kinship(self, key: Term, term: Term) -> float:
        """About 1 for an unrelated term of the chapter, over 2.5 for one that is easily confused.

        Closeness of meaning counts for little, since it favours synonyms as much as siblings. A term that
        the text teaches is both more tempting and less often right than one that it only uses.
        """
        likeness, together = self._likeness(key, term), self._index.naming(key.text, term.text)
        return (
            1.6 * likeness
            - min(0.3, 1.5 * max(0.0, _ALIKE - likeness))
            + 0.3 * float(self._vectors[key] @ self._vectors[term])
            + _same_ending(key.head, term.head)
            + 1.1 * min(term.weight, 0.9)
            + 0.1 * term.explained
            + 0.3 * (key.countable == term.countable)  # a thing or a process
            + 0.3 * (key.best_use.sentence.block.location == term.best_use.sentence.block.location)
            + 0.45 * any(listed_together(key.text, term.text, each.clean) for each in together)
            - 0.35 * (self._heads[term.key] >= 2 > self._heads[key.key])  # "lobe" beside "frontal lobe"
            - 0.1 * abs(len(words(key.key)) - len(words(term.key)))
        )

    def _nearness(self, slot: Slot, term: Term) -> float:
        explained_alike = self._index.similarity(term.best_use.sentence, slot.sentence)
        distance = min(abs(use.sentence.index - slot.sentence.index) for use in term.uses)
        return 0.3 * min(explained_alike, 0.7) + 0.1 * math.exp(-distance / 30)


def _categorise(terms: Sequence[Term], filler: Filler) -> dict[Term, dict[str, float]]:
    """What sort of thing the masked model takes each term for, such as "organelle", with the shares."""

    def probe(term: Term) -> str:
        use = term.best_use
        before = use.sentence.clean[: use.mention.start].split()[-_CONTEXT_WORDS // 2 :]
        after = use.sentence.clean[use.mention.start :].split()[: _CONTEXT_WORDS - len(before)]
        name = term.text if use.mention.plural or term.takes("") else f"the {term.text}"
        context = " ".join(before + after).rstrip(".,;:")
        return f"{context}. {capitalise(name)} and similar {MASK} are studied here."

    categories: dict[Term, dict[str, float]] = {term: defaultdict(float) for term in terms}
    for term, guesses in zip(terms, filler.fill(list(map(probe, terms)), _GUESSES), strict=True):
        for word, probability in guesses.items():
            categories[term][singular(word)] += probability / sum(guesses.values())
    return categories


def _sort(term: Term) -> tuple[bool, ...]:
    numbered = any(character.isdecimal() for character in term.key) and not term.is_acronym
    return term.is_name, term.is_name and " " in term.key, term.is_acronym, term.is_adjective, numbered


def _fitting_form(slot: Slot, term: Term, any_article: bool) -> str | None:
    mention = slot.mention
    # "... a sugar called ____" drops the article of any noun.
    is_label = mention.determiner == LABEL or (
        mention.role is Role.NAMED and not mention.determiner and not slot.term.takes("")
    )
    fits = any_article or is_label or mention.plural or term.takes(mention.determiner)
    return term.form(mention.plural) if fits else None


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
    return best_first(adjusted)
