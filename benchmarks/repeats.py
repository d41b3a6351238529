"""What embedding only the closest wordings misses, among SciQ's questions that share a key with many others.

python -m benchmarks.repeats [SCIQ_FOLDER]
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.distractor_sets import DEFAULT_DATA, read
from foilsmith.core.protocols import Embedder, Vectors
from foilsmith.core.questions import Question
from foilsmith.core.repeats import answer_key
from foilsmith.core.settings import Settings
from foilsmith.methods.gate import repeats
from foilsmith.models.loading import load_models


class Remembering:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self._vectors = embedder, {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, self._embedder.embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts])


def count_repeats(groups: Sequence[Sequence[Question]], embedder: Embedder) -> int:
    """Each question is taken as new, and the rest of its group as the bank."""
    return sum(
        any(repeats.are_repeats([(new, other) for other in group if other is not new], embedder))
        for group in groups
        for new in group
    )


def main() -> None:
    by_key = defaultdict(list)
    for question in read(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_DATA / "sciq", "train"):
        by_key[answer_key(question.answer)].append(question)
    groups = [group for group in by_key.values() if len(group) > repeats.EMBEDDED_RIVALS + 1]
    embedder = Remembering(load_models(Settings().models, Settings().model_cache).embedder)
    with patch.object(repeats, "EMBEDDED_RIVALS", max(map(len, groups))):
        every = count_repeats(groups, embedder)
    found = count_repeats(groups, embedder)
    print(f"{found} of the {every} repeats were found, among {sum(map(len, groups))} questions")


if __name__ == "__main__":
    main()
