"""Fine-tunes an encoder to answer questions, by the polytuplet loss or by cross-entropy alone."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor, nn
from transformers import AutoModel

from foilsmith.core.answerers import AnswererRecipe, as_choice, search_split
from foilsmith.core.errors import ModelError
from foilsmith.core.extras import require_extra
from foilsmith.core.splits import Split
from foilsmith.core.training import Trainer
from foilsmith.models.encoders import load_torch
from foilsmith.models.losses.option_entropy import option_entropy
from foilsmith.models.losses.polytuplet import polytuplet
from foilsmith.models.polytuplet.network import Network
from foilsmith.models.polytuplet.saved import save_answerer
from foilsmith.models.polytuplet.tokens import ChoiceTokens
from foilsmith.models.runtime import Runtime
from foilsmith.models.training.loop import Loop

if TYPE_CHECKING:
    import optuna

_MAX_UNKNOWN_SHARE = 0.1
_RATE_RANGE = 4  # a search tries learning rates this many times lower and higher than the recipe's


def _thaw(encoder: Any, frozen_layers: int) -> None:
    if not frozen_layers:
        # A few thousand questions touch few of the word vectors, and updating them all is slow.
        encoder.requires_grad_(True).get_input_embeddings().requires_grad_(False)
        return
    stacks = [module for module in encoder.modules() if isinstance(module, nn.ModuleList)]
    layers = max(stacks, key=len, default=nn.ModuleList())
    if frozen_layers >= len(layers):
        raise ModelError(
            f"Freezing {frozen_layers} of this encoder's {len(layers)} layers leaves none to train."
        )
    layers[frozen_layers:].requires_grad_(True)


class AnswererTask:
    def __init__(self, base: str, split: Split, recipe: AnswererRecipe, runtime: Runtime) -> None:
        self._recipe = recipe
        tokenizer, encoder = load_torch(AutoModel, base, runtime, torch.float32)
        if encoder.config.is_encoder_decoder or not tokenizer("")["input_ids"]:
            raise ModelError(f"The model {base} is not a text encoder. Choose one like BERT or RoBERTa.")
        _thaw(encoder, recipe.frozen_layers)
        self.model = Network(encoder, recipe, runtime)
        self._tokens = ChoiceTokens(tokenizer, encoder.config, recipe.passage_tokens)
        self._training = [as_choice(question) for question in split.training]
        self._validation = [self._tokens.encode(as_choice(question)) for question in split.held_out]
        self._require_alphabet(base)
        # The network batches its rows by length itself, so the loop's batches can be wholly random.
        self.lengths = [1] * len(self._training)
        self.stage_starts: list[int] = []
        self.replayable = False

    def _require_alphabet(self, base: str) -> None:
        tokenizer = self._tokens.tokenizer
        texts = [" ".join((choice.stem, *choice.options)) for choice in self._training]
        ids = [token for row in tokenizer(texts, add_special_tokens=False)["input_ids"] for token in row]
        if (share := ids.count(tokenizer.unk_token_id) / len(ids)) > _MAX_UNKNOWN_SHARE:
            raise ModelError(
                f"The model {base} cannot read these questions' language: its tokenizer does not know "
                f"{share:.0%} of their pieces. Choose a base model made for that language."
            )

    def loss(self, indices: Sequence[int], epoch: int) -> Tensor:
        recipe, choices = self._recipe, [self._training[index] for index in indices]
        withheld = (torch.rand(len(choices)) < recipe.withheld_share).tolist()
        batch = [
            self._tokens.encode(choice._replace(references=()) if hidden else choice)
            for choice, hidden in zip(choices, withheld, strict=True)
        ]
        self.model.set_encoder_dropout(recipe.encoder_dropout)
        scores = self.model(batch)
        loss = option_entropy(scores)
        if recipe.loss == "cross-entropy":
            return loss
        return loss + recipe.polytuplet_weight * polytuplet(-scores, recipe.margin, recipe.hard_share)

    def validate(self) -> float:
        """Cross-entropy alone: it is steadier than accuracy, and comparable between settings."""
        return option_entropy(self.model(self._validation)).item()

    def save(self, folder: Path) -> None:
        save_answerer(folder, self.model, self._tokens.tokenizer, self._recipe)


def _vary(trial: "optuna.Trial", recipe: AnswererRecipe) -> None:
    rate = recipe.learning_rate
    trial.suggest_float("learning_rate", rate / _RATE_RANGE, min(1, rate * _RATE_RANGE), log=True)
    trial.suggest_float("dropout", 0, 0.4)
    if recipe.loss == "polytuplet":
        trial.suggest_float("margin", 0.2, 2)
        trial.suggest_float("polytuplet_weight", 0.25, 4, log=True)
        trial.suggest_float("hard_share", 0.2, 0.8)


def answerer_trainer(base: str, split: Split, recipe: AnswererRecipe, runtime: Runtime) -> Trainer:
    """`split` comes from `answerer_split`. Nothing is loaded until the first `advance`."""

    def loop(parts: Split, chosen: AnswererRecipe) -> Loop:
        return Loop(lambda: AnswererTask(base, parts, chosen, runtime), chosen, runtime)

    if not recipe.trials:
        return loop(split, recipe)
    require_extra("search")
    from foilsmith.models.training.hyperband import Hyperband, Stage

    trials, final = (
        Stage(len(each.training), partial(loop, each))
        for each in (search_split(split.training, recipe), split)
    )
    return Hyperband(recipe, recipe.trials, _vary, trials, final)
