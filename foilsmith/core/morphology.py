"""How the word forms of a language are learnt from plain text."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

MIN_WORDS = 10_000  # of a corpus
MAX_WORDS = 10_000_000

Baseline = Literal["frequency", "part-of-speech", "co-occurrence", "vectors", "spelling", "family-at-random"]


class MorphologyRecipe(BaseModel):
    """Lengths are in letters, each with its combining marks."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    dimensions: int = Field(default=100, ge=10, le=300, description="Of the word vectors.")
    window: int = Field(default=5, ge=1, le=20, description="Words on each side that a vector learns from.")
    epochs: int = Field(default=5, ge=1, le=50, description="Passes over the corpus for the vectors.")
    min_count: int = Field(default=5, ge=1, le=1000, description="Occurrences that earn a word a vector.")
    max_suffix: int = Field(default=6, ge=1, le=10, description="Letters in the longest suffix.")
    min_stem: int = Field(default=2, ge=1, le=10, description="Letters in the shortest stem.")
    min_support: int = Field(default=8, ge=2, le=10_000, description="Word pairs that a rule needs.")
    sampled_pairs: int = Field(default=50, ge=2, le=500, description="Pairs that a rule is tested on.")
    max_rank: int = Field(default=30, ge=1, le=10_000, description="The worst rank that counts as a hit.")
    min_cosine: float = Field(default=0.5, ge=-1, le=1, description="The least cosine that counts as a hit.")
    min_hit_rate: float = Field(default=0.5, ge=0, le=1, description="The share of hits that proves a rule.")
    seed: int = Field(default=0, ge=0, le=2**31 - 1)
