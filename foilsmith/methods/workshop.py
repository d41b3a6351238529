"""The state that the English methods share while one batch is made."""

from collections.abc import Iterable, Mapping

from foilsmith.core.generation import Request
from foilsmith.core.languages import require_language
from foilsmith.core.protocols import Models
from foilsmith.methods.bench import Bench
from foilsmith.methods.borrowing import borrow
from foilsmith.methods.candidates import rerank
from foilsmith.methods.coverage import Coverage
from foilsmith.methods.gate.judge import Gate
from foilsmith.methods.material import Material
from foilsmith.methods.model_cache import cached_models
from foilsmith.methods.slots import Slot
from foilsmith.methods.topics import Topics


class Workshop(Bench[Slot]):
    def __init__(self, material: Material, models: Models, request: Request) -> None:
        self.material = material
        models = cached_models(models)
        self.borrowed = borrow(material, request.lend) if request.lend else {}
        self.gate = Gate(material, models)
        language = require_language(request.language)
        coverage = Coverage(material.source, request.held, language.wording.correction, material.terms)
        topics = Topics(request.topics, material.source, models.embedder)
        super().__init__(self.gate.second_keys, coverage, topics, models, request, language)

    def reranked(self, slot: Slot, scores: Mapping[str, float], floor: float) -> dict[str, float]:
        """Names and numbers keep their order: a language model only knows the famous ones."""
        if slot.term is None or slot.term.is_name:
            return dict(scores)
        adjusted = rerank(slot.key, scores, self.models.continuer)
        return {option: score for option, score in adjusted.items() if score >= floor}

    def _spellings(self, slot: Slot) -> Iterable[str]:
        return filter(None, map(slot.term.form, (False, True))) if slot.term else ()
