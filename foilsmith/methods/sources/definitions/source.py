"""The source that asks about the terms that an English text explains."""

from collections.abc import Sequence

from foilsmith.core.documents import Document
from foilsmith.core.generation import Request
from foilsmith.core.languages import require_language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import STATEMENT_KINDS, Kind, Question
from foilsmith.methods.sources import Drafts, Judged
from foilsmith.methods.sources.definitions.analysis import TextAnalysis
from foilsmith.methods.sources.definitions.statements import EnglishFacts
from foilsmith.methods.sources.definitions.term_questions import TermQuestions
from foilsmith.methods.sources.drafting.builder import BatchBuilder, with_spares
from foilsmith.methods.sources.tfdg.steps import Steps
from foilsmith.methods.text.english.mentions import Role


class Definitions:
    """It analyses one text, once. A batch depends on its request alone, never on earlier calls."""

    def __init__(self, documents: Sequence[Document], models: Models) -> None:
        self._models, self._analysis = models, TextAnalysis(documents, models)

    def draft(self, documents: Sequence[Document], request: Request) -> Drafts:
        analysis = self._analysis
        definitions = (
            [use.sentence for use in term.uses if use.mention.role >= Role.APPOSED] for term in analysis.terms
        )
        batch = BatchBuilder(
            analysis.index, require_language(request.language), self._models, request, definitions
        )
        statements, terms = Steps(batch, EnglishFacts(analysis, batch.models)), TermQuestions(batch, analysis)

        def attempt(kind: Kind, count: int) -> bool:
            return (statements if kind in STATEMENT_KINDS else terms).make(kind, count)

        return batch.fill(attempt)

    def revise(
        self, documents: Sequence[Document], request: Request, failed: Sequence[Judged]
    ) -> list[Question]:
        return with_spares(failed)
