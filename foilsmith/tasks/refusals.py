"""Raises on submission for what would only fail later, when the user is no longer looking."""

from collections.abc import Sequence

from sqlmodel import Session

from foilsmith.core.chat import PREFIX, ChatSettings
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import (
    COMPLETING_FAMILIES,
    CheckSpec,
    CompletionSpec,
    DatasetSpec,
    EvaluateAnswererSpec,
    EvaluateDistractorsSpec,
    EvaluateRadSpec,
    GenerateSpec,
    HealSpec,
    JobSpec,
    PickQuestionsSpec,
    ReplenishSpec,
    RewriteSpec,
    TrainAnswererSpec,
    TrainDistractorsSpec,
    TrainingSpec,
    TrainMorphologySpec,
)
from foilsmith.core.languages import Language, find_language, resolve_language
from foilsmith.core.questions import Kind, Level, Question
from foilsmith.core.settings import Settings
from foilsmith.formats.corpora import read_tags
from foilsmith.storage import banks, sources, texts, trained, workers
from foilsmith.storage.database import require
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.tables import QuestionSet, Source, StoredQuestion
from foilsmith.tasks.answering import answerer_test, chosen_answerer, rad_test
from foilsmith.tasks.examples import (
    answerer_examples,
    distractor_examples,
    morphology_examples,
    why_nothing_is_approved,
)
from foilsmith.tasks.predictions import load_test

NO_AUTHOR = f"needs a chat model. An administrator can name one in {PREFIX}MODEL."
_NEED_A_GENERATOR = ("sequence", "beam", "cluster")


def refuse_unlisted_base(spec: JobSpec, settings: Settings) -> None:
    if isinstance(spec, TrainingSpec):
        _require_listed("base", spec.base, settings.bases(spec.family))
    elif isinstance(spec, EvaluateDistractorsSpec):
        _require_listed("untuned", spec.untuned, settings.distractor_bases)
    elif isinstance(spec, PickQuestionsSpec):
        translator_for(spec, settings)


def _require_listed(field: str, name: str | None, listed: Sequence[str]) -> None:
    if name not in (None, *listed):
        raise InputError(f"{field}: choose among {', '.join(listed)}. An administrator can allow others.")


def translator_for(spec: PickQuestionsSpec, settings: Settings) -> tuple[Language, str] | None:
    """The language and the model to translate with. None if the questions stay English."""
    language = find_language(spec.language or "en")
    if language and language.is_english:
        return None
    offered = {find_language(code): model for code, model in settings.translators.items()}
    if language is None or language not in offered:
        names = ", ".join(f"{each.name} ({each.code})" for each in offered if each) or "no language"
        raise InputError(
            f"There is no translator into '{spec.language}', only into {names}. An administrator can add one "
            "to FOILSMITH_TRANSLATORS, for a language of the table."
        )
    return language, offered[language]


def refuse_if_under_way(session: Session, spec: JobSpec) -> None:
    if isinstance(spec, TrainingSpec) and (jobs := trained.open_trainings(session, spec.name)):
        raise ConflictError(f'Job {jobs[0].id} is already training "{spec.name}". Wait for it, or cancel it.')


def refuse_if_hopeless(session: Session, spec: JobSpec, settings: Settings) -> None:
    for source_id in spec.source_ids:
        require(session, Source, source_id)
    writes = isinstance(
        spec, GenerateSpec | ReplenishSpec | RewriteSpec | HealSpec | CheckSpec | CompletionSpec
    )
    has_author = writes and _has_author(session, settings.chat)
    match spec:
        case GenerateSpec() | ReplenishSpec():
            _generation(session, spec, has_author)
        case RewriteSpec():
            question_to_rewrite(session, spec)
            if not has_author:
                raise InputError(f"Rewriting {NO_AUTHOR}")
        case CheckSpec():
            _check(session, spec)
        case CompletionSpec():
            _completion(session, spec)
        case DatasetSpec():
            for set_id in spec.question_set_ids:
                require(session, QuestionSet, set_id)
        case TrainDistractorsSpec():
            distractor_examples(session, spec)
        case TrainAnswererSpec():
            answerer_examples(session, spec)
        case TrainMorphologySpec():
            morphology_examples(session, spec)
        case EvaluateRadSpec():
            chosen_answerer(session, spec)
            rad_test(session, spec)
        case EvaluateAnswererSpec():
            chosen_answerer(session, spec)
            answerer_test(session, spec)


def _has_author(session: Session, own: ChatSettings) -> bool:
    """The workers' settings decide who writes, so they must agree, and with the user's own if any."""
    models = {author.model for author in workers.authors(session, own)} | ({own.model} - {""})
    if len(models) > 1:
        raise InputError(
            f"It is unclear which model should do this, since {PREFIX}MODEL differs between this program and "
            f"the running workers: {', '.join(sorted(each or 'none' for each in models))}. Give all the same."
        )
    return any(models)


def refuse_without_author(spec: GenerateSpec | ReplenishSpec) -> None:
    if spec.levels and Level.RECALL not in spec.levels:
        raise InputError(f"The level {spec.levels[0]} {NO_AUTHOR}")
    if isinstance(spec, GenerateSpec) and spec.objectives:
        raise InputError(f"Writing to objectives {NO_AUTHOR}")


def rewritable(question: Question) -> bool:
    return not question.images and question.kind is not Kind.TRUE_FALSE


def question_to_rewrite(session: Session, spec: RewriteSpec) -> StoredQuestion:
    stored = require(session, StoredQuestion, spec.question_id)
    if stored.bank_id != spec.bank_id:
        raise NotFoundError(f"There is no question {spec.question_id} in that bank.")
    if stored.version != spec.version:
        raise ConflictError("The question has changed since, so it was not rewritten.")
    if spec.distractor is not None and spec.distractor not in stored.question.distractors:
        raise InputError("Name one of the question's distractors.")
    if not rewritable(stored.question):
        raise InputError("A true/false question, or one with an image, cannot be rewritten. Edit it instead.")
    return stored


def _generation(session: Session, spec: GenerateSpec | ReplenishSpec, has_author: bool) -> None:
    bank = None if spec.bank_id is None else banks.bank_status(session, spec.bank_id)
    documents = list(sources.job_documents(session, spec).values())
    if bank and not documents:
        raise InputError(f'The bank "{bank.bank.name}" has no sources to make questions from. Add one first.')
    if bank and isinstance(spec, ReplenishSpec) and not any(s.target for s in (bank.overall, *bank.topics)):
        raise InputError(f'The bank "{bank.bank.name}" has no target to replenish to. Set one first.')
    if spec.model:
        trained.resolve(session, spec.model, TrainMorphologySpec.family)
    elif not has_author:
        refuse_without_author(spec)
        resolve_language(documents, spec.language, spec.kinds)


def _check(session: Session, spec: CheckSpec) -> None:
    if spec.question_set_id is not None:
        require(session, QuestionSet, spec.question_set_id)
    elif spec.bank_id is not None and not (bank := banks.bank_status(session, spec.bank_id)).overall.live:
        raise InputError(f'The bank "{bank.bank.name}" has no questions to check.')


def _completion(session: Session, spec: CompletionSpec) -> None:
    require(session, QuestionSet, spec.question_set_id)
    none_approved = spec.bank_id and why_nothing_is_approved(session, spec.bank_id)
    if spec.method == "reuse" and (none_approved or spec.bank_id is None):
        raise InputError(none_approved or 'The method "reuse" needs a bank to lend distractors.')
    chosen = trained.resolve(session, spec.model, *COMPLETING_FAMILIES) if spec.model else None
    if chosen and chosen.model.family == TrainMorphologySpec.family:
        if spec.bank_id or spec.source_ids or spec.method != "ranked":
            raise InputError(
                f'"{chosen.model.name}" offers forms of the key, so it takes no bank, source or method.'
            )
        if spec.tags_id is not None:
            read_tags(texts.load_text(session, spec.tags_id))
    elif spec.baseline:
        raise InputError(f'The baseline "{spec.baseline}" needs a morphology model.')
    elif not chosen and spec.method in _NEED_A_GENERATOR:
        raise InputError(f'The method "{spec.method}" needs a trained model.')
    if isinstance(spec, EvaluateDistractorsSpec):
        load_test(session, spec)
