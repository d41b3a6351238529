"""Distractors for a user's own stem and key."""

import re
from collections.abc import Callable, Sequence

from foilsmith.core.completion import Completion
from foilsmith.core.errors import InputError
from foilsmith.core.questions import BLANK, Flag, Provenance, Question
from foilsmith.methods.morphology.choosing import Blank, choose
from foilsmith.methods.morphology.model import Morphology
from foilsmith.methods.morphology.spelling import WORD, main_script, tokens

METHOD = "affix"
SPARES = 2
OTHER_SCRIPT = "other-script"
_BLANK = re.compile(r"_{2,}")
_LISTED = 10


def blank_of(model: Morphology, question: Question) -> Blank | Flag:
    key, script = question.answer.strip(), model.lexicon.script
    # A stem may hold an instruction in the learner's own language, so the key decides.
    if (found := main_script(tokens(key))) not in (script, ""):
        message = f"The key is in {found} script, and this model knows only words in {script} script."
        return Flag(rule=OTHER_SCRIPT, message=message)
    if not WORD.fullmatch(key):
        return Flag(
            rule="form", message="The key must be one word, since the distractors are its other forms."
        )
    sides = _BLANK.split(question.stem)
    if len(sides) != 2 or not WORD.search(question.stem):
        return Flag(rule="form", message=f"The stem must be a sentence with one blank, written {BLANK}.")
    return Blank(sides[0], key, sides[1])


def _complete(model: Morphology, question: Question, count: int, name: str) -> Completion:
    if (missing := count - len(question.distractors)) <= 0:
        return Completion(question, (), ())
    if isinstance(blank := blank_of(model, question), Flag):
        return Completion(question, (), (blank,))
    ranked, passed, flags = choose(model, blank, question.distractors)
    if len(passed) < missing:
        message = (
            f"Only {len(passed)} of the key's {len(ranked)} other forms in the corpus are surely wrong here."
            if ranked
            else "The corpus has no other form of the key."
        )
        flags.append(Flag(rule="too-few-distractors", message=message))
    if texts := [form.text for form in passed]:
        update = {
            "distractors": (*question.distractors, *texts[:missing]),
            "spares": tuple(texts[missing:][:SPARES]),
            "language": question.language or model.lexicon.language,
            "provenance": Provenance(method=METHOD, model=name),
        }
        question = question.model_copy(update=update)
    return Completion(question, tuple(form.text for form in ranked[:_LISTED]), tuple(flags))


def complete(
    model: Morphology,
    questions: Sequence[Question],
    count: int = 3,
    checkpoint: Callable[[], None] = lambda: None,
    name: str = "",
) -> list[Completion]:
    """A question that cannot be served comes back as it was, with a flag that says why."""
    completions = []
    for question in questions:
        checkpoint()
        completions.append(_complete(model, question, count, name))
    return completions


def require_script(model: Morphology, questions: Sequence[Question]) -> None:
    """Refuses a whole set of questions when the model can read none of them."""
    blanks = (blank_of(model, question) for question in questions)
    refusals = [blank for blank in blanks if isinstance(blank, Flag) and blank.rule == OTHER_SCRIPT]
    if refusals and len(refusals) == len(questions):
        raise InputError(f"No question can be completed. {refusals[0].message}")
