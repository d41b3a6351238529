"""The template for reading comprehension: passage, question, key."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from foilsmith.core.distractors import Cue
from foilsmith.core.questions import Question
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.reading_kinds import STEMS, reading_kind
from foilsmith.methods.text.reading_passage import Passage, passage_of

_MARKERS = {
    "en": ("Question:", "Answer:", "Other options:"),
    "ru": ("ВОПРОС:", "ПРАВИЛЬНЫЙ ОТВЕТ:", "НЕПРАВИЛЬНЫЕ ВАРИАНТЫ ОТВЕТА:"),
    "zh": ("问题：", "正确答案：", "其他选项："),
}


def _prompt(question: Question) -> str:
    language, kind = question_language(question), reading_kind(question)
    # One wording for each kind, so that a model need not learn every way to say "not true".
    stem = (kind and STEMS.get(language, {}).get(kind)) or re.sub("_{2,}", "_", question.stem)
    asks, key, others = _MARKERS.get(language, _MARKERS["en"])
    return f"{asks} {stem} {key} {question.answer} {others}"


def _by_nearness(passage: Passage, subjects: Sequence[str]) -> list[int]:
    """Each subject's nearest sentence, then each one's next nearest, and so on."""
    orders = [passage.nearest(subject, len(passage.sentences)) for subject in subjects]
    return list(dict.fromkeys(index for row in zip_longest(*orders) for index in row))


def reading_cue(question: Question, distractors: Sequence[str] = ()) -> Cue:
    """In training, a passage that must be shortened keeps what its `distractors` are about.

    A model that had to write them from other sentences would learn to invent.
    """
    passage = passage_of(question.passage or "", question_language(question))
    order = _by_nearness(passage, [*distractors, f"{question.stem} {question.answer}"])
    return Cue(_prompt(question), sentences=tuple((index, passage.sentences[index]) for index in order))
