"""BERTScore, by torchmetrics."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModel

from foilsmith.core.errors import ModelError
from foilsmith.core.extras import require_extra
from foilsmith.models.encoders import MAX_TOKENS, load_torch
from foilsmith.models.runtime import Runtime


class BertScorer:
    def __init__(self, name: str, runtime: Runtime) -> None:
        require_extra("bertscore")
        self._name, self._device = name, runtime.device
        self._tokenizer, self._model = load_torch(AutoModel, name, runtime, torch.float32)

    def score(self, pairs: Sequence[tuple[str, str]], layer: int) -> list[float]:
        if layer > self._model.config.num_hidden_layers:
            raise ModelError(f"The model {self._name} has no layer {layer}. Set FOILSMITH_BERTSCORE_LAYER.")
        return [self._f1(*pair, layer) if all(pair) else 0.0 for pair in pairs]

    def _f1(self, prediction: str, reference: str, layer: int) -> float:
        from torchmetrics.functional.text import bert_score

        # One pair a call: torchmetrics 1.9 sorts each side by length, and then pairs them wrongly.
        scores: Any = bert_score(
            self._encode(prediction),
            self._encode(reference),
            model=self._model,
            num_layers=layer,
            device=self._device,
        )
        return float(scores["f1"])

    def _encode(self, text: str) -> Any:
        encoded = self._tokenizer([text], truncation=True, max_length=MAX_TOKENS, return_tensors="pt")
        return {name: encoded[name] for name in ("input_ids", "attention_mask")}
