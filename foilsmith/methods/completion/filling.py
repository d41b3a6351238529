"""Candidates that need no bank and no training: what pretrained models put beside the key."""

import re
from collections.abc import Sequence

from foilsmith.core.protocols import MASK, Continuer, Filler
from foilsmith.core.questions import Question
from foilsmith.methods.completion.forms import bare
from foilsmith.methods.english.words import FUNCTION_WORDS, parts_of_speech, rarity

_FILLS = 30
_STEM_WORDS = 40
_LIST_TOKENS = 24
_LISTED = re.compile(r"^[B-F]\. +(\S[^\n]*?) *\n", re.MULTILINE)


def _stem(question: Question) -> str:
    return " ".join(re.sub(r"_{2,}", "___", question.stem).split()[-_STEM_WORDS:])


def _is_word(fill: str) -> bool:
    """As against a piece of one, such as "mit"."""
    known = bool(parts_of_speech(fill)) or rarity(fill) < 3 - (len(fill) < 5)
    return len(fill) > 2 and fill.lower() not in FUNCTION_WORDS and known


def _frames(key: str) -> list[str]:
    """The key with one word masked: the whole of it, or the word that tells it from its kind."""
    first, _, rest = key.partition(" ")
    head, of, _ = key.rpartition(" of ")
    return [MASK, f"{head}{of}{MASK}" if of else f"{MASK} {rest}"] if rest and first.isalpha() else [MASK]


def masked_fills(questions: Sequence[Question], filler: Filler) -> list[dict[str, float]]:
    """With their probabilities."""
    probes = [
        (index, frame, probe)
        for index, question in enumerate(questions)
        for key in [bare(question.answer)]
        for frame in _frames(key)
        for probe in (
            f"{_stem(question)} The answer is {key}, not {frame}.",
            f"Students often confuse {key} with {frame}.",
        )
    ]
    found: list[dict[str, float]] = [{} for _ in questions]
    for (index, frame, _), fills in zip(
        probes, filler.fill([text for *_, text in probes], _FILLS), strict=True
    ):
        for word in filter(_is_word, fills):
            option = frame.replace(MASK, word)
            found[index][option] = found[index].get(option, 0.0) + fills[word] / 2
    return found


def listed_options(questions: Sequence[Question], continuer: Continuer) -> list[list[str]]:
    """How a language model goes on with a list of options that starts with the key."""
    openings = [f"{_stem(question)}\nA. {bare(question.answer)}\nB." for question in questions]
    lists = (re.split(r"(?<=\n)\n", f"B.{text}")[0] for text in continuer.extend(openings, _LIST_TOKENS))
    return [_LISTED.findall(text) for text in lists]


def counterpart_scores(pairs: Sequence[tuple[str, str]], continuer: Continuer) -> list[float]:
    """For each (key, option), the option's log-likelihood as the key's counterpart."""
    leads = [f"Compare {bare(key)} and" for key, _ in pairs]
    wholes = [f"{lead} {bare(option)}." for lead, (_, option) in zip(leads, pairs, strict=True)]
    texts = list(dict.fromkeys([*leads, *wholes]))
    totals = {text: score.total for text, score in zip(texts, continuer.score(texts), strict=True)}
    return [totals[whole] - totals[lead] for lead, whole in zip(leads, wholes, strict=True)]
