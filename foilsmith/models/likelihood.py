"""How likely a language model, causal or seq2seq, finds each of several replies to a prompt."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

from foilsmith.models.encoders import load_torch
from foilsmith.models.hub import opening
from foilsmith.models.runtime import Runtime


class Tokens(NamedTuple):
    prompt: list[int]
    options: list[list[int]]


class OptionScorer:
    """Reads each prompt once, and continues from its cached keys and values for every option."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        with opening(name) as folder:
            self.causal = not AutoConfig.from_pretrained(folder, trust_remote_code=False).is_encoder_decoder
        self._runtime = runtime
        self.tokenizer, self.model = load_torch(
            AutoModelForCausalLM if self.causal else AutoModelForSeq2SeqLM,
            name,
            runtime,
            runtime.precision,
        )

    def score(self, items: Sequence[Tokens]) -> list[list[list[float]]]:
        """The log-probability of each token of each option."""
        return self._runtime.in_batches(items, [len(item.prompt) for item in items], self._score_batch)

    def _pad(self, rows: Sequence[list[int]], side: str = "right") -> tuple[Tensor, Tensor]:
        def padded(rows: list[Tensor]) -> Tensor:
            return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_side=side)

        ids = [torch.tensor(row, device=self._runtime.device) for row in rows]
        return padded(ids), padded([torch.ones_like(row) for row in ids])

    @torch.inference_mode()
    def _score_batch(self, batch: list[Tokens]) -> list[list[list[float]]]:
        options = [option for item in batch for option in item.options]
        targets, _ = self._pad(options)
        owners = targets.new_tensor([index for index, item in enumerate(batch) for _ in item.options])
        predict = self._predict_causal if self.causal else self._predict_seq2seq
        first, rest = predict([item.prompt for item in batch], owners, targets[:, :-1])
        rows = (
            torch.cat([first[owner], logits[: len(option) - 1]]).float().log_softmax(dim=-1)
            for owner, logits, option in zip(owners, rest, options, strict=True)
        )
        scores = (row[range(len(option)), option].tolist() for row, option in zip(rows, options, strict=True))
        return [[next(scores) for _ in item.options] for item in batch]

    def _predict_seq2seq(self, prompts: list[list[int]], owners: Tensor, given: Tensor) -> tuple[Any, Any]:
        ids, mask = self._pad(prompts)
        states = self.model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
        start = torch.full_like(ids[:, :1], self.model.config.decoder_start_token_id)
        first = self.model(
            encoder_outputs=(states,), attention_mask=mask, decoder_input_ids=start, use_cache=True
        )
        first.cache.reorder_cache(owners)
        rest = self.model(
            encoder_outputs=(states[owners],),
            attention_mask=mask[owners],
            decoder_input_ids=given,
            cache=first.cache,
            use_cache=True,
        )
        return first.logits, rest.logits

    def _predict_causal(self, prompts: list[list[int]], owners: Tensor, given: Tensor) -> tuple[Any, Any]:
        ids, mask = self._pad(prompts, "left")
        whole = torch.cat([mask[owners], torch.ones_like(given)], dim=1)
        first = self.model(
            input_ids=ids,
            attention_mask=mask,
            position_ids=(mask.cumsum(dim=1) - 1).clamp_min(0),
            use_cache=True,
            logits_to_keep=1,
        )
        first.cache.reorder_cache(owners)
        rest = self.model(
            input_ids=given,
            attention_mask=whole,
            position_ids=(whole.cumsum(dim=1) - 1)[:, ids.shape[1] :],
            cache=first.cache,
            use_cache=True,
        )
        return first.logits, rest.logits
