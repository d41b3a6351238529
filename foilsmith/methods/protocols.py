"""What a source must do."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from foilsmith.core.documents import Document
from foilsmith.core.generation import Candidate, Request
from foilsmith.core.questions import Flag, Kind, Provenance, Question, Rejection

Features = dict[str, float]


class Judged(NamedTuple):
    question: Question
    flags: Sequence[Flag] = ()


class Drafts(NamedTuple):
    questions: list[Question]  # best first
    exhausted: bool  # the text has nothing more to ask
    rejections: Sequence[Rejection] = ()  # what the source gave up on the way
    tried: frozenset[str] = (
        frozenset()
    )  # names for the facts that it used up, which a later request passes back
    spent: frozenset[Kind] = frozenset()  # kinds that the text has no more of


class DraftSource(Protocol):
    def draft(self, documents: Sequence[Document], request: Request) -> Drafts: ...

    def revise(
        self, documents: Sequence[Document], request: Request, failed: Sequence[Judged]
    ) -> list[Question]:
        """New versions of drafts that the gate flagged, for as many as this source can mend."""


class CandidateSource(Protocol):
    @property
    def provenance(self) -> Provenance: ...

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        """About `count` for each question, best first. Its flags name candidates already turned down."""


@runtime_checkable
class Scorer(Protocol):
    """A source that also gives the ranker its opinion of every candidate, whoever proposed it."""

    def features(
        self, questions: Sequence[Question], options: Sequence[Sequence[str]]
    ) -> list[list[Features]]:
        """For each question's options. Every question has some."""
