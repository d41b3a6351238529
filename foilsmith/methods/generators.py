"""The built-in sources of drafts, in the order in which they are asked."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.generation import Batch, Request, rejection
from foilsmith.core.instruct import InstructModel
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import STATEMENT_KINDS, Kind
from foilsmith.methods.gate.builtin import builtin_gate
from foilsmith.methods.generate import generate
from foilsmith.methods.sources.definitions.source import Definitions
from foilsmith.methods.sources.local.source import KINDS, LocalSource
from foilsmith.methods.sources.tfdg.source import Tfdg


class BuiltInGenerator:
    """Rules first, since they cost little. The local model, unless it is off, writes what they leave."""

    def __init__(
        self,
        documents: Sequence[Document],
        language: Language,
        models: Models,
        instruct: InstructModel | None,
    ) -> None:
        self._documents = [language.own_blocks(document) for document in documents]
        self._language, self._models, self._instruct = language, models, instruct

    @cached_property
    def _rules(self) -> Callable[[Request], Batch]:
        language, documents, models = self._language, self._documents, self._models.of(self._language)
        source = Definitions(documents, models) if language.is_english else Tfdg(documents, language, models)
        return lambda request: generate(source, builtin_gate(self._models, documents), documents, request)

    @cached_property
    def _local(self) -> LocalSource:
        assert self._instruct is not None
        return LocalSource(
            self._documents, self._language, self._instruct, self._models.of(self._language).embedder
        )

    def make(self, request: Request) -> Batch:
        asked = dict.fromkeys((*request.counts, *request.substitutes))
        allowed = tuple(kind for kind in asked if kind in self._language.kinds)
        local = self._instruct is not None and not set(KINDS).isdisjoint(allowed)
        counts = self._for_rules(request, allowed, local)
        batch = self._rules(replace(request, counts=counts)) if counts else Batch()
        if local and len(batch.questions) < request.total:
            self._drop_doubted(batch, request)
        gate = builtin_gate(self._models, self._documents)
        # While the model has more, it stands in for every kind. The rules may outlast it with statements.
        spent = {*KINDS, *batch.exhausted} if counts else set(asked)
        while local and (lacking := request.total - len(batch.questions)) > 0:
            rest = replace(
                request,
                counts={Kind.QUESTION: lacking},
                substitutes=allowed,
                held=[*request.held, *batch.questions],
                tried=request.tried | batch.tried,
            )
            more = generate(self._local, gate, self._documents, rest)
            batch = Batch(
                batch.questions + more.questions,
                batch.rejections + more.rejections,
                batch.tried | more.tried,
                spent if more.exhausted else set(),
            )
            local = not more.exhausted
        return batch

    def _drop_doubted(self, batch: Batch, request: Request) -> None:
        """Where the rules run short, their questions are often poor, and the model is needed anyway."""
        on_terms = [each for each in batch.questions if each.kind in KINDS]
        for question, flags in zip(on_terms, self._local.doubts(on_terms, request), strict=True):
            if flags:
                batch.questions.remove(question)
                batch.rejections.append(rejection(question, flags[0]))

    def _for_rules(self, request: Request, allowed: Sequence[Kind], local: bool) -> Counter[Kind]:
        """The part of a request that this language's rules can serve."""
        counts, possible = Counter(request.counts), set(STATEMENT_KINDS)
        if self._language.is_english:
            return counts
        if local and set(allowed) == set(self._language.kinds):
            return Counter()  # TFDG's statements are unmeasured here, so the default mix does without them
        if not local and possible.isdisjoint(allowed):
            raise InputError(
                f"The kind '{allowed[0]}' needs the local model in {self._language.name}, "
                "and FOILSMITH_LOCAL_MODEL is off."
            )
        return +Counter({kind: count for kind, count in counts.items() if kind in possible})
