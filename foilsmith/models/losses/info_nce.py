"""InfoNCE: -log(exp(cos(a_i, p_i) / t) / sum over j of exp(cos(a_i, p_j) / t))."""

import torch
from torch import Tensor
from torch.nn import functional


def info_nce(anchors: Tensor, positives: Tensor, negative: Tensor, temperature: float) -> Tensor:
    """`anchors` and `positives` are (batch, width). `negative[i, j]` says whether j is a negative for i."""
    similarity = functional.normalize(anchors, dim=-1) @ functional.normalize(positives, dim=-1).T
    own = torch.eye(len(anchors), dtype=torch.bool, device=anchors.device)
    logits = (similarity / temperature).masked_fill(~(negative | own), float("-inf"))
    return -logits.log_softmax(dim=1).diagonal().mean()
