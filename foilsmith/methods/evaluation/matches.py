"""How well predicted distractors match a test set's own."""

import math
import re
from collections.abc import Sequence

from foilsmith.core.estimates import Estimate, mean_of

_ARTICLE = re.compile(r"^(?:the|an?) ")
_MRR_DEPTH = 5
_GAINS = [1 / math.log2(rank + 1) for rank in (1, 2, 3)]


def _normal(option: str) -> str:
    return _ARTICLE.sub("", " ".join(option.lower().split()))


def _harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def _ranking_scores(hits: Sequence[bool], gold: int, p_at_3: float) -> dict[str, float]:
    return {
        "p_at_1": float(sum(hits[:1])),
        "p_at_3": p_at_3,
        "r_at_1": sum(hits[:1]) / gold,
        "r_at_3": sum(hits[:3]) / gold,
        "f1_at_3": _harmonic(p_at_3, sum(hits[:3]) / gold),
        "mrr": next((1 / rank for rank, hit in enumerate(hits[:_MRR_DEPTH], 1) if hit), 0.0),
    }


def _standard(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
    wanted = set(map(_normal, gold))
    hits = [option in wanted for option in dict.fromkeys(map(_normal, predicted))]
    ndcg = sum(gain * hit for gain, hit in zip(_GAINS, hits, strict=False)) / sum(_GAINS[: len(wanted)])
    return _ranking_scores(hits, len(wanted), sum(hits[:3]) / 3) | {"ndcg_at_3": ndcg}


def _as_published(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
    """Repeats count each time, and NDCG's ideal is the predictions' own hits, sorted."""
    wanted = {option.lower() for option in gold}
    hits = [option.lower() in wanted for option in predicted]

    def gain(ranked: Sequence[bool]) -> float:
        return sum(weight * hit for weight, hit in zip((1, 1, 1 / math.log2(3)), ranked, strict=False))

    ideal = gain(sorted(hits, reverse=True))
    scores = _ranking_scores(hits, len(gold), sum(hits[:3]) / 3 if len(hits) >= 3 else 0.0)
    return scores | {"paper_ndcg_at_3": gain(hits) / ideal if ideal else 0.0}


def item_scores(key: str, predicted: Sequence[str], gold: Sequence[str], paper: bool) -> dict[str, float]:
    """One question's scores. `gold` is not empty. `paper` scores as the contrastive paper does."""
    offered = [_normal(option) for option in (key, *predicted[:3])]
    faulty = float(len(set(offered)) < len(offered))
    return (_as_published if paper else _standard)(predicted, gold) | {"key_or_repeat": faulty}


def distinct_scores(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
    """Matched in lower case, as in the paper. A repeat keeps its rank, and the ideal is three hits."""
    wanted, options = {option.lower() for option in gold}, [option.lower() for option in predicted[:3]]
    hits = [option in wanted and option not in options[:rank] for rank, option in enumerate(options)]
    ndcg = sum(gain * hit for gain, hit in zip(_GAINS, hits, strict=False)) / sum(_GAINS)
    return {"distinct_f1_at_3": sum(hits) / 3, "distinct_ndcg_at_3": ndcg}


def summarise(items: Sequence[dict[str, float]]) -> dict[str, Estimate]:
    names = dict.fromkeys(name for item in items for name in item)
    return {name: mean_of([item[name] for item in items if name in item]) for name in names}
