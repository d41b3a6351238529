"""English sentences, tidied and tagged, with their clauses and passing definitions as sentences too."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from foilsmith.core.documents import Document
from foilsmith.methods.text.english.clauses import split_clauses
from foilsmith.methods.text.english.mentions import Mention, find_mentions
from foilsmith.methods.text.english.restating import (
    restate_definitions,
    restate_entry,
)
from foilsmith.methods.text.english.standalone import stands_alone, tidy
from foilsmith.methods.text.english.tagging import FINITE, Token, tag
from foilsmith.methods.text.english.words import FUNCTION_WORDS, roots, words
from foilsmith.methods.text.sentences import Sentence, sentences_of

_THIS_IS_CALLED = r"Th(?:is|ese)(?: \w+){0,3} (?:is|are) (?:called|known as|termed|referred to as)"
_NAMES_WHAT_PRECEDES = re.compile(rf"{_THIS_IS_CALLED} [^,:;]{{3,40}}(?:,.*)?$")
_SECOND_SENTENCE = re.compile(rf"\. {_THIS_IS_CALLED}")


@dataclass(eq=False)
class EnglishSentence(Sentence):
    """`clean` is tidied, and is one claim only where the sentence makes several."""

    extracted: bool  # a later clause, or a definition lifted out of an aside
    previous: "EnglishSentence | None" = field(repr=False)  # in the same paragraph
    names: frozenset[str] = field(repr=False)

    @cached_property
    def tokens(self) -> list[Token]:
        return tag(self.clean, self.names)

    @cached_property
    def mentions(self) -> list[Mention]:
        return find_mentions(self.clean, self.tokens)

    @cached_property
    def is_past(self) -> bool:
        return next((token.tag for token in self.tokens if token.tag in FINITE), None) == "VBD"

    @cached_property
    def roots(self) -> frozenset[str]:
        return roots(self.clean)

    @cached_property
    def in_context(self) -> str:
        """With the sentence before, if this one opens with a pronoun."""
        leans = re.match(r"(?:It|Its|They|Their|He|His|She|Her) ", self.clean)
        return f"{self.previous.clean} {self.clean}" if self.previous and leans else self.clean

    @cached_property
    def context_roots(self) -> frozenset[str]:
        return roots(self.in_context)

    @cached_property
    def stands_alone(self) -> bool:
        # "This is called X" leans only on the sentence that it has been joined to, which stands alone.
        return stands_alone(_SECOND_SENTENCE.sub(", called", self.clean), self.tokens)


def _describes_in_general(sentence: EnglishSentence) -> bool:
    told = any(
        token.tag == "VBD" or (token.tag == "NNP" and token.text.istitle()) for token in sentence.tokens
    )
    return sentence.stands_alone and not (sentence.extracted or told)


def _names(texts: Sequence[str]) -> frozenset[str]:
    """The words that are capitalised for their own sake, judged by how the text writes them mid-sentence."""
    inside = Counter(word for text in texts for word in words(text)[1:])
    return frozenset(
        word
        for word, count in inside.items()
        if word[0].isupper() and count > 2 * inside[word.lower()] and word.lower() not in FUNCTION_WORDS
    )


def analyse_sentences(documents: Sequence[Document]) -> list[EnglishSentence]:
    pieces = sentences_of(documents, "en")
    names = _names([each.text for each in pieces])
    sentences: list[EnglishSentence] = []
    for text, block, source in ((each.text, each.block, each.source) for each in pieces):
        previous = sentences[-1] if sentences and sentences[-1].block is block else None
        clean, cited = tidy(text), text
        if previous and _NAMES_WHAT_PRECEDES.match(clean) and _describes_in_general(previous):
            clean = f"{previous.clean} {re.sub(',.*', '.', clean)}"
            start = block.text.index(previous.cited)
            cited = block.text[start : block.text.index(text, start) + len(text)]
        clauses = (
            [clean] if _SECOND_SENTENCE.search(clean) else split_clauses(restate_entry(clean, names), names)
        )
        restated = [definition for clause in clauses for definition in restate_definitions(clause, names)]
        for place, clause in enumerate(clauses + restated):
            sentences.append(
                EnglishSentence(
                    len(sentences), text, cited, block, source, clause, place > 0, previous, names
                )
            )
    return sentences
