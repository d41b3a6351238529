"""What a training job learns from. Submission reads it to refuse early, and the worker to train."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from foilsmith.core.answerers import AnswererRecipe, answerable, answerer_split
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import (
    JobSpec,
    TrainAnswererSpec,
    TrainDistractorsSpec,
    TrainingSpec,
    TrainMorphologySpec,
    parse_spec,
)
from foilsmith.core.morphology import MAX_WORDS, MIN_WORDS
from foilsmith.core.questions import Question
from foilsmith.core.repeats import fingerprint
from foilsmith.core.splits import Split, split
from foilsmith.storage import banks, questions, sources, texts, trained
from foilsmith.storage.proven import proven_questions
from foilsmith.storage.tables import QuestionState

MIN_EXAMPLES = 30
_MIN_TRAINING, _MIN_HELD_OUT = 15, 5
_IDS_NAMED = 5


@dataclass(frozen=True)
class Examples:
    data_hash: str  # the same for the same data in any order
    count: int  # of those trained on
    split: Split
    template: str
    warnings: list[str]
    language: str = ""  # of most of them, where that picks the base model


def name_some(ids: Sequence[str], total: int | None = None) -> str:
    more = (total or len(ids)) - len(ids[:_IDS_NAMED])
    return ", ".join(ids[:_IDS_NAMED]) + (f" and {more:,} more" if more else "")


def why_nothing_is_approved(session: Session, bank_id: int) -> str | None:
    status = banks.bank_status(session, bank_id)
    if status.overall.counts[QuestionState.APPROVED]:
        return None
    drafts = status.overall.counts[QuestionState.DRAFT]
    return f'The bank "{status.bank.name}" has no approved questions, and only those are learned from. ' + (
        "Approve its drafts first." if drafts else "Import or generate some, and approve them."
    )


def retraining(session: Session, name: str, bank_id: int) -> JobSpec:
    """Trains a model's next version on a bank, as the version then current was trained."""
    model = trained.model_named(session, name)
    return parse_spec({"type": f"train-{model.family}", "name": model.name, "bank_id": bank_id})


def _offered(session: Session, spec: TrainingSpec) -> list[Question]:
    found = [each for set_id in spec.question_set_ids for each in sources.load_question_set(session, set_id)]
    if spec.bank_id is not None:
        if cause := why_nothing_is_approved(session, spec.bank_id):
            error = InputError(cause)
            error.add_note("`review approve --all` approves drafts, and `import --approve` skips that step.")
            raise error
        load = proven_questions if isinstance(spec, TrainDistractorsSpec) else questions.approved_questions
        found += load(session, spec.bank_id)
    return found


def _frozen(session: Session, spec: TrainingSpec) -> list[Question]:
    if trained.find_model(session, spec.name) is None:
        return []
    return sources.load_question_set(
        session, trained.model_named(session, spec.name, spec.family).held_out_set_id
    )


def recipe_for(session: Session, spec: TrainingSpec) -> dict[str, Any]:
    """The settings that the spec chooses, over those of the name's current version."""
    model = trained.find_model(session, spec.name)
    inherited = trained.get_version(session, model, model.current).recipe if model else {}
    return inherited | (spec.model_dump(include={"recipe"})["recipe"] or {})


def _hash(digests: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(sorted(digests)).encode()).hexdigest()


def distractor_examples(session: Session, spec: TrainDistractorsSpec) -> Examples:
    # Slow to import, and every command reads this module.
    from foilsmith.methods.sources.seq2seq.templates import teachable, template_for
    from foilsmith.methods.text.reading_kinds import main_language

    offered = _offered(session, spec)
    bare = [question.id for question in offered if not teachable(question)]
    usable = {fingerprint(question): question for question in offered if teachable(question)}
    if not usable:
        raise InputError(
            f"None of the {len(offered):,} questions has distractors to learn from. "
            "Training needs finished questions, so add distractors to these first."
        )
    without = f"{len(bare):,} of the {len(offered):,} questions have no distractors ({name_some(bare)})"
    if len(usable) < MIN_EXAMPLES:
        raise InputError(
            f"Too few examples: training needs at least {MIN_EXAMPLES} different questions with distractors, "
            f"and there are {len(usable)}" + (f"; {without}." if bare else ".")
        )
    # Not by the recipe's seed, so that runs which differ only in that are judged on the same questions.
    frozen = _frozen(session, spec)
    parts = split(list(usable.values()), frozen=frozen)
    if len(parts.training) < _MIN_TRAINING or len(parts.held_out) < _MIN_HELD_OUT:
        raise InputError(
            "Too few examples: near-duplicates and questions on one passage stay together, which leaves "
            f"{len(parts.training):,} to learn from and {len(parts.held_out):,} to judge by. "
            f"Training needs {_MIN_TRAINING} and {_MIN_HELD_OUT}."
        )
    template = DistractorRecipe(**recipe_for(session, spec)).template
    return Examples(
        data_hash=_hash(usable),
        count=len(parts.training),
        split=parts,
        template=template_for(parts.training) if template == "auto" else template,
        warnings=[f"{without}, and are left out."] if bare else [],
        language=main_language(parts.training),
    )


def unanswerable_warnings(offered: Sequence[Question]) -> list[str]:
    unfit = [question.id for question in offered if not answerable(question)]
    warning = (
        f"{len(unfit):,} of the {len(offered):,} questions have no distractor, an empty option or their key "
        f"twice, and are left out: {name_some(unfit)}."
    )
    return [warning] if unfit else []


def answerer_examples(session: Session, spec: TrainAnswererSpec) -> Examples:
    offered, frozen = _offered(session, spec), _frozen(session, spec)
    distinct = {fingerprint(question): question for question in offered}
    recipe = AnswererRecipe(**recipe_for(session, spec))
    parts = answerer_split(list(distinct.values()), recipe.model_copy(update={"seed": 0}), frozen)
    return Examples(
        data_hash=_hash(mark for mark, question in distinct.items() if answerable(question)),
        count=len(parts.training),
        split=parts,
        template="",
        warnings=unanswerable_warnings(offered),
    )


def morphology_examples(session: Session, spec: TrainMorphologySpec) -> Examples:
    """It learns from words, not questions, and holds none out."""
    if trained.find_model(session, spec.name):
        trained.model_named(session, spec.name, spec.family)
    sizes = dict(texts.describe_text(session, text_id) for text_id in spec.text_ids)
    if spec.bank_id is not None:
        bank = banks.get_bank(session, spec.bank_id)
        if not (held := sources.list_sources(session, bank.id)):
            raise InputError(f'The bank "{bank.name}" has no sources to learn word forms from.')
        sizes |= {source.digest: source.words for source in held}
    words = sum(sizes.values())
    if not MIN_WORDS <= words <= MAX_WORDS:
        raise InputError(
            f"The corpus is too {'small' if words < MIN_WORDS else 'large'} to learn word forms from: it has "
            f"{words:,} words between spaces, and needs {MIN_WORDS:,} to {MAX_WORDS:,}."
        )
    return Examples(data_hash=_hash(sizes), count=words, split=Split([], []), template="", warnings=[])
