"""Makes a true sentence false: keyword extraction, elongation, mask filling and verification."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from foilsmith.core.protocols import MASK
from foilsmith.core.questions import BLANK, Kind
from foilsmith.methods.bench import BARS
from foilsmith.methods.context import YEAR
from foilsmith.methods.english.mentions import Mention, Role
from foilsmith.methods.english.opposites import opposite
from foilsmith.methods.english.tagging import FINITE
from foilsmith.methods.english.words import information, root, roots, singular, verb_lemma, words
from foilsmith.methods.gate.judge import Hearing
from foilsmith.methods.gate.wording import echoed_words, gives_key_away
from foilsmith.methods.sentences import Sentence
from foilsmith.methods.slots import Slot
from foilsmith.methods.terms import Term
from foilsmith.methods.workshop import Workshop

_SHORT_SENTENCE = 16  # words; longer ones give the filler context enough
_CONTINUATION_TOKENS = 14
_FILLS = 60
_NATURAL_FILLS = 12  # an opposite further down does not read as English there ("higher case")
_MAX_WORDS_FOR_OPPOSITE = 26  # in a longer sentence, one plain word is a detail
_TERM_INFORMATION = 2.1
_FILL_BONUS = 0.2
_CANDIDATES = 4
# What "can increase" can often decrease too.
_LOOSE = re.compile(r"\b(?:can|may|might|some|sometimes|often|many|either|both|or|not|whether|especially)\b")
# A figure, a cause or a consequence still says what the old word did, so the sentence would refute itself.
_EXPLAINS_ITSELF = re.compile(
    r"\d|\b(?:because|so|since|due|thus|thereby|therefore|caus\w+|result\w+|consequent\w*|lead\w* to|"
    r"but|while|whereas|although)\b|, (?:and|which|\w+ing)\b"
)


@dataclass(frozen=True)
class Falsehood:
    slot: Slot
    replacement: str
    text: str


def _falsehood(shop: Workshop, slot: Slot, replacement: str) -> Falsehood:
    return Falsehood(slot, replacement, slot.say(replacement, shop.material.article(replacement, slot)))


def _can_replace(shop: Workshop, slot: Slot, form: str) -> bool:
    """An everyday word ("stream") reads as a slip, and a term that is never explained may be a synonym."""
    term = shop.material.term(form)
    if term is None or slot.term is None or information(form) < _TERM_INFORMATION:
        return shop.bar is BARS[-1]
    if term.is_name or term.defined or shop.bar is BARS[-1]:
        return True
    return not shop.bar.strict and (term.explained or term.head == slot.term.head)


def _confusable(shop: Workshop, slot: Slot) -> dict[str, float]:
    """A false statement stands or falls by its one changed word, so only close siblings will do."""
    scores = shop.material.siblings(slot, any_article=True)
    return {
        form: score
        for form, score in scores.items()
        if score >= shop.bar.replacement and _can_replace(shop, slot, form)
    }


def _is_swappable(shop: Workshop, fact: Slot) -> bool:
    """Swapping the subject leaves many claims true ("eukaryotes have DNA"), but few definitions."""
    echoed = echoed_words(fact.key, fact.clue)
    if len(echoed) == len(words(fact.key)) or (fact.key.isupper() and gives_key_away(fact.clue, fact.key)):
        return False
    if shop.bar is not BARS[-1] and fact.term and any(root(word) != root(fact.term.head) for word in echoed):
        return False  # "The halo effect is when a bystander ..." names its own correction
    if shop.bar.strict:
        # A person's view or what happens "during X" is often true of a sibling too; a dated deed is not.
        dated = fact.mention.is_name and fact.score > 0 and bool(YEAR.search(fact.sentence.clean))
        return dated or (fact.mention.role >= Role.NAMED and not (fact.shareable or fact.mention.is_name))
    if fact.mention.is_name:
        return fact.score > 0 and not _LOOSE.search(fact.sentence.clean)
    if fact.mention.role >= Role.APPOSED and not fact.shareable:
        return fact.score > 0 or fact.mention.role >= Role.NAMED
    return shop.bar is BARS[-1] and fact.score >= 0.4


def keywords(shop: Workshop, fact: Slot) -> list[Slot]:
    """The words of the fact's sentence whose replacement would change the claim itself."""
    own = [fact] if _is_swappable(shop, fact) and _confusable(shop, fact) else []
    return own + _reversible_words(shop, fact.sentence)


def _reversible_words(shop: Workshop, sentence: Sentence) -> list[Slot]:
    said = words(sentence.clean)
    if len(said) > _MAX_WORDS_FOR_OPPOSITE or _LOOSE.search(sentence.clean):
        return []
    if _EXPLAINS_ITSELF.search(sentence.clean) and shop.bar is not BARS[-1]:
        return []
    terms = [mention for mention in sentence.mentions if shop.material.term(mention.text)]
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


def _masked(slot: Slot) -> str:
    """Of "semantic memory" only "semantic" goes: the filler writes one word."""
    rest = slot.key.partition(" ")[2]
    return slot.clue.replace(BLANK, f"{MASK} {rest}".strip())


def _continuations(shop: Workshop, slots: Sequence[Slot]) -> dict[str, str]:
    texts = list(
        dict.fromkeys(s.sentence.clean for s in slots if len(words(s.sentence.clean)) <= _SHORT_SENTENCE)
    )
    if not shop.request.elongate:
        return {}
    return dict(zip(texts, shop.models.continuer.extend(texts, _CONTINUATION_TOKENS), strict=True))


def _fitting_siblings(shop: Workshop, slot: Slot, term: Term) -> dict[str, float]:
    siblings = shop.reranked(slot, _confusable(shop, slot), shop.bar.replacement)
    # With a word of the old term left in the sentence, only a term that shares it reads naturally.
    echoed = {root(word) for word in echoed_words(slot.key, slot.clue) if root(word) == root(term.head)}
    return {form: score for form, score in siblings.items() if echoed <= roots(form)}


def _replacements(slot: Slot, siblings: dict[str, float], fills: dict[str, float]) -> list[str]:
    """A fill is used only if it is a term of the text or the keyword's opposite.

    The rest are mostly synonyms and broader words, and the source could not show them to be false.
    """
    guessed = {singular(word) for word in fills}
    if slot.term is None:
        token = next(token for token in slot.sentence.tokens if token.start == slot.mention.start)
        other = opposite(token.text, token.tag, verb_lemma(token.text))
        return [other] if other and other in list(fills)[:_NATURAL_FILLS] else []
    return sorted(
        siblings, key=lambda form: -siblings[form] - _FILL_BONUS * (singular(words(form)[0]) in guessed)
    )


def _verify(
    shop: Workshop,
    kind: Kind,
    proposals: Sequence[tuple[Slot, Slot, list[str]]],
    wanted: int,
    beyond_doubt: bool,
) -> dict[Slot, list[Falsehood]]:
    """Takes (fact, keyword, replacements), and gives each fact's falsehoods that are new and false."""
    hearings = []
    for _, slot, options in proposals:
        new = [option for option in options if not shop.coverage.options[_falsehood(shop, slot, option).text]]
        hearings.append(Hearing(slot, new[:_CANDIDATES], wanted, beyond_doubt))
    if shop.request.verify:
        shop.gate.hear(hearings)
    else:
        hearings = [replace(hearing, passed=hearing.candidates[:wanted]) for hearing in hearings]
    found: dict[Slot, list[Falsehood]] = defaultdict(list)
    for (fact, slot, _), hearing in zip(proposals, hearings, strict=True):
        shop.reject(kind, slot, *hearing.flags)
        found[fact] += [_falsehood(shop, slot, option) for option in hearing.passed]
    return found


def _propose(shop: Workshop, slots: Sequence[tuple[Slot, Slot]]) -> list[tuple[Slot, Slot, list[str]]]:
    siblings = {slot: _fitting_siblings(shop, slot, slot.term) for _, slot in slots if slot.term}
    settled = _settled(shop, siblings)
    asked = [slot for _, slot in slots if slot not in settled]
    continuations = _continuations(shop, asked)
    prompts = [_masked(slot) + continuations.get(slot.sentence.clean, "") for slot in asked]
    fills = dict(zip(asked, shop.models.filler.fill(prompts, _FILLS), strict=True))
    return [
        (fact, slot, _replacements(slot, siblings.get(slot, {}), fills.get(slot, {}))) for fact, slot in slots
    ]


def _settled(shop: Workshop, siblings: dict[Slot, dict[str, float]]) -> set[Slot]:
    """Where the filler, which only reorders siblings, can change nothing.

    They lie too far apart, or under two pass the gate. Its verdicts are remembered for the true hearing.
    """
    settled = {
        slot
        for slot, scores in siblings.items()
        if all(higher - lower > _FILL_BONUS for lower, higher in pairwise(sorted(scores.values())))
    }
    rehearsals = [
        Hearing(slot, list(scores), wanted=2, beyond_doubt=shop.bar.strict)
        for slot, scores in siblings.items()
        if slot not in settled and len(scores) <= _CANDIDATES and shop.request.verify
    ]
    shop.gate.hear(rehearsals)
    return settled | {hearing.slot for hearing in rehearsals if len(hearing.passed) < 2}


def falsify(shop: Workshop, kind: Kind, facts: Sequence[Slot]) -> dict[Slot, list[Falsehood]]:
    proposals = _propose(shop, [(fact, slot) for fact in facts for slot in keywords(shop, fact)])
    # A statement has no "best answer" to fall back on: if it happens to be true, the question is broken.
    return _verify(shop, kind, proposals, wanted=2, beyond_doubt=shop.bar.strict)


def _in_place_of(shop: Workshop, subject: Slot, fact: Slot) -> str | None:
    """The subject's term as it would stand in a sibling's definition, if the fact is one."""
    opens = fact.mention.role is Role.DEFINED or (fact.mention.is_name and fact.mention.role is Role.SUBJECT)
    if subject.term is None or not opens or fact.shareable or not _is_swappable(shop, fact):
        return None
    if fact.mention.plural != subject.mention.plural:
        return None
    form = subject.term.form(fact.mention.plural)
    plausibility = shop.material.siblings(fact, any_article=True).get(form or "", 0.0)
    return form if plausibility >= shop.bar.distractor else None


def about(shop: Workshop, subject: Slot, facts: Sequence[Slot]) -> list[Slot]:
    """The facts that could be turned into false statements about the subject."""
    return [
        fact
        for fact in facts
        if (
            _reversible_words(shop, fact.sentence)
            if fact.term is subject.term
            else _in_place_of(shop, subject, fact)
        )
    ]


def falsify_about(
    shop: Workshop, kind: Kind, subject: Slot, facts: Sequence[Slot]
) -> dict[Slot, list[Falsehood]]:
    """The subject's own facts are reversed, and its siblings' facts are said of it."""
    own = [
        (fact, slot)
        for fact in facts
        if fact.term is subject.term
        for slot in _reversible_words(shop, fact.sentence)
    ]
    proposals = _propose(shop, own)
    for fact in facts:
        if form := _in_place_of(shop, subject, fact):
            scores = {form: shop.material.siblings(fact, any_article=True)[form]}
            proposals.append((fact, fact, list(shop.reranked(fact, scores, shop.bar.distractor))))
    return _verify(shop, kind, proposals, wanted=1, beyond_doubt=shop.bar.strict)
