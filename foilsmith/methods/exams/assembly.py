"""Test assembly: choosing each form's questions with a mixed-integer program.

A binary variable puts a candidate in one cell of one form. The solver sees only each cell's best candidates,
and learns which of them overlap as it chooses them, so a large bank takes little longer than a small one.
"""

import random
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import inf
from typing import NamedTuple

from foilsmith.core.errors import FoilsmithError
from foilsmith.core.exams import Cell
from foilsmith.core.questions import Question
from foilsmith.core.wording import name_key
from foilsmith.methods.exams.overlap import Overlap, Profile

# Costs, from the least important up. Every question also costs 1, so that `_GAP` is a share of the length.
_CHANCE = 0.01
_HINT = 1.0
_USED = 3.0  # and as much again for the newest exam's
_MISMATCH = 20.0  # for each question or point by which forms differ
_DOUBTED = 200.0
_MISSING = 2000.0
_GAP = 0.004
_NODES = 50  # unlike a time limit, this gives the same result on a busy machine
_SECONDS = 60  # a last resort
_HINT_ROUNDS = 6
_SHORTLISTS = ((3, 20), (6, 500))  # tried in turn: so many candidates for each place, and so many more a cell
_MANY_VARIABLES = 1500
_WORDS = {"very easy": -2, "easy": -1, "medium": 0, "moderate": 0}
_WORDS |= {"hard": 1, "difficult": 1, "very hard": 2, "very difficult": 2}


@dataclass(eq=False)
class Candidate:
    id: int
    question: Question
    measured: float | None = None  # its difficulty from students' answers, in logits
    recency: float = 0  # 0 if no exam holds it, and up to 1 for the newest exam
    doubted: bool = False  # whether its key is

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.question)

    @property
    def cost(self) -> float:
        return _DOUBTED * self.doubted + _USED * (1 + self.recency) * bool(self.recency)

    @cached_property
    def traits(self) -> dict[Hashable, float]:
        """What parallel forms should have equal sums of: each band of difficulty, its rank, and points."""
        word = name_key(self.question.difficulty or "")
        rank = _WORDS.get(word) if self.measured is None else max(-2, min(2, round(self.measured)))
        band = word if rank is None else rank
        if rank is None and re.fullmatch(r"[0-9]", word):
            rank = int(word)
        points = self.question.points
        return {("band", band): 1, "rank": rank or 0, "points": 0 if points is None else points - 1}


_Enemies = dict[tuple[Candidate, Overlap], list[Candidate]]  # those that overlap it in that way


class Placed(NamedTuple):
    candidate: Candidate
    cell: int


class Assembly(NamedTuple):
    forms: list[list[Placed]]
    missing: list[int]  # by cell, over all forms


def mismatch(forms: Sequence[Sequence[Candidate]]) -> set[Hashable]:
    """The traits in which these forms differ."""
    traits = {trait for form in forms for each in form for trait in each.traits}
    sums = {trait: [sum(each.traits.get(trait, 0) for each in form) for form in forms] for trait in traits}
    return {trait for trait, own in sums.items() if max(own) - min(own) > 1e-6}


def fitting(pool: Sequence[Candidate], cells: Sequence[Cell]) -> list[list[Candidate]]:
    """By cell, the candidates that could fill it, in their order."""
    lists: list[list[Candidate]] = [[] for _ in cells]
    homes: dict[Hashable, list[list[Candidate]]] = {}
    for candidate in pool:
        if (labels := (candidate.question.topic, candidate.question.level)) not in homes:
            homes[labels] = [own for own, cell in zip(lists, cells, strict=True) if cell.covers(*labels)]
        for own in homes[labels]:
            own.append(candidate)
    return lists


def assemble(
    pool: Sequence[Candidate], cells: Sequence[Cell], forms: int, seed: int, allow_overlap: bool = False
) -> Assembly:
    """Forms that share no question, as full as the pool allows."""
    chance = random.Random(seed)
    costs = {each: 1 + each.cost + _CHANCE * chance.random() for each in pool}
    ranked = fitting(sorted(pool, key=costs.__getitem__), cells)
    lacking = [max(0, forms * cell.count - len(own)) for own, cell in zip(ranked, cells, strict=True)]
    for factor, spare in _SHORTLISTS:
        lengths = [factor * forms * cell.count + spare for cell in cells]
        places = [Placed(each, cell) for cell, own in enumerate(ranked) for each in own[: lengths[cell]]]
        for choices in _choices(places, forms):
            assembly = _assemble(choices, cells, costs, allow_overlap)
            if assembly.missing == lacking:
                return assembly
        if all(len(own) <= lengths[cell] for cell, own in enumerate(ranked) if assembly.missing[cell]):
            break
    return assembly


def _choices(places: list[Placed], forms: int) -> Iterator[list[list[Placed]]]:
    """What each form may choose from: in a large exam first a share of the places, and then all."""
    if forms > 1 and forms * len(places) > _MANY_VARIABLES:
        # Dealt out by kind, so that the forms have like choices.
        alike = sorted(places, key=lambda place: (place.cell, repr(place.candidate.traits)))
        yield [alike[form::forms] for form in range(forms)]
    yield [places] * forms


def _assemble(
    places: Sequence[Sequence[Placed]],
    cells: Sequence[Cell],
    costs: Mapping[Candidate, float],
    allow_overlap: bool,
) -> Assembly:
    listed = list(dict.fromkeys(place.candidate for own in places for place in own))
    known: dict[tuple[int, int], Overlap] = {}
    worst = Overlap.HINT if allow_overlap else Overlap.GIVEAWAY

    def overlap(one: Candidate, other: Candidate) -> Overlap:
        if (pair := (min(one.id, other.id), max(one.id, other.id))) not in known:
            known[pair] = min(one.profile.overlap(other.profile), worst)
        return known[pair]

    enemies: _Enemies = {}
    rounds = 0
    while True:
        assembly, rounds = _solve(places, cells, costs, enemies), rounds + 1
        pairs = [pair for form in assembly.forms for pair in combinations((each for each, _ in form), 2)]
        kinds = [overlap(*pair) for pair in pairs]
        # Hints that are everywhere, as when all questions have one key, are not worth chasing.
        chasing = rounds <= _HINT_ROUNDS and kinds.count(Overlap.HINT) <= sum(map(len, assembly.forms))
        found = dict.fromkeys(
            (one, kind)
            for (one, other), kind in zip(pairs, kinds, strict=True)
            if kind == Overlap.GIVEAWAY or (kind and chasing)
            if (one, kind) not in enemies and (other, kind) not in enemies
        )
        if not found:
            return assembly
        for one, kind in found:
            enemies[one, kind] = [each for each in listed if each is not one and overlap(one, each) == kind]


class _Program:
    """Minimises the cost of variables from 0 up, under linear limits."""

    def __init__(self) -> None:
        self._variables: list[tuple[float, float, bool]] = []
        self._limits: list[tuple[Mapping[int, float], float, float]] = []

    def variable(self, cost: float, most: float = inf, whole: bool = False) -> int:
        self._variables.append((cost, most, whole))
        return len(self._variables) - 1

    def limit(self, weights: Mapping[int, float], least: float = -inf, most: float = inf) -> None:
        self._limits.append((weights, least, most))

    def solve(self) -> list[int]:
        from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import
        from scipy.sparse import coo_array

        costs, tops, whole = zip(*self._variables, strict=True)
        rows, least, most = zip(*self._limits, strict=True)
        entries = [(weight, row, column) for row, own in enumerate(rows) for column, weight in own.items()]
        weights, *places = zip(*entries, strict=True)
        matrix = coo_array((weights, places), shape=(len(rows), len(costs)))
        result = milp(
            costs,
            integrality=whole,
            bounds=Bounds(0, tops),
            constraints=LinearConstraint(matrix, least, most),
            options={"mip_rel_gap": _GAP, "node_limit": _NODES, "time_limit": _SECONDS},
        )
        if result.x is None:
            raise FoilsmithError(f"No exam could be assembled: {result.message}")
        return [round(value) for value in result.x]


def _solve(
    places: Sequence[Sequence[Placed]],
    cells: Sequence[Cell],
    costs: Mapping[Candidate, float],
    enemies: _Enemies,
) -> Assembly:
    program, forms = _Program(), len(places)
    chosen = {
        (form, place): program.variable(costs[place.candidate], most=1, whole=True)
        for form, own in enumerate(places)
        for place in own
    }
    in_cell: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
    on_form: dict[tuple[int, Candidate], dict[int, float]] = defaultdict(dict)
    anywhere: dict[Candidate, dict[int, float]] = defaultdict(dict)
    sums: dict[Hashable, list[dict[int, float]]] = defaultdict(lambda: [{} for _ in range(forms)])
    for (form, (candidate, number)), variable in chosen.items():
        in_cell[form, number][variable] = on_form[form, candidate][variable] = anywhere[candidate][
            variable
        ] = 1
        for trait, amount in candidate.traits.items():
            if amount and forms > 1:
                sums[trait][form][variable] = amount

    for form, (number, cell) in product(range(forms), enumerate(cells)):
        # Where a question could fill either, it is the broader cell that goes short.
        gap = program.variable(_MISSING * (1 + bool(cell.topic) + bool(cell.level)))
        program.limit(in_cell[form, number] | {gap: 1}, cell.count, cell.count)
    length = sum(cell.count for cell in cells)
    for uses in anywhere.values():
        program.limit(uses, most=1)
    for form, ((candidate, kind), others) in product(range(forms), enemies.items()):
        theirs = {variable: 1.0 for other in others for variable in on_form.get((form, other), ())}
        if not theirs or (form, candidate) not in on_form:
            continue
        most = min(len(theirs), length)
        if kind == Overlap.HINT:
            theirs[program.variable(_HINT)] = -1  # allowed, at a price
        program.limit(theirs | dict.fromkeys(on_form[form, candidate], most), most=most)
    for own in sums.values():
        spread = program.variable(_MISMATCH)
        for first, second in combinations(own, 2):
            difference = first | {variable: -amount for variable, amount in second.items()}
            program.limit(difference | {spread: -1}, most=0)
            program.limit(difference | {spread: 1}, least=0)

    values = program.solve()
    drawn = [[place for place in own if values[chosen[form, place]]] for form, own in enumerate(places)]
    filled = [place.cell for form in drawn for place in form]
    return Assembly(drawn, [forms * cell.count - filled.count(number) for number, cell in enumerate(cells)])


def best_replacement(
    leaving: Candidate, pool: Sequence[Candidate], staying: Sequence[Candidate], allow_overlap: bool
) -> Candidate | None:
    """The candidate most like the one that leaves, by the costs of `assemble`. Of equals, the first."""

    def cost(each: Candidate) -> float:
        return each.cost + _MISMATCH * len(mismatch([[leaving], [each]]))

    best, least = None, inf
    for each in sorted(pool, key=cost):
        if cost(each) >= least:
            break
        worst = max((each.profile.overlap(other.profile) for other in staying), default=Overlap.NONE)
        if (allow_overlap or worst != Overlap.GIVEAWAY) and (total := cost(each) + _HINT * worst) < least:
            best, least = each, total
    return best
