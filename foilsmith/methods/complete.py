"""From a stem and its key to distractors: propose, judge, and ask once more where too few passed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from foilsmith.core.chat import NoReplyError, in_halves
from foilsmith.core.completion import Completion
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.gate.gate import Context, Gate
from foilsmith.methods.gate.solver import UNCHECKED
from foilsmith.methods.sources import Candidate, CandidateSource, Judged
from foilsmith.methods.text.passages import PassageFinder

SPARES = 2
_ATTEMPTS = 2


def complete(
    source: CandidateSource, gate: Gate, questions: Sequence[Judged], count: int, passages: PassageFinder
) -> list[Completion]:
    """Brings each question up to `count` distractors. Its flags name options that it must not get."""
    results = [Completion(question, (), tuple(flags)) for question, flags in questions]
    attempt = partial(_attempt, source, gate, count, passages)
    for _ in range(_ATTEMPTS):
        due = [at for at, each in enumerate(results) if len(each.question.distractors) < count]
        attempted = in_halves(attempt, [results[at] for at in due], _give_up)
        for at, result in zip(due, attempted, strict=True):
            results[at] = result
    return results


def _give_up(before: Completion, error: NoReplyError) -> Completion:
    return replace(before, flags=(*before.flags, Flag(rule=UNCHECKED, message=str(error))))


def _attempt(
    source: CandidateSource, gate: Gate, count: int, passages: PassageFinder, due: Sequence[Completion]
) -> list[Completion]:
    context = Context(passages.about([each.question for each in due]))
    lacking = count - min(len(each.question.distractors) for each in due)
    asked = [Judged(each.question, each.flags) for each in due]
    proposed = source.propose(context.documents, asked, lacking + SPARES)
    offers = list(map(_new, due, proposed))
    trials = [_with(each.question, list(offer)) for each, offer in zip(due, offers, strict=True)]
    results = []
    for before, offer, found in zip(due, offers, gate.judge(trials, context), strict=True):
        # The stem's own flaws are the user's business, but for a doubt about the key.
        flags = [flag for flag in found if flag.option in offer or flag.rule in (UNCHECKED, "suspect-key")]
        faulted = set(offer) if any(flag.rule == UNCHECKED for flag in flags) else {f.option for f in flags}
        question, sound = before.question, [text for text in offer if text not in faulted]
        room = count - len(question.distractors)
        if sound:
            notes = {text: offer[text].mistake for text in sound[:room] if offer[text].mistake}
            question = _with(question, sound[:room]).model_copy(
                update={
                    "spares": (*question.spares, *sound[room:]),
                    "option_feedback": question.option_feedback | notes,
                    "provenance": question.provenance or source.provenance,
                }
            )
        all_flags = tuple(dict.fromkeys((*before.flags, *flags)))
        results.append(Completion(question, before.before_gate or tuple(offer), all_flags))
    return results


def _new(before: Completion, candidates: Sequence[Candidate]) -> dict[str, Candidate]:
    taken = {*before.question.options, *(flag.option for flag in before.flags)}
    return {each.text: each for each in candidates if each.text not in taken}


def _with(question: Question, added: Sequence[str]) -> Question:
    return question.model_copy(update={"distractors": (*question.distractors, *added)})
