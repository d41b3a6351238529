"""The gate's judgement of questions that someone else wrote."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from foilsmith.core.documents import Block, Document
from foilsmith.core.languages import detect_language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.english.answering import as_statement, asks_for_exception
from foilsmith.methods.english.words import uninflected, words
from foilsmith.methods.flaws import find_flaws
from foilsmith.methods.gate.equivalence import why_equivalent
from foilsmith.methods.gate.repeats import are_repeats
from foilsmith.methods.gate.second_key import FOR_EXISTING, SECOND_KEY, SecondKeyJudge, Trial
from foilsmith.methods.source import Source

_ABOUT_OTHER_OPTIONS = re.compile(
    r"\bof (?:the above|these)\b|^(?:both |neither )?[a-e](?:,| and| or| nor) [a-e]\b", re.IGNORECASE
)
_COMPARED = 30  # earlier questions with the same key, so that a bank full of "True" stays quick


def is_english(question: Question, context: str) -> bool:
    if question.language:
        return question.language.lower().startswith("en")
    text = f"{question.stem} {context}"
    # A few words of technical English often read as Latin or French.
    return (text.isascii() and len(words(text)) < 25) or detect_language(text) == "en"


def _judge(source: Source, models: Models, english: bool) -> SecondKeyJudge:
    entailer = models.entailer if english else models.multilingual_entailer
    return SecondKeyJudge(source, models.embedder, entailer, FOR_EXISTING)


def _asks_for_order(question: Question) -> bool:
    return any(sorted(words(option)) == sorted(words(question.answer)) for option in question.distractors)


def _second_keys(question: Question, judge: SecondKeyJudge) -> list[Flag]:
    options = [
        option
        for option in dict.fromkeys(question.distractors)
        if words(option) and not _ABOUT_OTHER_OPTIONS.search(option)
    ]
    if (
        asks_for_exception(question)
        or _ABOUT_OTHER_OPTIONS.search(question.answer)
        or _asks_for_order(question)
    ):
        # Its distractors are true in part or by design, so only the key in another spelling counts.
        return [
            Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right: {why}.")
            for option in options
            if (why := why_equivalent(question.answer, option))
        ]
    say = partial(as_statement, question)
    return [flag for flag in judge.judge([Trial(question.answer, option, say) for option in options]) if flag]


def check_each(
    questions: Sequence[Question], sources: Sequence[Document], models: Models
) -> list[list[Flag]]:
    """Item-writing flaws, and second keys by a question's passage or evidence and by the sources."""
    shared = Source(sources, models.embedder)
    sample = " ".join(sentence.text for sentence in shared.sentences[:20])
    results = []
    for question in questions:
        own = question.passage or (question.evidence.text if question.evidence else "")
        judges = []
        if sources or not own:
            judges.append(_judge(shared, models, is_english(question, sample)))
        if own:
            blocks = tuple(Block(text=line, location="passage") for line in re.split(r"\n\s*\n", own))
            passage = Source([Document(name="passage", blocks=blocks)], models.embedder)
            judges.append(_judge(passage, models, is_english(question, own)))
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
    repeats = are_repeats(
        [(questions[later], questions[earlier]) for later, earlier in pairs], models.embedder
    )
    flags: list[list[Flag]] = [[] for _ in questions]
    for (later, earlier), repeated in zip(pairs, repeats, strict=True):
        if repeated and not flags[later]:
            name = questions[earlier].id or f"question {earlier + 1}"
            message = f"It asks the same as {name}: “{questions[earlier].stem}”"
            flags[later].append(Flag(rule="near-duplicate", message=message))
    return flags
