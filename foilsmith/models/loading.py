"""Gives each role its model. Nothing loads, and torch is not imported, until a role is first used."""

import os
from dataclasses import replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from foilsmith.core.errors import ModelError
from foilsmith.core.instruct import InstructModel
from foilsmith.core.languages import Language
from foilsmith.core.protocols import ModelNames, Models
from foilsmith.models.residency import resident
from foilsmith.models.runtime import Runtime, detect_runtime

_ENCODERS = {"embedder": "MeanEmbedder", "entailer": "ClassifierEntailer", "filler": "MaskFiller"}


class _Reading:
    """An encoder at work on one language. At first use it refuses, if its tokenizer cannot spell that."""

    def __init__(self, encoder: Any, name: str, language: Language) -> None:
        self._encoder, self._name, self._language = encoder, name, language

    @cached_property
    def _checked(self) -> Any:
        wording = self._language.wording
        if why := self._encoder.why_illegible(" ".join((wording.true, wording.false, wording.correction))):
            raise ModelError(
                f"The model {self._name} cannot read or write {self._language.name}: {why}. "
                "Choose a multilingual model."
            )
        return self._encoder

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._checked, attribute)


def _tune_process() -> None:
    # Threads that spin while they wait run several times slower once anything else wants a core.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Large tensors come and go at every step, and faulting them in by small pages is much of the cost.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def load_instruct(name: str, cache_dir: Path) -> InstructModel:
    def load() -> InstructModel:
        from foilsmith.models.instruct.model import LocalInstructModel

        return LocalInstructModel(name, detect_runtime(), cache_dir)

    _tune_process()
    return resident(load)


def load_models(names: ModelNames, cache_dir: Path, runtime: Runtime | None = None) -> Models:
    """`cache_dir` keeps converted weights. `runtime` defaults to the fastest that the hardware allows."""
    _tune_process()
    chosen = cache(lambda: runtime or detect_runtime())

    @cache
    def encoder(class_name: str, name: str) -> Any:
        return resident(
            lambda: getattr(import_module("foilsmith.models.encoders"), class_name)(name, chosen())
        )

    def load_continuer() -> Any:
        if chosen().ctranslate2:
            return import_module("foilsmith.models.converted").ConvertedContinuer(names.continuer, cache_dir)
        return import_module("foilsmith.models.generators").TorchContinuer(names.continuer, chosen())

    @cache
    def of(language: Language) -> Models:
        own = language.model_names(names)
        roles: dict[str, Any] = {
            role: _Reading(encoder(class_name, getattr(own, role)), getattr(own, role), language)
            for role, class_name in _ENCODERS.items()
        }
        return replace(models, names=own, **roles)

    models = Models(
        names=names,
        embedder=encoder("MeanEmbedder", names.embedder),
        entailer=encoder("ClassifierEntailer", names.entailer),
        filler=encoder("MaskFiller", names.filler),
        continuer=resident(load_continuer),
        of=of,
    )
    return models
