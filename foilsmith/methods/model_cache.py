"""Wraps the models so that none is asked the same thing twice."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from foilsmith.core.protocols import Likelihood, Models, Vectors, Verdict


class _CachedModels:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._answers: dict[Hashable, dict[Any, Any]] = defaultdict(dict)

    def _ask(self, task: Hashable, items: Sequence[Any], ask: Callable[[Any], Sequence[Any]]) -> list[Any]:
        """Asks for the new items together, and not at all if there are none."""
        known = self._answers[task]
        if new := [item for item in dict.fromkeys(items) if item not in known]:
            known.update(zip(new, ask(new), strict=True))
        return [known[item] for item in items]

    def embed(self, texts: Sequence[str]) -> Vectors:
        embed = self._models.embedder.embed
        return np.array(self._ask("embed", texts, lambda new: list(embed(new)))) if texts else embed(texts)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        return self._ask("judge", pairs, lambda new: self._models.entailer.judge(new))

    def fill(self, texts: Sequence[str], top: int) -> list[dict[str, float]]:
        return self._ask(("fill", top), texts, lambda new: self._models.filler.fill(new, top))

    def extend(self, texts: Sequence[str], max_tokens: int) -> list[str]:
        task = "extend", max_tokens
        return self._ask(task, texts, lambda new: self._models.continuer.extend(new, max_tokens))

    def score(self, texts: Sequence[str]) -> list[Likelihood]:
        return self._ask("score", texts, lambda new: self._models.continuer.score(new))


def cached_models(models: Models) -> Models:
    """Keep the result for one batch only: a model's last digits can depend on what else it was asked."""
    each = _CachedModels(models)
    of = cache(lambda language: cached_models(models.of(language)))
    return replace(models, embedder=each, entailer=each, filler=each, continuer=each, of=of)
