"""Splits text into sentences, in any language."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import regex
import sentencex

from foilsmith.core.documents import Block, Document
from foilsmith.core.languages import find_language
from foilsmith.core.questions import Evidence
from foilsmith.methods.text.words import content_stems

LONGEST = 600  # characters; a longer sentence is text with its full stops missing

_PIECE = re.compile(rf"\S.{{0,{LONGEST - 1}}}(?!\S)|\S{{1,{LONGEST}}}", re.DOTALL)
_LAST_WORD = re.compile(r"(\w+)\.\s*$")
_GOES_ON = regex.compile(r"\s*[\p{Ll},;]")
_MISSED_CHINESE_STOP = re.compile(r"(?<=\D．)|(?<=。)(?=\d)")


@dataclass(eq=False)
class Sentence:
    index: int
    text: str  # word for word
    cited: str  # the text, from the sentence before if that explains its "he" or "this"
    block: Block
    source: str
    clean: str  # what a question shows
    language: str = field(default="en", kw_only=True)

    @cached_property
    def roots(self) -> frozenset[str]:
        return content_stems(self.clean, self.language)

    @cached_property
    def in_context(self) -> str:
        """What the entailment model is given as a premise."""
        return self.clean

    @cached_property
    def context_roots(self) -> frozenset[str]:
        return self.roots

    @property
    def evidence(self) -> Evidence:
        return Evidence(text=self.cited, source=self.source, location=self.block.location)


def sentences_of(documents: Iterable[Document], language: str) -> list[Sentence]:
    found = (
        (text, block, document.name)
        for document in documents
        for block in document.blocks
        for text in split_sentences(block.text, language)
    )
    return [
        Sentence(index, text, text, block, name, " ".join(text.split()), language=language)
        for index, (text, block, name) in enumerate(found)
    ]


def split_sentences(text: str, language: str) -> Iterator[str]:
    """Each is one span of the text, with a word in it. `language` is a code, and need not be in the table."""
    entry = find_language(language)
    rules = (entry.sentence_rules or entry.primary) if entry else language
    abbreviations = entry.abbreviations.split() if entry else []
    found: list[str] = []
    for piece in sentencex.segment(rules, text):
        last = _LAST_WORD.search(found[-1][-40:]) if found else None
        # The library knows English initials, and that a sentence can end in "vitamin C".
        initial = last and rules != "en" and len(last[1]) == 1 and last[1].isupper()
        if last and (initial or last[1] in abbreviations or (rules != "en" and _GOES_ON.match(piece))):
            found[-1] += piece
        else:
            found.append(piece)
    for sentence in found:
        for part in _MISSED_CHINESE_STOP.split(sentence):
            yield from (piece.strip() for piece in _PIECE.findall(part) if re.search(r"\w", piece))
