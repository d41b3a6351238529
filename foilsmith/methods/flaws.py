"""Item-writing flaws that let a student find the key without knowing it. Rules only: no models.

Rules about wording are for English, and stay silent on other languages.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from string import ascii_uppercase

from foilsmith.core.documents import HAN
from foilsmith.core.languages import is_in_latin_letters
from foilsmith.core.options import about_other_options, is_catch_all, numeric_values
from foilsmith.core.questions import Flag, Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods.text.polarity import find_negation
from foilsmith.methods.text.words import frequency, stem

# A key stands out when it beats the longest distractor by both of these.
_LONGER_BY_RATIO = 1.5
_LONGER_BY_WORDS = 3
_COMMON_WORD = 5.4  # Zipf frequency; an echo of "which" or "people" is no clue

_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\s{HAN}]+")
_ABOUT_WRITING = re.compile(r"capitali[sz]|capital letter|punctuat|(?:upper|lower)[- ]?case", re.IGNORECASE)
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)
_ABSOLUTE = re.compile(
    r"(?<!not )(?<!almost )(?<!nearly )\b(?:always|never|absolutely|completely|totally|entirely|invariably"
    r"|without exception|in (?:all|every) cases?|at all times|under no circumstances)\b",
    re.IGNORECASE,
)
_ARTICLE_BEFORE_GAP = re.compile(r"(?:(?<= )(an?)|(?:^|(?<=[.?!] ))(An?))(?: _+|(?: ?(?::|…|\.\.\.))? *$)")
_VOWEL_SOUND = re.compile(r"[aeio]|u(?:n[^ia]|[^aeioun][^aeiou])|hour|honest|hono|heir")
_EITHER_SOUND = re.compile(r"u|eu|ew|one\b|once|herb|histor|x|(?:an?|the) ")
_MEDIA_MARK = re.compile(r"\[(?:image|audio|video|file|formula|drawing)(?:: ([^\]]{1,500}))?\]")


def find_flaws(question: Question) -> list[Flag]:
    language = question.language or ("en" if is_in_latin_letters(question.stem) else "")
    in_english = language.lower().startswith("en")
    rules = (*_RULES, *_ENGLISH_RULES) if in_english else _RULES
    return [flag for rule in rules for flag in rule(question)]


def guessing_scores(questions: Iterable[Question]) -> dict[str, float]:
    """The share of marks won by "always the longest", "always A", "always B" and so on.

    Among options of equal length, the guess is taken to be random.
    """
    total, longest, most_options = 0, 0.0, 0
    positions: Counter[int] = Counter()
    for question in questions:
        lengths = [len(option.strip()) for option in question.options]
        if len(question.answer.strip()) == max(lengths):
            longest += 1 / lengths.count(max(lengths))
        positions[question.answer_index or 0] += 1
        most_options = max(most_options, len(lengths))
        total += 1
    if not total:
        return {}
    by_position = {
        f"always {letter}": positions[at] / total for at, letter in enumerate(ascii_uppercase[:most_options])
    }
    return {"always the longest": longest / total, **by_position}


def _repeated_options(question: Question) -> Iterator[Flag]:
    identity = str.strip if _ABOUT_WRITING.search(question.stem) else _identity
    seen: dict[str, str] = {}
    for option in (question.answer, *question.distractors):
        if (key := identity(option)) in seen:
            yield Flag(rule="repeated-option", option=option, message=f'It repeats the option "{seen[key]}".')
        seen.setdefault(key, option)


def _identity(option: str) -> str:
    """Letter case is ignored in words, but not in symbols: `Aa` is not `AA`, nor `Co` `CO`."""
    text = " ".join(unicodedata.normalize("NFC", option).split())
    has_word = any(
        not _GENOTYPE.fullmatch(word) and (word[1:].islower() or word.isupper())
        for word in re.findall(r"\b[^\W\d_]{3,}\b", text)
    )
    return answer_key(text) + text[200:] if has_word else text


def _rivals(question: Question) -> list[str]:
    """The distractors whose wording can be compared with the key's: "both a and b" has none of its own."""
    dependent = about_other_options(question.options)
    if question.answer in dependent:
        return []
    return [option for option in question.distractors if option not in dependent]


def _longest_key(question: Question) -> Iterator[Flag]:
    if not (distractors := _rivals(question)):
        return
    words = len(_WORD.findall(question.answer))
    rival_words = max(len(_WORD.findall(option)) for option in distractors)
    rival_length = max(map(len, distractors))
    if words >= rival_words + _LONGER_BY_WORDS and len(question.answer) >= _LONGER_BY_RATIO * rival_length:
        message = f"The key stands out: it has {words} words, and no distractor has more than {rival_words}."
        yield Flag(rule="longest-key", option=question.answer, message=message)


def _all_or_none(question: Question) -> Iterator[Flag]:
    for option in filter(is_catch_all, question.options):
        message = "A student who can judge only some of the other options can settle this one."
        yield Flag(rule="all-or-none", option=option, message=message)


def _unordered_numbers(question: Question) -> Iterator[Flag]:
    placed = question.answer_index is not None
    if not placed and question.provenance:
        return  # a generated question has no order until it is arranged
    numbers = [option for option in question.options if not is_catch_all(option)]
    if (values := numeric_values(numbers)) is None:
        return
    if not placed and not is_catch_all(question.answer):
        values = values[1:]
    if values not in (sorted(values), sorted(values, reverse=True)):
        yield Flag(rule="unordered-numbers", message="The options are numbers, and are not in order.")


def _missing_media(question: Question) -> Iterator[Flag]:
    for text in (question.passage or "", question.stem, *question.options):
        if mark := next((m for m in _MEDIA_MARK.finditer(text) if m[1] not in question.images), None):
            option = text if text in question.options else None
            message = f"{mark[0]} stands for something that could not be imported."
            yield Flag(rule="missing-media", option=option, message=message)


def _unmarked_negation(question: Question) -> Iterator[Flag]:
    if (negation := find_negation(question.stem)) and not (word := negation.word).isupper():
        message = f'"{word}" turns the question round and is easy to miss. Write "{word.upper()}".'
        yield Flag(rule="unmarked-negation", message=message)


def _absolute_words(question: Question) -> Iterator[Flag]:
    # With one in the key as well, ruling such options out does not pay.
    if _ABSOLUTE.search(question.answer):
        return
    for option in question.distractors:
        if word := _ABSOLUTE.search(option):
            message = f'Students learn that an option with "{word[0]}" is usually wrong.'
            yield Flag(rule="absolute-word", option=option, message=message)


def _stem_echo(question: Question) -> Iterator[Flag]:
    if not (distractors := _rivals(question)):
        return
    asked = _telling_words(question.stem)
    echoes = [word for root, word in _telling_words(question.answer).items() if root in asked]
    # If a distractor echoes the stem too, with any word, then an echo does not single out the key.
    if echoes and not any(asked.keys() & _telling_words(option).keys() for option in distractors):
        message = f'"{echoes[0]}" echoes the stem, and no distractor does.'
        yield Flag(rule="stem-echo", option=question.answer, message=message)


def _telling_words(text: str) -> dict[str, str]:
    """The less common words, by their roots."""
    words = re.findall(r"\b(?:[A-Za-z]{4,}|[A-Z]{3})\b", text)
    return {stem(word.lower(), "en"): word for word in words if frequency(word, "en") < _COMMON_WORD}


def _article_cue(question: Question) -> Iterator[Flag]:
    if (match := _ARTICLE_BEFORE_GAP.search(question.stem)) is None:
        return
    article = (match[1] or match[2]).lower()
    for option in question.options:
        if not is_catch_all(option) and _article_for(option) not in (article, None):
            message = f'It cannot follow "{article}". Write "a(n)" in the stem.'
            yield Flag(rule="article-cue", option=option, message=message)


def _article_for(option: str) -> str | None:
    """None where spelling does not settle it, as with acronyms and numbers."""
    text = option.strip()
    if not re.match(r"[A-Za-z][a-z]", text):
        return None
    text = text.lower()
    if _EITHER_SOUND.match(text):
        return "an" if text.startswith("u") and _VOWEL_SOUND.match(text) else None
    return "an" if _VOWEL_SOUND.match(text) else "a"


_Rule = Callable[[Question], Iterator[Flag]]
_RULES: tuple[_Rule, ...] = (
    _repeated_options,
    _longest_key,
    _all_or_none,
    _unordered_numbers,
    _missing_media,
)
_ENGLISH_RULES: tuple[_Rule, ...] = (_unmarked_negation, _absolute_words, _stem_echo, _article_cue)
