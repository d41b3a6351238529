"""How much predicted distractors read like a test set's own, for options that never match word for word.

Scores are on the options' words alone. Counting the quotation marks and semicolons between options, as the
Russian paper does, gives a high BLEU to any text.
"""

import random
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import regex
from nltk.translate.meteor_score import single_meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu import BLEU, CHRF
from scipy.optimize import linear_sum_assignment

from foilsmith.core.estimates import Estimate
from foilsmith.core.questions import Question
from foilsmith.methods.text.words import stem

_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}\p{N}]--\p{Han}]+", regex.V1)
_BLEU = BLEU(tokenize="none", smooth_method="none", effective_order=True)
_CHRF = CHRF()
_RESAMPLES = 1000


class Texts(NamedTuple):
    predicted: str
    gold: str


class _Words:
    """In place of ROUGE's tokenizer, which keeps only a to z, and of METEOR's stemmer and WordNet."""

    def __init__(self, language: str) -> None:
        self.stem = partial(stem, language=language)

    @staticmethod
    def tokenize(text: str) -> list[str]:
        return list(_WORD.findall(text.casefold().replace("ё", "е")))

    @staticmethod
    def synsets(_word: str) -> list[object]:
        return []


_words_of = lru_cache(maxsize=16)(_Words)


def _bare(text: str) -> str:
    return " ".join(_Words.tokenize(text))


def chrf(texts: Texts) -> float:
    return float(_CHRF.sentence_score(_bare(texts.predicted), [_bare(texts.gold)]).score) / 100


def aligned(predicted: Sequence[str], gold: Sequence[str]) -> Texts:
    """As many predictions as there are hidden options, each in the place of the one that it is most like."""
    predicted = predicted[: len(gold)]
    likeness = np.array([[chrf(Texts(one, other)) for one in predicted] for other in gold])
    _, order = linear_sum_assignment(likeness.reshape(len(gold), -1 if predicted else 0), maximize=True)
    return Texts(" ".join(predicted[index] for index in order), " ".join(gold))


def text_scores(texts: Texts, language: str) -> dict[str, float]:
    words = _words_of(language)
    predicted, gold = map(words.tokenize, texts)
    return {
        "chrf": chrf(texts),
        "meteor": single_meteor_score(gold, predicted, stemmer=words, wordnet=words),
        "rouge_l": RougeScorer(["rougeL"], tokenizer=words)
        .score(texts.gold, texts.predicted)["rougeL"]
        .fmeasure,
    }


def bleu_counts(texts: Texts) -> list[int]:
    """BLEU is a score of the whole set, so a question gives only its counts."""
    score = _BLEU.sentence_score(_bare(texts.predicted), [_bare(texts.gold)])
    return [*score.counts, *score.totals, score.sys_len, score.ref_len]


def bleu(counts: Sequence[Sequence[int]]) -> Estimate:
    def score(weights: Any) -> float:
        total = (weights @ table).tolist()
        return (
            float(BLEU.compute_bleu(total[:4], total[4:8], total[8], total[9], effective_order=True).score)
            / 100
        )

    table, n, chance = np.array(counts), len(counts), np.random.default_rng(0)
    resampled = [score(chance.multinomial(n, np.full(n, 1 / n))) for _ in range(_RESAMPLES)]
    low, high = np.quantile(resampled, [0.025, 0.975]).clip(0, 1)
    return Estimate(min(1.0, score(np.ones(n, dtype=int))), float(low), float(high), n)


def shuffled_references(questions: Sequence[Question]) -> list[tuple[str, ...] | None]:
    """For each question, the distractors of one on another text. What they score is the floor."""
    order = random.Random(0).sample(range(len(questions)), len(questions))
    found: list[tuple[str, ...] | None] = [None] * len(questions)
    if len({each.passage or id(each) for each in questions}) < 2:
        return found
    for place, index in enumerate(order):
        own = questions[index].passage
        others = (questions[order[(place + step) % len(order)]] for step in range(1, len(order)))
        found[index] = next(each.distractors for each in others if not own or each.passage != own)
    return found
