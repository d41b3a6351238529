"""Pools the candidates of several sources for a given stem and key, and ranks them.

A candidate's score is the log-odds that a teacher would have written it, and is linear in its features.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from foilsmith.core.batching import batches
from foilsmith.core.cancellation import stop_if_cancelled
from foilsmith.core.generation import Candidate
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Question
from foilsmith.methods.logistic import Weights, feature_table, fit_logistic
from foilsmith.methods.sources import CandidateSource, Features, Judged, Scorer
from foilsmith.methods.sources.bank.trees import are_hits
from foilsmith.methods.sources.numbers import SHOWN
from foilsmith.methods.text.english.forms import bare, identity, like_key
from foilsmith.methods.text.english.likeness import likeness
from foilsmith.methods.text.english.words import roots

BATCH = 50  # questions: enough to fill the models' batches, and few enough that cancelling is prompt
# How many candidates each source may put forward, since the models then read every one.
_QUOTAS = {"reuse": 12, "generator": 10, "rules": 6, "terms": 6, "fill": 6, "list": 4}
_NEAR_SYNONYM = 0.7
_ANY_NAME, _LEAST_LIKELY = -6.0, -25.0  # log-likelihoods

# Rounded from a logistic fit to textbook review questions and SciQ's validation set, with no bank.
_FIXED = {
    "constant": -3.9,
    "fill": 0.25,
    "list": 1.3,
    "counterpart": 0.23,
    "like_key": 0.8,
    "near_synonym": 0.0,
    "holds_key": 0.0,
    "in_stem": -1.6,
    "word_gap": -1.0,
    "same_head": -0.6,
    "same_ending": 0.25,
    "same_start": -0.14,
    "same_number": 1.0,
    "same_numeric": 1.2,
    "rarity_gap": -0.35,
}
_BANK = {"bank": 1.0, "reused": 0.0}
_GENERATOR = {"generator": 1.0, "constant": 1.0}
# What neither a bank nor a generator can know of, and so is not averaged with them.
_EXTRA = {"rule": 3.5, "taught": 2.3, "listed_with_key": 0.9}
_FLOOR = -3.9  # lower candidates are seldom the right sort of thing
# Towards the fixed rule, so that a few questions move it little, and a rare signal least of all.
_PULL, _LEAST_PULL = 40.0, 3.0


def fixed_weights(bank: bool, generator: bool) -> dict[str, float]:
    """The mean of the opinions to hand, each of which is a log-odds."""
    opinions = [_FIXED, *[_BANK] * bank, *[_GENERATOR] * generator]
    names = dict.fromkeys(name for opinion in opinions for name in opinion)
    return {name: sum(each.get(name, 0) for each in opinions) / len(opinions) for name in names} | _EXTRA


@dataclass
class Pooled:
    text: str
    ranks: dict[str, int]  # its place in each source that offered it
    features: Features = field(default_factory=dict)

    @property
    def candidate(self) -> Candidate:
        return Candidate(
            self.text, paired=bool(self.features.get("paired")), keyed=bool(self.features.get("keyed"))
        )


def pool(sources: Sequence[CandidateSource], questions: Sequence[Question]) -> list[list[Pooled]]:
    """One candidate for all of an option's spellings, in the key's form, less what the question has."""
    offers = {}
    for source in sources:
        stop_if_cancelled()
        name = source.provenance.method
        offers[name] = source.propose((), list(map(Judged, questions)), _QUOTAS[name])
    pools = []
    for at, question in enumerate(questions):
        taken = {"", *map(identity, question.options)}
        spellings: dict[str, list[str]] = defaultdict(list)
        ranks: dict[str, dict[str, int]] = defaultdict(dict)
        for name, offered in offers.items():
            distinct: dict[str, str] = {}
            for each in offered[at]:
                distinct.setdefault(identity(each.text), each.text)
            for rank, option in enumerate([each for each in distinct if each not in taken][: _QUOTAS[name]]):
                spellings[option].append(distinct[option])
                ranks[option][name] = rank
        pools.append([Pooled(like_key(question.answer, spellings[each]), ranks[each]) for each in ranks])
    return pools


def add_features(
    sources: Sequence[CandidateSource], questions: Sequence[Question], pools: Sequence[Sequence[Pooled]]
) -> None:
    """What each source that can score says of every candidate, whichever proposed it."""
    asked = [question for question, own in zip(questions, pools, strict=True) if own]
    options = [[each.text for each in own] for own in pools if own]
    for source in sources:
        if asked and isinstance(source, Scorer):
            stop_if_cancelled()
            found = (features for row in source.features(asked, options) for features in row)
            for each, features in zip((each for own in pools for each in own), found, strict=True):
                each.features |= features


def described(
    sources: Sequence[CandidateSource], questions: Sequence[Question], embedder: Embedder
) -> list[list[Pooled]]:
    """The pooled candidates, with all their features."""
    pools = pool(sources, questions)
    vectors = iter(embedder.embed([bare(each.text) for own in pools for each in own]))
    add_features(sources, questions, pools)
    for question, key, own in zip(
        questions, embedder.embed([bare(q.answer) for q in questions]), pools, strict=True
    ):
        for each in own:
            each.features |= _own_features(question, each, float(next(vectors) @ key))
    return pools


def _own_features(question: Question, each: Pooled, similarity: float) -> Features:
    look, ranks = likeness(question.answer, each.text, roots(question.stem)), each.ranks
    # A language model knows only the famous among a text's names.
    least = _ANY_NAME if each.features.get("both_names") else _LEAST_LIKELY
    return {
        "counterpart": max(each.features["counterpart"], least),
        "reused": "reuse" in ranks,
        "list": "list" in ranks,
        "rule": (1.0 if ranks["rules"] < SHOWN else 0.5) if "rules" in ranks else 0.0,
        "like_key": similarity,
        "near_synonym": max(0.0, similarity - _NEAR_SYNONYM),
        "holds_key": look.holds_key == 1,
        "in_stem": look.in_stem,
        "word_gap": min(3, abs(look.word_gap)),
        "same_head": look.same_last_word,
        "same_ending": min(4, look.shared_end),
        "same_start": min(6, look.shared_start) * (not look.same_first_word),
        "same_number": look.same_number,
        "same_numeric": look.same_numeric,
        "rarity_gap": abs(look.rarity_gap),
    }


def rank(candidates: Sequence[Pooled], weights: Weights) -> list[Pooled]:
    """Best first, less the implausible. A bank on another subject cannot veto what the fixed weights like."""
    rows = [each.features for each in candidates]
    scores, fixed = (feature_table(rows, each) @ list(each.values()) for each in (weights, _FIXED | _EXTRA))
    return [
        candidates[at] for at in np.argsort(-scores, kind="stable") if max(scores[at], fixed[at]) >= _FLOOR
    ]


def fit_weights(examples: Sequence[tuple[Question, Sequence[Pooled]]], start: Weights) -> dict[str, float]:
    """The questions must have been held out from the bank's trees and from the generator."""
    table = feature_table([each.features for _, own in examples for each in own], start)
    hits = np.array(
        [hit for question, own in examples for hit in are_hits(question, [each.text for each in own])]
    )
    if not hits.any():
        return dict(start)
    fitted = fit_logistic(
        table, hits, np.array(list(start.values())), _PULL * table.var(axis=0) + _LEAST_PULL
    )
    return dict(zip(start, fitted.tolist(), strict=True))


def learn_weights(
    sources: Sequence[CandidateSource], questions: Sequence[Question], embedder: Embedder, start: Weights
) -> dict[str, float]:
    examples: list[tuple[Question, Sequence[Pooled]]] = []
    for some in batches(questions, BATCH):
        hidden = [question.model_copy(update={"distractors": ()}) for question in some]
        examples += zip(some, described(sources, hidden, embedder), strict=True)
    return fit_weights(examples, start)
