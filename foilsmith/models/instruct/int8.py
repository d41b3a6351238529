"""Loads a decoder in 8-bit integers, one layer at a time, so that its full weights are never in memory."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load, save_file
from torch import Tensor, nn
from transformers import AutoModelForCausalLM

from foilsmith.models.integers import SmoothedLinear, quantise

_BLOCK_ROWS = 16384  # the output layer is quantised in blocks, since it takes a gigabyte in fp32

Reader = Callable[[str, slice], Tensor]


class Int8Linear(nn.Module):
    """Read from `saved` if it is there. Otherwise it is quantised for the first rows to come, and saved."""

    def __init__(self, name: str, layer: nn.Linear, read: Reader, saved: Path) -> None:
        super().__init__()
        self._name, self._read, self._has_bias = name, read, layer.bias is not None
        starts = range(0, layer.out_features, _BLOCK_ROWS)
        self._files = {start: saved / f"{name}.{start}.safetensors" for start in starts}
        self.blocks: list[SmoothedLinear] = []
        if all(file.exists() for file in self._files.values()):
            self.blocks = [SmoothedLinear(**load(file.read_bytes())) for file in self._files.values()]

    @property
    def weight_bytes(self) -> int:
        return sum(block.weight_bytes for block in self.blocks)

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2)
        outputs = [block(rows) for block in self.blocks] or [self._fit(rows, start) for start in self._files]
        return (torch.hstack(outputs) if outputs[1:] else outputs[0]).view(*states.shape[:-1], -1)

    def _fit(self, rows: Tensor, start: int) -> Tensor:
        block = slice(start, start + _BLOCK_ROWS)
        weight = self._read(f"{self._name}.weight", block).float()
        bias = self._read(f"{self._name}.bias", block).float() if self._has_bias else torch.zeros(len(weight))
        tensors = quantise(weight, bias, rows)
        unfinished = self._files[start].with_suffix(".partial")
        save_file(tensors, unfinished)
        unfinished.replace(self._files[start])
        self.blocks.append(SmoothedLinear(**tensors))
        return nn.functional.linear(rows, weight, bias)


def load_int8(folder: Path, config: Any, saved: Path) -> Any:
    files: dict[str, Path] = {}
    for file in folder.glob("*.safetensors"):
        with safe_open(file, "pt") as tensors:
            files |= dict.fromkeys(tensors.keys(), file)

    def read(name: str, rows: slice = slice(None)) -> Tensor:
        if name == "lm_head.weight" and config.tie_word_embeddings:
            name = "model.embed_tokens.weight"
        with safe_open(files[name], "pt") as tensors:  # closed at once, so that its pages leave memory
            weights: Tensor = tensors.get_slice(name)[rows]
            return weights

    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.float32)
    for name, layer in list(model.named_modules()):
        if isinstance(layer, nn.Linear):
            model.set_submodule(name, Int8Linear(name, layer, read, saved))
    model.load_state_dict({name: read(name) for name in model.state_dict()}, assign=True)
    # The embeddings stay in their file's precision, and only the rows that are used are read from it.
    model.get_input_embeddings().register_forward_hook(lambda _layer, _ids, rows: rows.float())
    model.model.rotary_emb = type(model.model.rotary_emb)(config)  # computed, so in no file
    return model.eval()
