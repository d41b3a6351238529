"""The gate's judgement of questions that someone else wrote."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property, partial

from foilsmith.core.answering import Choice
from foilsmith.core.documents import Block, Document
from foilsmith.core.languages import (
    UNLISTED,
    Language,
    detect_language,
    find_language,
    is_in_latin_letters,
    language_of,
)
from foilsmith.core.options import is_catch_all
from foilsmith.core.protocols import Models
from foilsmith.core.questions import STATEMENT_KINDS, Flag, Question
from foilsmith.methods.english.answering import as_statement
from foilsmith.methods.english.words import uninflected, words
from foilsmith.methods.flaws import find_flaws
from foilsmith.methods.gate.repeats import are_repeats
from foilsmith.methods.gate.second_key import FOR_EXISTING, SECOND_KEY, SecondKeyJudge, Trial
from foilsmith.methods.model_cache import cached_models
from foilsmith.methods.multilingual.analysers import grammar_of
from foilsmith.methods.multilingual.judging import MultilingualJudge
from foilsmith.methods.multilingual.source import AnalysedSource
from foilsmith.methods.source import Source
from foilsmith.methods.text.polarity import compares_statements, is_negative

_ABOUT_OTHER_OPTIONS = re.compile(
    r"\bof (?:the above|these)\b|^(?:both |neither )?[a-e](?:,| and| or| nor) [a-e]\b", re.IGNORECASE
)
_BLANK = re.compile(r"_{2,}|[(（]\s*[)）]")
_COMPARED = 30  # earlier questions with the same key, so that a bank full of "True" stays quick


def is_english(question: Question, context: str) -> bool:
    if question.language:
        return question.language.lower().startswith("en")
    text = f"{question.stem} {context}"
    # A few words of technical English often read as Latin or French.
    return (text.isascii() and len(words(text)) < 25) or detect_language(text) == "en"


def _language(question: Question, context: str) -> Language | None:
    """None for a language that the table lacks."""
    own = " ".join((question.stem, *question.options))
    # A source in another script says nothing of the question's language.
    if is_in_latin_letters(question.stem) != is_in_latin_letters(context) and not is_in_latin_letters(own):
        context = ""
    text = f"{own} {context}"
    if is_english(question, context):
        return find_language("en")
    return find_language(question.language, text) if question.language else language_of(text)


class _Judges:
    """One for each language in which some documents are asked about."""

    def __init__(self, documents: Sequence[Document], models: Models) -> None:
        self._documents, self._models = documents, models
        self.of = cache(self._make)

    @cached_property
    def english(self) -> Source:
        return Source(self._documents, self._models.embedder)

    def _make(self, language: Language | None) -> SecondKeyJudge:
        if language and language.is_english:
            return SecondKeyJudge(self.english, self._models.embedder, self._models.entailer, FOR_EXISTING)
        language = language or UNLISTED
        models = self._models.of(language)
        source = AnalysedSource(self._documents, models.embedder, grammar_of(language))
        return MultilingualJudge(source, models, FOR_EXISTING)


def _asks_for_order(question: Question) -> bool:
    return any(sorted(words(option)) == sorted(words(question.answer)) for option in question.distractors)


def _claim(question: Question, option: str) -> str:
    """`as_statement` without its English rules."""
    stem = question.stem.strip()
    if question.kind in STATEMENT_KINDS or compares_statements(Choice(stem, tuple(question.options))):
        return option
    if len(_BLANK.findall(stem)) == 1:
        return _BLANK.sub(lambda _: option, stem)
    return f"{stem} {option}"


def _second_keys(question: Question, judge: SecondKeyJudge) -> list[Flag]:
    english = not isinstance(judge, MultilingualJudge)
    options = [
        option
        for option in dict.fromkeys(question.distractors)
        if words(option) and not _ABOUT_OTHER_OPTIONS.search(option)
    ]
    if (
        is_negative(question)
        or _ABOUT_OTHER_OPTIONS.search(question.answer)
        or (not english and is_catch_all(question.answer))
        or _asks_for_order(question)
    ):
        # Its distractors are true in part or by design, so only the key in another spelling counts.
        return [
            Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right: {why}.")
            for option in options
            if (why := judge.why_the_same(question.answer, option))
        ]
    say = partial(as_statement if english else _claim, question)
    return [flag for flag in judge.judge([Trial(question.answer, option, say) for option in options]) if flag]


def check_each(
    questions: Sequence[Question], sources: Sequence[Document], models: Models
) -> list[list[Flag]]:
    """Item-writing flaws, and second keys by a question's passage or evidence and by the sources."""
    models = cached_models(models)
    shared = _Judges(sources, models)
    sample = " ".join(sentence.text for sentence in shared.english.sentences[:20])
    results = []
    for question in questions:
        own = question.passage or (question.evidence.text if question.evidence else "")
        judges = []
        if sources or not own:
            judges.append(shared.of(_language(question, sample)))
        if own:
            blocks = tuple(Block(text=line, location="passage") for line in re.split(r"\n\s*\n", own))
            judges.append(
                _Judges([Document(name="passage", blocks=blocks)], models).of(_language(question, own))
            )
        second_keys = {flag.option: flag for judge in judges for flag in _second_keys(question, judge)}
        results.append([*second_keys.values(), *find_flaws(question)])
    return results


def find_repeats(questions: Sequence[Question], models: Models) -> list[list[Flag]]:
    """Flags each question that asks what an earlier one does."""
    by_key: dict[tuple[str, ...], list[int]] = defaultdict(list)
    pairs = []
    for index, question in enumerate(questions):
        key = tuple(
            uninflected(word) for word in words(question.answer) if word.lower() not in ("a", "an", "the")
        )
        pairs += [(index, earlier) for earlier in by_key[key][-_COMPARED:]]
        by_key[key].append(index)
    by_language: dict[Language, list[tuple[int, int]]] = defaultdict(list)
    languages = {index: _language(questions[index], "") or UNLISTED for index in dict(pairs)}
    for pair in pairs:
        by_language[languages[pair[0]]].append(pair)
    repeats: dict[tuple[int, int], bool] = {}
    for language, own in by_language.items():
        embedder = models.embedder if language.is_english else models.of(language).embedder
        compared = [(questions[later], questions[earlier]) for later, earlier in own]
        repeats.update(zip(own, are_repeats(compared, embedder), strict=True))
    flags: list[list[Flag]] = [[] for _ in questions]
    for later, earlier in pairs:
        if repeats[later, earlier] and not flags[later]:
            name = questions[earlier].id or f"question {earlier + 1}"
            message = f"It asks the same as {name}: “{questions[earlier].stem}”"
            flags[later].append(Flag(rule="near-duplicate", message=message))
    return flags
