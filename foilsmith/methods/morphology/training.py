"""From plain text to a model, in three steps with a checkpoint between them."""

import math
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from foilsmith.core.errors import InputError
from foilsmith.core.languages import detect_language
from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.core.protocols import Vectors
from foilsmith.core.training import Progress
from foilsmith.methods.morphology.corpus import Corpus, read_corpus
from foilsmith.methods.morphology.endings import train_endings
from foilsmith.methods.morphology.families import find_families
from foilsmith.methods.morphology.model import Lexicon, Morphology
from foilsmith.methods.morphology.rules import find_rules
from foilsmith.methods.morphology.sandhi import Sandhi
from foilsmith.methods.morphology.spelling import MARKS, OTHER
from foilsmith.methods.morphology.stacking import find_stacking
from foilsmith.methods.morphology.trigrams import count_trigrams
from foilsmith.methods.morphology.vectors import no_vectors, train_vectors

STEPS = ("Reading the corpus", "Training word vectors", "Learning rules, families and contexts")
_VECTOR_STEP = 2
_WORDS_AN_OCCURRENCE = 2_000_000  # a form that is rarer than this is as likely a misprint
_MIN_FAMILIES = 20
_SAMPLE_SENTENCES = 200
_TEXT, _ARRAYS = "checkpoint.json", "checkpoint.npz"


def learn(corpus: Corpus, vectors: Vectors, recipe: MorphologyRecipe, language: str) -> Morphology:
    least = math.ceil(corpus.size / _WORDS_AN_OCCURRENCE)
    words = corpus.words[: len(MARKS) + int((corpus.counts[len(MARKS) :] >= least).sum())]
    vectors = vectors[: len(words)]
    rules = list(find_rules(words, vectors, recipe))
    roots = find_families(words, rules, vectors)
    if (np.bincount(roots) > 1).sum() < _MIN_FAMILIES:
        raise InputError(
            "Too few words of the corpus occur in several forms. It needs more varied text, "
            "in a language that inflects by suffixes and puts spaces between its words."
        )
    # A word too rare to offer still shows what its ending goes with.
    all_roots = np.concatenate([roots, np.arange(len(words), len(corpus.words), dtype=np.int32)])
    lexicon = Lexicon(
        language=language,
        script=corpus.script,
        recipe=recipe,
        corpus_words=corpus.size,
        words=words,
        sandhi=corpus.sandhi,
        stacking=find_stacking(words, rules),
        rules=[rule for rule, _ in rules],
    )
    return Morphology(
        lexicon,
        corpus.counts[: len(words)],
        roots,
        vectors,
        count_trigrams(np.where(corpus.text < len(words), corpus.text, MARKS.index(OTHER))),
        train_endings(corpus.words, corpus.text, all_roots, recipe.seed),
    )


def _language_of(corpus: Corpus) -> str:
    stride = max(1, int(corpus.counts[0]) // _SAMPLE_SENTENCES)
    return detect_language(" ".join(map(" ".join, islice(corpus.sentences(), 0, None, stride))))


class _Checkpoint(BaseModel):
    progress: Progress
    script: str
    words: list[str]
    sandhi: Sandhi


def _save(folder: Path, progress: Progress, corpus: Corpus, vectors: Vectors) -> None:
    text = _Checkpoint(
        progress=progress,
        script=corpus.script,
        words=corpus.words,
        sandhi=corpus.sandhi,
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _TEXT).write_text(text.model_dump_json(), encoding="utf-8")
    np.savez(folder / _ARRAYS, text=corpus.text, vectors=vectors)


def _load(folder: Path) -> tuple[Progress, Corpus, Vectors]:
    saved = _Checkpoint.model_validate_json((folder / _TEXT).read_bytes())
    with np.load(folder / _ARRAYS, allow_pickle=False) as arrays:
        corpus = Corpus(saved.script, saved.words, arrays["text"], saved.sandhi)
        return saved.progress, corpus, arrays["vectors"]


class MorphologyTrainer:
    """`paragraphs` is called in the first step only. Without a `language`, the corpus's is detected."""

    def __init__(
        self, paragraphs: Callable[[], Iterable[str]], recipe: MorphologyRecipe, language: str | None = None
    ) -> None:
        self._paragraphs, self._recipe, self._language = paragraphs, recipe, language

    def advance(self, resume: Path | None, out: Path, pause: Callable[[Progress], bool]) -> Progress:
        """`pause` is also called after each epoch of the vectors, where only its raising has an effect."""
        started = time.monotonic()
        if resume:
            before, corpus, vectors = _load(resume)
        else:
            before, corpus = Progress(steps=len(STEPS)), read_corpus(self._paragraphs())
            vectors = no_vectors(self._recipe)

        def reached(step: int) -> Progress:
            seconds = before.seconds + time.monotonic() - started
            return Progress(step=step, steps=len(STEPS), examples=corpus.size, seconds=seconds)

        for step in range(before.step + 1, len(STEPS)):
            if step == _VECTOR_STEP:
                vectors = train_vectors(corpus, self._recipe, lambda: pause(reached(_VECTOR_STEP - 1)))
            if pause(progress := reached(step)):
                _save(out, progress, corpus, vectors)
                return progress
        model = learn(corpus, vectors, self._recipe, self._language or _language_of(corpus))
        pause(progress := reached(len(STEPS)))
        out.mkdir(parents=True, exist_ok=True)
        model.save(out)
        return progress
