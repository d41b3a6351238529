"""A trained answerer's folder, and the `Answerer` that is loaded from it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoTokenizer

from foilsmith.core.answerers import AnswererRecipe
from foilsmith.core.answering import Choice
from foilsmith.core.errors import ModelError
from foilsmith.models.hub import opening
from foilsmith.models.polytuplet.network import Network
from foilsmith.models.polytuplet.tokens import ChoiceTokens
from foilsmith.models.runtime import Runtime

_RECIPE = "answerer.json"
_WEIGHTS = "model.safetensors"


def save_answerer(folder: Path, network: Network, tokenizer: Any, recipe: AnswererRecipe) -> None:
    weights = {
        name: (values.to(torch.bfloat16) if values.is_floating_point() else values).contiguous()
        for name, values in network.state_dict().items()
    }
    save_file(weights, folder / _WEIGHTS)
    network.options.encoder.config.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / _RECIPE).write_text(recipe.model_dump_json(), encoding="utf-8")


class TrainedAnswerer:
    def __init__(self, folder: Path, runtime: Runtime) -> None:
        if not (folder / _RECIPE).is_file():
            raise ModelError(f"{folder} does not hold a trained answerer: it has no {_RECIPE}.")
        with opening(str(folder)):
            self.recipe = AnswererRecipe.model_validate_json((folder / _RECIPE).read_bytes())
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            dtype = torch.bfloat16 if runtime.precision == "bfloat16" else torch.float32
            encoder = AutoModel.from_config(config, dtype=dtype, trust_remote_code=False)
            self._network = Network(encoder, self.recipe, runtime).eval()
            self._network.load_state_dict(load_file(folder / _WEIGHTS))
        self._tokens = ChoiceTokens(tokenizer, config, self.recipe.passage_tokens)

    @torch.inference_mode()
    def answer(self, choices: Sequence[Choice]) -> list[list[float]]:
        if not choices:
            return []
        scores = self._network([self._tokens.encode(choice) for choice in choices]).tolist()
        return [_softmax(row[: len(choice.options)]) for choice, row in zip(choices, scores, strict=True)]


def _softmax(scores: list[float]) -> list[float]:
    """With an exact sum, which is the same in any order."""
    weights = [math.exp(score - max(scores)) for score in scores]
    total = math.fsum(weights)
    return [weight / total for weight in weights]
