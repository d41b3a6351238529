"""`complete` with the built-in models: which sources take part, and how their candidates are ordered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from foilsmith.core.batching import batches
from foilsmith.core.completion import Completion, Method
from foilsmith.core.distractors import Proposer
from foilsmith.core.documents import Document
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Provenance, Question
from foilsmith.methods import candidates
from foilsmith.methods.complete import complete
from foilsmith.methods.gate.builtin import indexed_gate
from foilsmith.methods.logistic import Weights
from foilsmith.methods.model_cache import cached_models
from foilsmith.methods.sources import CandidateSource, Judged
from foilsmith.methods.sources.bank.source import BankOptions, Places
from foilsmith.methods.sources.bank.votes import Bank
from foilsmith.methods.sources.fills import ListedOptions, MaskedFills
from foilsmith.methods.sources.numbers import Numbers
from foilsmith.methods.sources.offered import Offered
from foilsmith.methods.sources.seq2seq.source import Seq2Seq
from foilsmith.methods.sources.seq2seq.templates import STEM_AND_KEY, TEMPLATES
from foilsmith.methods.sources.text_terms import TextTerms
from foilsmith.methods.text.index import Indexes

_ATTEMPTS, _SPARES = 7, 1  # further down the list, candidates are no longer plausible
_REPORTED = 5
_NOT_ENGLISH = Flag(rule="language", message="Outside English, it needs a passage in a supported language.")
# The sources of each method but "ranked", which has them all. The rest are the generator's.
_ALONE = {"reuse": ("reuse",), "terms": ("terms",), "fill": ("fill", "list"), "rules": ("rules",)}


@dataclass(frozen=True)
class TermCompleter:
    """For English questions whose key is a word, a short phrase or a quantity."""

    models: Models
    documents: Sequence[Document] = ()
    bank: Bank | None = None
    trees: Any | None = None
    proposer: Proposer | None = None
    template: str = STEM_AND_KEY
    seed: int = 0

    def _sources(
        self, indexes: Indexes, method: Method, held_out: Places | None = None
    ) -> list[CandidateSource]:
        models = indexes.models("en")
        sources: list[CandidateSource] = []
        if self.bank:
            sources.append(BankOptions(self.bank, self.trees, models.embedder, held_out))
        if self.proposer:
            sources.append(Seq2Seq(self.proposer, TEMPLATES[self.template], models.embedder, method))
        sources += [
            Numbers(self.seed),
            TextTerms(indexes),
            MaskedFills(models.filler),
            ListedOptions(models.continuer),
        ]
        names = _ALONE.get(method, ("generator",))
        return [each for each in sources if method == "ranked" or each.provenance.method in names]

    def fixed_weights(self) -> dict[str, float]:
        return candidates.fixed_weights(self.bank is not None, self.proposer is not None)

    def learn_weights(self, questions: Sequence[Question], places: Places) -> dict[str, float]:
        indexes = Indexes((), cached_models(self.models))
        sources, embedder = self._sources(indexes, "ranked", places), indexes.models("en").embedder
        return candidates.learn_weights(sources, questions, embedder, self.fixed_weights())

    def complete(
        self,
        questions: Sequence[Question],
        count: int,
        method: Method,
        weights: Weights,
        provenance: Provenance,
    ) -> list[Completion]:
        """A question that has `count` distractors already is given back as it is."""
        indexes = Indexes(self.documents, cached_models(self.models))
        sources, gate = self._sources(indexes, method), indexed_gate(indexes)
        results = [Completion(question, (), ()) for question in questions]
        due = []
        for at, question in enumerate(questions):
            if len(question.distractors) < count and indexes.language(question) != "en":
                results[at] = Completion(question, (), (_NOT_ENGLISH,))
            elif len(question.distractors) < count:
                due.append(at)
        for places in batches(due, candidates.BATCH):
            asked = [questions[at] for at in places]
            if method == "ranked":
                pools = candidates.described(sources, asked, indexes.models("en").embedder)
                pools = [candidates.rank(each, weights) for each in pools]
            else:  # one source in its own order, for comparison
                pools = candidates.pool(sources, asked)
                candidates.add_features(
                    [each for each in sources if isinstance(each, BankOptions)], asked, pools
                )
            ranked = Offered(asked, [[each.candidate for each in own] for own in pools], provenance)
            made = complete(ranked, gate, list(map(Judged, asked)), count, attempts=_ATTEMPTS, spares=_SPARES)
            for at, each, own in zip(places, made, pools, strict=True):
                results[at] = replace(each, before_gate=tuple(option.text for option in own[:_REPORTED]))
        return results
