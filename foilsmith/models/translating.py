"""A Marian translator: on CTranslate2 for a CPU, and on transformers for a GPU."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from foilsmith.models.encoders import load_torch
from foilsmith.models.hub import opening
from foilsmith.models.runtime import Runtime

_BEAMS = 4
_BATCH = 32
_MAX_SOURCE = 200  # tokens
_MAX_TARGET = 400

# Its normaliser is optional, and no input needs it.
warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")


class Translator:
    def __init__(self, name: str, runtime: Runtime, cache_dir: Path) -> None:
        self._runtime = runtime
        self._tokenizer: Any
        if runtime.ctranslate2:
            import ctranslate2

            from foilsmith.models.converted import Engine

            with opening(name) as folder:
                self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self._engine = Engine(ctranslate2.Translator, name, cache_dir)
        else:
            self._tokenizer, self._model = load_torch(AutoModelForSeq2SeqLM, name, runtime, runtime.precision)

    def translate(self, texts: Sequence[str]) -> list[str | None]:
        """None for a text that is too long, or whose translation does not end or lacks a character."""
        tokenizer, end = self._tokenizer, self._tokenizer.eos_token_id
        sources = {text: list(tokenizer(text)["input_ids"]) for text in texts}
        sources = {text: ids for text, ids in sources.items() if len(ids) <= _MAX_SOURCE}
        search = self._by_engine if self._runtime.ctranslate2 else self._by_torch
        found = dict(zip(sources, search(list(sources.values())) if sources else (), strict=True))
        whole = {text: ids for text, ids in found.items() if end in ids and tokenizer.unk_token_id not in ids}
        return [
            tokenizer.decode(whole[text], skip_special_tokens=True).strip() if text in whole else None
            for text in texts
        ]

    def _by_engine(self, sources: list[list[int]]) -> list[list[int]]:
        results = self._engine.run(
            "translate_batch",
            _BATCH,
            list(map(self._tokenizer.convert_ids_to_tokens, sources)),
            beam_size=_BEAMS,
            max_decoding_length=_MAX_TARGET,
            return_end_token=True,
        )
        return [self._tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]

    @torch.inference_mode()
    def _by_torch(self, sources: list[list[int]]) -> list[list[int]]:
        def generate(batch: list[list[int]]) -> list[list[int]]:
            inputs = self._tokenizer.pad({"input_ids": batch}, return_tensors="pt").to(self._runtime.device)
            output = self._model.generate(
                **inputs, num_beams=_BEAMS, max_length=_MAX_TARGET, forced_eos_token_id=None
            )
            return list(output.tolist())

        return self._runtime.in_batches(sources, [_BEAMS * len(ids) for ids in sources], generate)
