"""The short passages that the local model reads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from foilsmith.core.documents import Block, Document, count_words
from foilsmith.core.languages import Language
from foilsmith.core.questions import Evidence
from foilsmith.methods.retrieval.questions import word_stems
from foilsmith.methods.text.headings import subject_headings
from foilsmith.methods.text.sentences import split_sentences

_ENOUGH_WORDS, _FEWEST_WORDS = 60, 12
_LONGEST_HEADING = 6  # words
_LONGEST_CODE = 120  # characters
_LOST = re.compile(r"\[(?:image|formula|chart|object|template)\b")  # what the reader could not carry over
_LABEL = re.compile(r"^\S+ \d+[a-z]?(?:[.:]? |$)")


class Sentence(NamedTuple):
    text: str
    block: Block


@dataclass(frozen=True, eq=False)
class Passage:
    number: int
    source: str
    sentences: tuple[Sentence, ...]

    @property
    def headings(self) -> tuple[str, ...]:
        return self.sentences[0].block.headings

    @property
    def text(self) -> str:
        """Under the document's title and its own heading. A long one is left out: stems would recite it."""
        named = subjects(self.headings)
        short = [each for each in named[:1] + named[-1:] if count_words(each) <= _LONGEST_HEADING]
        lines = [": ".join(dict.fromkeys(short))]
        for block, own in groupby(self.sentences, lambda each: each.block):
            lines.append(" ".join(each.text for each in own))
            if block.text.endswith(lines[-1]):
                shown = (each.text for each in block.following if each.kind in ("code", "formula"))
                lines += [text for text in shown if len(text) <= _LONGEST_CODE]
        return "\n".join(lines).strip()

    def evidence(self, key: str, stem: str) -> Evidence:
        """The sentence that says most of the key, and then of the stem."""
        wanted = word_stems(key), word_stems(stem)
        best = max(self.sentences, key=lambda each: [len(own & word_stems(each.text)) for own in wanted])
        return Evidence(text=best.text, source=self.source, location=best.block.location)


def short_passages(documents: Sequence[Document], language: Language) -> list[Passage]:
    runs = [(each.name, run) for each in documents for run in _runs(each.blocks, language)]
    kept = [(name, run) for name, run in runs if _words(run) >= _FEWEST_WORDS]
    return [Passage(number, name, tuple(run)) for number, (name, run) in enumerate(kept)]


def subjects(headings: Sequence[str]) -> list[str]:
    """Without a label such as "§ 9" or "Article 587", which the model would ask for."""
    return list(filter(None, (_LABEL.sub("", each) for each in subject_headings(headings))))


def _words(run: Sequence[Sentence]) -> int:
    return sum(count_words(each.text) for each in run)


def _runs(blocks: Sequence[Block], language: Language) -> Iterator[list[Sentence]]:
    """Cut at headings, between paragraphs once there are enough words, and inside a long paragraph."""
    run: list[Sentence] = []
    for block in blocks:
        if run and (run[0].block.headings != block.headings or _words(run) >= _ENOUGH_WORDS):
            yield run
            run = []
        for text in split_sentences(block.text, language.code):
            if _words(run) >= 1.5 * _ENOUGH_WORDS:
                yield run
                run = []
            if not _LOST.search(text):
                run.append(Sentence(text, block))
    yield run
