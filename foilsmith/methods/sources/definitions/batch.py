"""One batch of drafts from an English text, and what the gate is told about each of their candidates."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from foilsmith.core.generation import Request
from foilsmith.core.languages import require_language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag
from foilsmith.methods.gate.entailment import FOR_NEW, OVERLAP, VOUCHED_OVERLAP, Distractor, SecondKeyJudge
from foilsmith.methods.gate.relations import are_aliases
from foilsmith.methods.gate.selection import Selection
from foilsmith.methods.gate.wording import misfit
from foilsmith.methods.model_cache import cached_models
from foilsmith.methods.sources.definitions.analysis import TextAnalysis
from foilsmith.methods.sources.definitions.reuse import reused_options
from foilsmith.methods.sources.definitions.siblings import rerank
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.sources.drafting.builder import BatchBuilder
from foilsmith.methods.sources.drafting.coverage import Coverage
from foilsmith.methods.sources.drafting.topics import Topics
from foilsmith.methods.text.english.mentions import Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.words import roots

_REFUTED_BETWEEN_DEFINITIONS = 0.65
_FULL_DEFINITION = 11  # information; "a cell with a large nucleus" has less, and may fit a sibling
_ALIKE = 0.66
_SHARED_WORDS = 0.33
_STRAY_WORDS = 0.2
_REFUTED_WHEN_TOLD_APART = 0.05


class DefinitionBatch(BatchBuilder[Slot]):
    def __init__(self, analysis: TextAnalysis, models: Models, request: Request) -> None:
        self.analysis, self._index = analysis, analysis.index
        self.reused = reused_options(analysis, request.reuse) if request.reuse else {}
        models, language = cached_models(models), require_language(request.language)
        definitions = (
            [use.sentence for use in term.uses if use.mention.role >= Role.APPOSED] for term in analysis.terms
        )
        coverage = Coverage(self._index, request.held, language.wording.correction, definitions)
        topics = Topics(request.topics, self._index, models.embedder)
        super().__init__(
            SecondKeyJudge(self._index, models, FOR_NEW), coverage, topics, models, request, language
        )

    def reranked(self, slot: Slot, scores: Mapping[str, float], floor: float) -> dict[str, float]:
        """Names and numbers keep their order: a language model only knows the famous ones."""
        if slot.term is None or slot.term.is_name:
            return dict(scores)
        adjusted = rerank(slot.key, scores, self.models.continuer)
        return {option: score for option, score in adjusted.items() if score >= floor}

    def _spellings(self, slot: Slot) -> Iterable[str]:
        return filter(None, map(slot.term.form, (False, True))) if slot.term else ()

    def selection(
        self, slot: Slot, candidates: list[str], wanted: int, needed: int, beside_key: bool
    ) -> Selection:
        """`beside_key` is false for a statement, which has no better answer to be compared with."""
        describe = partial(self._describe, slot, beside_key)
        return Selection(candidates, describe, partial(self._misfit, slot), wanted, needed)

    def _misfit(self, slot: Slot, option: str, others: Sequence[str]) -> Flag | None:
        if flag := misfit(slot.clue, slot.key, option, others):
            return flag
        for other in others:
            if any(are_aliases(option, other, each.text) for each in self._index.naming(option, other)):
                return Flag(rule="repeated-option", option=option, message=f"“{option}” is “{other}” again.")
        return None

    def _describe(self, slot: Slot, beside_key: bool, option: str) -> Distractor:
        term, is_common_term = self.analysis.term(option), slot.term and not slot.term.is_name
        case = Distractor(slot.key, option, slot.say, slot.sentence.clean)
        if is_common_term:
            case = replace(case, max_overlap=VOUCHED_OVERLAP if term else OVERLAP)
        if described := self.analysis.description(option, slot):
            case = replace(case, description=described.clean, described_alike=self._alike(slot, described))
        if slot.shareable or (is_common_term and self.tier.strict and not beside_key):
            return replace(case, refutation=math.inf)  # only its own description can rule it out
        if beside_key and self._told_apart(slot, option):
            return replace(case, refutation=_REFUTED_WHEN_TOLD_APART)
        if (
            term
            and term.defined
            and slot.mention.role >= Role.APPOSED
            and slot.information >= _FULL_DEFINITION
        ):
            # A text that defines two terms differently has gone far towards telling them apart.
            return replace(case, refutation=_REFUTED_BETWEEN_DEFINITIONS)
        return case

    def _alike(self, slot: Slot, described: EnglishSentence) -> bool:
        """Whether the option's description says much of what the clue does, in meaning or in its words."""
        if slot.mention.is_name:
            return False
        vectors = self._index.vectors
        return (
            bool(vectors[described.index] @ vectors[slot.sentence.index] >= _ALIKE)
            or self._index.share(slot.sentence.roots - roots(slot.key), [described]) >= _SHARED_WORDS
        )

    def _told_apart(self, slot: Slot, option: str) -> bool:
        """The text explains both terms, and says hardly any of the clue wherever it speaks of the option."""
        key, term = slot.term, self.analysis.term(option)
        if not (key and term and key.explained and term.explained) or slot.mention.role is Role.OTHER:
            return False
        clue = slot.sentence.roots - roots(slot.key) - roots(option)
        return self._index.share(clue, self._index.naming(option)) < _STRAY_WORDS
