"""The gate's judgement of questions that someone else wrote."""

from collections.abc import Sequence

from foilsmith.core.questions import Flag, Question
from foilsmith.methods.gate.gate import Context, Gate
from foilsmith.methods.retrieval.passages import PassageFinder


def check(
    gate: Gate, questions: Sequence[Question], passages: PassageFinder | None = None
) -> list[list[Flag]]:
    """`passages` is for a gate whose checker cannot search the course material by itself."""
    return gate.judge(questions, Context(passages.about(questions) if passages else ()))
