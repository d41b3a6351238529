"""Candidates that were ranked beforehand, handed out a few at a time."""

from collections.abc import Sequence

from foilsmith.core.documents import Document
from foilsmith.core.generation import Candidate
from foilsmith.core.questions import Provenance, Question
from foilsmith.methods.sources import Judged


def _name(question: Question) -> tuple[str | None, ...]:
    return question.id, question.stem, question.answer, question.passage


class Offered:
    def __init__(
        self, questions: Sequence[Question], ranked: Sequence[Sequence[Candidate]], provenance: Provenance
    ) -> None:
        self.provenance = provenance
        self._ranked = dict(zip(map(_name, questions), ranked, strict=True))

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        offers = []
        for question, flags in questions:
            tried = {*question.options, *(flag.option for flag in flags)}
            offers.append([each for each in self._ranked[_name(question)] if each.text not in tried][:count])
        return offers
