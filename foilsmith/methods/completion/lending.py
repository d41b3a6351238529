"""Ranks what a bank lends, by boosted trees that learn from the bank itself."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from foilsmith.core.protocols import Vectors
from foilsmith.core.questions import Question
from foilsmith.methods.completion.forms import bare, like_key
from foilsmith.methods.completion.likeness import likeness
from foilsmith.methods.completion.reuse import Bank, Poll, Query, Table
from foilsmith.methods.english.words import roots

_MIN_HITS = 300  # with fewer examples of a lent option being right, the plain vote ranks better
_MAX_LESSONS = 8000
_MISSES_KEPT = 0.3
_CLOSE_VOTE = 2  # the column of the vote that counts the closest questions most


@dataclass(frozen=True)
class Offer:
    """Options for one question, with what the bank says of each."""

    texts: list[str]
    vectors: Vectors
    features: Table


def describe(
    question: Question,
    query: Query,
    poll: Poll,
    texts: list[str],
    numbers: Sequence[int | None],
    vectors: Vectors,
) -> Offer:
    stem_roots = roots(question.stem)
    looks = [likeness(question.answer, text, stem_roots) for text in texts]
    meanings = vectors @ np.stack([query.key_vector, query.stem_vector], axis=1)
    return Offer(
        texts, vectors, np.hstack([poll.features(numbers, vectors), meanings, looks], dtype=np.float32)
    )


def lend(question: Question, query: Query, poll: Poll) -> Offer | None:
    numbers = poll.lent().tolist()
    texts = [like_key(question.answer, poll.bank.spellings[number]) for number in numbers]
    return (
        describe(question, query, poll, texts, numbers, poll.bank.vectors.options[numbers]) if texts else None
    )


def are_hits(question: Question, texts: Sequence[str]) -> list[bool]:
    own = {bare(option).casefold() for option in question.distractors}
    return [bare(text).casefold() in own for text in texts]


def fit_trees(bank: Bank, reserved: Collection[int | None], checkpoint: Callable[[], None]) -> Any | None:
    """Each question is completed by the others. The `reserved` ones teach nothing, to judge the trees."""
    chance = np.random.default_rng(0)
    tables, hits = [], []
    lessons = [index for index in chance.permutation(len(bank.questions)).tolist() if index not in reserved]
    for index in lessons[:_MAX_LESSONS]:
        checkpoint()
        question = bank.questions[index]
        query = Query(
            question.answer, bank.vectors.options[bank.keys[index]], bank.vectors.stems[index], index
        )
        if question.distractors and (offer := lend(question, query, bank.consult(query))):
            right = np.array(are_hits(question, offer.texts))
            kept = right | (chance.random(len(right)) < _MISSES_KEPT)
            tables.append(offer.features[kept])
            hits += right[kept].tolist()
    if min(sum(hits), len(hits) - sum(hits)) < _MIN_HITS:
        return None
    trees = HistGradientBoostingClassifier(
        learning_rate=0.05,
        max_iter=300,
        max_leaf_nodes=int(np.clip(sum(hits) // 150, 4, 31)),
        min_samples_leaf=60,
        max_features=0.4,
        early_stopping=False,
        random_state=0,
    )
    return trees.fit(np.vstack(tables), hits)


def log_odds(trees: Any | None, offers: Sequence[Offer]) -> list[Table]:
    """That each option is one of its question's own distractors."""
    if not offers:
        return []
    features = np.vstack([offer.features for offer in offers])
    if trees is None:
        odds = 0.6 * features[:, _CLOSE_VOTE] - 0.5
    else:
        odds = trees.decision_function(features) + np.log(_MISSES_KEPT)
    return np.split(odds, np.cumsum([len(offer.texts) for offer in offers])[:-1])
