"""What reading or writing a question file gives back."""

from dataclasses import dataclass, field

from foilsmith.core.questions import Question


@dataclass(frozen=True)
class Problem:
    place: str  # "row 7", "line 18", "quiz.xml, line 40"
    reason: str
    question_kept: bool = False  # a note on what was read, such as a lost image; it counts as no entry

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass
class ReadResult:
    format: str
    questions: list[Question] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)  # sound content that a bank cannot hold
    errors: list[Problem] = field(default_factory=list)  # faults in the file
    made_up_ids: set[str] = field(default_factory=set)  # of the questions that came without one


@dataclass(frozen=True)
class Refusal:
    id: str
    reason: str

    def __str__(self) -> str:
        return f"{self.id}: {self.reason}"


@dataclass
class WriteResult:
    written: int = 0
    refused: list[Refusal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the format left out of the questions written
