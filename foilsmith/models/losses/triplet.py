"""Triplet loss: max(d(a_i, p_i) - d(a_i, p_j) + margin, 0), for one random negative j."""

from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional


def triplet(
    anchors: Tensor,
    positives: Tensor,
    negative: Tensor,
    margin: float,
    distance: Literal["euclidean", "cosine"],
) -> Tensor:
    """`anchors` and `positives` are (batch, width). `negative[i, j]` says whether j is a negative for i."""

    def apart(others: Tensor) -> Tensor:
        if distance == "cosine":
            return 1 - functional.cosine_similarity(anchors, others)
        return functional.pairwise_distance(anchors, others)

    drawn = torch.rand(negative.shape, device=negative.device).masked_fill(~negative, -1).argmax(dim=1)
    has_negative = negative.any(dim=1)
    hinges = (apart(positives) - apart(positives[drawn]) + margin).clamp_min(0) * has_negative
    return hinges.sum() / has_negative.sum().clamp_min(1)
