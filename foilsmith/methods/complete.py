"""From a stem and its key to distractors: propose, judge, and ask again where too few passed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from foilsmith.core.chat import NoReplyError, in_halves
from foilsmith.core.completion import Completion
from foilsmith.core.generation import Candidate
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.gate.gate import UNCHECKED, Context, Gate, Offer
from foilsmith.methods.protocols import CandidateSource, Judged
from foilsmith.methods.retrieval.passages import PassageFinder

SPARES = 2


def complete(
    source: CandidateSource,
    gate: Gate,
    questions: Sequence[Judged],
    count: int,
    passages: PassageFinder | None = None,
    attempts: int = 2,
    spares: int = SPARES,
) -> list[Completion]:
    """Brings each question up to `count` distractors. Its flags name options that it must not get.

    Each of the `attempts` asks for `spares` more than are lacking. `passages` is for a source or a gate that
    cannot search the course material by itself.
    """
    results = [Completion(question, (), tuple(flags)) for question, flags in questions]
    attempt = partial(_attempt, source, gate, count, spares, passages)
    for _ in range(attempts):
        due = [at for at, each in enumerate(results) if len(each.question.distractors) < count]
        attempted = in_halves(attempt, [results[at] for at in due], _give_up)
        for at, result in zip(due, attempted, strict=True):
            results[at] = result
    return results


def _give_up(before: Completion, error: NoReplyError) -> Completion:
    return replace(before, flags=(*before.flags, Flag(rule=UNCHECKED, message=str(error))))


def _attempt(
    source: CandidateSource,
    gate: Gate,
    count: int,
    spares: int,
    passages: PassageFinder | None,
    due: Sequence[Completion],
) -> list[Completion]:
    documents = passages.about([each.question for each in due]) if passages else ()
    lacking = count - min(len(each.question.distractors) for each in due)
    asked = [Judged(each.question, each.flags) for each in due]
    proposed = source.propose(documents, asked, lacking + spares)
    offers = list(map(_new, due, proposed))
    posed = [_with(each.question, list(offer)) for each, offer in zip(due, offers, strict=True)]
    new = [
        Offer(question, each)
        for question, offer in zip(posed, offers, strict=True)
        for each in offer.values()
    ]
    context, results = Context(documents, offers=new), []
    for before, offer, found in zip(due, offers, gate.judge(posed, context), strict=True):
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
