"""Runs a generator of distractors: on transformers, unless the runtime asks for CTranslate2."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.modeling_outputs import BaseModelOutput

from foilsmith.core.batching import batches
from foilsmith.core.distractors import Cue
from foilsmith.models.cues import CueTokens, Limits
from foilsmith.models.encoders import load_torch
from foilsmith.models.hub import opening
from foilsmith.models.runtime import Runtime
from foilsmith.models.training.distractors import is_causal

_SET_SIZE = 3
_OPTIONS_IN_BATCH = 64  # at least; a GPU's large batches take one for every `_OPTION_TOKENS` of their cues
_OPTION_TOKENS = 8


class TorchProposer:
    def __init__(self, name: str, runtime: Runtime) -> None:
        self._name, self._runtime = name, runtime
        with opening(name) as folder:
            self._folder, self._limits = folder, Limits.load(folder)
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._tokens = CueTokens(tokenizer, is_causal(name), self._limits.input, Limits.exist(folder))

    @cached_property
    def _model(self) -> Any:
        auto_class = AutoModelForCausalLM if self._tokens.causal else AutoModelForSeq2SeqLM
        precision = self._runtime.precision
        return load_torch(auto_class, self._name, self._runtime, precision)[1]

    def propose(self, cues: Sequence[Cue], beams: int) -> list[list[str]]:
        ends = [self._tokens.separator[-1], self._tokens.end]
        found = self._search(list(map(self._tokens.cue, cues)), beams, beams, self._limits.option, ends)
        return [[option for ids in each for option in self._tokens.options(ids)] for each in found]

    def write_sets(self, cues: Sequence[Cue], beams: int) -> list[list[str]]:
        longest = self._limits.option * _SET_SIZE + 1
        found = self._search(list(map(self._tokens.cue, cues)), beams, 1, longest, [self._tokens.end])
        return [self._tokens.options(each[0]) for each in found]

    def _pad(self, rows: Sequence[Sequence[int]], side: str = "right") -> tuple[Tensor, Tensor]:
        tensors = [torch.tensor(row) for row in rows]
        ids = torch.nn.utils.rnn.pad_sequence(tensors, True, -1, side).to(self._runtime.device)
        return ids.clamp_min(0), (ids >= 0).long()

    @torch.inference_mode()
    def _search(
        self, cues: list[list[int]], beams: int, kept: int, longest: int, ends: list[int]
    ) -> list[list[list[int]]]:
        """The `kept` best outputs for each cue, each with the token that ended it."""

        def generate(batch: list[list[int]]) -> list[list[list[int]]]:
            ids, mask = self._pad(batch, "left" if self._tokens.causal else "right")
            settings = type(self._model.generation_config)(  # none of the base model's habits
                num_beams=beams,
                num_return_sequences=kept,
                max_new_tokens=longest,
                eos_token_id=ends,
                pad_token_id=self._tokens.end,
                decoder_start_token_id=getattr(self._model.config, "decoder_start_token_id", None),
                **({"length_penalty": float(kept == 1), "early_stopping": True} if beams > 1 else {}),
            )
            self._model.generation_config = settings
            output = self._model.generate(input_ids=ids, attention_mask=mask)
            rows = output[:, ids.shape[1] if self._tokens.causal else 1 :].tolist()
            return batches(rows, kept)

        return self._runtime.in_batches(cues, [len(cue) for cue in cues], generate)

    @torch.inference_mode()
    def likelihoods(self, cues: Sequence[Cue], options: Sequence[Sequence[str]]) -> list[list[float]]:
        items = [
            (self._tokens.cue(cue), list(map(self._tokens.option, texts)))
            for cue, texts in zip(cues, options, strict=True)
        ]
        return self._runtime.in_batches(
            items, [len(cue) + sum(map(len, ids)) // 2 for cue, ids in items], self._score
        )

    def _score(self, batch: list[tuple[list[int], list[list[int]]]]) -> list[list[float]]:
        """Reads each cue once. Its options then go on from that state, those of one length together."""
        causal, model = self._tokens.causal, self._model
        ids, mask = self._pad([cue for cue, _ in batch], "left" if causal else "right")
        if causal:
            places = (mask.cumsum(dim=1) - 1).clamp_min(0)
            first = model(ids, attention_mask=mask, position_ids=places, use_cache=True, logits_to_keep=1)
        else:
            start = torch.full((len(batch), 1), model.config.decoder_start_token_id, device=ids.device)
            first = model(ids, attention_mask=mask, decoder_input_ids=start, use_cache=True)
        opening_scores = first.logits[:, -1].float().log_softmax(dim=-1)
        every = [
            (row, place, option) for row, (_, each) in enumerate(batch) for place, option in enumerate(each)
        ]
        openings = iter(opening_scores[[each[0] for each in every], [each[2][0] for each in every]].tolist())
        totals = [[next(openings) for _ in each] for _, each in batch]
        size = max(_OPTIONS_IN_BATCH, ids.numel() // _OPTION_TOKENS)
        for group in _by_length([each for each in every if len(each[2]) > 1], size):
            rows = torch.tensor([row for row, _, _ in group], device=ids.device)
            tokens, real = self._pad([option for _, _, option in group])
            cache = deepcopy(first.past_key_values)
            cache.batch_select_indices(rows)
            if causal:
                steps = places[rows, -1:] + 1 + torch.arange(tokens.shape[1] - 1, device=ids.device)
                seen = torch.cat([mask[rows], real[:, :-1]], dim=1)
                output = model(tokens[:, :-1], attention_mask=seen, position_ids=steps, cache=cache)
            else:
                output = model(
                    encoder_outputs=BaseModelOutput(first.encoder_last_hidden_state[rows]),
                    attention_mask=mask[rows],
                    decoder_input_ids=tokens[:, :-1],
                    cache=cache,
                )
            scores = output.logits.float().log_softmax(dim=-1).gather(2, tokens[:, 1:, None])[..., 0]
            for (row, place, _), rest in zip(group, (scores * real[:, 1:]).sum(dim=1).tolist(), strict=True):
                totals[row][place] += rest
        return totals


def _by_length(
    options: list[tuple[int, int, list[int]]], size: int
) -> list[list[tuple[int, int, list[int]]]]:
    options.sort(key=lambda each: len(each[2]))
    return batches(options, size)
