"""What is asked of the generator, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from foilsmith.core.questions import Kind, Question, Rejection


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
    # Off in the speed benchmark's plain path, which caches no model's answers and hears every draft out.
    shortcuts: bool = True
    # What a bank's approved questions offer each draft, with the log-odds that its teachers would have too.
    lend: Callable[[Sequence[Question]], list[dict[str, float]]] | None = None
    language: str = "en"  # the text's, as a code of the language table


@dataclass
class Batch:
    questions: list[Question] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)  # the drafts that this batch used up
    exhausted: set[Kind] = field(default_factory=set)  # kinds that the text has no more of
