"""One vector for a sequence of states."""

from typing import Literal

from torch import Tensor


def pool(states: Tensor, mask: Tensor, how: Literal["mean", "max"]) -> Tensor:
    """`states` is (batch, tokens, width), and `mask` (batch, tokens) is false at padding."""
    padding = ~mask.bool()[..., None]
    if how == "max":
        return states.float().masked_fill(padding, float("-inf")).amax(dim=1)
    return states.float().masked_fill(padding, 0).sum(dim=1) / mask.sum(dim=1, keepdim=True)
