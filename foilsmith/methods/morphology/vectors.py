"""Skip-gram vectors of whole words. Subword vectors would make the test of a suffix rule circular."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from foilsmith.core.extras import require_extra
from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.core.protocols import Vectors
from foilsmith.methods.morphology.corpus import Corpus
from foilsmith.methods.morphology.spelling import MARKS

MIN_CORPUS_WORDS = 100_000  # vectors from fewer show little but a word's frequency


@dataclass(frozen=True)
class _Passes:
    corpus: Corpus

    def __iter__(self) -> Iterator[list[str]]:
        return self.corpus.sentences()


def no_vectors(recipe: MorphologyRecipe) -> Vectors:
    return np.zeros((len(MARKS), recipe.dimensions), np.float32)


def train_vectors(
    corpus: Corpus, recipe: MorphologyRecipe, after_epoch: Callable[[], object] = lambda: None
) -> Vectors:
    """Row `n` is word `n`'s unit vector. Marks get zeros, and words rarer than `min_count` no row."""
    words = corpus.words[len(MARKS) :][: int((corpus.counts[len(MARKS) :] >= recipe.min_count).sum())]
    if corpus.size < MIN_CORPUS_WORDS or not words:
        return no_vectors(recipe)
    require_extra("morphology")
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    reporter = CallbackAny2Vec()
    reporter.on_epoch_end = lambda _model: after_epoch()
    trained = Word2Vec(
        _Passes(corpus),
        sg=1,
        vector_size=recipe.dimensions,
        window=recipe.window,
        min_count=recipe.min_count,
        epochs=recipe.epochs,
        seed=recipe.seed,
        workers=1,  # threads would race, and a seed would no longer give the same vectors
        callbacks=[reporter],
    )
    vectors = trained.wv[words]
    # Uncentred, all rare words are near each other.
    return np.vstack([no_vectors(recipe), unit(vectors - vectors.mean(axis=0))])


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled
