"""The state that every method shares while one batch is made."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from foilsmith.core.generation import Batch, Request
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Kind, Provenance, Question, Rejection
from foilsmith.core.repeats import answer_key
from foilsmith.methods.borrowing import borrow
from foilsmith.methods.candidates import rerank
from foilsmith.methods.coverage import Coverage
from foilsmith.methods.gate.judge import Gate
from foilsmith.methods.gate.repeats import are_repeats
from foilsmith.methods.material import Material
from foilsmith.methods.slots import Slot
from foilsmith.methods.topics import Topics

_SEED_NOISE = 0.08  # enough for another seed to give another quiz, too little to lift a weak draft


@dataclass(frozen=True)
class Bar:
    """How good a draft's material must be. The gate is the same whatever the bar."""

    name: str
    fact_score: float
    distractor: float  # plausibility
    defined: float  # the same, of a defined term offered for another's definition
    replacement: float  # plausibility of the one changed term of a false statement
    showings: int  # of one fact over all questions; a key may recur half as often
    closeness: float  # between the statements of one question
    strict: bool = False  # a swapped term must be ruled out by its own description


# Each is used only when the text has nothing left that clears the one before.
BARS = (
    Bar("best", 0.5, distractor=2.7, defined=2.7, replacement=2.95, showings=1, closeness=0.35, strict=True),
    Bar(
        "good", 0.42, distractor=2.45, defined=2.3, replacement=2.75, showings=2, closeness=0.25, strict=True
    ),
    Bar("fair", 0.3, distractor=2.2, defined=1.45, replacement=2.5, showings=3, closeness=0.2),
    Bar("sound", 0.0, distractor=1.6, defined=1.2, replacement=1.8, showings=6, closeness=0.1),
)


class Workshop:
    def __init__(self, material: Material, models: Models, request: Request) -> None:
        self.material = material
        self.models = models
        self.request = request
        self.batch = Batch()
        self.bar = BARS[0]
        self._reranked: dict[tuple[str, tuple[tuple[str, float], ...]], dict[str, float]] = {}
        self.borrowed = borrow(material, request.lend) if request.lend else {}
        self.gate = Gate(material, models)
        self.coverage = Coverage(material, request.held)
        self.topics = Topics(request.topics, material.source, models.embedder)

    def random(self, slot: Slot) -> random.Random:
        return random.Random(f"{self.request.seed}:{slot.id}")

    def take(
        self, kind: Kind, slots: Iterable[Slot], count: int, merit: Callable[[Slot], float]
    ) -> list[Slot]:
        """The next drafts to try: good ones, on the topic, far from other questions. Each is taken once."""
        tried = self.request.tried | self.batch.tried
        merits = {
            slot: merit(slot)
            * self.topics.relevance(slot.sentence)
            * (1 + self.random(slot).gauss(0, _SEED_NOISE))
            for slot in slots
            if f"{kind}:{self.bar.name}:{slot.id}" not in tried
            and slot.score >= self.bar.fact_score
            and not self.coverage.tested(slot.sentence)
        }
        pool = [slot for slot in merits if merits[slot] > 0]
        taken: list[Slot] = []
        while pool and len(taken) < count:
            pending = [slot.sentence for slot in taken]
            best = max(
                pool, key=lambda s: merits[s] * (0.6 + 0.4 * self.coverage.freshness(s.sentence, pending))
            )
            taken.append(best)
            pool = [
                slot for slot in pool if slot.sentence.text != best.sentence.text and slot.key != best.key
            ]
        self.batch.tried.update(f"{kind}:{self.bar.name}:{slot.id}" for slot in taken)
        return taken

    def reranked(self, slot: Slot, scores: Mapping[str, float], floor: float) -> dict[str, float]:
        """Names and numbers keep their order: a language model only knows the famous ones."""
        if slot.term is None or slot.term.is_name:
            return dict(scores)
        asked = slot.key, tuple(scores.items())
        if asked not in self._reranked:
            self._reranked[asked] = rerank(slot.key, scores, self.models.continuer)
        return {option: score for option, score in self._reranked[asked].items() if score >= floor}

    def reject(self, kind: Kind, slot: Slot, *flags: Flag) -> None:
        self.batch.rejections += [
            Rejection(kind=kind, stem=slot.clue, answer=slot.key, flag=flag) for flag in flags
        ]

    def supported(self, kind: Kind, slots: Sequence[Slot]) -> list[Slot]:
        flags = self.gate.unsupported([(slot.sentence.cited, slot.sentence.clean) for slot in slots])
        for slot, flag in zip(slots, flags, strict=True):
            if flag:
                self.reject(kind, slot, flag)
        return [slot for slot, flag in zip(slots, flags, strict=True) if not flag]

    def keep(self, slot: Slot, draft: Question, method: str, *models: str) -> None:
        """Cites the draft and adds it to the batch, unless it repeats a question."""
        assert draft.kind
        question = draft.model_copy(
            update={
                "evidence": slot.sentence.evidence,
                "language": "en",
                "topic": self.topics.label(slot.sentence),
                "provenance": Provenance(method=method, model=", ".join(models), seed=self.request.seed),
            }
        )
        spellings = {
            question.answer,
            *(filter(None, map(slot.term.form, (False, True))) if slot.term else ()),
        }
        in_bank = self.request.with_answer_keys(sorted(map(answer_key, spellings)))
        earlier = [*self.request.held, *self.batch.questions, *in_bank]
        if self.coverage.tested(slot.sentence) or any(
            are_repeats([(question, other) for other in earlier], self.models.embedder)
        ):
            self.reject(draft.kind, slot, Flag(rule="repeat", message="Another question already asks this."))
            return
        self.batch.questions.append(question)
        self.coverage.add(question)
