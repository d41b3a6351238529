"""Moving a question between literal text and `core.markup`'s notation."""

from collections.abc import Callable

from foilsmith.core.markup import escape, to_plain
from foilsmith.core.questions import Question


def as_marked(question: Question) -> Question:
    return question if question.marked else _respelled(question, escape, marked=True)


def as_literal(question: Question) -> Question:
    """The words alone: any emphasis is lost, and formulas are as one would type them."""
    return _respelled(question, to_plain, marked=False) if question.marked else question


def _respelled(question: Question, change: Callable[[str], str], marked: bool) -> Question:
    evidence = question.evidence
    return question.model_copy(
        update={
            "marked": marked,
            "passage": question.passage and change(question.passage),
            "stem": change(question.stem),
            "answer": change(question.answer),
            "distractors": tuple(map(change, question.distractors)),
            "spares": tuple(map(change, question.spares)),
            "feedback": question.feedback and change(question.feedback),
            "option_feedback": {change(text): change(why) for text, why in question.option_feedback.items()},
            "evidence": evidence and evidence.model_copy(update={"text": change(evidence.text)}),
        }
    )
