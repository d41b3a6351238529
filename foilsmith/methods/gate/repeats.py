"""Whether two questions ask the same thing, however they are worded."""

import heapq
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial

from foilsmith.core.protocols import Embedder, Models
from foilsmith.core.questions import BLANK, STATEMENT_KINDS, Flag, Question
from foilsmith.core.repeats import fingerprint
from foilsmith.methods.gate.equivalence import why_equivalent
from foilsmith.methods.gate.gate import Context
from foilsmith.methods.retrieval.questions import word_stems
from foilsmith.methods.text.english.words import ARTICLES, roots, uninflected, words
from foilsmith.methods.text.language import question_language, table_entry
from foilsmith.methods.text.polarity import is_negative
from foilsmith.methods.text.words import without_article

SAME_MEANING = 0.8
_MOST = 0.7
_ASKING = re.compile(
    r"\b(?:which of the following|(?:what is the|which) (?:term|name) (?:for|of|describes|refers to)|"
    r"is (?:called|known as|termed))\b",
    re.IGNORECASE,
)
_COMPARED = 30  # earlier questions with the same key, so that a bank full of "True" stays quick
EMBEDDED_RIVALS = 5
_roots = lru_cache(maxsize=4096)(roots)


def _gist(question: Question) -> str:
    return " ".join(_ASKING.sub("", question.stem).replace(BLANK, "").split())


def _could_repeat(one: Question, other: Question) -> bool:
    same_passage = not (one.passage and other.passage) or one.passage == other.passage
    same_polarity = is_negative(one) == is_negative(other)
    same_numbers = set(re.findall(r"\d+", one.stem)) == set(re.findall(r"\d+", other.stem))
    return same_passage and same_polarity and same_numbers and _same_key(one.answer, other.answer)


def _same_key(one: str, other: str) -> bool:
    """One may lack the other's article. Two articles, as in "dem Hund" and "den Hund", may be the point."""
    spellings = {(one, other), (without_article(one), other), (one, without_article(other))}
    return any(why_equivalent(*pair) for pair in spellings)


def are_repeats(pairs: Sequence[tuple[Question, Question]], embedder: Embedder | None) -> list[bool]:
    """Two questions with different keys are different questions, however alike their stems."""
    close = [_could_repeat(*pair) for pair in pairs]
    gists = _worth_embedding([pair for pair, near in zip(pairs, close, strict=True) if near])
    vectors = dict(zip(gists, embedder.embed(gists), strict=True)) if gists and embedder else {}

    def same(one: Question, other: Question) -> bool:
        if fingerprint(one) == fingerprint(other) or (one.kind in STATEMENT_KINDS and one.kind == other.kind):
            return True
        if one.evidence and other.evidence and one.evidence.text == other.evidence.text:
            return True
        first, second = _gist(one), _gist(other)
        if _roots(first) == _roots(second):
            return True
        return second in vectors and float(vectors[first] @ vectors[second]) >= SAME_MEANING

    return [near and same(*pair) for pair, near in zip(pairs, close, strict=True)]


def find_repeats(questions: Sequence[Question], models: Models) -> list[list[Flag]]:
    """Flags each question that asks what an earlier one does."""
    by_key: dict[tuple[str, ...], list[int]] = defaultdict(list)
    pairs = []
    for index, question in enumerate(questions):
        bare = words(without_article(question.answer))
        key = tuple(uninflected(word) for word in bare if word.lower() not in ARTICLES)
        pairs += [(index, earlier) for earlier in by_key[key][-_COMPARED:]]
        by_key[key].append(index)
    by_language: dict[str, list[tuple[int, int]]] = defaultdict(list)
    languages = {index: question_language(questions[index]) for index in dict(pairs)}
    for pair in pairs:
        by_language[languages[pair[0]]].append(pair)
    repeats: dict[tuple[int, int], bool] = {}
    for language, own in by_language.items():
        embedder = (models if language == "en" else models.of(table_entry(language))).embedder
        compared = [(questions[later], questions[earlier]) for later, earlier in own]
        repeats.update(zip(own, are_repeats(compared, embedder), strict=True))
    flags: list[list[Flag]] = [[] for _ in questions]
    for later, earlier in pairs:
        if repeats[later, earlier] and not flags[later]:
            name = questions[earlier].id or f"question {earlier + 1}"
            message = f"It asks the same as {name}: “{questions[earlier].stem}”"
            flags[later].append(Flag(rule="near-duplicate", message=message))
    return flags


def check_overlap(questions: Sequence[Question], context: Context) -> list[list[Flag]]:
    """Flags a draft that plainly repeats an earlier question, or gives its key away or has its own given."""

    def flags(question: Question, earlier: Sequence[Question]) -> list[Flag]:
        repeats = are_repeats([(question, other) for other in earlier], None)
        for other, repeat in zip(earlier, repeats, strict=True):
            if repeat or _names_key_otherwise(question, other):
                return [Flag(rule="repeat", message=f"It asks the same as “{other.stem}”")]
            if _states_answer(question.stem, other) or _states_answer(other.stem, question):
                message = f"It and this question give each other away: “{other.stem}”"
                return [Flag(rule="answered-elsewhere", message=message)]
        return []

    return [
        flags(question, [*context.earlier, *questions[:at]]) if context.request else []
        for at, question in enumerate(questions)
    ]


def _names_key_otherwise(one: Question, other: Question) -> bool:
    """Nearly the same stem, with keys such as "merge" and "git merge"."""
    first, second = sorted((word_stems(one.answer), word_stems(other.answer)), key=len)
    return bool(first) and first < second and _shared_wording(_gist(one), _gist(other)) >= _MOST


def _states_answer(stem: str, question: Question) -> bool:
    """Whether a stem holds the question's key, none of its distractors, and most of what it asks."""
    if not (said := word_stems(stem)) >= (key := word_stems(question.answer)) or not key:
        return False
    asked = word_stems(_gist(question))
    alone = not any(said >= word_stems(option) for option in question.distractors)
    return alone and not key <= asked and len(asked & said) >= _MOST * len(asked)


def _worth_embedding(pairs: Sequence[tuple[Question, Question]]) -> list[str]:
    """Each first question, and those closest to it in wording. In a large bank, hundreds share a key."""
    rivals: dict[str, list[str]] = defaultdict(list)
    for one, other in pairs:
        rivals[_gist(one)].append(_gist(other))
    chosen = []
    for gist, others in rivals.items():
        chosen += [gist, *heapq.nlargest(EMBEDDED_RIVALS, others, key=partial(_shared_wording, gist))]
    return list(dict.fromkeys(chosen))


def _shared_wording(first: str, second: str) -> float:
    return len(_roots(first) & _roots(second)) / (len(_roots(first) | _roots(second)) or 1)
