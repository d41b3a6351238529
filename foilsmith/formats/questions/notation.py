"""Whether a question's text is marked up or literal. It is marked up only where it needs to be."""

from foilsmith.core import markup
from foilsmith.core.markup.parsing import MAY_BE_MARKED
from foilsmith.core.notation import as_literal
from foilsmith.core.questions import Question


def _texts(question: Question) -> list[str]:
    texts = [*question.texts, *question.spares, question.evidence.text if question.evidence else ""]
    return texts if MAY_BE_MARKED.search("".join(texts)) else []


def looks_marked(question: Question) -> bool:
    """What a reader takes the question for, if its file does not say."""
    return any(map(markup.looks_marked, _texts(question)))


def has_markup(question: Question) -> bool:
    return question.marked and not all(map(markup.is_plain, _texts(question)))


def settle_notation(question: Question) -> Question:
    """Makes a question literal if it is only words, so that `$5` is never stored as `\\$5`."""
    if "marked" not in question.model_fields_set:
        return question.model_copy(update={"marked": True}) if looks_marked(question) else question
    if not question.marked or has_markup(question):
        return question
    return as_literal(question) if _texts(question) else question.model_copy(update={"marked": False})
