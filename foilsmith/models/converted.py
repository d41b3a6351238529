"""Generating models on CTranslate2 in 8-bit integers, for CPUs."""

import hashlib
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from filelock import FileLock
from transformers import AutoTokenizer

from foilsmith.core.protocols import Likelihood
from foilsmith.models.hub import opening
from foilsmith.models.runtime import BatchLimit
from foilsmith.models.tokens import NO_REPEAT_NGRAM, causal_ids

_BATCH = 16  # CTranslate2 sorts by length itself
_UNSPLIT = 2**20  # one batch for all, unless memory runs out


def converted_folder(folder: Path, cache_dir: Path, converter: str) -> Path:
    """One for each version of the weights and of the converter."""
    weights = [(file.name, file.stat().st_mtime_ns) for file in sorted(folder.glob("*.safetensors"))]
    identity = repr((str(folder.resolve()), weights, converter))
    cache_dir.mkdir(parents=True, exist_ok=True)
    return cache_dir / hashlib.sha256(identity.encode()).hexdigest()[:16]


def convert(folder: Path, cache_dir: Path) -> Path:
    """Converts once. A killed conversion leaves nothing that looks done."""
    target = converted_folder(folder, cache_dir, ctranslate2.__version__)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            unfinished = target.with_suffix(".partial")
            converter = ctranslate2.converters.TransformersConverter(str(folder))
            converter.convert(str(unfinished), quantization="int8", force=True)
            shutil.move(unfinished, target)
    return target


class Engine:
    """A CTranslate2 translator or generator, whose batches halve when memory runs out."""

    def __init__(self, kind: Any, name: str, cache_dir: Path) -> None:
        with opening(name) as folder:
            converted = convert(folder, cache_dir)
            self._engine = kind(str(converted), compute_type="int8", intra_threads=torch.get_num_threads())
        self.weight_bytes = (converted / "model.bin").stat().st_size
        self._limits: dict[tuple[str, int], BatchLimit] = {}

    def run(self, method: str, batch: int, inputs: Sequence[Any], *more: Any, **options: Any) -> Any:
        call = partial(getattr(self._engine, method), inputs, *more, **options)
        limit = self._limits.setdefault((method, batch), BatchLimit(batch))
        return limit.run(lambda size: call(max_batch_size=size), len(inputs))


class ConvertedContinuer:
    def __init__(self, name: str, cache_dir: Path) -> None:
        with opening(name) as folder:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._model = Engine(ctranslate2.Generator, name, cache_dir)

    def _tokens(self, texts: Sequence[str]) -> list[list[str]]:
        return [self._tokenizer.convert_ids_to_tokens(causal_ids(self._tokenizer, text)) for text in texts]

    def extend(self, texts: Sequence[str], max_tokens: int) -> list[str]:
        prompts = self._tokens(texts)
        if not prompts:
            return []
        # The length limit runs from the end of the shortest prompt, so longer prompts need the difference.
        lengths = [len(prompt) for prompt in prompts]
        results = self._model.run(
            "generate_batch",
            _UNSPLIT,
            prompts,
            max_length=max_tokens + max(lengths) - min(lengths),
            include_prompt_in_result=False,
            no_repeat_ngram_size=NO_REPEAT_NGRAM,
        )
        return [
            self._tokenizer.decode(result.sequences_ids[0][:max_tokens], skip_special_tokens=True)
            for result in results
        ]

    def score(self, texts: Sequence[str]) -> list[Likelihood]:
        results = self._model.run("score_batch", _BATCH, self._tokens(texts))
        return [Likelihood(sum(result.log_probs), len(result.log_probs)) for result in results]
