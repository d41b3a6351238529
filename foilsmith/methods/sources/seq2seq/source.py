"""A generator that was trained on stems and keys, as a source of short distractors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sklearn.cluster import AgglomerativeClustering

from foilsmith.core.completion import Method
from foilsmith.core.distractors import Cue, Proposer
from foilsmith.core.documents import Document
from foilsmith.core.generation import Candidate
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Provenance, Question
from foilsmith.methods.sources import Features, Judged
from foilsmith.methods.text.english.forms import identity

BEAMS = 10
SET_BEAMS = 4
_CLUSTER_DISTANCE = 1.2
_LEAST_LIKELY = -15.0


@dataclass(frozen=True)
class Seq2Seq:
    """`method` is one of the paper's three outputs: a sequence, single beams, or the beams' clusters."""

    proposer: Proposer
    cue: Callable[[Question], Cue]
    embedder: Embedder
    method: Method = "beam"
    provenance = Provenance(method="generator")

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        cues = [self.cue(each.question) for each in questions]
        if self.method == "sequence":
            written = self.proposer.write_sets(cues, SET_BEAMS)
        else:
            written = self.proposer.propose(cues, BEAMS)
        if self.method == "cluster":
            written = [
                self._cluster_heads(each, texts) for (each, _), texts in zip(questions, written, strict=True)
            ]
        return [list(map(Candidate, texts)) for texts in written]

    def _cluster_heads(self, question: Question, written: Sequence[str]) -> list[str]:
        texts = [text for text in written if identity(text) not in map(identity, question.options)]
        if len(texts) < 2:
            return texts
        clustering = AgglomerativeClustering(
            n_clusters=None, distance_threshold=_CLUSTER_DISTANCE, linkage="ward"
        )
        labels = clustering.fit_predict(self.embedder.embed(texts)).tolist()
        return [text for place, text in enumerate(texts) if labels.index(labels[place]) == place]

    def features(
        self, questions: Sequence[Question], options: Sequence[Sequence[str]]
    ) -> list[list[Features]]:
        likelihoods = self.proposer.likelihoods(list(map(self.cue, questions)), options)
        return [[{"generator": max(each, _LEAST_LIKELY)} for each in row] for row in likelihoods]
