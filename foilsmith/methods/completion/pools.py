"""Gathers each question's candidates from every source, and what every source says of each candidate."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from foilsmith.core.distractors import Cue, Proposer
from foilsmith.core.protocols import Models, Vectors
from foilsmith.core.questions import Question
from foilsmith.methods.completion import filling, lending
from foilsmith.methods.completion.forms import bare, identity, like_key
from foilsmith.methods.completion.likeness import likeness
from foilsmith.methods.completion.reuse import Bank, Poll, Query
from foilsmith.methods.completion.text_terms import TextTerms
from foilsmith.methods.english.words import roots
from foilsmith.methods.sources.numbers import SHOWN, wrong_numbers

BEAMS = 10
# How many candidates each source may put forward, since the models then read every one.
_QUOTAS = {"reuse": 12, "generator": BEAMS, "rules": 6, "terms": 6, "fill": 6, "list": 4}
_NEAR_SYNONYM = 0.7
_ANY_NAME, _LEAST_LIKELY = -6.0, -25.0  # log-likelihoods


@dataclass
class Candidate:
    text: str
    ranks: dict[str, int]  # its place in each source that offered it
    signals: dict[str, float] = field(default_factory=dict)


@dataclass
class Pool:
    question: Question
    query: Query
    texts: list[TextTerms]  # its passage and the course material
    poll: Poll | None
    offers: dict[str, list[str]] = field(default_factory=dict)  # by source, best first
    lent: dict[str, float] = field(default_factory=dict)  # log-odds
    fills: dict[str, float] = field(default_factory=dict)
    candidates: list[Candidate] = field(default_factory=list)


@dataclass(frozen=True)
class Sources:
    models: Models
    bank: Bank | None = None
    trees: Any | None = None
    material: TextTerms | None = None
    proposer: Proposer | None = None
    cue: Callable[[Question], Cue] | None = None
    seed: int = 0

    def open_pools(self, questions: Sequence[Question], without: Sequence[int | None] = ()) -> list[Pool]:
        """`without` gives each question's own place in the bank, when it is one of the bank's."""
        embedder = self.models.embedder
        keys = embedder.embed([bare(question.answer) for question in questions])
        stems = embedder.embed([question.stem for question in questions])
        pools = []
        for index, question in enumerate(questions):
            query = Query(question.answer, keys[index], stems[index], without[index] if without else None)
            texts = [text for text in (TextTerms.of_passage(question, embedder), self.material) if text]
            pools.append(Pool(question, query, texts, self.bank.consult(query) if self.bank else None))
        return pools

    def offer_reuse(self, pools: Sequence[Pool]) -> None:
        lent = [
            (pool, offer)
            for pool in pools
            if pool.poll and (offer := lending.lend(pool.question, pool.query, pool.poll))
        ]
        for (pool, offer), odds in zip(
            lent, lending.log_odds(self.trees, [offer for _, offer in lent]), strict=True
        ):
            pool.lent = {offer.texts[index]: float(odds[index]) for index in np.argsort(-odds, kind="stable")}
            pool.offers["reuse"] = list(pool.lent)

    def offer_terms(self, pools: Sequence[Pool]) -> None:
        for pool in pools:
            found = [
                text.near(pool.question.answer, pool.query.key_vector, pool.query.stem_vector)
                for text in pool.texts
            ]
            ranked = sorted((rank, term) for terms in found for rank, term in enumerate(terms))
            pool.offers["terms"] = [term for _, term in ranked]

    def offer_rules(self, pools: Sequence[Pool]) -> None:
        for pool in pools:
            chance = random.Random(f"{self.seed} {pool.question.stem}")
            pool.offers["rules"] = wrong_numbers(pool.question.answer, chance)

    def offer_fills(self, pools: Sequence[Pool]) -> None:
        questions = [pool.question for pool in pools]
        fills = filling.masked_fills(questions, self.models.filler)
        lists = filling.listed_options(questions, self.models.continuer)
        for pool, masked, listed in zip(pools, fills, lists, strict=True):
            for option, probability in masked.items():
                pool.fills[identity(option)] = pool.fills.get(identity(option), 0.0) + probability
            pool.offers |= {"fill": sorted(masked, key=lambda option: -masked[option]), "list": listed}

    def offer_generated(self, pools: Sequence[Pool]) -> None:
        if self.proposer and self.cue:
            proposed = self.proposer.propose([self.cue(pool.question) for pool in pools], BEAMS)
            for pool, options in zip(pools, proposed, strict=True):
                pool.offers["generator"] = options

    def weigh(self, pools: Sequence[Pool]) -> None:
        """Gives every candidate its signals, whichever source it came from."""
        pools = [pool for pool in pools if pool.candidates]
        every = [(pool, candidate) for pool in pools for candidate in pool.candidates]
        vectors = iter(self.models.embedder.embed([bare(candidate.text) for _, candidate in every]))
        offers = []
        for pool in pools:
            own = np.array([next(vectors) for _ in pool.candidates])
            for candidate, vector in zip(pool.candidates, own, strict=True):
                candidate.signals = _plain_signals(pool, candidate, vector)
            if pool.poll:
                texts = [candidate.text for candidate in pool.candidates]
                numbers = [pool.poll.number(text) for text in texts]
                offers.append(lending.describe(pool.question, pool.query, pool.poll, texts, numbers, own))
        if offers:
            for (_, candidate), odds in zip(
                every, np.concatenate(lending.log_odds(self.trees, offers)), strict=True
            ):
                candidate.signals |= {"bank": float(odds), "lent": float("reuse" in candidate.ranks)}
        pairs = [(pool.question.answer, candidate.text) for pool, candidate in every]
        counterparts = filling.counterpart_scores(pairs, self.models.continuer)
        for (pool, candidate), pair, score in zip(every, pairs, counterparts, strict=True):
            # A language model knows only the famous among a text's names.
            least = _ANY_NAME if any(text.names_both(*pair) for text in pool.texts) else _LEAST_LIKELY
            # A long key's counterparts are all unlikely, so count by the pair of words.
            candidate.signals["counterpart"] = max(score / max(1, len(candidate.text.split()) / 2), least)
        if self.proposer and self.cue:
            scores = self.proposer.likelihoods(
                [self.cue(pool.question) for pool in pools],
                [[each.text for each in pool.candidates] for pool in pools],
            )
            for (_, candidate), score in zip(every, (score for row in scores for score in row), strict=True):
                candidate.signals["generator"] = max(score, -15.0)


def merge(pool: Pool) -> None:
    """Makes one candidate of each option's spellings, in the key's form, less what the question has."""
    question = pool.question
    taken = {identity(option) for option in (question.answer, *question.distractors)}
    spellings: dict[str, list[str]] = defaultdict(list)
    ranks: dict[str, dict[str, int]] = defaultdict(dict)
    for source, options in pool.offers.items():
        distinct = {identity(option): option for option in reversed(options)}
        names = [name for name in dict.fromkeys(map(identity, options)) if name and name not in taken]
        for rank, name in enumerate(names[: _QUOTAS[source]]):
            spellings[name].append(distinct[name])
            ranks[name][source] = rank
    pool.candidates = [Candidate(like_key(question.answer, spellings[name]), ranks[name]) for name in ranks]


def _plain_signals(pool: Pool, candidate: Candidate, vector: Vectors) -> dict[str, float]:
    key, text, ranks = pool.question.answer, candidate.text, candidate.ranks
    look, similarity = likeness(key, text, roots(pool.question.stem)), float(vector @ pool.query.key_vector)
    return {
        "constant": 1.0,
        "fill": math.log1p(1000 * pool.fills.get(identity(text), 0.0)),
        "list": float("list" in ranks),
        "rule": (1.0 if ranks["rules"] < SHOWN else 0.5) if "rules" in ranks else 0.0,
        "taught": max((each.weight(text) for each in pool.texts), default=0.0),
        "listed_with_key": float(any(each.lists(key, text) for each in pool.texts)),
        "like_key": similarity,
        "near_synonym": max(0.0, similarity - _NEAR_SYNONYM),
        "holds_key": float(look.holds_key == 1),
        "in_stem": look.in_stem,
        "word_gap": min(3, abs(look.word_gap)),
        "same_head": float(look.same_last_word),
        "same_ending": min(4, look.shared_end),
        "same_start": min(6, look.shared_start) * (not look.same_first_word),
        "same_number": float(look.same_number),
        "same_numeric": float(look.same_numeric),
        "rarity_gap": abs(look.rarity_gap),
    }
