"""Distractors from a bank's approved questions, for a text's own drafts."""

from collections.abc import Callable, Sequence

from foilsmith.core.questions import Question
from foilsmith.methods.gate.equivalence import contains_the_other
from foilsmith.methods.gate.wording import misfit
from foilsmith.methods.sources.definitions.analysis import TextAnalysis
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.text.english.words import is_plural, words

Reuse = Callable[[Sequence[Question]], list[dict[str, float]]]

# An option as likely as not to be a teacher's own ranks with the text's closest siblings.
_EVEN_ODDS = 3.1
_PER_NAT = 0.25


def reused_options(analysis: TextAnalysis, reuse: Reuse) -> dict[Slot, dict[str, float]]:
    """With their plausibility. A term of the text that its own rules turned down stays turned down."""
    slots = [slot for slot in analysis.slots if slot.term]
    reused = reuse([Question(stem=slot.clue, answer=slot.key) for slot in slots])
    return {
        slot: {
            option: _EVEN_ODDS + _PER_NAT * min(odds, 1.0)
            for option, odds in options.items()
            if (option in analysis.siblings(slot) if analysis.term(option) else _fits(slot, option))
        }
        for slot, options in zip(slots, reused, strict=True)
    }


def _fits(slot: Slot, option: str) -> bool:
    return (
        bool(words(option))
        and is_plural(words(option)[-1]) == slot.mention.plural
        and not (contains_the_other(slot.key, option) or misfit(slot.clue, slot.key, option))
    )
