"""Runs an encoder of BERT's family on an x86 CPU: in 8-bit integers, its texts end to end with no padding.

Each text attends by itself and each token has its own scale, so no result depends on the rest of the batch.
"""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutputWithPoolingAndCrossAttentions

from foilsmith.models.integers import SmoothedLinear, quantise

Chooser = Callable[[Tensor], Tensor]  # from a batch's token ids, which tokens' last states are read


def can_pack(config: Any) -> bool:
    if config.model_type == "deberta-v2":
        relative = config.relative_attention and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        shared = getattr(config, "share_att_key", False) and not getattr(config, "conv_kernel_size", 0)
        return bool(relative and shared)
    return config.model_type in ("bert", "roberta", "xlm-roberta") and not config.is_decoder


class _Linear(nn.Module):
    """One or more layers side by side. The first rows to come are the sample that it is quantised for."""

    def __init__(self, *parts: nn.Linear) -> None:
        super().__init__()
        self._parts = parts
        self._quantised: SmoothedLinear | None = None

    def forward(self, rows: Tensor) -> Tensor:
        if self._quantised:
            return self._quantised(rows)
        weight = torch.cat([part.weight for part in self._parts]).float()
        bias = torch.cat([part.bias for part in self._parts]).float()
        self._parts, self._quantised = (), SmoothedLinear(**quantise(weight, bias, rows))
        return nn.functional.linear(rows, weight, bias)


class _Layer(nn.Module):
    def __init__(self, layer: Any, heads: int, positions: Tensor | None) -> None:
        """`positions` are DeBERTa's embeddings of distances."""
        super().__init__()
        suffix = "" if positions is None else "_proj"
        projections = [getattr(layer.attention.self, name + suffix) for name in ("query", "key", "value")]
        self._heads = heads
        self._project, self._merge = _Linear(*projections), _Linear(layer.attention.output.dense)
        self._widen, self._narrow = _Linear(layer.intermediate.dense), _Linear(layer.output.dense)
        self._activate = layer.intermediate.intermediate_act_fn
        self._first_norm, self._last_norm = layer.attention.output.LayerNorm, layer.output.LayerNorm
        if positions is not None:
            self._position_queries, self._position_keys = (
                project.float()(positions).unflatten(1, (heads, -1)).transpose(0, 1).contiguous()
                for project in projections[:2]
            )

    def forward(
        self, states: Tensor, lengths: list[int], buckets: Tensor | None, wanted: Tensor | slice
    ) -> Any:
        projected = self._project(states).unflatten(1, (3, self._heads, -1))
        attended = torch.cat([self._attend(text, buckets) for text in projected.split(lengths)]).flatten(1)
        states = self._first_norm(self._merge(attended[wanted]).add_(states[wanted]))
        return self._last_norm(self._narrow(self._activate(self._widen(states))).add_(states))

    def _attend(self, text: Tensor, buckets: Tensor | None) -> Tensor:
        queries, keys, values = text.permute(1, 2, 0, 3).unbind()
        length, width = queries.shape[1:]
        scores = queries @ keys.mT
        if buckets is not None:  # only the distances that the text has are scored
            first, last = int(buckets[0, length - 1]), int(buckets[length - 1, 0])
            index = (buckets[:length, :length] - first).expand(self._heads, -1, -1)
            scores += (queries @ self._position_keys[:, first : last + 1].mT).gather(2, index)
            scores += (self._position_queries[:, first : last + 1] @ keys.mT).gather(1, index)
            width *= 3
        return (scores.mul_(width**-0.5).softmax(dim=-1) @ values).transpose(0, 1)


class _PackedEncoder(nn.Module):
    """Takes the place of a transformers base model, under its head."""

    def __init__(self, base: Any, longest: int) -> None:
        super().__init__()
        self.embeddings, self._pooler = base.embeddings, getattr(base, "pooler", None)
        self.read: Chooser | None = None
        encoder, heads = base.encoder, base.config.num_attention_heads
        positions = self._buckets = None
        if base.config.model_type == "deberta-v2":
            positions = encoder.get_rel_embedding()
            distances = encoder.get_rel_pos(torch.empty(1, longest, 0))[0]
            self._buckets = (distances + len(positions) // 2).clamp(0, len(positions) - 1)
        self._layers = nn.ModuleList(_Layer(layer, heads, positions) for layer in encoder.layer)

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None, **_: Any
    ) -> Any:
        present = attention_mask.bool()
        read = present & self.read(input_ids) if self.read else present
        states = self.embeddings(input_ids=input_ids, token_type_ids=token_type_ids)[present]
        lengths = present.sum(dim=1).tolist()
        padded = states.new_zeros(*present.shape, states.shape[1])
        if read.any():
            for layer in self._layers:
                wanted = read[present] if layer is self._layers[-1] else slice(None)
                states = layer(states, lengths, self._buckets, wanted)
            padded[read] = states
        return BaseModelOutputWithPoolingAndCrossAttentions(
            last_hidden_state=padded, pooler_output=self._pooler and self._pooler(padded)
        )


@torch.no_grad()
def pack(model: Any, sample: Mapping[str, Tensor], longest: int, read: Chooser | None) -> None:
    """`sample` is a batch of ordinary texts. The last layer works only on the tokens that `read` chooses."""
    base = model.base_model
    large = {layer.weight for layer in base.encoder.layer.modules() if isinstance(layer, nn.Linear)}
    for parameter in set(model.parameters()) - large:
        # A copy lets go of the mapped weights file.
        parameter.data = parameter.data.to(torch.float32, copy=True)
    packed = base.encoder = _PackedEncoder(base, longest)
    packed(**sample)
    packed.read = read
    base.forward = packed.forward
