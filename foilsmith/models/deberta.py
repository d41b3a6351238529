"""Makes DeBERTa's attention faster, and leaves its answers alone."""

from functools import partial
from typing import Any

import torch
from torch import Tensor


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
