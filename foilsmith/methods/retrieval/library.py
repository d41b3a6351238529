"""A source as sentences that can be searched."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from foilsmith.core.answering import Retriever
from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.questions import Evidence
from foilsmith.methods.retrieval.analysis import terms
from foilsmith.methods.text.language import language_of, primary
from foilsmith.methods.text.sentences import sentences_of

# Takes the sentences and their language.
Indexer = Callable[[Sequence[str], str], Retriever]


class Library:
    def __init__(self, documents: Iterable[Document], indexer: Indexer, language: str | None = None) -> None:
        documents = list(documents)
        texts = [block.text for document in documents for block in document.blocks]
        self.language = primary(language or language_of(texts))
        found: dict[str, Evidence] = {}
        for sentence in sentences_of(documents, self.language):
            found.setdefault(sentence.text, sentence.evidence)
        if not found:
            raise InputError("The source has no text in which to look for references.")
        self.sentences = list(found.values())
        self.retriever = indexer(list(found), self.language)

    @cached_property
    def terms(self) -> list[frozenset[str]]:
        """Of each sentence."""
        return [frozenset(terms(sentence.text, self.language)) for sentence in self.sentences]

    @cached_property
    def frequency(self) -> Counter[str]:
        """How many sentences have each term."""
        return Counter(term for sentence in self.terms for term in sentence)
