"""What is given to the work of completing questions, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.documents import Document
from foilsmith.core.estimates import Estimate
from foilsmith.core.questions import Flag, Question
from foilsmith.core.splits import Split
from foilsmith.core.training import Trainer

# "ranked" is every source under the ranker. The others are one source alone; the last three need a generator.
Method = Literal["ranked", "reuse", "terms", "fill", "rules", "sequence", "beam", "cluster"]


@dataclass(frozen=True)
class ApprovedQuestions:
    """A bank's approved questions. `version` changes whenever they do, and no two banks share one."""

    version: str
    load: Callable[[], Sequence[Question]]


@dataclass(frozen=True)
class TrainedGenerator:
    name: str  # with its version, for provenance
    folder: Path
    template: str
    held_out: Sequence[Question]  # never trained on, so the ranker can learn from them how far to trust it


@dataclass(frozen=True)
class Resources:
    approved: ApprovedQuestions | None = None
    generator: TrainedGenerator | None = None
    documents: Sequence[Document] = ()
    method: Method = "ranked"
    seed: int = 0
    untuned: str | None = None  # a base model that writes alone, as a baseline


@dataclass(frozen=True)
class Completion:
    question: Question  # its own distractors, then new ones best first; with spares and provenance
    before_gate: tuple[str, ...]  # the best candidates, as ranked
    flags: tuple[Flag, ...]  # the candidates that the gate turned down


class DistractorPipeline(Protocol):
    def complete(
        self, questions: Sequence[Question], count: int, resources: Resources, checkpoint: Callable[[], None]
    ) -> list[Completion]:
        """Brings each question up to `count` distractors, or as near as sound candidates allow."""

    def reuse(
        self, drafts: Sequence[Question], approved: ApprovedQuestions, checkpoint: Callable[[], None]
    ) -> list[dict[str, float]]:
        """The options that the bank is fairly sure of, with their log-odds. No gate has seen them."""

    def translate(self, model: str, texts: Sequence[str]) -> list[str | None]:
        """None for a text that the model cannot carry over whole."""

    def bert_scores(self, model: str, layer: int, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The F1 of each (prediction, reference)."""

    def trainer(self, base: str, split: Split, template: str, recipe: DistractorRecipe) -> Trainer: ...

    def held_out_scores(
        self, generator: TrainedGenerator, checkpoint: Callable[[], None]
    ) -> dict[str, Estimate]:
        """Of the generator alone: `p_at_1`, `f1_at_3`, and `likelihood`, the mean log-likelihood of a true
        distractor, which is the steadiest on a small set. For reading, `chrf` replaces the first two."""
