"""What the methods need of a model: batches of strings in, plain values out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    import numpy as np  # slow to import, and every command reads this module
    from numpy.typing import NDArray

    from foilsmith.core.languages import Language

Vectors: TypeAlias = "NDArray[np.float32]"
MASK = "<mask>"


class ModelNames(BaseModel):
    """A Hugging Face name or a local folder for each role."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    entailer: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    multilingual_entailer: str = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
    multilingual_embedder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    multilingual_filler: str = "FacebookAI/xlm-roberta-base"
    filler: str = "FacebookAI/roberta-base"
    continuer: str = "HuggingFaceTB/SmolLM2-135M"


class Verdict(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""


class Entailer(Protocol):
    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """One verdict for each (premise, hypothesis)."""


class Filler(Protocol):
    def fill(self, texts: Sequence[str], top: int) -> list[dict[str, float]]:
        """The likeliest whole words for the one `MASK` in each text, with their probabilities."""


class Likelihood(NamedTuple):
    total: float  # natural logarithm
    tokens: int


class Continuer(Protocol):
    def extend(self, texts: Sequence[str], max_tokens: int) -> list[str]:
        """What would follow each text."""

    def score(self, texts: Sequence[str]) -> list[Likelihood]:
        """How likely each text is."""


@dataclass(frozen=True)
class Models:
    names: ModelNames
    embedder: Embedder
    entailer: Entailer
    filler: Filler
    continuer: Continuer
    of: Callable[["Language"], "Models"]  # the same, with a language's own embedder, entailer and filler
