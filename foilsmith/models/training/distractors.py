"""Fine-tunes a seq2seq or a causal model to write distractors, with a contrastive loss in its last epochs."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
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
from foilsmith.models.training.distractor_batches import UNSCORED, lay_out
from foilsmith.models.training.replay import Tensors

_LENGTH_QUANTILE = 0.99
_MAX_UNKNOWN_SHARE = 0.02
_INPUTS = ("input_ids", "attention_mask", "decoder_input_ids")


class _Encoded(NamedTuple):
    cue: list[int]
    options: list[list[int]]


class _Pass(NamedTuple):
    loss: Tensor
    cue_states: Tensor
    target_states: Tensor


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
        # Which layers are dropped is drawn in Python, and a replay would always drop the same ones.
        drops_layers = any(rate for name, rate in vars(model.config).items() if name.endswith("layerdrop"))
        self.replayable = not (recipe.dropout and drops_layers)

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

    def _lay_out(self, batch: Sequence[_Encoded], shuffle: bool, contrast: bool = False) -> Tensors:
        def target(options: list[list[int]]) -> list[int]:
            # In any order, so that the first place learns every distractor.
            order = torch.randperm(len(options)).tolist() if shuffle else range(len(options))
            ids = [token for index in order for token in options[index]]
            return [*ids[: self._limits.option * len(options)], self._tokens.end]

        start = None if self._tokens.causal else self.model.config.decoder_start_token_id
        cues, targets = [each.cue for each in batch], [target(each.options) for each in batch]
        tensors = lay_out(cues, targets, start, few_shapes=self._device == "cuda")
        if contrast:
            sets = [sorted(each.options) for each in batch]
            tensors["negative"] = torch.tensor([[one != other for other in sets] for one in sets])
        return {name: each.to(self._device) for name, each in tensors.items()}

    def _run(self, batch: Tensors) -> _Pass:
        """Takes logits at the scored places alone: they are costly."""
        states: list[Tensor] = []

        def keep(_: nn.Module, arguments: tuple[Tensor]) -> tuple[Tensor]:
            states.append(arguments[0])
            return (arguments[0].flatten(0, 1).index_select(0, batch["scored"]),)

        with self.model.get_output_embeddings().register_forward_pre_hook(keep):
            output = self.model(**{name: batch[name] for name in _INPUTS if name in batch}, use_cache=False)
        loss = functional.cross_entropy(output.logits.float(), batch["labels"], ignore_index=UNSCORED)
        return _Pass(loss, states[0] if self._tokens.causal else output.encoder_last_hidden_state, states[0])

    def tensors(self, indices: Sequence[int], epoch: int) -> Tensors:
        contrast = epoch >= self.stage_starts[0] and self._recipe.contrastive_weight > 0
        return self._lay_out([self._training[index] for index in indices], shuffle=True, contrast=contrast)

    def loss_of(self, batch: Tensors) -> Tensor:
        if self.model.training != self._recipe.dropout:
            self.model.train(self._recipe.dropout)
        result, weight = self._run(batch), self._recipe.contrastive_weight
        if "negative" not in batch:
            return result.loss
        return (1 - weight) * result.loss + weight * self._contrast(result, batch)

    def loss(self, indices: Sequence[int], epoch: int) -> Tensor:
        return self.loss_of(self.tensors(indices, epoch))

    def _contrast(self, result: _Pass, batch: Tensors) -> Tensor:
        recipe = self._recipe
        with torch.autocast(self._device, enabled=False):
            anchors = pool(result.cue_states, batch["cue_mask"], recipe.pooling)
            positives = pool(result.target_states, batch["target_mask"], recipe.pooling)
            if recipe.loss == "infonce":
                return info_nce(anchors, positives, batch["negative"], recipe.temperature)
            return triplet(anchors, positives, batch["negative"], recipe.margin, recipe.distance)

    def validate(self) -> float:
        """Cross-entropy alone, so that the two stages can be compared."""
        losses, tokens = [], []
        for indices in in_order(self._lengths(self._validation), self._recipe.batch_size):
            batch = self._lay_out([self._validation[index] for index in indices], shuffle=False)
            losses.append(self._run(batch).loss.item())
            tokens.append(int(batch["target_mask"].sum()))
        return fmean(losses, tokens)

    def save(self, folder: Path) -> None:
        self.model.to(torch.bfloat16).save_pretrained(folder)
        self._tokens.tokenizer.save_pretrained(folder)
        self._limits.save(folder)
