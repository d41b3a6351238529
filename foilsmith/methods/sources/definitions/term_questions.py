"""Cloze and written questions: the key is a term, and the distractors are its siblings."""

import re
from collections.abc import Mapping, Sequence

from foilsmith.core.questions import BLANK, Flag, Kind, Question
from foilsmith.methods.gate.selection import Selection, select
from foilsmith.methods.gate.wording import echoed_words, gives_key_away, lone_echo
from foilsmith.methods.sources.definitions.batch import DefinitionBatch
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.sources.definitions.stems import by_rule, can_ask, write_stems
from foilsmith.methods.sources.numbers import wrong_numbers
from foilsmith.methods.text.english.mentions import Role
from foilsmith.methods.text.english.words import capitalise, indefinite_article, phrase_key, root, roots

DISTRACTORS = 3
SPARES = 1
_REUSE_PENALTY = 0.08


def _plausible(batch: DefinitionBatch, slot: Slot, scores: Mapping[str, float]) -> dict[str, float]:
    """Whoever has not learnt a definition is somewhat tempted by any other term that the text defines."""

    def floor(option: str) -> float:
        term = batch.analysis.term(option)
        both_defined = term and term.defined and slot.mention.role >= Role.APPOSED
        return batch.tier.defined if both_defined else batch.tier.distractor

    return {option: score for option, score in scores.items() if score >= floor(option)}


def _siblings(batch: DefinitionBatch, kind: Kind, slot: Slot) -> dict[str, float]:
    # A written stem has no article for the options to agree with.
    own, reused = batch.analysis.siblings(slot, any_article=kind is Kind.QUESTION), batch.reused.get(slot, {})
    scores = own | {option: max(score, own.get(option, 0.0)) for option, score in reused.items()}
    return _plausible(batch, slot, dict(sorted(scores.items(), key=lambda item: -item[1])))


def _merit(batch: DefinitionBatch, kind: Kind, slot: Slot) -> float:
    """A question is as good as its clue and its third-best distractor."""
    if batch.coverage.keys[phrase_key(slot.key)] > (batch.tier.showings - 1) // 2:
        return 0.0
    asked = 0.3 ** batch.coverage.keys[phrase_key(slot.key)] * 0.3 ** batch.coverage.shown(slot.sentence)
    if kind is Kind.CLOZE and (slot.term is None or slot.term.is_name):
        asked *= 0.3  # "Who ...?" and "In what year ...?" ask for these better
    if slot.term is None:
        return slot.score * asked
    scores = list(_siblings(batch, kind, slot).values())
    return (
        slot.score * asked * min(1.2, max(0.1, scores[DISTRACTORS - 1] - 1.7))
        if len(scores) >= DISTRACTORS
        else 0.0
    )


def _candidates(batch: DefinitionBatch, kind: Kind, slot: Slot) -> list[str]:
    if slot.term is None:
        return wrong_numbers(slot.key, batch.random(slot))
    siblings = _plausible(batch, slot, batch.reranked(slot, _siblings(batch, kind, slot), batch.tier.defined))
    echoed = {root(word) for word in echoed_words(slot.key, slot.clue)}
    return sorted(
        siblings,
        # A word that the stem shares with the key tells nothing if a distractor has it too.
        key=lambda option: (
            _REUSE_PENALTY * batch.coverage.options[option]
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


def make_term_questions(batch: DefinitionBatch, kind: Kind, count: int) -> bool:
    """Tries `count` drafts. False when none is left."""
    slots = [slot for slot in batch.analysis.slots if kind is Kind.CLOZE or can_ask(slot, batch.analysis)]
    taken = batch.take(kind, slots, count, lambda slot: _merit(batch, kind, slot))
    selections = {slot: selection for slot in taken if (selection := _selection(batch, kind, slot))}
    # The step most likely to reject comes first: the writer where no rule can stand in for it, else the gate.
    ruleless = [slot for slot in selections if kind is Kind.QUESTION and not by_rule(slot, batch.analysis)]
    stems = _stems(batch, kind, ruleless)
    due = [slot for slot in selections if slot in stems or slot not in ruleless]
    select([selections[slot] for slot in due], batch.judge)
    sound = batch.supported(kind, [slot for slot in due if _has_enough(batch, kind, slot, selections[slot])])
    stems |= _stems(batch, kind, [slot for slot in sound if slot not in stems])
    for slot in sound:
        if slot in stems:
            _finish(batch, kind, slot, selections[slot], stems[slot])
    return bool(taken)


def _stems(batch: DefinitionBatch, kind: Kind, slots: Sequence[Slot]) -> dict[Slot, str]:
    if kind is Kind.CLOZE:
        return {slot: slot.clue for slot in slots}
    stems = {}
    for slot, stem in zip(slots, write_stems(slots, batch.analysis, batch.models), strict=True):
        if isinstance(stem, Flag):
            batch.reject(kind, slot, stem)
        else:
            stems[slot] = stem
    return stems


def _selection(batch: DefinitionBatch, kind: Kind, slot: Slot) -> Selection | None:
    flag = gives_key_away(slot.clue, slot.key)
    candidates = [] if flag else _candidates(batch, kind, slot)
    if flag := flag or lone_echo(slot.clue, slot.key, candidates):
        batch.reject(kind, slot, flag)
        return None
    return batch.selection(slot, candidates, DISTRACTORS + SPARES, DISTRACTORS, beside_key=True)


def _has_enough(batch: DefinitionBatch, kind: Kind, slot: Slot, selection: Selection) -> bool:
    batch.reject(kind, slot, *selection.flags)
    if len(selection.passed) < DISTRACTORS:
        message = f"Fewer than {DISTRACTORS} sound distractors were found."
        batch.reject(kind, slot, Flag(rule="too-few-distractors", message=message))
    return len(selection.passed) >= DISTRACTORS


def _finish(batch: DefinitionBatch, kind: Kind, slot: Slot, selection: Selection, stem: str) -> None:
    distractors = selection.passed[:DISTRACTORS]
    if flag := lone_echo(stem, slot.key, distractors):
        batch.reject(kind, slot, flag)
        return
    # A spare must not put capitals on the options that are shown.
    shown = set(map(_has_capital, (slot.key, *distractors)))
    spares = [option for option in selection.passed[DISTRACTORS:] if _has_capital(option) in shown]
    key, *others = _alike_in_case([slot.key, *distractors, *spares], stem.startswith(BLANK))
    draft = Question(
        kind=kind,
        stem=_cloze_stem(slot, [key, *others]) if kind is Kind.CLOZE else stem,
        answer=key,
        distractors=tuple(others[:DISTRACTORS]),
        spares=tuple(others[DISTRACTORS:]),
    )
    names = batch.models.names
    if kind is Kind.CLOZE:
        batch.keep(slot, draft, "cloze", names.filler, names.continuer, names.entailer)
    else:
        batch.keep(slot, draft, "written", names.writer, names.filler, names.continuer, names.entailer)
