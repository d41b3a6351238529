"""Source text for a prompt: writing it out, finding a quotation in it, and searching it for a question."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from foilsmith.core.documents import Block, Document, count_words
from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Evidence, Question
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.text.language import language_of

WHOLE_SOURCE_WORDS = 2000  # a longer source is searched
_BLOCKS_A_QUESTION = 4
_SHORTEST_QUOTATION = 8  # letters and digits
_CLOSING = re.compile(r"[^\w\s]*")


def passage_text(document: Document) -> str:
    """With each heading where it begins."""
    lines: list[str] = []
    above: tuple[str, ...] = ()
    for block in document.content:
        lines += [
            f"{'#' * depth} {heading}"
            for depth, heading in enumerate(block.headings, start=1)
            if block.headings[:depth] != above[:depth]
        ]
        lines.append(block.marked)
        above = block.headings
    return "\n".join(lines)


def passage_words(document: Document) -> int:
    """Its code and formulas count too."""
    return sum(count_words(block.marked) for block in document.content)


def _letters(text: str) -> str:
    return "".join(character.lower()[0] for character in text if character.isalnum())


def find_quotation(quotation: str, documents: Sequence[Document]) -> tuple[Evidence, Block] | None:
    """The source's own span, and the block where it starts. Case, spacing and punctuation may differ."""
    wanted = _letters(quotation)
    for document in documents if len(wanted) >= _SHORTEST_QUOTATION else ():
        text = "\n".join(block.marked for block in document.content)
        if (first := _letters(text).find(wanted)) < 0:
            continue
        places = [place for place, character in enumerate(text) if character.isalnum()]
        start, stop = places[first], places[first + len(wanted) - 1] + 1
        start -= len(_CLOSING.findall(text[:start][::-1])[0].partition("。")[0])
        stop += len(_CLOSING.findall(text[stop : stop + 20])[0])
        blocks = _blocks_between(document, start, stop)
        span, whole = text[start:stop], "\n".join(block.marked for block in blocks)
        if to_plain(span, True).strip() not in to_plain(whole, True):  # it cuts a formula, say, in two
            span = whole
        return Evidence(text=span, source=document.name, location=blocks[0].location), blocks[0]
    return None


def _blocks_between(document: Document, start: int, stop: int) -> list[Block]:
    ends = accumulate(len(block.marked) + 1 for block in document.content)
    placed = zip(document.content, ends, strict=True)
    return [block for block, end in placed if start < end and end - len(block.marked) <= stop]


class PassageFinder:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents
        self._places = [(d, b) for d, document in enumerate(documents) for b in range(len(document.blocks))]
        self._short = sum(map(passage_words, documents)) <= WHOLE_SOURCE_WORDS

    @cached_property
    def _retriever(self) -> Bm25Retriever:
        blocks = [self._documents[d].blocks[b] for d, b in self._places]
        texts = [" ".join((*block.headings[-1:], *(each.text for each in block.content))) for block in blocks]
        return Bm25Retriever(texts, language_of(texts))

    def about(self, questions: Sequence[Question]) -> list[Document]:
        """The passages that bear on some questions, and any evidence of theirs that the sources lack."""
        found = list(self._documents) if self._short else self._search(questions)
        cited = dict.fromkeys(question.evidence.text for question in questions if question.evidence)
        if missing := [text for text in cited if not find_quotation(text, found)]:
            found.append(Document.of_text("\n\n".join(missing)))
        return found

    def _search(self, questions: Sequence[Question]) -> list[Document]:
        queries = [
            " ".join((each.stem, *each.options, each.evidence.text if each.evidence else ""))
            for each in questions
        ]
        wanted: set[int] = set()
        for hits in self._retriever.search(queries, _BLOCKS_A_QUESTION):
            wanted.update(hits, *((best - 1, best + 1) for best in hits[:1]))
        blocks: dict[int, list[Block]] = {}
        for d, b in (self._places[each] for each in sorted(wanted) if 0 <= each < len(self._places)):
            blocks.setdefault(d, []).append(self._documents[d].blocks[b])
        return [self._documents[d].model_copy(update={"blocks": tuple(own)}) for d, own in blocks.items()]
