"""Cloze and statement questions in a language other than English."""

from collections.abc import Sequence

from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Kind
from foilsmith.methods.gate.entailment import FOR_NEW
from foilsmith.methods.model_cache import cached_models
from foilsmith.methods.multilingual.analysers import grammar_of
from foilsmith.methods.multilingual.drafting import Drafter
from foilsmith.methods.multilingual.facts import Blank, Facts
from foilsmith.methods.multilingual.judging import MultilingualJudge
from foilsmith.methods.multilingual.source import AnalysedSource
from foilsmith.methods.multilingual.statements import Statements
from foilsmith.methods.sources.drafting.builder import TIERS, BatchBuilder
from foilsmith.methods.sources.drafting.coverage import Coverage
from foilsmith.methods.sources.drafting.topics import Topics

_POOR_CLOZE = 0.22  # a score below which statements are the better bet


class MultilingualGenerator:
    """Analyses the documents once. A batch depends on its request alone, never on earlier calls."""

    def __init__(self, documents: Sequence[Document], language: Language, models: Models) -> None:
        self._language, self._models = language, models
        self._facts = Facts(AnalysedSource(documents, models.embedder, grammar_of(language)))

    def make(self, request: Request) -> Batch:
        source, models = self._facts.source, cached_models(self._models)
        if not self._facts.blanks:
            return Batch(exhausted=set(request.counts))
        bench: BatchBuilder[Blank] = BatchBuilder(
            MultilingualJudge(source, models, FOR_NEW),
            Coverage(source, request.held, self._language.wording.correction),
            Topics(request.topics, source, models.embedder),
            models,
            request,
            self._language,
        )
        drafter = Drafter(self._facts, bench)
        statements = Statements(self._facts, bench, drafter)

        def attempt(kind: Kind, count: int) -> bool:
            if kind is Kind.CLOZE:
                return drafter.cloze(count)
            if (_gives_way(kind, bench) and drafter.cloze(count, _POOR_CLOZE)) or statements.attempt(kind):
                return True
            if kind is Kind.TRUE_STATEMENT and bench.tier is TIERS[-1]:
                return (_gives_way(kind, bench) and drafter.cloze(count)) or statements.last_resort()
            return False

        drafts = bench.fill(attempt)
        return Batch(drafts.questions, list(drafts.rejections), set(drafts.tried), set(drafts.spent))


def _gives_way(kind: Kind, bench: BatchBuilder[Blank]) -> bool:
    """In a mix, statements that are not of the best wait until no cloze is as good. A fair one is let in."""
    has_one = any(each.kind is kind for each in (*bench.request.held, *bench.questions))
    weak = bench.tier is not TIERS[0] if has_one else bench.tier is TIERS[-1]
    return weak and Kind.CLOZE in bench.request.substitutes and Kind.CLOZE in bench.language.kinds
