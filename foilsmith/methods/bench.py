"""What every language shares while one batch is made: which drafts to try, and which questions to keep."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from foilsmith.core.generation import Batch, Request
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import BLANK, GENERATED_KINDS, Flag, Kind, Provenance, Question, Rejection
from foilsmith.core.repeats import answer_key
from foilsmith.methods.coverage import Coverage
from foilsmith.methods.gate.repeats import are_repeats
from foilsmith.methods.gate.second_key import SecondKeyJudge
from foilsmith.methods.sentences import Sentence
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
# In the order in which they stand in. At one bar, a question on a term is more often sound than statements.
_SUBSTITUTES = (
    *((kind, bar) for bar in BARS[:2] for kind in (Kind.QUESTION, Kind.CLOZE)),
    (Kind.FALSE_STATEMENT, BARS[0]),
    (Kind.QUESTION, BARS[2]),
    (Kind.CLOZE, BARS[2]),
    *((Kind.FALSE_STATEMENT, bar) for bar in BARS[1:3]),
)
_ROUND = 8  # drafts tried together: enough to fill a batch, few enough that cancelling is prompt


class Phrase(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(frozen=True, eq=False)
class Draft:
    """A phrase of a sentence that a question can ask for, or that a false statement can replace."""

    sentence: Sentence
    mention: Phrase
    score: float = field(default=0.0, kw_only=True)

    @property
    def key(self) -> str:
        return self.mention.text

    @property
    def id(self) -> str:
        return f"{self.sentence.index}:{self.mention.start}"

    @cached_property
    def clue(self) -> str:
        return self.around(BLANK)

    def around(self, option: str) -> str:
        return self.sentence.clean[: self.mention.start] + option + self.sentence.clean[self.mention.end :]


Slot = TypeVar("Slot", bound=Draft)


class Bench(Generic[Slot]):
    def __init__(
        self,
        judge: SecondKeyJudge,
        coverage: Coverage,
        topics: Topics,
        models: Models,
        request: Request,
        language: Language,
    ) -> None:
        self.judge, self.coverage, self.topics = judge, coverage, topics
        self.models, self.request, self.language = models, request, language
        self.batch = Batch()
        self.bar = BARS[0]

    def fill(self, attempt: Callable[[Kind, int], bool], on_question: Callable[[], None]) -> Batch:
        """Meets the request from the highest bar down. `attempt` tries so many drafts, if any is left."""
        request, questions = self.request, self.batch.questions

        def work(kind: Kind, bars: Sequence[Bar], goal: int) -> None:
            for bar in bars if kind in self.language.kinds else ():
                self.bar = bar
                # Only as many drafts as are missing are verified, so work follows the number asked for.
                while (missing := goal - len(questions)) > 0 and attempt(kind, min(missing, _ROUND)):
                    on_question()

        high = [bar for bar in BARS if bar.strict]
        for kind in filter(request.counts.get, GENERATED_KINDS):
            goal = len(questions) + request.counts[kind]
            work(kind, high, goal)
            if all(question.kind is not kind for question in (*request.held, *questions)):
                work(kind, BARS, len(questions) + 1)  # a mix has one of each if it can
            for other, bar in _SUBSTITUTES:
                if other in request.substitutes:
                    work(other, [bar], goal)
            work(kind, BARS, goal)
            if len(questions) < goal:
                self.batch.exhausted.add(kind)
        return self.batch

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

    def reject(self, kind: Kind, slot: Slot, *flags: Flag) -> None:
        self.batch.rejections += [
            Rejection(kind=kind, stem=slot.clue, answer=slot.key, flag=flag) for flag in flags
        ]

    def supported(self, kind: Kind, slots: Sequence[Slot]) -> list[Slot]:
        flags = self.judge.unsupported([(slot.sentence.cited, slot.sentence.clean) for slot in slots])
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
                "language": self.language.code,
                "topic": self.topics.label(slot.sentence),
                "provenance": Provenance(method=method, model=", ".join(models), seed=self.request.seed),
            }
        )
        in_bank = self.request.with_answer_keys(
            sorted(map(answer_key, {question.answer, *self._spellings(slot)}))
        )
        earlier = [*self.request.held, *self.batch.questions, *in_bank]
        if self.coverage.tested(slot.sentence) or any(
            are_repeats([(question, other) for other in earlier], self.models.embedder)
        ):
            self.reject(draft.kind, slot, Flag(rule="repeat", message="Another question already asks this."))
            return
        self.batch.questions.append(question)
        self.coverage.add(question)

    def _spellings(self, slot: Slot) -> Iterable[str]:
        """The other forms in which a bank might hold the key."""
        return ()
