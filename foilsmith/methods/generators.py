"""Gives each language its generator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.methods.gate.builtin import builtin_gate
from foilsmith.methods.generate import generate
from foilsmith.methods.multilingual.generator import MultilingualGenerator
from foilsmith.methods.sources import DraftSource
from foilsmith.methods.sources.definitions.source import Definitions


class QuestionMaker(Protocol):
    def make(self, request: Request, on_question: Callable[[], None] = ...) -> Batch: ...


@dataclass(frozen=True)
class _Gated:
    source: DraftSource
    documents: Sequence[Document]
    models: Models

    def make(self, request: Request, on_question: Callable[[], None] = lambda: None) -> Batch:
        return generate(self.source, builtin_gate(self.models, self.documents), self.documents, request)


def generator_for(language: Language, documents: Sequence[Document], models: Models) -> QuestionMaker:
    own = [language.own_blocks(document) for document in documents]
    if language.is_english:
        return _Gated(Definitions(own, models.of(language)), own, models)
    return MultilingualGenerator(own, language, models.of(language))
