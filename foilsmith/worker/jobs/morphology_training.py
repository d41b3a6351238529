"""Models of word forms, as a family of trained models."""

from collections.abc import Iterator
from pathlib import Path

from sqlmodel import Session

from foilsmith.core.jobs import TrainMorphologySpec
from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.core.splits import Split
from foilsmith.core.training import Trainer
from foilsmith.formats.corpora import paragraphs
from foilsmith.methods.morphology.training import MorphologyTrainer
from foilsmith.storage import sources, texts
from foilsmith.storage.tables import ModelVersion
from foilsmith.tasks.examples import Examples, morphology_examples
from foilsmith.worker.handler import Work
from foilsmith.worker.jobs.morphology import model_in
from foilsmith.worker.jobs.training import Assessment, Decision, Plan


def default_recipe() -> MorphologyRecipe:
    return MorphologyRecipe()


def examples(session: Session, spec: TrainMorphologySpec) -> Examples:
    return morphology_examples(session, spec)


def _corpus(work: Work) -> Iterator[str]:
    spec = work.claim.spec
    assert isinstance(spec, TrainMorphologySpec)
    for text_id in spec.text_ids:
        with work.database.read() as session:
            text = texts.load_text(session, text_id)
        yield from paragraphs(text)
    with work.database.read() as session:
        documents = sources.job_documents(session, spec).values()
    yield from (block.text for document in documents for block in document.blocks)


def trainer(work: Work, plan: Plan, split: Split) -> Trainer:
    def corpus() -> Iterator[str]:
        for paragraph in _corpus(work):
            work.checkpoint()
            yield paragraph

    return MorphologyTrainer(corpus, MorphologyRecipe(**plan.recipe))


def assess(work: Work, plan: Plan, split: Split, folder: Path) -> Assessment:
    remark = "It knows {forms:,} forms in {script} script, {families:,} families and {rules:,} suffix rules."
    return Assessment({}, remark.format_map(model_in(folder).summary()))


def compare(new: ModelVersion, current: ModelVersion) -> Decision:
    """Plain text has no right answers to score by, but a smaller corpus attests fewer forms."""
    promote = new.examples >= current.examples
    return Decision(
        promote,
        f"version {new.number}'s corpus is {'no smaller' if promote else 'smaller'} than version "
        f"{current.number}'s ({new.examples:,} words against {current.examples:,})",
    )
