"""What TFDG needs to know of an English text: its facts, their keywords, and what may replace those."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from foilsmith.core.protocols import Models
from foilsmith.methods.gate.entailment import Distractor
from foilsmith.methods.gate.selection import Selection
from foilsmith.methods.gate.wording import echoed_words
from foilsmith.methods.sources.definitions.analysis import TextAnalysis
from foilsmith.methods.sources.definitions.facts import MAYBE
from foilsmith.methods.sources.definitions.opposites import opposite
from foilsmith.methods.sources.definitions.siblings import rerank
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.sources.drafting.builder import Draft
from foilsmith.methods.text.english.mentions import LABEL
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.tagging import FINITE, Token
from foilsmith.methods.text.english.words import information, root, roots, singular, words

_MAX_WORDS = 30
_MIN_PLAUSIBILITY = 2.7  # a false statement stands or falls by its one changed word
_TERM_INFORMATION = 2.1  # an everyday word, such as "stream", reads as a slip
_NATURAL_FILLS = 12  # an opposite further down does not read as English there ("higher case")
_FILL_BONUS = 0.2
_IRREVERSIBLE = re.compile(
    # What "can increase" can often decrease too.
    r"\b(?:can|some|sometimes|often|many|either|both|or|not|whether|especially)\b"
    # A figure, a cause or a consequence still says what the old word did.
    r"|\d|\b(?:because|so|since|due|thus|thereby|caus\w+|result\w+|lead\w* to|but|while|whereas|although)\b"
    r"|, (?:and|which|\w+ing)\b"
)


class EnglishFacts:
    def __init__(self, analysis: TextAnalysis, models: Models) -> None:
        self._analysis, self._continuer = analysis, models.continuer

    @cached_property
    def facts(self) -> list[Slot]:
        best: dict[EnglishSentence, Slot] = {}
        for slot in self._analysis.slots:
            text = slot.sentence.clean
            plain = text.endswith((".", ".”")) and not (re.search(r"[:;]|\. Th", text) or MAYBE.search(text))
            if plain and slot.term.explained and len(words(text)) <= _MAX_WORDS:
                best.setdefault(slot.sentence, slot)
        return list(best.values())

    def keywords(self, fact: Draft) -> list[Draft]:
        """The term that the fact explains, and its words that have an opposite."""
        assert isinstance(fact, Slot)
        found = [
            Draft(fact.sentence, each, score=0.7 * fact.score) for each in self._reversible(fact.sentence)
        ]
        if closest := max(self._confusable(fact).values(), default=0):  # the closer, the better the question
            found.insert(0, replace(fact, score=fact.score * min(1.0, 0.6 + closest - _MIN_PLAUSIBILITY)))
        return found

    def _confusable(self, fact: Slot) -> dict[str, float]:
        """Swapping the subject leaves many claims true ("eukaryotes have DNA"), but few definitions."""
        # "The halo effect is when a bystander ..." would name its own correction.
        echoed = {root(word) for word in echoed_words(fact.key, fact.clue)}
        if (
            not fact.explains
            or fact.shareable
            or echoed - {root(fact.term.head)}
            or echoed == roots(fact.key)
        ):
            return {}
        return {
            form: score
            for form, score in self._analysis.siblings(fact, fact.takes_any_article).items()
            if score >= _MIN_PLAUSIBILITY and information(form) >= _TERM_INFORMATION and echoed <= roots(form)
            # A term that is never explained may be a synonym.
            if (term := self._analysis.term(form)) and (term.explained or term.head == fact.term.head)
        }

    def _reversible(self, sentence: EnglishSentence) -> list[Token]:
        if _IRREVERSIBLE.search(sentence.clean):
            return []
        terms = [mention for mention in sentence.mentions if self._analysis.term(mention.text)]
        main_verb = next(token for token in sentence.tokens if token.tag in FINITE)
        return [
            token
            for token in sentence.tokens[1:]
            if (other := opposite(token.text, token.tag)) and root(other) not in sentence.roots
            if words(sentence.clean).count(token.text) == 1
            if token is main_verb or token.tag == "VB" or not token.tag.startswith("VB")
            if not any(mention.start <= token.start < mention.end for mention in terms)
        ]

    def replacements(self, keyword: Draft, fills: Sequence[str]) -> list[str]:
        """A fill is used only if it is a term of the text or the keyword's opposite.

        The rest are mostly synonyms and broader words, and the source could not show them to be false.
        """
        if isinstance(token := keyword.mention, Token):
            return [fill for fill in fills[:_NATURAL_FILLS] if fill == opposite(token.text, token.tag)]
        assert isinstance(keyword, Slot)
        scores = rerank(keyword.key, self._confusable(keyword), self._continuer)
        filled = set(map(singular, fills))
        close = [form for form in scores if scores[form] >= _MIN_PLAUSIBILITY]
        return sorted(
            close, key=lambda form: -scores[form] - _FILL_BONUS * (singular(words(form)[0]) in filled)
        )

    def say(self, keyword: Draft, replacement: str) -> str:
        """With the article that the replacement needs."""
        if not isinstance(keyword, Slot):
            return keyword.say(replacement)
        term, mention = self._analysis.term(replacement), keyword.mention
        fixed = not keyword.takes_any_article or mention.plural or mention.determiner == LABEL
        if fixed or not term or term.takes(mention.determiner):
            return keyword.say(replacement)
        return keyword.say(replacement, "" if term.takes("") else "a" if term.one_of_many else "the")

    def selection(self, keyword: Draft, replacements: list[str], wanted: int) -> Selection:
        if isinstance(keyword, Slot):
            return self._analysis.selection(keyword, replacements, wanted, 1, beside_key=False)
        return Selection(
            replacements, lambda option: Distractor(keyword.key, option, keyword.say, keyword.sentence.clean)
        )
