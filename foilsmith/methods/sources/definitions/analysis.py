"""Everything that is worked out about a text once, before any question is asked of it."""

from collections.abc import Sequence

from foilsmith.core.documents import Document
from foilsmith.core.protocols import Models
from foilsmith.methods.sources.definitions.categories import categorise
from foilsmith.methods.sources.definitions.facts import FactFinder
from foilsmith.methods.sources.definitions.siblings import SiblingRanker, guessed_siblings
from foilsmith.methods.sources.definitions.slots import Slot, is_plain_claim
from foilsmith.methods.text.english.mentions import LABEL, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import Term, Use, find_terms
from foilsmith.methods.text.english.words import phrase_key
from foilsmith.methods.text.index import TextIndex, split_once

MIN_TERM_WEIGHT = 0.13
# The model's look at each term is the costliest step of the analysis, so the tail is left out.
_TERMS_ALWAYS = 120
_SENTENCES_PER_TERM = 6
_GUESS_PLAUSIBILITY = 2.0
_FEW_DEFINITIONS = 12
_FEW_TERMS = 50
_SHORT_TEXT = 60  # sentences


class TextAnalysis:
    def __init__(self, documents: Sequence[Document], models: Models) -> None:
        sentences = [each for each in split_once(tuple(documents), "en") if isinstance(each, EnglishSentence)]
        self.index = TextIndex(sentences, "en", models.embedder)
        every_term = find_terms(sentences)
        # A short text has few established terms, and its other technical nouns then serve as distractors.
        taught = sorted(
            (term for term in every_term if term.weight >= MIN_TERM_WEIGHT or term.is_name),
            key=lambda term: not term.established,
        )
        established = sum(term.established for term in taught)
        self.terms = taught[: max(established, _FEW_TERMS)][
            : _TERMS_ALWAYS + len(sentences) // _SENTENCES_PER_TERM
        ]
        self._by_key = {term.key: term for term in self.terms}
        self.categories = categorise(self.terms, models.filler)
        short = len(sentences) <= _SHORT_TEXT
        found = FactFinder(sentences, every_term, self.categories, short).slots()
        self.slots = [slot for slot in found if slot.score > 0]
        # A sentence too thin for a stem can still be a true option.
        self.statements = [slot for slot in found if is_plain_claim(slot)]
        self._ranker = SiblingRanker(self.index, self.terms, self.categories, models.embedder)
        self._siblings: dict[tuple[Slot, bool], dict[str, float]] = {}
        self._guesses: dict[Slot, dict[str, float]] = {}
        if short or sum(term.defined for term in self.terms) < _FEW_DEFINITIONS:
            # A text with terms enough is held to its own, which it can show to be wrong.
            keyed = [
                slot
                for slot in self.slots
                if slot.term
                and not (slot.term.is_name or slot.term.is_acronym)
                and (short or slot.mention.role >= Role.NAMED)
            ]
            for slot, guesses in zip(
                keyed, guessed_siblings(keyed, self.categories, models.filler), strict=True
            ):
                self._guesses[slot] = {
                    guess: _GUESS_PLAUSIBILITY - 0.01 * rank for rank, guess in enumerate(guesses)
                }

    def term(self, phrase: str) -> Term | None:
        return self._by_key.get(phrase_key(phrase))

    def siblings(self, slot: Slot, any_article: bool = False) -> dict[str, float]:
        """What could stand in the slot, with its plausibility, best first.

        `any_article` also offers terms that need another article than the key's, where the sentence allows.
        """
        asked = slot, any_article and slot.takes_any_article
        if asked not in self._siblings:
            self._siblings[asked] = self._ranker.rank(*asked)
        if slot not in self._guesses:
            return self._siblings[asked]
        return dict(sorted((self._guesses[slot] | self._siblings[asked]).items(), key=lambda item: -item[1]))

    def article(self, option: str, slot: Slot) -> str | None:
        """The article that the option needs in the slot, if that is not the key's."""
        term, mention = self.term(option), slot.mention
        if (
            not (term and slot.takes_any_article)
            or term.is_name
            or mention.plural
            or mention.determiner == LABEL
        ):
            return None
        if term.takes(mention.determiner):
            return None
        return "" if term.takes("") else "a" if term.one_of_many else "the"

    def description(self, option: str, slot: Slot) -> EnglishSentence | None:
        """The sentence that best says what a term of the text is."""
        term = self.term(option) if slot.term else None
        uses = [
            use
            for use in (term.uses if term else ())
            if use.mention.role is not Role.OTHER and use.sentence is not slot.sentence
        ]
        vectors = self.index.vectors

        def aptness(use: Use) -> float:
            similarity = float(vectors[use.sentence.index] @ vectors[slot.sentence.index])
            return similarity + 0.15 * min(use.mention.role, Role.NAMED)

        return max(uses, key=aptness).sentence if uses else None
