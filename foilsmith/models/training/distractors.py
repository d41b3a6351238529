"""Fine-tunes a seq2seq or a causal model to write distractors, with a contrastive loss in its last epochs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

from foilsmith.core.distractors import DistractorRecipe, Example
from foilsmith.core.errors import ModelError
from foilsmith.models.cues import CueTokens, Limits
from foilsmith.models.encoders import load_torch
from foilsmith.models.hub import opening
from foilsmith.models.losses.info_nce import info_nce
from foilsmith.models.losses.pooling import pool
from foilsmith.models.losses.triplet import triplet
from foilsmith.models.runtime import Runtime
from foilsmith.models.training.batching import in_order

_LENGTH_QUANTILE = 0.99
_MAX_UNKNOWN_SHARE = 0.02


class _Encoded(NamedTuple):
    cue: list[int]
    options: list[list[int]]


class _Pass(NamedTuple):
    token_losses: Tensor
    cue_states: Tensor
    cue_mask: Tensor
    target_states: Tensor
    target_mask: Tensor


def is_causal(name: str) -> bool:
    with opening(name) as folder:
        return not AutoConfig.from_pretrained(folder, trust_remote_code=False).is_encoder_decoder


class DistractorTask:
    def __init__(
        self,
        base: str,
        training: Sequence[Example],
        validation: Sequence[Example],
        recipe: DistractorRecipe,
        runtime: Runtime,
    ) -> None:
        self._recipe, self._device = recipe, runtime.device
        causal = is_causal(base)
        auto_class = AutoModelForCausalLM if causal else AutoModelForSeq2SeqLM
        tokenizer, model = load_torch(auto_class, base, runtime, torch.float32)
        self.model: Any = model.requires_grad_(True)
        self._tokens = CueTokens(tokenizer, causal, recipe.max_input_tokens)
        self._training, self._validation = self._encode(training), self._encode(validation)
        self._require_alphabet(base)
        sizes = [len(option) for each in self._training for option in each.options]
        self._limits = Limits(input=recipe.max_input_tokens, option=int(np.quantile(sizes, _LENGTH_QUANTILE)))
        self.lengths = self._lengths(self._training)
        self.stage_starts = [max(0, recipe.epochs - recipe.contrastive_epochs)]

    def _encode(self, examples: Sequence[Example]) -> list[_Encoded]:
        tokens = self._tokens
        return [_Encoded(tokens.cue(cue), list(map(tokens.option, options))) for cue, options in examples]

    def _require_alphabet(self, base: str) -> None:
        tokenizer, mark = self._tokens.tokenizer, self._tokens.mark
        if not self._tokens.can_write(mark):
            raise ModelError(f"The model {base} cannot write “{mark}”, which separates distractors.")
        ids = [token for each in self._training for option in each.options for token in option]
        if (share := ids.count(tokenizer.unk_token_id) / len(ids)) > _MAX_UNKNOWN_SHARE:
            raise ModelError(
                f"The model {base} cannot write these questions' language: its tokenizer does not know "
                f"{share:.0%} of their distractors' pieces. Choose a base model made for that language."
            )

    @staticmethod
    def _lengths(examples: Sequence[_Encoded]) -> list[int]:
        # A target's token also passes the output layer, and its length varies more.
        return [len(each.cue) + 2 * sum(map(len, each.options)) for each in examples]

    def _pad(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        ids = pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=-1)
        return ids.clamp_min(0).to(self._device), (ids >= 0).to(self._device)

    def _run(self, batch: Sequence[_Encoded], shuffle: bool) -> _Pass:
        def target(options: list[list[int]]) -> list[int]:
            # In any order, so that the first place learns every distractor.
            order = torch.randperm(len(options)).tolist() if shuffle else range(len(options))
            ids = [token for index in order for token in options[index]]
            return [*ids[: self._limits.option * len(options)], self._tokens.end]

        cues, targets = [each.cue for each in batch], [target(each.options) for each in batch]
        return (self._run_causal if self._tokens.causal else self._run_seq2seq)(cues, targets)

    def _run_seq2seq(self, cues: list[list[int]], targets: list[list[int]]) -> _Pass:
        (inputs, cue_mask), (labels, target_mask) = self._pad(cues), self._pad(targets)
        start = self.model.config.decoder_start_token_id
        shifted, _ = self._pad([[start, *target[:-1]] for target in targets])
        output, states, logits = self._forward(
            target_mask, input_ids=inputs, attention_mask=cue_mask, decoder_input_ids=shifted
        )
        losses = functional.cross_entropy(logits.float(), labels[target_mask], reduction="none")
        return _Pass(losses, output.encoder_last_hidden_state, cue_mask, states, target_mask)

    def _run_causal(self, cues: list[list[int]], targets: list[list[int]]) -> _Pass:
        ids, mask = self._pad([cue + target for cue, target in zip(cues, targets, strict=True)])
        places = torch.arange(ids.shape[1] - 1, device=self._device)
        cue_ends = torch.tensor([[len(cue)] for cue in cues], device=self._device)
        target_mask = (places >= cue_ends - 1) & mask[:, 1:]
        _, states, logits = self._forward(target_mask, input_ids=ids[:, :-1], attention_mask=mask[:, :-1])
        losses = functional.cross_entropy(logits.float(), ids[:, 1:][target_mask], reduction="none")
        return _Pass(losses, states, places < cue_ends, states, target_mask)

    def _forward(self, scored: Tensor, **inputs: Tensor) -> tuple[Any, Tensor, Tensor]:
        """The output, the last states, and the logits at the `scored` places alone: they are costly."""
        states: list[Tensor] = []

        def keep(_: nn.Module, arguments: tuple[Tensor]) -> tuple[Tensor]:
            states.append(arguments[0])
            return (arguments[0][scored],)

        with self.model.get_output_embeddings().register_forward_pre_hook(keep):
            output = self.model(**inputs, use_cache=False)
        return output, states[0], output.logits

    def loss(self, indices: Sequence[int], epoch: int) -> Tensor:
        recipe, batch = self._recipe, [self._training[index] for index in indices]
        self.model.train(recipe.dropout)
        result = self._run(batch, shuffle=True)
        generation = result.token_losses.mean()
        if epoch < self.stage_starts[0] or not recipe.contrastive_weight:
            return generation
        weight = recipe.contrastive_weight
        return (1 - weight) * generation + weight * self._contrast(result, batch)

    def _contrast(self, result: _Pass, batch: Sequence[_Encoded]) -> Tensor:
        recipe, targets = self._recipe, [sorted(each.options) for each in batch]
        negative = torch.tensor([[one != other for other in targets] for one in targets], device=self._device)
        with torch.autocast(self._device, enabled=False):
            anchors = pool(result.cue_states, result.cue_mask, recipe.pooling)
            positives = pool(result.target_states, result.target_mask, recipe.pooling)
            if recipe.loss == "infonce":
                return info_nce(anchors, positives, negative, recipe.temperature)
            return triplet(anchors, positives, negative, recipe.margin, recipe.distance)

    def validate(self) -> float:
        """Cross-entropy alone, so that the two stages can be compared."""
        batches = in_order(self._lengths(self._validation), self._recipe.batch_size)
        passes = (self._run([self._validation[index] for index in batch], shuffle=False) for batch in batches)
        return torch.cat([result.token_losses for result in passes]).mean().item()

    def save(self, folder: Path) -> None:
        self.model.to(torch.bfloat16).save_pretrained(folder)
        self._tokens.tokenizer.save_pretrained(folder)
        self._limits.save(folder)
