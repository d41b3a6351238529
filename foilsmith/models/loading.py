"""Gives each role its model. Nothing loads, and torch is not imported, until a role is first used."""

import os
from collections.abc import Callable
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from foilsmith.core.protocols import ModelNames, Models
from foilsmith.models.runtime import Runtime, detect_runtime


class _Lazy:
    def __init__(self, load: Callable[[], Any]) -> None:
        self._load = load

    @cached_property
    def _model(self) -> Any:
        return self._load()

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._model, attribute)


def load_models(names: ModelNames, cache_dir: Path, runtime: Runtime | None = None) -> Models:
    """`cache_dir` keeps converted weights. `runtime` defaults to the fastest that the hardware allows."""
    # Threads that spin while they wait run several times slower once anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Large tensors come and go at every step, and faulting them in by small pages is much of the cost.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    chosen = cache(lambda: runtime or detect_runtime())

    def encoder(class_name: str, name: str) -> Any:
        return _Lazy(lambda: getattr(import_module("foilsmith.models.encoders"), class_name)(name, chosen()))

    def generator(converted: str, plain: str, name: str) -> Any:
        def load() -> Any:
            if chosen().ctranslate2:
                return getattr(import_module("foilsmith.models.converted"), converted)(name, cache_dir)
            return getattr(import_module("foilsmith.models.generators"), plain)(name, chosen())

        return _Lazy(load)

    return Models(
        names=names,
        embedder=encoder("MeanEmbedder", names.embedder),
        entailer=encoder("ClassifierEntailer", names.entailer),
        multilingual_entailer=encoder("ClassifierEntailer", names.multilingual_entailer),
        writer=generator("ConvertedWriter", "TorchWriter", names.writer),
        filler=encoder("MaskFiller", names.filler),
        continuer=generator("ConvertedContinuer", "TorchContinuer", names.continuer),
    )
