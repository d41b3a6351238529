"""What is asked of the generator, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from foilsmith.core.questions import BLANK, Flag, Kind, Level, Question, Rejection


class Aim(NamedTuple):
    """What a question should test. With neither field, anything that the text teaches."""

    objective: str = ""
    topic: str = ""

    def is_served_by(self, question: Question) -> bool:
        """Going by the question's labels."""
        return self.objective == (question.objective or "") and self.topic in ("", question.topic)


class Style(NamedTuple):
    """What a bank's reviewers liked and disliked."""

    examples: tuple[Question, ...] = ()
    complaints: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """One batch of questions. The same request on the same text gives the same batch."""

    counts: Mapping[Kind, int]
    seed: int = 0
    topics: tuple[str, ...] = ()  # keywords; none means the whole text
    # Questions already made from this text, in any state: never repeated; new ones go where these are few.
    held: Sequence[Question] = ()
    # Finds the bank's other questions by `core.repeats.answer_key`, so that a large bank is never read whole.
    with_answer_keys: Callable[[Sequence[str]], Sequence[Question]] = lambda keys: ()
    tried: frozenset[str] = frozenset()  # drafts that earlier batches of the job used up
    # Kinds that may stand in for one whose good material has run out, since a mix is better uneven than weak.
    substitutes: tuple[Kind, ...] = ()
    # Steps of the statement pipeline that its ablations leave out.
    elongate: bool = True
    verify: bool = True
    # What a bank's approved questions offer each draft, with the log-odds that its teachers would have too.
    reuse: Callable[[Sequence[Question]], list[dict[str, float]]] | None = None
    ranker: Mapping[str, float] | None = None  # a bank's own weights for the local model's drafts
    language: str = "en"  # the text's, as a code; an author is given one only if the user named it
    # For an author. A level or an aim with a count of 0 is allowed too.
    levels: Mapping[Level, int] = field(default_factory=dict)
    aims: Mapping[Aim, int] = field(default_factory=dict)
    spare: int = 0  # further drafts, which cost less than a second call when one fails

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def aims_of(self, question: Question) -> list[Aim]:
        return [aim for aim in self.aims if aim.is_served_by(question)]


@dataclass(frozen=True)
class Candidate:
    """A proposed distractor, with what its source knows about it."""

    text: str
    mistake: str = ""  # why a student would choose it
    _: KW_ONLY
    paired: bool = False  # an approved question sets it against this very key
    keyed: bool = False  # an approved question with nearly this stem has it as the key
    premise: str = ""  # the part of the passage that it restates or contradicts


@dataclass
class Batch:
    questions: list[Question] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)  # the drafts that this batch used up
    exhausted: set[Kind] = field(default_factory=set)  # kinds that the text has no more of


def rejection(question: Question, flag: Flag) -> Rejection:
    kind = question.kind or (Kind.CLOZE if BLANK in question.stem else Kind.QUESTION)
    return Rejection(kind=kind, stem=question.stem, answer=question.answer, flag=flag)
