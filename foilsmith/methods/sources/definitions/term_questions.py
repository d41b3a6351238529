"""Cloze and written questions: the key is a term, and the distractors are its siblings."""

import re
from collections.abc import Sequence

from foilsmith.core.questions import BLANK, Flag, Kind, Question
from foilsmith.methods.gate.equivalence import contains_the_other
from foilsmith.methods.gate.selection import Selection, select
from foilsmith.methods.gate.wording import echoed_words, gives_key_away, lone_echo
from foilsmith.methods.sources.definitions.analysis import TextAnalysis
from foilsmith.methods.sources.definitions.asking import ask
from foilsmith.methods.sources.definitions.siblings import best_first, rerank
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.sources.drafting.builder import BatchBuilder
from foilsmith.methods.text.english.forms import in_plural
from foilsmith.methods.text.english.words import capitalise, indefinite_article, root, roots

DISTRACTORS, SPARES = 3, 1
_REPEAT_PENALTY = 0.08  # for each earlier question that has the option
# A bank's option that is as likely as not to be a teacher's own ranks with the text's closest siblings.
_EVEN_ODDS, _PER_NAT = 3.1, 0.25


class TermQuestions:
    def __init__(self, batch: BatchBuilder, analysis: TextAnalysis) -> None:
        self._batch, self._analysis = batch, analysis
        self._reused: dict[Slot, dict[str, float]] = {}
        if reuse := batch.request.reuse:
            offers = reuse([Question(stem=slot.clue, answer=slot.key) for slot in analysis.slots])
            self._reused = dict(zip(analysis.slots, offers, strict=True))

    def make(self, kind: Kind, count: int) -> bool:
        """Tries `count` drafts. False when none is left."""
        batch = self._batch
        stems = {
            slot: stem
            for slot in self._analysis.slots
            if (stem := slot.clue if kind is Kind.CLOZE else ask(slot.sentence, slot.mention))
        }
        taken = batch.take(kind, stems, count, lambda slot: self._merit(kind, slot))
        selections = {slot: selection for slot in taken if (selection := self._selection(kind, slot))}
        select(list(selections.values()), batch.judge)
        for slot, selection in selections.items():
            batch.reject(kind, slot, *selection.flags)
            if len(selection.passed) < DISTRACTORS:
                message = f"Fewer than {DISTRACTORS} sound distractors were found."
                batch.reject(kind, slot, Flag(rule="too-few-distractors", message=message))
            elif flag := lone_echo(stems[slot], slot.key, selection.passed[:DISTRACTORS]):
                batch.reject(kind, slot, flag)
            elif batch.supported(kind, [slot]):
                names, method = batch.models.names, "cloze" if kind is Kind.CLOZE else "written"
                draft = _question(kind, stems[slot], slot.key, selection.passed)
                batch.keep(slot, draft, method, names.filler, names.continuer, names.entailer)
        return bool(taken)

    def _siblings(self, kind: Kind, slot: Slot) -> dict[str, float]:
        """The text's own and the bank's, with their plausibility, best first."""
        # A written stem has no article for the options to agree with.
        own = self._analysis.siblings(slot, kind is Kind.QUESTION and slot.takes_any_article)
        reused = {
            option: max(own.get(option, 0.0), _EVEN_ODDS + _PER_NAT * min(odds, 1.0))
            for option, odds in self._reused.get(slot, {}).items()
            # A term of the text that was turned down as a sibling stays turned down.
            if (option in own if self._analysis.term(option) else _fits(slot, option))
        }
        return best_first(own | reused)

    def _merit(self, kind: Kind, slot: Slot) -> float:
        """A question is as good as its clue and its third-best distractor. A key is asked for once."""
        coverage, scores = self._batch.coverage, list(self._siblings(kind, slot).values())
        if coverage.keys[slot.concept] or len(scores) < DISTRACTORS:
            return 0.0
        distractors = min(1.2, max(0.1, scores[DISTRACTORS - 1] - 1.7))
        return slot.score * distractors * 0.3 ** coverage.shown(slot.sentence)

    def _selection(self, kind: Kind, slot: Slot) -> Selection | None:
        flag = gives_key_away(slot.clue, slot.key)
        candidates = [] if flag else self._candidates(kind, slot)
        if flag := flag or lone_echo(slot.clue, slot.key, candidates):
            self._batch.reject(kind, slot, flag)
            return None
        return self._analysis.selection(slot, candidates, DISTRACTORS + SPARES, DISTRACTORS, beside_key=True)

    def _candidates(self, kind: Kind, slot: Slot) -> list[str]:
        siblings = rerank(slot.key, self._siblings(kind, slot), self._batch.models.continuer)
        # A word that the stem shares with the key tells nothing if a distractor has it too.
        echoed, used = (
            {root(word) for word in echoed_words(slot.key, slot.clue)},
            self._batch.coverage.options,
        )
        return sorted(
            siblings,
            key=lambda each: _REPEAT_PENALTY * used[each] - siblings[each] - 0.3 * len(echoed & roots(each)),
        )


def _fits(slot: Slot, option: str) -> bool:
    return in_plural(option) == slot.mention.plural and not contains_the_other(slot.key, option)


def _has_capital(option: str) -> bool:
    """Not "B cell" or "DNA", which nobody takes for a hint."""
    return option[:2].istitle() and option[1:2].islower()


def _question(kind: Kind, stem: str, key: str, wrong: Sequence[str]) -> Question:
    """Neither a capital ("Golgi apparatus") nor the article before the blank may single out an option."""
    shown = set(map(_has_capital, (key, *wrong[:DISTRACTORS])))
    options = [key, *(option for option in wrong if _has_capital(option) in shown)]
    if len(shown) > 1 or stem.startswith(BLANK):
        options = list(map(capitalise, options))
    if len(set(map(indefinite_article, options))) > 1:
        stem = re.sub(rf"\b([Aa])n? {BLANK}", rf"\1(n) {BLANK}", stem)
    return Question(
        kind=kind,
        stem=re.sub(r"(?<=\w)$", ".", stem),
        answer=options[0],
        distractors=tuple(options[1 : 1 + DISTRACTORS]),
        spares=tuple(options[1 + DISTRACTORS :]),
    )
