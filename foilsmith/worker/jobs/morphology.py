"""Completing and generating with a morphology model. The last model and text stay loaded.

The gate is not used: forms of one word mean the same, so entailment would reject them all.
This module takes seconds to import, so jobs import it only when they have such a model.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from foilsmith.core.completion import Completion
from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.generation import Batch, Request
from foilsmith.core.jobs import CompletionSpec
from foilsmith.core.questions import Provenance, Question
from foilsmith.formats.corpora import read_tags
from foilsmith.methods.morphology import completing
from foilsmith.methods.morphology.baselines import Baselines
from foilsmith.methods.morphology.carriers import require_documents_in_script
from foilsmith.methods.morphology.choosing import Blank
from foilsmith.methods.morphology.exercises import ExerciseMaker
from foilsmith.methods.morphology.model import load_morphology
from foilsmith.storage import texts, trained
from foilsmith.worker.handler import Work

model_in = lru_cache(maxsize=1)(load_morphology)


def _folder(work: Work, label: str) -> Path:
    with work.database.read() as session:
        return work.folders.open(trained.resolve(session, label).version.folder)


def require_documents(folder: Path, documents: Sequence[Document]) -> None:
    require_documents_in_script(model_in(folder), documents)


def require_keys(folder: Path, questions: Sequence[Question]) -> None:
    completing.require_script(model_in(folder), questions)


@lru_cache(maxsize=1)
def _maker(folder: Path, documents: tuple[Document, ...], label: str) -> ExerciseMaker:
    return ExerciseMaker(model_in(folder), documents, label)


def generate(work: Work, label: str, documents: Sequence[Document], request: Request) -> Batch:
    return _maker(_folder(work, label), tuple(documents), label).make(request, work.checkpoint)


def complete(work: Work, label: str, questions: Sequence[Question], count: int) -> list[Completion]:
    spec, folder = work.claim.spec, _folder(work, label)
    assert isinstance(spec, CompletionSpec)
    if spec.baseline is None:
        return completing.complete(model_in(folder), questions, count, work.checkpoint, label)
    with work.database.read() as session:
        tags = None if spec.tags_id is None else texts.load_text(session, spec.tags_id)
    choose = _baseline(folder, spec.baseline, tags)
    provenance = Provenance(method=f"baseline: {spec.baseline}", model=label)
    completions = []
    for question in questions:
        work.checkpoint()
        blank = completing.blank_of(model_in(folder), question)
        if not isinstance(blank, Blank):
            completions.append(Completion(question, (), (blank,)))
            continue
        ranked = tuple(choose(blank, count))
        distractors = (*question.distractors, *(word for word in ranked if word not in question.distractors))
        completed = question.model_copy(update={"distractors": distractors[:count], "provenance": provenance})
        completions.append(Completion(completed, ranked, ()))
    return completions


@lru_cache(maxsize=1)
def _baseline(folder: Path, name: str, tags: str | None) -> Callable[[Blank, int], list[str]]:
    model = model_in(folder)
    plain = {model.plain(word): tag for word, tag in read_tags(tags).items()} if tags else None
    if plain and not plain.keys() & model.numbers.keys():
        raise InputError("The model knows none of the tagged words. On each line, the word comes first.")
    return {label.replace(" ", "-"): each for label, each in Baselines(model, plain).by_name().items()}[name]
