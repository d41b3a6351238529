"""What a job with an answerer is tested on. Submission reads it to refuse early, and the worker to plan."""

from sqlmodel import Session

from foilsmith.core.answerers import answerable
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import AnsweringSpec, EvaluateAnswererSpec, EvaluateRadSpec, TrainAnswererSpec
from foilsmith.core.questions import Question
from foilsmith.storage import banks, questions, sources, trained
from foilsmith.storage.trained import Trained
from foilsmith.tasks.examples import unanswerable_warnings

_NO_CHOICE = "None of the {:,} questions has distractors that differ from its key."


def chosen_answerer(session: Session, spec: AnsweringSpec) -> Trained | None:
    if spec.model is None:
        return None
    model = trained.resolve(session, spec.model, TrainAnswererSpec.family)
    if isinstance(spec, EvaluateRadSpec) and not model.version.recipe["withheld_share"]:
        raise InputError(
            f"{model.label} never saw a question without its passage, so its closed book would say nothing. "
            "Train it with a withheld share above 0."
        )
    return model


def answerer_test(session: Session, spec: EvaluateAnswererSpec) -> tuple[list[Question], list[str]]:
    """The questions that offer a choice, and a warning of the rest."""
    offered = sources.load_question_set(session, spec.question_set_id)
    if not (fit := [question for question in offered if answerable(question)]):
        raise InputError(_NO_CHOICE.format(len(offered)))
    return fit, unanswerable_warnings(offered)


def rad_source_ids(session: Session, spec: EvaluateRadSpec) -> list[int]:
    """The bank's and those named. With only some, verdicts on the rest would be "not answerable"."""
    held = [] if spec.bank_id is None else sources.list_sources(session, spec.bank_id)
    return list(dict.fromkeys([*(source.id for source in held), *spec.source_ids]))


def rad_test(session: Session, spec: EvaluateRadSpec) -> list[tuple[int | None, Question]]:
    """A bank's questions come with their ids."""
    found: list[tuple[int | None, Question]] = []
    bank = None if spec.bank_id is None else banks.get_bank(session, spec.bank_id)
    if spec.question_set_id is not None:
        found += ((None, each) for each in sources.load_question_set(session, spec.question_set_id))
    elif bank:
        found += questions.live_questions(session, bank.id)
        if not found:
            raise InputError(f'The bank "{bank.name}" has no drafts or approved questions to evaluate.')
    if not (fit := [question for _, question in found if answerable(question)]):
        raise InputError(_NO_CHOICE.format(len(found)))
    if not rad_source_ids(session, spec) and not any(question.passage for question in fit):
        lacking = f'the bank "{bank.name}" has no sources' if bank else "no source was given"
        raise InputError(
            f"RAD needs the text that the questions are about: they have no passages, and {lacking}."
        )
    return found
