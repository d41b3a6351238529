"""The networks. Each option is encoded by itself, so the options' order cannot matter."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from foilsmith.core.answerers import AnswererRecipe
from foilsmith.models.losses.pooling import pool
from foilsmith.models.polytuplet.tokens import Encoded, Row
from foilsmith.models.runtime import Runtime


class _Tower(nn.Module):
    """An encoder and its head: one vector a row."""

    def __init__(self, encoder: Any, width: int, dropout: float, runtime: Runtime) -> None:
        super().__init__()
        self.encoder, self._runtime = encoder, runtime
        self.dropout, self.head = nn.Dropout(dropout), nn.Linear(encoder.config.hidden_size, width)

    def forward(self, rows: Sequence[Row]) -> Tensor:
        # Rounding depends on a row's neighbours in its batch, so batches are made from a fixed order.
        distinct = sorted(set(rows))
        pooled = self._runtime.in_batches(distinct, [len(row.ids) for row in distinct], self._pool)
        with torch.autocast(self._runtime.device, enabled=False):
            vectors: Tensor = self.head(self.dropout(torch.stack(pooled)))
        places = {row: place for place, row in enumerate(distinct)}
        return vectors[[places[row] for row in rows]]

    def _pool(self, rows: list[Row]) -> tuple[Tensor, ...]:
        def padded(columns: Sequence[Sequence[int]]) -> Tensor:
            tensors = [torch.tensor(column) for column in columns]
            return pad_sequence(tensors, batch_first=True).to(self._runtime.device)

        inputs = {
            "input_ids": padded([row.ids for row in rows]),
            "attention_mask": padded([[1] * len(row.ids) for row in rows]),
        }
        if rows[0].segments:
            inputs["token_type_ids"] = padded([row.segments for row in rows])
        own = padded([[0] * row.start + [1] * (len(row.ids) - row.start) for row in rows])
        return pool(self.encoder(**inputs).last_hidden_state, own, "mean").unbind()


class Network(nn.Module):
    """Scores options. With two towers a score is minus the squared distance from the passage."""

    def __init__(self, encoder: Any, recipe: AnswererRecipe, runtime: Runtime) -> None:
        super().__init__()
        two = recipe.loss == "polytuplet"
        width = recipe.dimensions if two else 1
        self.options = _Tower(encoder, width, recipe.dropout, runtime)
        self.passages = _Tower(copy.deepcopy(encoder), width, recipe.dropout, runtime) if two else None
        self.to(runtime.device)

    def set_encoder_dropout(self, on: bool) -> None:
        for tower in filter(None, (self.options, self.passages)):
            tower.encoder.train(on)

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        """(batch, options), with minus infinity where a question has no more options."""
        counts = [len(each.options) for each in batch]
        vectors = self.options([row for each in batch for row in each.options])
        if self.passages is None:
            scores = vectors[:, 0]
        else:
            anchors = self.passages([each.passage for each in batch for _ in each.options])
            scores = -(functional.normalize(vectors) - functional.normalize(anchors)).square().sum(dim=1)
        return pad_sequence(list(scores.split(counts)), batch_first=True, padding_value=float("-inf"))
