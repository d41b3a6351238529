"""The embedder, the entailer and the mask filler."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from foilsmith.core.errors import ModelError
from foilsmith.core.protocols import MASK, Vectors, Verdict
from foilsmith.models.deberta import trim_relative_attention
from foilsmith.models.hub import opening
from foilsmith.models.legibility import Legibility
from foilsmith.models.packed import Chooser, can_pack, pack
from foilsmith.models.runtime import Result, Runtime

MAX_TOKENS = 384
# Shows a packed encoder how large each of its activations runs.
_SAMPLE = (
    ("Basalt is a dark rock that forms when lava cools quickly, as in Iceland in 1783.", "Granite is lava."),
    ("Most economists (though not all) think that prices rise when money is cheap.", "Mary Smith's book."),
    ("The answer is memory.", f"Which {MASK} pumps blood?"),
)


def load_torch(auto_class: Any, name: str, runtime: Runtime, dtype: Any) -> tuple[Any, Any]:
    with opening(name) as folder:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        model = auto_class.from_pretrained(folder, dtype=dtype, use_safetensors=True, trust_remote_code=False)
    return tokenizer, model.to(runtime.device).eval().requires_grad_(False)


class _Encoder:
    def __init__(self, auto_class: Any, name: str, runtime: Runtime) -> None:
        self._runtime = runtime
        with opening(name) as folder:
            packed = runtime.pack_encoders and can_pack(
                AutoConfig.from_pretrained(folder, trust_remote_code=False)
            )
        # Weights that are about to be quantised stay as stored, so that no full-size copy is ever held.
        self._tokenizer, self._model = load_torch(
            auto_class, name, runtime, "auto" if packed else runtime.precision
        )
        if packed:
            pack(self._model, self._sample(), MAX_TOKENS, self._tokens_read())
            return
        if runtime.trim_attention:
            trim_relative_attention(self._model)

    def _sample(self) -> Any:
        mask = self._tokenizer.mask_token or ""
        pairs = [(first, second.replace(MASK, mask)) for first, second in _SAMPLE]
        return self._tokenizer(pairs, padding=True, return_tensors="pt")

    def _tokens_read(self) -> Chooser | None:
        """None stands for all."""
        return None

    def why_illegible(self, text: str) -> str | None:
        return Legibility(self._tokenizer).why_illegible(text)

    @torch.inference_mode()
    def _run(self, texts: Sequence[Any], read: Callable[[Any], Sequence[Result]]) -> list[Result]:
        if not texts:
            return []
        encoded = self._tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)
        rows = [{key: column[index] for key, column in encoded.items()} for index in range(len(texts))]
        return self._runtime.in_batches(
            rows,
            [len(row["input_ids"]) for row in rows],
            lambda batch: read(self._tokenizer.pad(batch, return_tensors="pt").to(self._runtime.device)),
        )


class MeanEmbedder(_Encoder):
    def __init__(self, name: str, runtime: Runtime) -> None:
        super().__init__(AutoModel, name, runtime)

    def embed(self, texts: Sequence[str]) -> Vectors:
        def pool(batch: Any) -> list[Vectors]:
            states = self._model(**batch).last_hidden_state.float() * batch["attention_mask"][..., None]
            return list(torch.nn.functional.normalize(states.sum(dim=1), dim=-1).cpu().numpy())

        rows = self._run(texts, pool)
        return np.array(rows, dtype=np.float32).reshape(len(texts), self._model.config.hidden_size)


class ClassifierEntailer(_Encoder):
    def __init__(self, name: str, runtime: Runtime) -> None:
        super().__init__(AutoModelForSequenceClassification, name, runtime)
        labels = {label.lower(): int(index) for index, label in self._model.config.id2label.items()}
        if set(labels) != set(Verdict._fields):
            raise ModelError(f"The model {name} must have the labels entailment, neutral and contradiction.")
        self._columns = [labels[field] for field in Verdict._fields]

    def _tokens_read(self) -> Chooser:
        return lambda ids: torch.arange(ids.shape[1]) == 0

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        def classify(batch: Any) -> list[Verdict]:
            probabilities = self._model(**batch).logits.float().softmax(dim=-1)[:, self._columns]
            return [Verdict(*row) for row in probabilities.tolist()]

        return self._run(pairs, classify)


class MaskFiller(_Encoder):
    def __init__(self, name: str, runtime: Runtime) -> None:
        super().__init__(AutoModelForMaskedLM, name, runtime)
        self._masked = torch.empty(0)
        # Scoring the whole vocabulary costs as much as the encoder, so do it at the mask alone.
        self._model.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: (inputs[0][self._masked],)
        )

    def _tokens_read(self) -> Chooser:
        return partial(torch.eq, other=self._tokenizer.mask_token_id)

    def fill(self, texts: Sequence[str], top: int) -> list[dict[str, float]]:
        def predict(batch: Any) -> list[dict[str, float]]:
            masks = batch["input_ids"] == self._tokenizer.mask_token_id
            self._masked = masks & (masks.cumsum(dim=1) == 1)
            best = self._model(**batch).logits.float().softmax(dim=-1).topk(top)
            fills = map(self._words, best.indices.tolist(), best.values.tolist())
            return [next(fills) if has_mask else {} for has_mask in masks.any(dim=1).tolist()]

        return self._run([text.replace(MASK, self._tokenizer.mask_token) for text in texts], predict)

    def _words(self, tokens: list[int], probabilities: list[float]) -> dict[str, float]:
        words: dict[str, float] = {}
        for token, probability in zip(tokens, probabilities, strict=True):
            word = self._tokenizer.decode([token]).strip()
            if word.isalpha():
                words[word] = words.get(word, 0.0) + probability
        return words
