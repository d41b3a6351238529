"""Builds one batch: which facts to try, and which drafts to keep."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, TypeVar

from foilsmith.core.cancellation import stop_if_cancelled
from foilsmith.core.generation import Request
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import BLANK, GENERATED_KINDS, Flag, Kind, Provenance, Question, Rejection
from foilsmith.core.repeats import answer_key
from foilsmith.methods.gate.entailment import FOR_NEW, SecondKeyJudge
from foilsmith.methods.gate.repeats import are_repeats
from foilsmith.methods.model_cache import cached_models
from foilsmith.methods.sources import Drafts, Judged
from foilsmith.methods.sources.drafting.coverage import Coverage
from foilsmith.methods.sources.drafting.topics import Topics
from foilsmith.methods.text.index import TextIndex
from foilsmith.methods.text.sentences import Sentence

_SEED_NOISE = 0.08  # enough for another seed to give another quiz, too little to lift a weak draft

# What replaces a kind that has run out, in order. A question on a term is more often sound than statements.
_SUBSTITUTES = (Kind.QUESTION, Kind.CLOZE, Kind.FALSE_STATEMENT)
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

    def say(self, option: str) -> str:
        """The sentence with the option in the key's place."""
        return self.around(option)

    @property
    def concept(self) -> str:
        """Equal for the mentions of one term."""
        return self.key.casefold()

    @property
    def spellings(self) -> Iterable[str]:
        """The other forms in which a bank might hold the key."""
        return ()


D = TypeVar("D", bound=Draft)


class BatchBuilder:
    def __init__(
        self,
        index: TextIndex[Sentence],
        language: Language,
        models: Models,
        request: Request,
        definitions: Iterable[Sequence[Sentence]] = (),
    ) -> None:
        """Each of `definitions` is the sentences that define one term."""
        self.index, self.language, self.request = index, language, request
        self.models = cached_models(models)
        self.judge = SecondKeyJudge(index, self.models, FOR_NEW)
        self.coverage = Coverage(index, request.held, language.wording.correction, definitions)
        self.topics = Topics(request.topics, index, self.models.embedder)
        self.questions: list[Question] = []
        self._rejections: list[Rejection] = []
        self._tried: set[str] = set()

    def fill(self, attempt: Callable[[Kind, int], bool]) -> Drafts:
        """Meets the request as far as the text allows. `attempt` tries so many drafts, if any is left."""
        request, questions, spent = self.request, self.questions, set()
        for wanted in filter(request.counts.get, GENERATED_KINDS):
            goal = len(questions) + request.counts[wanted]
            kinds = [wanted, *(kind for kind in _SUBSTITUTES if kind in request.substitutes)]
            for kind in filter(self.language.kinds.__contains__, kinds):
                # Only as many drafts as are missing are verified, so work follows the number asked for.
                while (missing := goal - len(questions)) > 0 and attempt(kind, min(missing, _ROUND)):
                    stop_if_cancelled()
            if len(questions) < goal:
                spent.add(wanted)
        return Drafts(questions, False, self._rejections, frozenset(self._tried), frozenset(spent))

    def take(self, kind: Kind, slots: Iterable[D], count: int, merit: Callable[[D], float]) -> list[D]:
        """The next drafts to try: good ones, on the topic, far from other questions. Each is taken once."""
        tried = self.request.tried | self._tried
        merits = {
            slot: merit(slot)
            * self.topics.relevance(slot.sentence)
            * (1 + random.Random(f"{self.request.seed}:{slot.id}").gauss(0, _SEED_NOISE))
            for slot in slots
            if f"{kind}:{slot.id}" not in tried and not self.coverage.tested(slot.sentence)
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
        self._tried.update(f"{kind}:{slot.id}" for slot in taken)
        return taken

    def reject(self, kind: Kind, slot: Draft, *flags: Flag) -> None:
        self._rejections += [
            Rejection(kind=kind, stem=slot.clue, answer=slot.key, flag=flag) for flag in flags
        ]

    def supported(self, kind: Kind, slots: Sequence[D]) -> list[D]:
        flags = self.judge.unsupported([(slot.sentence.cited, slot.sentence.clean) for slot in slots])
        for slot, flag in zip(slots, flags, strict=True):
            if flag:
                self.reject(kind, slot, flag)
        return [slot for slot, flag in zip(slots, flags, strict=True) if not flag]

    def keep(self, slot: Draft, draft: Question, method: str, *models: str) -> None:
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
        in_bank = self.request.with_answer_keys(sorted(map(answer_key, {question.answer, *slot.spellings})))
        earlier = [*self.request.held, *self.questions, *in_bank]
        if self.coverage.tested(slot.sentence) or any(
            are_repeats([(question, other) for other in earlier], self.models.embedder)
        ):
            self.reject(draft.kind, slot, Flag(rule="repeat", message="Another question already asks this."))
            return
        self.questions.append(question)
        self.coverage.add(question)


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
