"""What a question about a passage asks for."""

import re
from collections import Counter
from collections.abc import Sequence

from foilsmith.core.questions import READING_KINDS, Kind, Question
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.polarity import affirmed

# The Russian ones are the paper's.
STEMS = {
    "en": {
        Kind.TITLE: "Which is the best title for the text?",
        Kind.TRUE_STATEMENT: "Which statement is true according to the text?",
        Kind.FALSE_STATEMENT: "Which statement is NOT true according to the text?",
    },
    "ru": {
        Kind.TITLE: "Какое название лучше всего подойдёт для этого текста?",
        Kind.TRUE_STATEMENT: "Какое высказывание СООТВЕТСТВУЕТ тексту?",
        Kind.FALSE_STATEMENT: "Какое высказывание НЕ СООТВЕТСТВУЕТ тексту?",
    },
}

_SENTENCE_KEY = 4  # words
_SAMPLE_QUESTIONS = 200
_LOOK_ALIKES = str.maketrans("ABCEHKMOPTXYaceopxy", "АВСЕНКМОРТХУасеорху")
_TITLE = re.compile(
    r"\b(?:best|good|suitable|proper|appropriate|possible|probable|better) (?:\w+ )?(?:title|headline)\b"
    r"|\b(?:title|headline) (?:for|of|to) (?:the|this) (?:passage|text|article|story|news|report|essay)"
    r"|\b(?:title|headline)\b.*\b(?:best|suitable)\b|\bbe (?:best )?(?:en)?titled\b"
    r"|\bbe the (?:title|headline) ?[?.]"
    r"|(?:название|заголов|заглави|озаглав).*(?:текст|стать|рассказ|отрыв)"
    r"|(?:текст|стать|рассказ|отрыв)\w* .*(?:заголов|заглави|озаглав)|最.*[标標][题題]|[标標][题題].*最"
    r"|^(?=.*\b(?:titel|überschrift|t[ií]tulo|titre)\b).*\b(?:passt|best|mejor|adecuad|meilleur|mieux|convien)"
)
_NOT_THE_TITLE = re.compile(
    r"\b(?:why|means?|meaning|impl\w+|suggests?|paragraphs?|not|except|почему|зачем|смысл|означа\w+|не"
    r"|warum|bedeutet|nicht|por qué|significa|no|pourquoi|signifie|pas)\b"
)
# Matched against the stem without its negation.
_ASKS_FOR_TRUTH = re.compile(
    r"\b(?:which|what|all|each|following|statements?)\b.*?\b(?:is|are|was|were|be)(?: \w+ly)? "
    r"(?:true|correct|right|accurate)\b(?= ?[?.,:_(]|$|(?<=true) (?:to|for|as|when)\b"
    r"| (?:about|according|of|in|from|based|concerning|regarding)\b)"
    r"|\b(?:true|correct|right|accurate) statements?\b"
    r"|^(?=.*(?:высказыван|утвержден|сужден|перечисленн|следующ)).*?\b(?:соответству|верн[оы]|истинн)"
    r"|^(?=.*(?:[说說]法|[表叙敘陈陳描]述|理解|[项項])).*?(?:正[确確]|符合)"
    r"|^(?=.*\b(?:aussage|behauptung|afirmaci|enunciado|affirmation|énoncé)).*?"
    r"\b(?:richtig|wahr|korrekt|stimmt|trifft|zutreffend|verdader|correct|ciert|vrai|exact)"
)
_DENIED = re.compile(
    r"(?:n't|\bnot) (?:be |\w+ly )*(?:true|correct|right)\b|\bexcept\b"
)  # in a way not understood
_ABOUT_ORDER = re.compile(r"\b(?:order|sequence|picture|map|diagram|chart)\b")


def kind_of_stem(stem: str) -> Kind | None:
    """One of `READING_KINDS`, or None for any other question, and for one that negates twice."""
    if re.search("[а-яА-Я]", stem):
        stem = stem.translate(_LOOK_ALIKES)  # "COOTBETCTBYET", as scanned papers have it
    text = " ".join(stem.lower().replace("’", "'").split())
    if _TITLE.search(text):
        return None if _NOT_THE_TITLE.search(text) else Kind.TITLE
    positive = affirmed(" ".join(stem.split()))
    if not _ASKS_FOR_TRUTH.search((positive or text).lower()) or _ABOUT_ORDER.search(text):
        return None
    if positive is None:
        return None if _DENIED.search(text) else Kind.TRUE_STATEMENT
    return None if affirmed(positive) or _DENIED.search(positive.lower()) else Kind.FALSE_STATEMENT


def reading_kind(question: Question) -> Kind | None:
    return question.kind if question.kind in READING_KINDS else kind_of_stem(question.stem)


def has_sentence_key(question: Question) -> bool:
    return len(question.answer.split()) >= _SENTENCE_KEY


def is_reading(question: Question) -> bool:
    """False for an English question that has a term for its key, whatever text comes with it."""
    return bool(question.passage) and (
        bool(reading_kind(question)) or has_sentence_key(question) or question_language(question) != "en"
    )


def _sample(questions: Sequence[Question]) -> Sequence[Question]:
    return questions[:: max(1, len(questions) // _SAMPLE_QUESTIONS)]


def mostly_reading(questions: Sequence[Question]) -> bool:
    sample = _sample(questions)
    return 2 * sum(map(is_reading, sample)) > len(sample)


def main_language(questions: Sequence[Question]) -> str:
    return Counter(map(question_language, _sample(questions))).most_common(1)[0][0]
