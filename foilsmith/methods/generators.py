"""Gives each language its generator."""

from collections.abc import Callable, Sequence
from typing import Protocol

from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.methods.generator import Generator
from foilsmith.methods.multilingual.generator import MultilingualGenerator


class QuestionMaker(Protocol):
    def make(self, request: Request, on_question: Callable[[], None] = ...) -> Batch: ...


def generator_for(language: Language, documents: Sequence[Document], models: Models) -> QuestionMaker:
    own = [language.own_blocks(document) for document in documents]
    if language.is_english:
        return Generator(own, models.of(language))
    return MultilingualGenerator(own, language, models.of(language))
