"""The continuer on transformers, for GPUs."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from foilsmith.core.protocols import Likelihood
from foilsmith.models.encoders import load_torch
from foilsmith.models.runtime import Runtime
from foilsmith.models.tokens import NO_REPEAT_NGRAM, causal_ids


class TorchContinuer:
    def __init__(self, name: str, runtime: Runtime) -> None:
        self._runtime = runtime
        self._tokenizer, self._model = load_torch(AutoModelForCausalLM, name, runtime, runtime.precision)
        self._tokenizer.pad_token = self._tokenizer.eos_token

    def _pad(self, batch: list[list[int]], side: str) -> Any:
        padded = self._tokenizer.pad({"input_ids": batch}, padding_side=side, return_tensors="pt")
        return padded.to(self._runtime.device)

    @torch.inference_mode()
    def extend(self, texts: Sequence[str], max_tokens: int) -> list[str]:
        def generate(batch: list[list[int]]) -> Any:
            inputs = self._pad(batch, "left")
            output = self._model.generate(
                **inputs,
                max_new_tokens=max_tokens,
                do_sample=False,
                no_repeat_ngram_size=NO_REPEAT_NGRAM,
                pad_token_id=self._tokenizer.eos_token_id,
            )
            return self._tokenizer.batch_decode(
                output[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True
            )

        ids = [causal_ids(self._tokenizer, text) for text in texts]
        return self._runtime.in_batches(ids, [len(row) for row in ids], generate)

    @torch.inference_mode()
    def score(self, texts: Sequence[str]) -> list[Likelihood]:
        def total(batch: list[list[int]]) -> list[Likelihood]:
            inputs = self._pad(batch, "right")
            logits = self._model(**inputs).logits[:, :-1]
            scores = logits.log_softmax(-1, torch.float32).gather(2, inputs["input_ids"][:, 1:, None])[..., 0]
            totals = (scores * inputs["attention_mask"][:, 1:]).sum(dim=1).tolist()
            return [Likelihood(each, len(row) - 1) for each, row in zip(totals, batch, strict=True)]

        ids = [causal_ids(self._tokenizer, text) for text in texts]
        return self._runtime.in_batches(ids, [len(row) for row in ids], total)
