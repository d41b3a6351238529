"""Which language a text or a question is in, as a code without region or script."""

from functools import lru_cache

from foilsmith.core import languages
from foilsmith.core.languages import UNLISTED, Language, detect_language, find_language, is_in_latin_letters
from foilsmith.core.questions import Question

_SAMPLE_CHARACTERS = 6000
_CONTEXT_CHARACTERS = 1000
_TOO_SHORT_TO_TELL = 200  # characters; a few words of technical English often read as Latin or French


def primary(tag: str) -> str:
    """zh for zh-Hant."""
    return tag.lower().replace("_", "-").partition("-")[0]


@lru_cache(maxsize=1024)
def _detected(text: str) -> str:
    if text.isascii() and len(text) < _TOO_SHORT_TO_TELL:
        return "en"
    entry = languages.language_of(text)
    return entry.primary if entry else detect_language(text)


def language_of(texts: list[str]) -> str:
    step = max(1, sum(map(len, texts)) // _SAMPLE_CHARACTERS)
    return _detected(" ".join(texts[::step])[: 2 * _SAMPLE_CHARACTERS])


def own_text(question: Question) -> str:
    return question.passage or (question.evidence.text if question.evidence else "")


def question_language(question: Question, source: str = "") -> str:
    """`source` is a sample of the course material, which helps with a question that has no passage."""
    if question.language:
        entry = find_language(question.language)
        return entry.primary if entry else primary(question.language)
    asked, context = (
        f"{question.stem} {question.answer}",
        (own_text(question) or source)[:_CONTEXT_CHARACTERS],
    )
    # An English source says nothing about a question in another script.
    helps = is_in_latin_letters(asked) or not is_in_latin_letters(context)
    return _detected(f"{asked} {context}" if helps else asked)


def table_entry(code: str, text: str = "") -> Language:
    """The text settles the script."""
    return find_language(code, text) or UNLISTED
