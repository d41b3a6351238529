"""The gate: an ordered list of checks, the cheap ones first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from foilsmith.core.documents import Document
from foilsmith.core.generation import Candidate, Request
from foilsmith.core.questions import Flag, Question

SECOND_KEY = "second-key"
UNCHECKED = "unchecked"


class Offer(NamedTuple):
    """A candidate distractor, and the question that holds it for the time being."""

    question: Question
    candidate: Candidate


@dataclass(frozen=True)
class Context:
    documents: Sequence[Document] = ()  # the source, or the passages of it that bear on the questions
    # Both are for drafts only. A user's own questions need meet no request, and may overlap.
    request: Request | None = None
    earlier: Sequence[Question] = ()
    # For completing only: the distractors that are new, less those that an earlier check has flagged.
    offers: Sequence[Offer] | None = None


Check = Callable[[Sequence[Question], Context], list[list[Flag]]]


def one_by_one(rule: Callable[[Question, Context], list[Flag]]) -> Check:
    return lambda questions, context: [rule(question, context) for question in questions]


def of_offers(test: Callable[[Sequence[Offer]], Sequence[Flag | None]]) -> Check:
    """Makes a check from a test of candidate distractors."""

    def check(questions: Sequence[Question], context: Context) -> list[list[Flag]]:
        found = list(zip(context.offers, test(context.offers), strict=True)) if context.offers else []
        return [[flag for offer, flag in found if flag and offer.question is each] for each in questions]

    return check


@dataclass(frozen=True)
class Gate:
    checks: Sequence[Check]

    def judge(self, questions: Sequence[Question], context: Context) -> list[list[Flag]]:
        """A draft goes no further than its first fault. A user's own question gets every check."""
        flags: list[list[Flag]] = [[] for _ in questions]
        for check in self.checks:
            due = [at for at, own in enumerate(flags) if not (own and context.request)]
            found = check([questions[at] for at in due], context) if due else []
            for at, new in zip(due, found, strict=True):
                known = {(flag.rule, flag.option) for flag in flags[at]}
                flags[at] += [flag for flag in new if (flag.rule, flag.option) not in known]
            if context.offers:
                faulted = {(id(questions[at]), flag.option) for at in due for flag in flags[at]}
                left = [
                    each for each in context.offers if (id(each.question), each.candidate.text) not in faulted
                ]
                context = replace(context, offers=left)
        return flags
