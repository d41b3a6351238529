"""A bank's questions vote for their own options, each by how similar it is to the question at hand."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from foilsmith.core.protocols import Embedder, Vectors
from foilsmith.core.questions import Question
from foilsmith.methods.text.english.forms import bare, identity

Indices = NDArray[np.intp]
Table = NDArray[np.float32]

_VOTERS = 60
_REUSED_BY_VOTE = 60
_REUSED_BY_MEANING = 15
_NEAREST = 10
_SAME_STEM = 0.92
# Columns of `Votes.tallies`, in the order that `Bank.consult` makes them.
_VOTES, _COUNTS, _PAIRED, _USES = slice(7), slice(7, None), [7, 9], slice(10, None)


class BankVectors(NamedTuple):
    stems: Vectors
    options: Vectors


class Query(NamedTuple):
    key: str
    key_vector: Vectors
    stem_vector: Vectors
    without: int | None = None  # the bank's question that must not take part: the query's own


def _top(values: NDArray[np.floating], count: int) -> Indices:
    best = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return best[np.argsort(-values[best], kind="stable")]


class Bank:
    """Options are numbered by their identity."""

    def __init__(
        self, questions: Sequence[Question], embedder: Embedder, vectors: BankVectors | None = None
    ) -> None:
        self.questions = questions
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for question in questions:
            for option in (question.answer, *question.distractors):
                spellings[identity(option)][option] += 1
        self.numbers = {name: number for number, name in enumerate(spellings)}
        self.spellings = [[text for text, _ in counts.most_common()] for counts in spellings.values()]
        self.keys = np.array([self.numbers[identity(question.answer)] for question in questions])
        self.keyed = self._matrix([[key] for key in self.keys])
        self.offered = self._matrix(
            [
                sorted({self.numbers[identity(option)] for option in question.distractors} - {key})
                for question, key in zip(questions, self.keys, strict=True)
            ]
        )
        self.times_keyed, self.times_offered = self.keyed.sum(axis=0), self.offered.sum(axis=0)
        self.vectors = vectors or BankVectors(
            embedder.embed([question.stem for question in questions]),
            embedder.embed([bare(texts[0]) for texts in self.spellings]),
        )

    def _matrix(self, rows: Sequence[Sequence[int]]) -> sparse.csr_array:
        columns = np.array([column for row in rows for column in row], dtype=np.intp)
        starts = np.cumsum([0, *map(len, rows)])
        shape = len(rows), len(self.numbers)
        return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)

    def consult(self, query: Query) -> "Votes":
        by_key, by_stem = self.vectors.options @ query.key_vector, self.vectors.stems @ query.stem_vector
        keys_alike = by_key[self.keys]
        offers_key = np.zeros(len(self.keys), np.float32)
        own_number = self.numbers.get(identity(query.key))
        if own_number is not None:
            offers_key = self.offered @ (np.arange(len(self.numbers)) == own_number).astype(np.float32)
        # The likest of each question's distractors: a question that offered the key knows its rivals too.
        padded = np.append(by_key[self.offered.indices], 0)
        offers_alike = np.maximum.reduceat(padded, self.offered.indptr[:-1]) * (
            np.diff(self.offered.indptr) > 0
        )
        taking_part = np.arange(len(self.keys)) != query.without

        def votes(nearness: Table, sharpness: float, *ballots: sparse.csr_array) -> list[Table]:
            voters = _top(np.where(taking_part, nearness, -np.inf), _VOTERS)
            weights = np.exp(sharpness * (nearness[voters] - 1)) * taking_part[voters]
            return [weights @ ballot[voters] for ballot in ballots]

        same_key = (self.keys == own_number) * taking_part
        near = 0.7 * keys_alike + 0.3 * by_stem
        tallies = [
            *votes(near, 5, self.offered, self.keyed),
            *votes(near, 15, self.offered),
            *votes(0.3 * keys_alike + 0.7 * by_stem, 8, self.offered, self.keyed),
            *votes(0.7 * offers_alike + 0.3 * by_stem, 8, self.offered, self.keyed),
            same_key.astype(np.float32) @ self.offered,
            (offers_key * taking_part) @ self.offered,
            (offers_key * taking_part) @ self.keyed,
        ]
        uses = [self.times_offered, self.times_keyed]
        if query.without is not None:
            own = [query.without]
            uses = [uses[0] - self.offered[own].toarray()[0], uses[1] - self.keyed[own].toarray()[0]]
        nearest = [index for index in _top(near, _NEAREST + 1) if taking_part[index]][:_NEAREST]
        closest = near[nearest]
        return Votes(
            self,
            np.stack([*tallies, *uses], axis=1),
            by_key,
            [same_key.sum(), (offers_key * taking_part).sum(), closest.max(initial=0), closest.sum()],
            own_number,
            frozenset(self.keys[(by_stem >= _SAME_STEM) & taking_part].tolist()),
        )


@dataclass(frozen=True)
class Votes:
    """How the bank's questions vote on each of its options, as a distractor for one question."""

    bank: Bank
    tallies: Table  # (options, ways of voting or counting)
    by_key: Table  # each option's similarity to the key
    familiarity: Sequence[float]  # how well the bank knows such a question
    own_number: int | None
    same_answers: frozenset[int]  # keys of the bank's questions that have nearly this stem

    def number(self, option: str) -> int | None:
        return self.bank.numbers.get(identity(option))

    def has_paired(self, option: str) -> bool:
        """Whether one of the bank's questions sets the option against this very key, either way round."""
        number = self.number(option)
        return number is not None and bool(self.tallies[number, _PAIRED].any())

    def reused(self) -> Indices:
        """The options worth ranking."""
        usable = self.tallies[:, _USES].sum(axis=1) > 0
        if self.own_number is not None:
            usable[self.own_number] = False
        shares = self.tallies[:, _VOTES] / (self.tallies[:, _VOTES].sum(axis=0) + 1e-9)
        votes = shares @ np.array([1, 0.5, 0.5, 0.7, 0.5, 0.5, 0.5]) * usable
        voted = _top(votes, _REUSED_BY_VOTE)
        chosen: Indices = np.union1d(voted[votes[voted] > 0], _top(self.by_key * usable, _REUSED_BY_MEANING))
        return np.compress(usable[chosen], chosen)

    def features(self, numbers: Sequence[int | None], vectors: Vectors) -> Table:
        """One row an option. One that the bank lacks has no number, and no votes."""
        known = np.array([number is not None for number in numbers])
        tallies = self.tallies[[number or 0 for number in numbers]] * known[:, None]
        totals = self.tallies[:, _VOTES].sum(axis=0) + 1e-9
        # Likeness to what was voted for lets a vote count for an option's neighbours.
        voted = np.flatnonzero(self.tallies[:, _VOTES].any(axis=1))
        centres = (self.tallies[voted, _VOTES] / totals).T @ self.bank.vectors.options[voted]
        columns = [
            np.log(tallies[:, _VOTES] + 1e-3),
            np.sqrt(tallies[:, _VOTES] / totals),
            np.log1p(tallies[:, _COUNTS]),
            vectors @ centres[[0, 1, 3, 5]].T,
            np.tile(np.log1p(np.maximum(self.familiarity, 0)), (len(numbers), 1)),
        ]
        return np.hstack(columns).astype(np.float32)
