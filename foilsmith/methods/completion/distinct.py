"""What the contrastive paper's scores would be if a repeated prediction earned nothing."""

import math
from collections.abc import Sequence

_GAINS = [1 / math.log2(rank + 1) for rank in (1, 2, 3)]


def distinct_scores(predicted: Sequence[str], gold: Sequence[str]) -> dict[str, float]:
    """Matched in lower case, as in the paper. A repeat keeps its rank, and the ideal is three hits."""
    wanted, options = {option.lower() for option in gold}, [option.lower() for option in predicted[:3]]
    hits = [option in wanted and option not in options[:rank] for rank, option in enumerate(options)]
    ndcg = sum(gain * hit for gain, hit in zip(_GAINS, hits, strict=False)) / sum(_GAINS)
    return {"distinct_f1_at_3": sum(hits) / 3, "distinct_ndcg_at_3": ndcg}
