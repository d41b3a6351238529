"""Which questions should not stand on one form."""

from enum import IntEnum
from functools import cached_property

from foilsmith.core.generation import Request
from foilsmith.core.markup import to_plain
from foilsmith.core.options import is_catch_all, numeric_values
from foilsmith.core.questions import Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods.gate.gate import Context
from foilsmith.methods.retrieval.questions import word_stems


class Overlap(IntEnum):
    NONE = 0
    HINT = 1  # they share their key or their evidence, or one's stem mentions the other's key
    GIVEAWAY = 2  # they ask the same, or one's stem states the other's answer


class Profile:
    """A question's words, found once. They rule out most pairs before the slower check."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.said = word_stems(question.stem)
        self.key = word_stems(question.answer)
        self.answer = answer_key(question.answer)
        self.evidence = question.evidence and question.evidence.text

    @cached_property
    def has_telling_key(self) -> bool:
        """Unrelated questions often share a key such as "True", "4" or "None of the above"."""
        key = to_plain(self.question.answer, self.question.marked)
        return len(self.question.distractors) > 1 and not is_catch_all(key) and not numeric_values([key])

    def is_named_in(self, other: "Profile") -> bool:
        return bool(self.key) and self.key <= other.said

    def overlap(self, other: "Profile") -> Overlap:
        same_key = self.answer == other.answer
        same_evidence = bool(self.evidence) and self.evidence == other.evidence
        named = [one for one, two in ((self, other), (other, self)) if one.is_named_in(two)]
        if not (same_key or same_evidence or named or self.said == other.said):
            return Overlap.NONE
        from foilsmith.methods.gate.repeats import check_overlap  # slow to import

        if any(check_overlap([self.question], Context(request=Request({}), earlier=[other.question]))):
            return Overlap.GIVEAWAY
        hints = same_evidence or any(one.has_telling_key for one in ([self] if same_key else named))
        return Overlap.HINT if hints else Overlap.NONE
