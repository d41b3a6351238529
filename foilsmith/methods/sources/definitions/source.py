"""The source that asks about the terms of an English text."""

from collections.abc import Sequence

from foilsmith.core.documents import Document
from foilsmith.core.generation import Request
from foilsmith.core.protocols import Models
from foilsmith.core.questions import STATEMENT_KINDS, Kind, Question
from foilsmith.methods.sources import Drafts, Judged
from foilsmith.methods.sources.definitions.analysis import TextAnalysis
from foilsmith.methods.sources.definitions.batch import DefinitionBatch
from foilsmith.methods.sources.definitions.statements import EnglishFacts
from foilsmith.methods.sources.definitions.term_questions import make_term_questions
from foilsmith.methods.sources.drafting.builder import with_spares
from foilsmith.methods.sources.tfdg.steps import Steps


class Definitions:
    """It analyses one text, once. A batch depends on its request alone, never on earlier calls."""

    def __init__(self, documents: Sequence[Document], models: Models) -> None:
        self._models, self._analysis = models, TextAnalysis(documents, models)

    def draft(self, documents: Sequence[Document], request: Request) -> Drafts:
        batch = DefinitionBatch(self._analysis, self._models, request)
        tfdg = Steps(batch, self._analysis.index, EnglishFacts(batch))

        def attempt(kind: Kind, count: int) -> bool:
            return (
                tfdg.make(kind, count) if kind in STATEMENT_KINDS else make_term_questions(batch, kind, count)
            )

        return batch.fill(attempt)

    def revise(
        self, documents: Sequence[Document], request: Request, failed: Sequence[Judged]
    ) -> list[Question]:
        return with_spares(failed)
