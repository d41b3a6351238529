"""Changes that make a torch encoder faster and leave its answers alone."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn


class Int8Linear(nn.Module):
    """A linear layer in 8-bit integers, scaled for each token.

    torch's own dynamic quantisation has one scale for a whole batch, which DeBERTa's few very large
    activations swamp, and which makes a text's result depend on its neighbours in the batch.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach().float()
        self.scale = weight.abs().amax(dim=1).clamp_min(1e-8) / 127
        self.weight = (weight / self.scale[:, None]).round().to(torch.int8).t()
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach().float().clone()

    def forward(self, states: Tensor) -> Tensor:
        rows = states.reshape(-1, states.shape[-1])
        scale = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-8) / 127
        product = torch._int_mm((rows / scale).round_().to(torch.int8), self.weight).float().mul_(scale)
        return torch.addcmul(self.bias, product, self.scale, out=product).view(*states.shape[:-1], -1)


def _replace_linears(module: nn.Module) -> None:
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Int8Linear(child))
        else:
            _replace_linears(child)


def quantise(model: Any) -> None:
    """The head stays exact: its errors would go straight into the answer."""
    _replace_linears(getattr(model.base_model, "encoder", model.base_model))
    for parameter in model.parameters():
        # A copy lets go of the mapped weights file.
        parameter.data = parameter.data.to(torch.float32, copy=True)


@torch.inference_mode()
def trim_relative_attention(model: Any) -> None:
    """DeBERTa projects and scores all 512 relative positions in every layer of every call.

    Project them once, and score only the distances that the text has.
    """
    config = model.config
    if config.model_type != "deberta-v2" or not getattr(config, "share_att_key", False):
        return
    encoder = model.base_model.encoder
    positions = encoder.get_rel_embedding()[None]
    for layer in encoder.layer:
        attention = layer.attention.self
        queries, keys = (
            attention.transpose_for_scores(project(positions), attention.num_attention_heads)
            for project in (attention.query_proj, attention.key_proj)
        )
        attention.disentangled_attention_bias = partial(_position_bias, queries, keys)


def _position_bias(
    position_queries: Tensor,
    position_keys: Tensor,
    queries: Tensor,
    keys: Tensor,
    distances: Tensor,
    _embeddings: Tensor,
    scale_factor: int,
) -> Tensor:
    heads, positions, width = position_keys.shape
    length = queries.shape[1]
    buckets = (distances.reshape(length, length) + positions // 2).clamp(0, positions - 1).long()
    first, last = int(buckets.min()), int(buckets.max())

    def scores(states: Tensor, table: Tensor, index: Tensor) -> Tensor:
        by_bucket = states.view(-1, heads, length, width) @ table[:, first : last + 1].transpose(1, 2)
        return by_bucket.flatten(0, 1).gather(-1, (index - first).expand(len(states), -1, -1))

    bias = scores(queries, position_keys, buckets)
    bias += scores(keys, position_queries, buckets.t()).transpose(1, 2)
    return bias.div_((width * scale_factor) ** 0.5)
