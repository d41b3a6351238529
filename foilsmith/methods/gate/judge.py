"""Takes a draft and its candidates, and lets through only distractors that are sound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag
from foilsmith.methods.english.mentions import Role
from foilsmith.methods.english.words import roots
from foilsmith.methods.gate.overlap import overlaps
from foilsmith.methods.gate.relations import are_aliases
from foilsmith.methods.gate.second_key import FOR_NEW, SecondKeyJudge, Trial
from foilsmith.methods.gate.wording import misfit
from foilsmith.methods.material import Material
from foilsmith.methods.sentences import Sentence
from foilsmith.methods.slots import Slot

_REFUTED_BETWEEN_DEFINITIONS = 0.65
_FULL_DEFINITION = 11  # information; "a cell with a large nucleus" has less, and may fit a sibling
_ALIKE = 0.66
_SHARED_WORDS = 0.33
_STRAY_WORDS = 0.2
_REFUTED_WHEN_TOLD_APART = 0.05
MAX_TRIALS = 8  # further down the list, candidates are no longer plausible


@dataclass(eq=False)
class Hearing:
    """One slot before the gate. `passed` and `flags` fill as its candidates are tried, best first."""

    slot: Slot
    candidates: list[str]
    wanted: int
    beyond_doubt: bool = False  # a term must be ruled out by its own description
    has_best_answer: bool = False  # the key stands beside the option, as it does not in a statement
    needed: int = 1  # with fewer, the draft fails
    passed: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    trials: int = 0

    @property
    def failures_left(self) -> int:
        """How many more candidates can fail before the draft does."""
        return len(self.passed) + min(len(self.candidates), MAX_TRIALS - self.trials) - self.needed


class Gate:
    def __init__(self, material: Material, models: Models) -> None:
        self._material = material
        self._source = material.source
        self.second_keys = SecondKeyJudge(material.source, models.embedder, models.entailer, FOR_NEW)

    def hear(self, hearings: Sequence[Hearing]) -> None:
        """Tries no more candidates than are still wanted, in rounds that share the model's batches."""
        while round_ := [(hearing, option) for hearing in hearings for option in self._next(hearing)]:
            trials = [self._trial(hearing, option) for hearing, option in round_]
            flags = self.second_keys.judge(trials)
            terms = [
                (index, (hearing.slot.key, option, self._material.term(option) is not None))
                for index, (hearing, option) in enumerate(round_)
                if not flags[index] and hearing.slot.term and not hearing.slot.term.is_name
            ]
            overlapping = overlaps([pair for _, pair in terms], self.second_keys.verdicts)
            for (index, _), flag in zip(terms, overlapping, strict=True):
                flags[index] = flag
            for (hearing, option), flag in zip(round_, flags, strict=True):
                if flag:
                    hearing.flags.append(flag)
                else:
                    hearing.passed.append(option)

    def _trial(self, hearing: Hearing, option: str) -> Trial:
        slot = hearing.slot
        described = self._material.description(option, slot)
        trial = Trial(slot.key, option, slot.say, slot.sentence.clean)
        if described:
            trial = replace(trial, description=described.clean, described_alike=self._alike(slot, described))
        if slot.shareable or (hearing.beyond_doubt and slot.term and not slot.term.is_name):
            return replace(trial, refutation=math.inf)
        if hearing.has_best_answer and self._told_apart(slot, option):
            return replace(trial, refutation=_REFUTED_WHEN_TOLD_APART)
        term = self._material.term(option)
        if (
            term
            and term.defined
            and slot.mention.role >= Role.APPOSED
            and slot.information >= _FULL_DEFINITION
        ):
            # A text that defines two terms differently has gone far towards telling them apart.
            return replace(trial, refutation=_REFUTED_BETWEEN_DEFINITIONS)
        return trial

    def _alike(self, slot: Slot, described: Sentence) -> bool:
        """Whether the option's description says much of what the clue does, in meaning or in its words."""
        if slot.mention.is_name:
            return False
        vectors = self._source.vectors
        return (
            bool(vectors[described.index] @ vectors[slot.sentence.index] >= _ALIKE)
            or self._source.share(slot.sentence.roots - roots(slot.key), [described]) >= _SHARED_WORDS
        )

    def _told_apart(self, slot: Slot, option: str) -> bool:
        """The text explains both terms, and says hardly any of the clue wherever it speaks of the option."""
        key, term = slot.term, self._material.term(option)
        if not (key and term and key.explained and term.explained) or slot.mention.role is Role.OTHER:
            return False
        clue = slot.sentence.roots - roots(slot.key) - roots(option)
        return self._source.share(clue, self._source.naming(option)) < _STRAY_WORDS

    def _next(self, hearing: Hearing) -> list[str]:
        chosen: list[str] = []
        while (
            hearing.candidates
            and hearing.trials < MAX_TRIALS
            and len(hearing.passed + chosen) < hearing.wanted
            # One more is tried only if the draft could survive the failure of all that are already chosen.
            and hearing.failures_left >= 0
        ):
            option = hearing.candidates.pop(0)
            others = hearing.passed + chosen
            if flag := misfit(hearing.slot.clue, hearing.slot.key, option, others) or self._alias(
                option, others
            ):
                hearing.flags.append(flag)
            else:
                hearing.trials += 1
                chosen.append(option)
        return chosen

    def _alias(self, option: str, others: Sequence[str]) -> Flag | None:
        for other in others:
            if any(
                are_aliases(option, other, sentence.text) for sentence in self._source.naming(option, other)
            ):
                return Flag(rule="repeated-option", option=option, message=f"“{option}” is “{other}” again.")
        return None
