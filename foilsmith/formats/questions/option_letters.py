"""Letters typed into the options themselves, which would contradict an LMS's own once it shuffles."""

import re
from string import ascii_lowercase

from foilsmith.core.questions import Question

_LABELLED = re.compile(r"\(?([A-Za-z])([.)])\s+(\S.*)", re.DOTALL)


def remove_letters(questions: list[Question]) -> int:
    """Takes the letters off the options, in place, and says of how many questions."""
    lettered = {at: parts for at, each in enumerate(questions) if (parts := _lettered(each))}
    # One question among others may well be about A. thaliana, B. subtilis and C. elegans.
    if len(lettered) == 1 < len(questions) and next(iter(lettered.values()))[0][2] == ".":
        return 0
    for at, parts in lettered.items():
        question = questions[at]
        bare = {part[0]: part[3] for part in parts}
        feedback = question.option_feedback.items()
        questions[at] = question.model_copy(
            update={
                "answer": bare[question.answer],
                "distractors": tuple(text for option, text in bare.items() if option != question.answer),
                "answer_index": list(bare).index(question.answer),
                "option_feedback": {bare.get(option, option): text for option, text in feedback},
            }
        )
    return len(lettered)


def _lettered(question: Question) -> list[re.Match[str]]:
    """The options in their letters' order, if they have A, B, C and so on between them."""
    if not question.distractors or not _LABELLED.fullmatch(question.answer):
        return []
    matches = filter(None, map(_LABELLED.fullmatch, question.options))
    parts = sorted(matches, key=lambda part: part[1].lower())
    return (
        parts
        if "".join(part[1].lower() for part in parts) == ascii_lowercase[: len(question.options)]
        else []
    )
