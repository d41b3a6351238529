"""Moving a question from literal text to `core.markup`'s notation, with its meaning kept."""

from foilsmith.core.markup import escape
from foilsmith.core.questions import Question


def as_marked(question: Question) -> Question:
    if question.marked:
        return question
    evidence = question.evidence
    return question.model_copy(
        update={
            "marked": True,
            "passage": question.passage and escape(question.passage),
            "stem": escape(question.stem),
            "answer": escape(question.answer),
            "distractors": tuple(map(escape, question.distractors)),
            "spares": tuple(map(escape, question.spares)),
            "feedback": question.feedback and escape(question.feedback),
            "option_feedback": {escape(text): escape(why) for text, why in question.option_feedback.items()},
            "evidence": evidence and evidence.model_copy(update={"text": escape(evidence.text)}),
        }
    )
