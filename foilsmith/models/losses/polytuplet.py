"""Polytuplet loss: the sum over wrong options j of w_j max(margin - g_j, 0).

g_j = d²(passage, option j) - d²(passage, key). A negative is hard if g <= 0, semi-hard if 0 < g < margin.
"""

import torch
from torch import Tensor


def polytuplet(distances: Tensor, margin: float, hard_share: float) -> Tensor:
    """`distances` is (batch, options): squared, the key's first, and infinite where there is no option.

    Hard negatives weigh 2 * `hard_share` and semi-hard ones the rest of 2. The weights are constants,
    because trained ones fall to zero.
    """
    gaps = distances[:, 1:] - distances[:, :1]
    weights = 2 * torch.where(gaps <= 0, hard_share, 1 - hard_share)
    return (weights * (margin - gaps).clamp_min(0)).sum(dim=1).mean()
