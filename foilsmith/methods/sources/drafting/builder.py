"""Builds one batch: which facts to try, at which tier of quality, and which drafts to keep."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from foilsmith.core.cancellation import stop_if_cancelled
from foilsmith.core.generation import Request
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import BLANK, GENERATED_KINDS, Flag, Kind, Provenance, Question, Rejection
from foilsmith.core.repeats import answer_key
from foilsmith.methods.gate.entailment import SecondKeyJudge
from foilsmith.methods.gate.repeats import are_repeats
from foilsmith.methods.sources import Drafts, Judged
from foilsmith.methods.sources.drafting.coverage import Coverage
from foilsmith.methods.sources.drafting.topics import Topics
from foilsmith.methods.text.sentences import Sentence

_SEED_NOISE = 0.08  # enough for another seed to give another quiz, too little to lift a weak draft


@dataclass(frozen=True)
class QualityTier:
    """How good a draft's fact and distractors must be. The gate is the same whatever the tier."""

    name: str
    fact_score: float
    distractor: float  # plausibility
    defined: float  # the same, of a defined term offered for another's definition
    replacement: float  # plausibility of the one changed term of a false statement
    showings: int  # of one fact over all questions; a key may recur half as often
    closeness: float  # between the statements of one question
    strict: bool = False  # a swapped term must be ruled out by its own description


# Each is used only when the text has nothing left that clears the one before.
TIERS = (
    QualityTier("best", 0.5, 2.7, defined=2.7, replacement=2.95, showings=1, closeness=0.35, strict=True),
    QualityTier("good", 0.42, 2.45, defined=2.3, replacement=2.75, showings=2, closeness=0.25, strict=True),
    QualityTier("fair", 0.3, 2.2, defined=1.45, replacement=2.5, showings=3, closeness=0.2),
    QualityTier("sound", 0.0, 1.6, defined=1.2, replacement=1.8, showings=6, closeness=0.1),
)
# What replaces a kind that has run out, in order. A question on a term is more often sound than statements.
_SUBSTITUTES = (
    *((kind, tier) for tier in TIERS[:2] for kind in (Kind.QUESTION, Kind.CLOZE)),
    (Kind.FALSE_STATEMENT, TIERS[0]),
    (Kind.QUESTION, TIERS[2]),
    (Kind.CLOZE, TIERS[2]),
    *((Kind.FALSE_STATEMENT, tier) for tier in TIERS[1:3]),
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

    @property
    def concept(self) -> str:
        """Equal for the mentions of one term."""
        return self.key.casefold()

    @property
    def defines(self) -> bool:
        """Whether the sentence is a definition of the phrase."""
        return False

    @property
    def is_taught(self) -> bool:
        """False for a remark about a person, or about something that the text never explains."""
        return True


D = TypeVar("D", bound=Draft)


class BatchBuilder(Generic[D]):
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
        self.questions: list[Question] = []
        self._rejections: list[Rejection] = []
        self._tried: set[str] = set()
        self.tier = TIERS[0]

    def fill(self, attempt: Callable[[Kind, int], bool], allowed: Sequence[QualityTier] = TIERS) -> Drafts:
        """Meets the request from the highest tier down. `attempt` tries so many drafts, if any is left."""
        request, questions, spent = self.request, self.questions, set()

        def work(kind: Kind, tiers: Sequence[QualityTier], goal: int) -> None:
            for tier in filter(allowed.__contains__, tiers) if kind in self.language.kinds else ():
                self.tier = tier
                # Only as many drafts as are missing are verified, so work follows the number asked for.
                while (missing := goal - len(questions)) > 0 and attempt(kind, min(missing, _ROUND)):
                    stop_if_cancelled()

        high = [tier for tier in TIERS if tier.strict]
        for kind in filter(request.counts.get, GENERATED_KINDS):
            goal = len(questions) + request.counts[kind]
            work(kind, high, goal)
            if all(question.kind is not kind for question in (*request.held, *questions)):
                work(kind, TIERS, len(questions) + 1)  # at least one of each kind, if it can be had
            for other, tier in _SUBSTITUTES:
                if other in request.substitutes:
                    work(other, [tier], goal)
            work(kind, TIERS, goal)
            if len(questions) < goal:
                spent.add(kind)
        return Drafts(questions, False, self._rejections, frozenset(self._tried), frozenset(spent))

    def random(self, slot: D) -> random.Random:
        return random.Random(f"{self.request.seed}:{slot.id}")

    def take(self, kind: Kind, slots: Iterable[D], count: int, merit: Callable[[D], float]) -> list[D]:
        """The next drafts to try: good ones, on the topic, far from other questions. Each is taken once."""
        tried = self.request.tried | self._tried
        merits = {
            slot: merit(slot)
            * self.topics.relevance(slot.sentence)
            * (1 + self.random(slot).gauss(0, _SEED_NOISE))
            for slot in slots
            if f"{kind}:{self.tier.name}:{slot.id}" not in tried
            and slot.score >= self.tier.fact_score
            and not self.coverage.tested(slot.sentence)
        }
        pool = [slot for slot in merits if merits[slot] > 0]
        taken: list[D] = []
        while pool and len(taken) < count:
            pending = [slot.sentence for slot in taken]
            best = max(
                pool, key=lambda s: merits[s] * (0.6 + 0.4 * self.coverage.freshness(s.sentence, pending))
            )
            taken.append(best)
            pool = [
                slot for slot in pool if slot.sentence.text != best.sentence.text and slot.key != best.key
            ]
        self._tried.update(f"{kind}:{self.tier.name}:{slot.id}" for slot in taken)
        return taken

    def reject(self, kind: Kind, slot: D, *flags: Flag) -> None:
        self._rejections += [
            Rejection(kind=kind, stem=slot.clue, answer=slot.key, flag=flag) for flag in flags
        ]

    def supported(self, kind: Kind, slots: Sequence[D]) -> list[D]:
        flags = self.judge.unsupported([(slot.sentence.cited, slot.sentence.clean) for slot in slots])
        for slot, flag in zip(slots, flags, strict=True):
            if flag:
                self.reject(kind, slot, flag)
        return [slot for slot, flag in zip(slots, flags, strict=True) if not flag]

    def keep(self, slot: D, draft: Question, method: str, *models: str) -> None:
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
        earlier = [*self.request.held, *self.questions, *in_bank]
        if self.coverage.tested(slot.sentence) or any(
            are_repeats([(question, other) for other in earlier], self.models.embedder)
        ):
            self.reject(draft.kind, slot, Flag(rule="repeat", message="Another question already asks this."))
            return
        self.questions.append(question)
        self.coverage.add(question)

    def _spellings(self, slot: D) -> Iterable[str]:
        """The other forms in which a bank might hold the key."""
        return ()


def with_spares(failed: Sequence[Judged]) -> list[Question]:
    """The drafts whose only faults are distractors that their spares can replace, so mended."""
    mended = []
    for question, flags in failed:
        faulted = {flag.option for flag in flags}
        sound = [option for option in (*question.distractors, *question.spares) if option not in faulted]
        if faulted <= set(question.distractors) and len(sound) >= (count := len(question.distractors)):
            changes = {"distractors": tuple(sound[:count]), "spares": tuple(sound[count:])}
            mended.append(question.model_copy(update=changes))
    return mended
