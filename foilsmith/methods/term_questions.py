"""Cloze and written questions: the key is a term, and the distractors are its siblings."""

import re
from collections.abc import Mapping, Sequence

from foilsmith.core.questions import BLANK, Flag, Kind, Question
from foilsmith.methods.english.mentions import Role
from foilsmith.methods.english.words import capitalise, indefinite_article, phrase_key, root, roots
from foilsmith.methods.gate.judge import Hearing
from foilsmith.methods.gate.wording import echoed_words, gives_key_away, lone_echo
from foilsmith.methods.slots import Slot
from foilsmith.methods.sources.numbers import wrong_numbers
from foilsmith.methods.workshop import Workshop
from foilsmith.methods.written import by_rule, can_ask, write_stems

DISTRACTORS = 3
SPARES = 1
_REUSE_PENALTY = 0.08


def _plausible(shop: Workshop, slot: Slot, scores: Mapping[str, float]) -> dict[str, float]:
    """Whoever has not learnt a definition is somewhat tempted by any other term that the text defines."""

    def floor(option: str) -> float:
        term = shop.material.term(option)
        both_defined = term and term.defined and slot.mention.role >= Role.APPOSED
        return shop.bar.defined if both_defined else shop.bar.distractor

    return {option: score for option, score in scores.items() if score >= floor(option)}


def _siblings(shop: Workshop, kind: Kind, slot: Slot) -> dict[str, float]:
    # A written stem has no article for the options to agree with.
    own, lent = shop.material.siblings(slot, any_article=kind is Kind.QUESTION), shop.borrowed.get(slot, {})
    scores = own | {option: max(score, own.get(option, 0.0)) for option, score in lent.items()}
    return _plausible(shop, slot, dict(sorted(scores.items(), key=lambda item: -item[1])))


def _merit(shop: Workshop, kind: Kind, slot: Slot) -> float:
    """A question is as good as its clue and its third-best distractor."""
    if shop.coverage.keys[phrase_key(slot.key)] > (shop.bar.showings - 1) // 2:
        return 0.0
    asked = 0.3 ** shop.coverage.keys[phrase_key(slot.key)] * 0.3 ** shop.coverage.shown(slot.sentence)
    if kind is Kind.CLOZE and (slot.term is None or slot.term.is_name):
        asked *= 0.3  # "Who ...?" and "In what year ...?" ask for these better
    if slot.term is None:
        return slot.score * asked
    scores = list(_siblings(shop, kind, slot).values())
    return (
        slot.score * asked * min(1.2, max(0.1, scores[DISTRACTORS - 1] - 1.7))
        if len(scores) >= DISTRACTORS
        else 0.0
    )


def _candidates(shop: Workshop, kind: Kind, slot: Slot) -> list[str]:
    if slot.term is None:
        return wrong_numbers(slot.key, shop.random(slot))
    siblings = _plausible(shop, slot, shop.reranked(slot, _siblings(shop, kind, slot), shop.bar.defined))
    echoed = {root(word) for word in echoed_words(slot.key, slot.clue)}
    return sorted(
        siblings,
        # A word that the stem shares with the key tells nothing if a distractor has it too.
        key=lambda option: (
            _REUSE_PENALTY * shop.coverage.options[option]
            - siblings[option]
            - 0.3 * len(echoed & roots(option))
        ),
    )


def _cloze_stem(slot: Slot, options: Sequence[str]) -> str:
    stem = re.sub(r"(?<=\w)$", ".", slot.clue)
    if len(set(map(indefinite_article, options))) == 1:
        return stem
    return re.sub(rf"\b([Aa])n? {BLANK}", rf"\1(n) {BLANK}", stem)


def _has_capital(option: str) -> bool:
    """Not "B cell" or "DNA", which nobody takes for a hint."""
    return option[:2].istitle() and option[1:2].islower()


def _alike_in_case(options: Sequence[str], starts_sentence: bool) -> list[str]:
    """One capital among lower-case options ("Golgi apparatus") would stand out."""
    mixed = len(set(map(_has_capital, options))) > 1
    return [capitalise(option) if mixed or starts_sentence else option for option in options]


def make_term_questions(shop: Workshop, kind: Kind, count: int) -> bool:
    """Tries `count` drafts. False when none is left."""
    slots = [slot for slot in shop.material.slots if kind is Kind.CLOZE or can_ask(slot, shop.material)]
    taken = shop.take(kind, slots, count, lambda slot: _merit(shop, kind, slot))
    hearings = {slot: hearing for slot in taken if (hearing := _open_hearing(shop, kind, slot))}
    # The step most likely to reject comes first: the writer where no rule can stand in for it, else the gate.
    ruleless = [slot for slot in hearings if kind is Kind.QUESTION and not by_rule(slot, shop.material)]
    stems = _stems(shop, kind, ruleless)
    heard = [hearing for slot, hearing in hearings.items() if slot in stems or slot not in ruleless]
    shop.gate.hear(heard)
    sound = shop.supported(kind, [hearing.slot for hearing in heard if _has_enough(shop, kind, hearing)])
    stems |= _stems(shop, kind, [slot for slot in sound if slot not in stems])
    for slot in sound:
        if slot in stems:
            _finish(shop, kind, hearings[slot], stems[slot])
    return bool(taken)


def _stems(shop: Workshop, kind: Kind, slots: Sequence[Slot]) -> dict[Slot, str]:
    if kind is Kind.CLOZE:
        return {slot: slot.clue for slot in slots}
    stems = {}
    for slot, stem in zip(slots, write_stems(slots, shop.material, shop.models), strict=True):
        if isinstance(stem, Flag):
            shop.reject(kind, slot, stem)
        else:
            stems[slot] = stem
    return stems


def _open_hearing(shop: Workshop, kind: Kind, slot: Slot) -> Hearing | None:
    flag = gives_key_away(slot.clue, slot.key)
    candidates = [] if flag else _candidates(shop, kind, slot)
    if flag := flag or lone_echo(slot.clue, slot.key, candidates):
        shop.reject(kind, slot, flag)
        return None
    return Hearing(slot, candidates, DISTRACTORS + SPARES, has_best_answer=True, needed=DISTRACTORS)


def _has_enough(shop: Workshop, kind: Kind, hearing: Hearing) -> bool:
    shop.reject(kind, hearing.slot, *hearing.flags)
    if len(hearing.passed) < DISTRACTORS:
        message = f"Fewer than {DISTRACTORS} sound distractors were found."
        shop.reject(kind, hearing.slot, Flag(rule="too-few-distractors", message=message))
    return len(hearing.passed) >= DISTRACTORS


def _finish(shop: Workshop, kind: Kind, hearing: Hearing, stem: str) -> None:
    slot, distractors = hearing.slot, hearing.passed[:DISTRACTORS]
    if flag := lone_echo(stem, slot.key, distractors):
        shop.reject(kind, slot, flag)
        return
    # A spare must not put capitals on the options that are shown.
    shown = set(map(_has_capital, (slot.key, *distractors)))
    spares = [option for option in hearing.passed[DISTRACTORS:] if _has_capital(option) in shown]
    key, *others = _alike_in_case([slot.key, *distractors, *spares], stem.startswith(BLANK))
    draft = Question(
        kind=kind,
        stem=_cloze_stem(slot, [key, *others]) if kind is Kind.CLOZE else stem,
        answer=key,
        distractors=tuple(others[:DISTRACTORS]),
        spares=tuple(others[DISTRACTORS:]),
    )
    names = shop.models.names
    if kind is Kind.CLOZE:
        shop.keep(slot, draft, "cloze", names.filler, names.continuer, names.entailer)
    else:
        shop.keep(slot, draft, "written", names.writer, names.filler, names.continuer, names.entailer)
