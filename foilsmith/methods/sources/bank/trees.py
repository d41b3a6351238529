"""Scores a bank's options for a question, by boosted trees that are fitted on the bank itself."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from foilsmith.core.protocols import Vectors
from foilsmith.core.questions import Question
from foilsmith.methods.sources.bank.votes import Bank, Query, Table, Votes
from foilsmith.methods.text.english.forms import bare, like_key
from foilsmith.methods.text.english.likeness import likeness
from foilsmith.methods.text.english.words import roots

_MIN_HITS = 300  # with fewer examples of a reused option being right, the plain vote ranks better
_MAX_EXAMPLES = 8000
_MISSES_KEPT = 0.3
_CLOSE_VOTE = 2  # the column of the vote that counts the closest questions most


@dataclass(frozen=True)
class Options:
    """Options for one question, with what the bank says of each."""

    texts: list[str]
    vectors: Vectors
    features: Table


def describe(
    question: Question,
    query: Query,
    votes: Votes,
    texts: list[str],
    numbers: Sequence[int | None],
    vectors: Vectors,
) -> Options:
    stem_roots = roots(question.stem)
    looks = [likeness(question.answer, text, stem_roots) for text in texts]
    meanings = vectors @ np.stack([query.key_vector, query.stem_vector], axis=1)
    return Options(
        texts, vectors, np.hstack([votes.features(numbers, vectors), meanings, looks], dtype=np.float32)
    )


def voted_options(question: Question, query: Query, votes: Votes) -> Options | None:
    numbers = votes.reused().tolist()
    texts = [like_key(question.answer, votes.bank.spellings[number]) for number in numbers]
    return (
        describe(question, query, votes, texts, numbers, votes.bank.vectors.options[numbers])
        if texts
        else None
    )


def are_hits(question: Question, texts: Sequence[str]) -> list[bool]:
    own = {bare(option).casefold() for option in question.distractors}
    return [bare(text).casefold() in own for text in texts]


def fit_trees(bank: Bank, reserved: Collection[int | None], checkpoint: Callable[[], None]) -> Any | None:
    """Each question is completed by the others. The `reserved` ones are held out."""
    chance = np.random.default_rng(0)
    tables, hits = [], []
    examples = [index for index in chance.permutation(len(bank.questions)).tolist() if index not in reserved]
    for index in examples[:_MAX_EXAMPLES]:
        checkpoint()
        question = bank.questions[index]
        query = Query(
            question.answer, bank.vectors.options[bank.keys[index]], bank.vectors.stems[index], index
        )
        if question.distractors and (options := voted_options(question, query, bank.consult(query))):
            right = np.array(are_hits(question, options.texts))
            kept = right | (chance.random(len(right)) < _MISSES_KEPT)
            tables.append(options.features[kept])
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


def log_odds(trees: Any | None, lists: Sequence[Options]) -> list[Table]:
    """That each option is one of its question's own distractors."""
    if not lists:
        return []
    features = np.vstack([options.features for options in lists])
    if trees is None:
        odds = 0.6 * features[:, _CLOSE_VOTE] - 0.5
    else:
        odds = trees.decision_function(features) + np.log(_MISSES_KEPT)
    return np.split(odds, np.cumsum([len(options.texts) for options in lists])[:-1])
