"""How often planted wrong keys are flagged, and sound ones, in simulated classes.

python -m benchmarks.item_flags [--held-out]
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from foilsmith.core.item_statistics import ItemRule
from foilsmith.core.responses import BLANK
from foilsmith.methods.exams.analysis import analyse
from foilsmith.methods.exams.responses import Item, Responses


@dataclass(frozen=True)
class Design:
    questions: int = 30
    options: int = 4
    slopes: tuple[float, float] = (0.6, 2.0)  # the range
    difficulty: tuple[float, float] = (0.0, 1.0)  # mean and deviation
    guessing: float = 0.0  # the least chance of a right answer
    evenness: float = 50.0  # of the distractors' appeal: at 1, one often takes most of the wrong answers
    lure: float = 0.0  # how much a distractor's appeal varies with ability
    blanks: float = 0.0
    shown: float = 1.0  # the share of the questions that each student draws
    flat: float = 0.0  # the share of the questions that do not discriminate at all
    wrong_keys: float = 0.1


TUNING = {
    "plain": Design(),
    "guessing": Design(guessing=0.25, questions=20),
    "uneven distractors": Design(evenness=1.0, slopes=(0.4, 1.6), difficulty=(0.3, 1.2)),
    "easy": Design(difficulty=(-1.2, 1.0), evenness=2.0, guessing=0.2, questions=40),
    "misconceptions": Design(lure=0.4, evenness=2.0, options=5),
    "a fifth do not discriminate": Design(flat=0.2, evenness=5.0),
}
HELD_OUT = {
    "ten questions": Design(questions=10, slopes=(0.8, 2.0)),
    "three options, guessing": Design(options=3, guessing=0.33, evenness=3.0, questions=25),
    "weak questions": Design(slopes=(0.3, 1.0), evenness=3.0, questions=40),
    "hard": Design(difficulty=(1.0, 1.0), guessing=0.15, evenness=2.0, slopes=(0.8, 1.8)),
    "true or false": Design(options=2, guessing=0.5, questions=40),
    "a fifth wrong": Design(wrong_keys=0.2, guessing=0.2, evenness=3.0),
    "random draws, blanks": Design(questions=50, shown=0.6, blanks=0.05, guessing=0.2, evenness=3.0),
}


def simulate(design: Design, students: int, seed: int) -> tuple[Responses, list[bool]]:
    """A class's answers, and which keys are wrong. The right answer is always the first option."""
    chance, k = np.random.default_rng(seed), design.questions
    ability = chance.normal(size=(students, 1))
    matters = np.arange(k) < k * (1 - design.flat)
    knows = expit(
        chance.uniform(*design.slopes, k) * (ability * matters - chance.normal(*design.difficulty, k))
    )
    right = chance.random((students, k)) < design.guessing + (1 - design.guessing) * knows
    appeal = np.log(chance.dirichlet([design.evenness] * (design.options - 1), k))
    appeal = softmax(appeal + ability[..., None] * chance.normal(0, design.lure, appeal.shape), axis=2)
    choice = np.where(
        right, 0, 1 + (appeal.cumsum(axis=2)[..., :-1] < chance.random((students, k, 1))).sum(axis=2)
    )
    choice[chance.random((students, k)) < design.blanks] = BLANK
    wrong = np.arange(k) < round(k * design.wrong_keys)
    keys = np.where(wrong, chance.integers(1, design.options, k), 0)
    student, item = np.nonzero(chance.random((students, k)) < design.shown)
    items = [Item(tuple("ABCDE"[: design.options]), key) for key in keys.tolist()]
    return Responses(student, item, choice[student, item], items), wrong.tolist()


def flag_rates(design: Design, students: int, seeds: range) -> tuple[float, float]:
    """The share of wrong keys that are flagged, and of sound ones."""
    flagged: dict[bool, list[bool]] = {True: [], False: []}
    for seed in seeds:
        responses, planted = simulate(design, students, seed)
        for item, wrong in zip(analyse(responses).items, planted, strict=True):
            flagged[wrong].append(any(flag.rule == ItemRule.SUSPECT_KEY for flag in item.flags))
    return float(np.mean(flagged[True])), float(np.mean(flagged[False]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="the designs that nothing was tuned on")
    designs, seeds = (HELD_OUT, range(2000, 2100)) if parser.parse_args().held_out else (TUNING, range(100))
    print("| Design | Wrong, 100 students | Sound, 100 | Wrong, 25 | Sound, 25 |\n|---|--:|--:|--:|--:|")
    for name, design in designs.items():
        rates = [*flag_rates(design, 100, seeds), *flag_rates(design, 25, seeds)]
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


if __name__ == "__main__":
    main()
