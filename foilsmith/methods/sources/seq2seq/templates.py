"""How a question is put to the generator. A trained model keeps the name of its template."""

import re
from collections.abc import Callable, Sequence

from foilsmith.core.distractors import Cue, Example
from foilsmith.core.questions import Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods.sources.seq2seq.cues import reading_cue
from foilsmith.methods.text.reading_kinds import mostly_reading

STEM_AND_KEY, READING = "stem-and-key", "reading"
_BLANK = re.compile(r"_{2,}")


def _stem_and_key(question: Question) -> Cue:
    # A run of underscores costs T5 a token each.
    return Cue(f"Question: {_BLANK.sub('_', question.stem)} Answer: {question.answer}")


TEMPLATES: dict[str, Callable[[Question], Cue]] = {STEM_AND_KEY: _stem_and_key, READING: reading_cue}


def template_for(questions: Sequence[Question]) -> str:
    return READING if mostly_reading(questions) else STEM_AND_KEY


def teachable(question: Question) -> tuple[str, ...]:
    """Its distractors, less any that repeat the key or each other."""
    distinct = {answer_key(option): option for option in question.distractors}
    return tuple(option for key, option in distinct.items() if key and key != answer_key(question.answer))


def examples(questions: Sequence[Question], template: str) -> list[Example]:
    def cue(question: Question) -> Cue:
        return reading_cue(question, teachable(question)) if template == READING else _stem_and_key(question)

    return [Example(cue(question), teachable(question)) for question in questions]
