"""Takes a question's ranked candidates through the gate, with or without a source."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.completion import stems
from foilsmith.methods.completion.forms import bare
from foilsmith.methods.completion.pools import Pool
from foilsmith.methods.english.answering import as_statement
from foilsmith.methods.english.words import indefinite_article
from foilsmith.methods.gate.overlap import overlaps
from foilsmith.methods.gate.second_key import FOR_NEW, SECOND_KEY, SecondKeyJudge, Trial
from foilsmith.methods.gate.wording import misfit
from foilsmith.methods.source import Source, locate

_OUTSIDE_CLASS = 0.5  # contradiction
_SUPPORTED = 0.8
_PREMISES = 2
_MAX_TRIALS = 10
_ABOUT_OPTIONS = re.compile(
    r"\b(?:of (?:the )?(?:above|these|them|those)|the above)\b|^(?:none|all|both|neither)$"
    r"|^(?:both |neither )?[a-e](?:,| and| or| nor) [a-e]\b",
    re.IGNORECASE,
)
_ARTICLE_BEFORE_BLANK = re.compile(r"\b(an?) +_{2,}", re.IGNORECASE)


@dataclass(eq=False)
class Screening:
    pool: Pool
    candidates: list[str]
    wanted: int
    passed: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    trials: int = 0


def _by_wording(screening: Screening, option: str, chosen: Sequence[str]) -> Flag | None:
    question, poll = screening.pool.question, screening.pool.poll
    key, others = bare(question.answer), [bare(each) for each in (*question.distractors, *chosen)]
    if _ABOUT_OPTIONS.search(option):
        return Flag(rule="form", option=option, message=f"“{option}” speaks of the other options.")
    choices = stems.fixed_choices(question)
    if choices and not locate(option, choices):
        return Flag(rule="form", option=option, message=f"“{option}” is not among the question's choices.")
    if flag := misfit("" if choices else question.stem, key, bare(option), others):
        return flag.model_copy(update={"option": option})
    article = _ARTICLE_BEFORE_BLANK.search(question.stem)
    if article and article[1].lower() == indefinite_article(key) != indefinite_article(option):
        return Flag(rule="form", option=option, message=f"“{option}” cannot follow “{article[1]}”.")
    if poll and poll.number(option) in poll.same_answers:
        message = f"“{option}” may also be right: the bank has it as the answer to such a question."
        return Flag(rule=SECOND_KEY, option=option, message=message)
    return None


class Screen:
    def __init__(self, models: Models) -> None:
        self._models = models
        self._no_source = Source([], models.embedder)

    def run(self, screenings: Sequence[Screening]) -> None:
        """Tries no more candidates than are still wanted, in rounds that share the model's batches."""
        while waiting := [(each, option) for each in screenings for option in self._next(each)]:
            for step in (self._against_key, self._against_class, self._against_sources):
                flags = step(waiting)
                for (screening, _), flag in zip(waiting, flags, strict=True):
                    screening.flags += [flag] if flag else []
                waiting = [trial for trial, flag in zip(waiting, flags, strict=True) if not flag]
            for screening, option in waiting:
                screening.passed.append(option)

    @staticmethod
    def _next(screening: Screening) -> list[str]:
        chosen: list[str] = []
        while (
            screening.candidates
            and screening.trials < _MAX_TRIALS + screening.wanted
            and len(screening.passed + chosen) < screening.wanted
        ):
            option = screening.candidates.pop(0)
            if flag := _by_wording(screening, option, screening.passed + chosen):
                screening.flags.append(flag)
            else:
                screening.trials += 1
                chosen.append(option)
        return chosen

    def _against_key(self, trials: Sequence[tuple[Screening, str]]) -> list[Flag | None]:
        pairs = [
            (
                bare(each.pool.question.answer),
                bare(option),
                bool(each.pool.poll and each.pool.poll.has_paired(option)),
            )
            for each, option in trials
        ]
        flags = overlaps(pairs, self._models.entailer.judge)
        return [
            flag and flag.model_copy(update={"option": option})
            for flag, (_, option) in zip(flags, trials, strict=True)
        ]

    def _against_class(self, trials: Sequence[tuple[Screening, str]]) -> list[Flag | None]:
        """Where the stem names a class, the model's own knowledge must put the option outside it."""
        kinds = [
            None if stems.affirmed(each.pool.question) else stems.class_asked_for(each.pool.question)
            for each, _ in trials
        ]
        pairs = [
            (f"It is {option}.", f"It is {kind}.")
            for (_, option), kind in zip(trials, kinds, strict=True)
            if kind
        ]
        verdicts = iter(self._models.entailer.judge(pairs))
        return [
            Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right: it may be {kind}.")
            if kind and next(verdicts).contradiction < _OUTSIDE_CLASS
            else None
            for (_, option), kind in zip(trials, kinds, strict=True)
        ]

    def _against_sources(self, trials: Sequence[tuple[Screening, str]]) -> list[Flag | None]:
        flags: list[Flag | None] = [None] * len(trials)
        cases: dict[Source, list[tuple[int, Trial]]] = {}
        for index, (screening, option) in enumerate(trials):
            question = screening.pool.question
            sources = [text.source for text in screening.pool.texts]
            if affirmed := stems.affirmed(question):
                flags[index] = self._unless_supported(affirmed, option, sources)
                sources = []
            for source in sources or [self._no_source]:
                trial = Trial(question.answer, option, partial(as_statement, question))
                cases.setdefault(source, []).append((index, trial))
        for source, numbered in cases.items():
            judge = SecondKeyJudge(source, self._models.embedder, self._models.entailer, FOR_NEW)
            for (index, _), flag in zip(numbered, judge.judge([trial for _, trial in numbered]), strict=True):
                flags[index] = flags[index] or flag
        return flags

    def _unless_supported(self, affirmed: Question, option: str, sources: Sequence[Source]) -> Flag | None:
        claim = as_statement(affirmed, option)
        vector = self._models.embedder.embed([claim])[0]
        premises = [
            sentence.in_context
            for source in sources
            for sentence, _ in source.nearest(vector, _PREMISES, source.naming(option))
        ]
        verdicts = self._models.entailer.judge([(premise, claim) for premise in premises])
        if any(verdict.entailment >= _SUPPORTED for verdict in verdicts):
            return None
        message = f"The stem asks for the exception, and no source shows that “{option}” is not one too."
        return Flag(rule="unproven", option=option, message=message)
