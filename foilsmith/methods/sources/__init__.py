"""Sources propose drafts, or candidate distractors. Only the gate decides what is kept."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from foilsmith.core.documents import Document
from foilsmith.core.generation import Request
from foilsmith.core.questions import Flag, Provenance, Question


class Judged(NamedTuple):
    question: Question
    flags: Sequence[Flag] = ()


class Drafts(NamedTuple):
    questions: list[Question]  # best first
    exhausted: bool  # the text has nothing more to ask


class Candidate(NamedTuple):
    text: str
    mistake: str = ""  # why a student would choose it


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
