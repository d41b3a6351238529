"""Finds the passages of a source that bear on some questions."""

from collections.abc import Sequence
from functools import cached_property

from foilsmith.core.documents import Block, Document
from foilsmith.core.questions import Question
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.text.language import language_of
from foilsmith.methods.text.passages import find_quotation, passage_words

WHOLE_SOURCE_WORDS = 2000  # a longer source is searched
_BLOCKS_A_QUESTION = 4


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
