"""Picks a draft's distractors from its ranked candidates, judging no more of them than are needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from foilsmith.core.questions import Flag
from foilsmith.methods.gate.entailment import Distractor, SecondKeyJudge

_MAX_JUDGED = 8  # further down the list, candidates are no longer plausible


@dataclass(eq=False)
class Selection:
    """`passed` and `flags` fill as the candidates are tried, best first."""

    candidates: list[str]
    describe: Callable[[str], Distractor]
    # A fault that needs no model, given an option and those chosen before it.
    misfit: Callable[[str, Sequence[str]], Flag | None] = lambda option, chosen: None
    wanted: int = 1
    needed: int = 1  # with fewer, the draft fails
    passed: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    judged: int = 0

    def next_round(self) -> list[str]:
        chosen: list[str] = []
        while self.candidates and self.judged < _MAX_JUDGED and len(self.passed + chosen) < self.wanted:
            # One more is tried only if the draft could survive the failure of all that are already chosen.
            if len(self.passed) + min(len(self.candidates), _MAX_JUDGED - self.judged) < self.needed:
                break
            option = self.candidates.pop(0)
            if flag := self.misfit(option, self.passed + chosen):
                self.flags.append(flag)
            else:
                self.judged += 1
                chosen.append(option)
        return chosen


def select(selections: Sequence[Selection], judge: SecondKeyJudge) -> None:
    """Works in rounds, so that the selections share the model's batches."""
    while due := [(each, option) for each in selections for option in each.next_round()]:
        flags = judge.judge([each.describe(option) for each, option in due])
        for (each, option), flag in zip(due, flags, strict=True):
            if flag:
                each.flags.append(flag)
            else:
                each.passed.append(option)
