"""What TFDG needs to know of an English text: its facts, their keywords, and what may replace those."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from foilsmith.core.questions import Kind
from foilsmith.methods.gate.selection import Selection
from foilsmith.methods.gate.wording import echoed_words, gives_key_away
from foilsmith.methods.sources.definitions.batch import DefinitionBatch
from foilsmith.methods.sources.definitions.context import YEAR
from foilsmith.methods.sources.definitions.opposites import opposite
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.sources.drafting.builder import TIERS
from foilsmith.methods.sources.tfdg.steps import shared_heading
from foilsmith.methods.text.english.mentions import LABEL, Mention, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.tagging import FINITE
from foilsmith.methods.text.english.terms import Term
from foilsmith.methods.text.english.words import information, root, roots, singular, verb_lemma, words
from foilsmith.methods.text.index import locate

_MAX_WORDS = 30
_NATURAL_FILLS = 12  # an opposite further down does not read as English there ("higher case")
_MAX_WORDS_FOR_OPPOSITE = 26  # in a longer sentence, one plain word is a detail
_TERM_INFORMATION = 2.1
_FILL_BONUS = 0.2
# What "can increase" can often decrease too.
_LOOSE = re.compile(r"\b(?:can|may|might|some|sometimes|often|many|either|both|or|not|whether|especially)\b")
# A figure, a cause or a consequence still says what the old word did, so the sentence would refute itself.
_EXPLAINS_ITSELF = re.compile(
    r"\d|\b(?:because|so|since|due|thus|thereby|therefore|caus\w+|result\w+|consequent\w*|lead\w* to|"
    r"but|while|whereas|although)\b|, (?:and|which|\w+ing)\b"
)


def _can_replace(batch: DefinitionBatch, slot: Slot, form: str) -> bool:
    """An everyday word ("stream") reads as a slip, and a term that is never explained may be a synonym."""
    term = batch.analysis.term(form)
    if term is None or slot.term is None or information(form) < _TERM_INFORMATION:
        return batch.tier is TIERS[-1]
    if term.is_name or term.defined or batch.tier is TIERS[-1]:
        return True
    return not batch.tier.strict and (term.explained or term.head == slot.term.head)


def _confusable(batch: DefinitionBatch, slot: Slot) -> dict[str, float]:
    """A false statement stands or falls by its one changed word, so only close siblings will do."""
    scores = batch.analysis.siblings(slot, any_article=True)
    return {
        form: score
        for form, score in scores.items()
        if score >= batch.tier.replacement and _can_replace(batch, slot, form)
    }


def _is_swappable(batch: DefinitionBatch, fact: Slot) -> bool:
    """Swapping the subject leaves many claims true ("eukaryotes have DNA"), but few definitions."""
    echoed = echoed_words(fact.key, fact.clue)
    if len(echoed) == len(words(fact.key)) or (fact.key.isupper() and gives_key_away(fact.clue, fact.key)):
        return False
    if (
        batch.tier is not TIERS[-1]
        and fact.term
        and any(root(word) != root(fact.term.head) for word in echoed)
    ):
        return False  # "The halo effect is when a bystander ..." names its own correction
    if batch.tier.strict:
        # A person's view or what happens "during X" is often true of a sibling too; a dated deed is not.
        dated = fact.mention.is_name and fact.score > 0 and bool(YEAR.search(fact.sentence.clean))
        return dated or (fact.mention.role >= Role.NAMED and not (fact.shareable or fact.mention.is_name))
    if fact.mention.is_name:
        return fact.score > 0 and not _LOOSE.search(fact.sentence.clean)
    if fact.mention.role >= Role.APPOSED and not fact.shareable:
        return fact.score > 0 or fact.mention.role >= Role.NAMED
    return batch.tier is TIERS[-1] and fact.score >= 0.4


def _reversible_words(batch: DefinitionBatch, sentence: EnglishSentence) -> list[Slot]:
    said = words(sentence.clean)
    if len(said) > _MAX_WORDS_FOR_OPPOSITE or _LOOSE.search(sentence.clean):
        return []
    if _EXPLAINS_ITSELF.search(sentence.clean) and batch.tier is not TIERS[-1]:
        return []
    terms = [mention for mention in sentence.mentions if batch.analysis.term(mention.text)]
    main_verb = next((token for token in sentence.tokens if token.tag in FINITE), None)
    found = []
    for before, token in pairwise(sentence.tokens):
        other = opposite(token.text, token.tag, verb_lemma(token.text))
        if not other or root(other) in sentence.roots or said.count(token.text) > 1:
            continue
        if token.tag in ("JJR", "RBR") and "than" not in said and before.lower in ("a", "the"):
            continue  # "a higher chance" than what?
        if sentence.clean.startswith((" on ", " of ", " each "), token.end):
            continue  # "independent on"
        in_term = any(mention.start <= token.start < mention.end for mention in terms)
        side_verb = token.tag.startswith("VB") and token.tag != "VB" and token is not main_verb
        # After "and", the tagger takes the verb of "and lower the pH" for an adjective.
        if not (in_term or side_verb or before.lower == "and"):
            found.append(Slot(sentence, Mention(token.text, token.start, token.end)))
    return found


def _fitting_siblings(batch: DefinitionBatch, slot: Slot, term: Term) -> dict[str, float]:
    siblings = batch.reranked(slot, _confusable(batch, slot), batch.tier.replacement)
    # With a word of the old term left in the sentence, only a term that shares it reads naturally.
    echoed = {root(word) for word in echoed_words(slot.key, slot.clue) if root(word) == root(term.head)}
    return {form: score for form, score in siblings.items() if echoed <= roots(form)}


def _in_place_of(batch: DefinitionBatch, subject: Slot, fact: Slot) -> str | None:
    """The subject's term as it would stand in a sibling's definition, if the fact is one."""
    opens = fact.mention.role is Role.DEFINED or (fact.mention.is_name and fact.mention.role is Role.SUBJECT)
    if subject.term is None or not opens or fact.shareable or not _is_swappable(batch, fact):
        return None
    if fact.mention.plural != subject.mention.plural:
        return None
    form = subject.term.form(fact.mention.plural)
    plausibility = batch.analysis.siblings(fact, any_article=True).get(form or "", 0.0)
    return form if plausibility >= batch.tier.distractor else None


class EnglishFacts:
    def __init__(self, batch: DefinitionBatch) -> None:
        self._batch = batch

    @cached_property
    def facts(self) -> list[Slot]:
        best: dict[EnglishSentence, Slot] = {}
        for slot in self._batch.analysis.statements:
            text = slot.sentence.clean
            whole = text.endswith((".", ".”")) and any(token.tag in FINITE for token in slot.sentence.tokens)
            if (
                whole
                and len(words(text)) <= _MAX_WORDS
                and not re.search(r"[:;]|\. Th(?:is|ese) ", slot.clue)
            ):
                best.setdefault(slot.sentence, slot)
        return list(best.values())

    def keywords(self, fact: Slot, subject: Slot | None) -> list[Slot]:
        """About a subject, its own facts are reversed and its siblings' definitions are said of it."""
        batch = self._batch
        if subject is None:
            own = [fact] if _is_swappable(batch, fact) and _confusable(batch, fact) else []
            return own + _reversible_words(batch, fact.sentence)
        if not (subject.term and subject.mention.role in (Role.DEFINED, Role.SUBJECT)):
            return []
        if fact.term is subject.term:
            return _reversible_words(batch, fact.sentence)
        return [fact] if _in_place_of(batch, subject, fact) else []

    def replacements(self, keyword: Slot, fills: Sequence[str], subject: Slot | None) -> list[str]:
        """A fill is used only if it is a term of the text or the keyword's opposite.

        The rest are mostly synonyms and broader words, and the source could not show them to be false.
        """
        batch = self._batch
        if keyword.term is None:
            token = next(token for token in keyword.sentence.tokens if token.start == keyword.mention.start)
            other = opposite(token.text, token.tag, verb_lemma(token.text))
            return [other] if other and other in fills[:_NATURAL_FILLS] else []
        if subject and (form := _in_place_of(batch, subject, keyword)):
            scores = {form: batch.analysis.siblings(keyword, any_article=True)[form]}
            return list(batch.reranked(keyword, scores, batch.tier.distractor))
        siblings, guessed = _fitting_siblings(batch, keyword, keyword.term), set(map(singular, fills))
        return sorted(
            siblings, key=lambda form: -siblings[form] - _FILL_BONUS * (singular(words(form)[0]) in guessed)
        )

    def say(self, keyword: Slot, replacement: str) -> str:
        return keyword.say(replacement, self._batch.analysis.article(replacement, keyword))

    def selection(self, keyword: Slot, replacements: list[str], wanted: int) -> Selection:
        return self._batch.selection(keyword, replacements, wanted, 1, beside_key=False)

    def stem(self, kind: Kind, facts: Sequence[Slot], options: Sequence[str], subject: Slot | None) -> str:
        polarity = "FALSE" if kind is Kind.FALSE_STATEMENT else "true"
        if name := _name(subject) if subject else self._shared_term(facts, options):
            return f"Which of the following statements about {name} is {polarity}?"
        if heading := shared_heading(facts):
            return f"{heading}: which of the following statements is {polarity}?"
        return self._batch.language.wording.stem(kind)

    def _shared_term(self, facts: Sequence[Slot], options: Sequence[str]) -> str | None:
        for term in self._batch.analysis.terms:
            name = term.text if term.takes("") else term.form(in_plural=True)
            specific = term.defined and information(term.key) >= 2.5
            leads = sum(bool(locate(term.text, fact.key)) for fact in facts) > 1
            if name and specific and leads and all(locate(term.text, option) for option in options):
                return name
        return None


def _name(subject: Slot) -> str:
    term, mention = subject.term, subject.mention
    assert term
    if mention.determiner == LABEL:
        return f"“{mention.text}”"
    if mention.determiner in ("a", "an"):
        return term.form(in_plural=True) or f"{mention.determiner} {mention.text}"
    return f"the {mention.text}" if mention.determiner else mention.text
