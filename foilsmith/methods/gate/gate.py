"""The gate: an ordered list of checks, the cheap ones first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from foilsmith.core.documents import Document
from foilsmith.core.generation import Request
from foilsmith.core.questions import Flag, Question


@dataclass(frozen=True)
class Context:
    documents: Sequence[Document] = ()  # the source, or the passages of it that bear on the questions
    # Both are for drafts only. A user's own questions need meet no request, and may overlap.
    request: Request | None = None
    earlier: Sequence[Question] = ()


Check = Callable[[Sequence[Question], Context], list[list[Flag]]]


def one_by_one(rule: Callable[[Question, Context], list[Flag]]) -> Check:
    return lambda questions, context: [rule(question, context) for question in questions]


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
        return flags
