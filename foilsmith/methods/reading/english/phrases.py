"""An English passage's noun phrases."""

import re
from collections.abc import Iterator

from foilsmith.methods.reading.english.words import tagged
from foilsmith.methods.text.english.tagging import Token, noun_phrases
from foilsmith.methods.text.english.words import capitalise, word_set
from foilsmith.methods.text.reading_passage import Passage

_VAGUE = word_set("""
    time times year years day days week weeks month months hour hours minute minutes way ways thing things
    lot lots kind kinds number part end percent fact example case bit couple moment morning night people
    first last next same own new few little whole other past recent following such able sure today
""")


def _phrases(sentence: str, passage: Passage) -> Iterator[list[Token]]:
    """Noun phrases, also with the "of" phrase that follows."""
    tokens = tagged(sentence, passage)
    spans = [
        (first, last)
        for first, last in noun_phrases(tokens)
        if all(
            re.fullmatch(r"[A-Za-z-]{3,}", each.text) and each.lower not in _VAGUE
            for each in tokens[first:last]
        )
    ]
    for (first, last), (second, end) in zip(spans, [*spans[1:], (0, 0)], strict=False):
        link = " ".join(token.lower for token in tokens[last:second])
        start = first - (first > 0 and tokens[first - 1].lower in ("a", "an", "the"))
        if link in ("of", "of the", "of a", "in", "in the", "for"):
            yield tokens[start:end]
        if not link.startswith("of") and (start < first or tokens[last - 1].tag != "NN"):
            yield tokens[start:last]


def topics(passage: Passage) -> Iterator[str]:
    for sentence in passage.sentences:
        for phrase in _phrases(sentence, passage):
            yield capitalise(" ".join(t.text if t.tag == "NNP" else t.lower for t in phrase))


def fellows(key: str, passage: Passage) -> Iterator[tuple[str, int]]:
    """A short English key is left to the ranker of terms."""
    yield from ()
