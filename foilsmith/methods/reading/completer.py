"""Completes questions about a passage: candidates from the passage and from models, then the gate."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from foilsmith.core.completion import Completion, Method
from foilsmith.core.distractors import Proposer
from foilsmith.core.languages import Language, find_language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Provenance, Question
from foilsmith.methods.reading import writing
from foilsmith.methods.reading.candidates import Candidate, Item, from_passage
from foilsmith.methods.reading.gate import Case, distinct, hear
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.reading_kinds import is_reading

METHODS = ("ranked", "rules", "sequence", "beam", "cluster")
MAX_PASSAGE = 200_000  # characters
_UNFIT = Flag(rule="passage", message=f"Its passage has no words, or over {MAX_PASSAGE:,} characters.")
_ROUND = 20
_CANDIDATES = 300
_REPORTED = 5
_SET_BEAMS = 4
_UNNATURAL = 11.0  # nats by which an edit may make a sentence less likely; being false costs a few


@dataclass(frozen=True)
class Writers:
    models: Models
    proposer: Proposer | None = None  # trained on the reading template, or untuned


def can_read(question: Question) -> bool:
    return is_reading(question) and find_language(question_language(question)) is not None


def _candidates(items: Sequence[Item], writers: Writers, method: Method) -> list[list[Candidate]]:
    proposer = writers.proposer
    if method == "sequence" and proposer:
        sets = writing.by_sets(items, proposer, _SET_BEAMS)
        return [[Candidate(each.text, rank) for rank, each in enumerate(own)] for own in sets]
    if method in ("beam", "cluster") and proposer:
        return writing.by_beams(items, proposer)
    found = [list(from_passage(item)) for item in items]
    if method == "ranked" and proposer:
        beams, sets = writing.by_beams(items, proposer), writing.by_sets(items, proposer, 1)
        rows = zip(items, found, beams, sets, strict=True)
        found = [writing.with_model(item, own, one + other) for item, own, one, other in rows]
    return found


def _reads_badly(models: Models, language: Language) -> Callable[[Candidate], bool]:
    """A rule cannot know every idiom. Only English has a causal model to ask."""

    def judge(candidate: Candidate) -> bool:
        if not (language.is_english and candidate.change and candidate.source):
            return False
        before, after = models.continuer.score([candidate.source.text, candidate.text])
        return before.total - after.total > _UNNATURAL

    return judge


def complete(
    questions: Sequence[Question],
    count: int,
    writers: Writers,
    method: Method,
    provenance: Provenance,
    checkpoint: Callable[[], None],
) -> list[Completion]:
    """Every question must be one that `can_read` accepts."""
    results = [Completion(question, (), (_UNFIT,)) for question in questions]
    fit = [
        index
        for index, question in enumerate(questions)
        if len(question.passage or "") <= MAX_PASSAGE and Item.of(question).passage.sentences
    ]
    for start in range(0, len(fit), _ROUND):
        checkpoint()
        indices = fit[start : start + _ROUND]
        items = [Item.of(questions[index]) for index in indices]
        cases, by_language = [], defaultdict(list)
        for item, candidates in zip(items, _candidates(items, writers, method), strict=True):
            candidates = sorted(candidates, key=lambda each: each.cost)[:_CANDIDATES]
            for each in candidates:
                each.text = item.dressed(each.text)
            cases.append(Case(item, candidates, count - len(item.question.distractors)))
            by_language[item.passage.entry].append(cases[-1])
        ungated = [distinct(case, _REPORTED) for case in cases]
        for language, own in by_language.items():
            models = writers.models.of(language)
            hear(own, models.entailer, _reads_badly(models, language), checkpoint)
        for index, case, before in zip(indices, cases, ungated, strict=True):
            question, new = case.item.question, [each.text for each in case.passed]
            if new:
                changes = {"distractors": (*question.distractors, *new), "provenance": provenance}
                question = question.model_copy(update=changes)
            results[index] = Completion(question, before, tuple(case.flags))
    return results
