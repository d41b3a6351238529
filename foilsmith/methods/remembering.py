"""Models that are asked nothing twice. A draft that fails at one bar or as one kind comes back at another."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from foilsmith.core.protocols import Likelihood, Models, Prompt, Verdict

Item = TypeVar("Item", bound=Hashable)
Result = TypeVar("Result")


class Memory(Generic[Item, Result]):
    def __init__(self) -> None:
        self._known: dict[Item, Result] = {}

    def recall(self, items: Sequence[Item], ask: Callable[[list[Item]], Sequence[Result]]) -> list[Result]:
        """Asks for the new items together, and not at all if there are none."""
        if new := [item for item in dict.fromkeys(items) if item not in self._known]:
            self._known.update(zip(new, ask(new), strict=True))
        return [self._known[item] for item in items]


class _Remembering:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._memories: dict[Hashable, Memory[Any, Any]] = defaultdict(Memory)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        return self._memories["judge"].recall(pairs, lambda new: self._models.entailer.judge(new))

    def write(self, prompts: Sequence[Prompt], replies: int, max_tokens: int) -> list[list[str]]:
        memory = self._memories["write", replies, max_tokens]
        return memory.recall(prompts, lambda new: self._models.writer.write(new, replies, max_tokens))

    def fill(self, texts: Sequence[str], top: int) -> list[dict[str, float]]:
        return self._memories["fill", top].recall(texts, lambda new: self._models.filler.fill(new, top))

    def extend(self, texts: Sequence[str], max_tokens: int) -> list[str]:
        memory = self._memories["extend", max_tokens]
        return memory.recall(texts, lambda new: self._models.continuer.extend(new, max_tokens))

    def score(self, texts: Sequence[str]) -> list[Likelihood]:
        return self._memories["score"].recall(texts, lambda new: self._models.continuer.score(new))


def remembering(models: Models) -> Models:
    """The embedder is left as it is: it costs little, and the text's own vectors are kept elsewhere."""
    each = _Remembering(models)
    return replace(models, entailer=each, writer=each, filler=each, continuer=each)
