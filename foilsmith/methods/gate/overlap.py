"""Whether two answers overlap in meaning, by the entailment model's own knowledge and with no source."""

from collections.abc import Callable, Sequence

from foilsmith.core.protocols import Verdict
from foilsmith.core.questions import Flag
from foilsmith.methods.gate.second_key import FOR_EXISTING, SECOND_KEY

_UNVOUCHED = 0.7


def overlaps(
    trials: Sequence[tuple[str, str, bool]], judge: Callable[[Sequence[tuple[str, str]]], list[Verdict]]
) -> list[Flag | None]:
    """Finds synonyms, and broader and narrower terms. Within a stem, the model misses many more.

    A trial is (key, option, vouched). An option that a text or a reviewer has set beside the key is vouched
    for, and gets the benefit of the doubt.
    """
    said = [(f"The answer is {key}.", f"The answer is {option}.") for key, option, _ in trials]
    verdicts = judge([pair for each in said for pair in (each, each[::-1])])
    return [
        Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right: it overlaps the key.")
        if max(one.entailment, other.entailment) >= (FOR_EXISTING.supported if vouched else _UNVOUCHED)
        else None
        for (_, option, vouched), one, other in zip(trials, verdicts[::2], verdicts[1::2], strict=True)
    ]
