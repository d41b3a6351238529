"""Candidates that were ranked beforehand, as a source for another gate."""

from collections.abc import Sequence

from foilsmith.core.completion import Completion
from foilsmith.core.documents import Document
from foilsmith.core.questions import Provenance
from foilsmith.methods.sources import Candidate, Judged


class Offered:
    def __init__(self, completions: Sequence[Completion], provenance: Provenance) -> None:
        self.provenance = provenance
        self._ranked = {(each.question.stem, each.question.answer): each.before_gate for each in completions}

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        offers = []
        for question, flags in questions:
            tried = {*question.options, *(flag.option for flag in flags)}
            ranked = self._ranked[question.stem, question.answer]
            offers.append([Candidate(text) for text in ranked if text not in tried][:count])
        return offers
