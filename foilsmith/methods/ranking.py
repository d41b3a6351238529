"""Ranks drafts by how likely a teacher is to use them unedited: a logistic model on a few cheap features."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np
from scipy import special

from foilsmith.core.documents import count_words
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Question
from foilsmith.methods.logistic import Weights, feature_table, fit_logistic
from foilsmith.methods.retrieval.questions import word_stems
from foilsmith.methods.sources.local.distractors import is_number
from foilsmith.methods.sources.local.terms import Vocabulary

Features = Mapping[str, float]

WEIGHTS_FILE = Path(__file__).with_suffix(".json")
LEAST_CHANCE = 0.5
BANK_PULL = 30.0  # about 120 verdicts then weigh as much as the built-in weights
_LEAST_PULL = 0.05  # for a feature that does not vary
_POINTING = "mentioned in the passage, the text, the example, the figure or this section"


@cache
def built_in_weights() -> Weights:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))


def usable_chance(draft: Question, weights: Weights) -> float:
    assert draft.provenance and draft.provenance.features
    return float(
        special.expit(feature_table([draft.provenance.features], weights) @ list(weights.values()))[0]
    )


def refit(labelled: Sequence[tuple[Features, bool]], prior: Weights, pull: float) -> dict[str, float]:
    """`pull` holds the weights near `prior`, so that a few labels move them little."""
    table = feature_table([features for features, _ in labelled], prior)
    # Centred, so that the share of usable drafts moves the constant alone.
    centre = table.mean(axis=0) * [name != "constant" for name in prior]
    start, constant = np.array(list(prior.values())), list(prior).index("constant")
    start[constant] += start @ centre
    pulls = pull * table.var(axis=0) + _LEAST_PULL
    pulls[constant] = pull
    weights = fit_logistic(table - centre, np.array([usable for _, usable in labelled]), start, pulls)
    weights[constant] -= weights @ centre
    return dict(zip(prior, weights.tolist(), strict=True))


def describe(
    draft: Question, odds: Mapping[str, float], confidence: float, vocabulary: Vocabulary, embedder: Embedder
) -> dict[str, float]:
    """`odds` are the judge's, for the key and every candidate. `confidence` is the writer's, in the stem."""
    key, rivals = draft.answer, draft.distractors
    pointing, stem, own, *others = embedder.embed([_POINTING, draft.stem, key, *rivals])
    asked = word_stems(draft.stem)

    def echo(option: str) -> float:
        return len(word_stems(option) & asked) / (len(word_stems(option)) or 1)

    assert draft.evidence
    features = {
        "key_odds": odds[key],
        "likeliest_rival": max(odds[each] for each in rivals),
        "mean_rival": mean(odds[each] for each in rivals),
        "second_keys": mean(odds[each] > 0 for each in odds if each != key),  # many mean a vague stem
        "confidence": confidence,
        "rivals_in_text": sum(vocabulary.count(each) > 0 for each in rivals),
        "least_like_key": min(each @ own for each in others),
        "most_like_key": max(each @ own for each in others),
        "key_nearer_stem": stem @ own - mean(float(stem @ each) for each in others),
        "key_echo": echo(key) - mean(map(echo, rivals)),
        "key_longer": math.log(len(key) / mean(map(len, rivals))),
        "key_words": count_words(key),
        "key_count": math.log1p(vocabulary.count(key)),
        "key_marked": vocabulary.is_marked(key),
        "key_number": is_number(key),
        "stem_words": math.log(count_words(draft.stem)),
        "stem_in_evidence": len(asked & word_stems(draft.evidence.text)) / (len(asked) or 1),
        "stem_pointing": stem @ pointing,
    }
    return {name: round(float(value), 2) for name, value in features.items()}
