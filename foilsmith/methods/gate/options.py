"""The small model's check: it is shown one option at a time, and says whether that is correct."""

from collections.abc import Callable, Sequence

from foilsmith.core.instruct import InstructModel
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.gate.form import check_values
from foilsmith.methods.gate.gate import SECOND_KEY, Context, Gate, one_by_one
from foilsmith.methods.prompts.local import is_correct
from foilsmith.methods.retrieval.questions import word_stems

# Log-odds that an option is correct.
SURE_KEY = 2.0
SURELY_WRONG = -0.5
_LONGEST_PASSAGE = 3000  # characters


# Puts an option in the words that the judge is shown.
Wording = Callable[[Question, str], str]


def _as_it_is(question: Question, option: str) -> str:
    return option


def option_gate(model: InstructModel, wording: Wording = _as_it_is) -> Gate:
    return Gate([one_by_one(check_values), OptionJudge(model, wording)])


class OptionJudge:
    def __init__(self, model: InstructModel, wording: Wording = _as_it_is) -> None:
        self._model, self._wording = model, wording

    def odds(self, questions: Sequence[Question], context: Context) -> list[dict[str, float]]:
        """For each question, the log-odds that each option is correct."""
        asked = [
            is_correct(passage, question.stem, self._wording(question, option))
            for question in questions
            for passage in [_passage(question, context)[:_LONGEST_PASSAGE]]
            for option in question.options
        ]
        found = iter(self._model.agree(asked))
        return [{option: next(found) for option in question.options} for question in questions]

    def __call__(self, questions: Sequence[Question], context: Context) -> list[list[Flag]]:
        """It judges distractors only. A small model may doubt its own key, but not a teacher's."""
        return [
            [
                Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right.")
                for option in question.distractors
                if odds[option] > SURELY_WRONG
            ]
            for question, odds in zip(questions, self.odds(questions, context), strict=True)
        ]


def _passage(question: Question, context: Context) -> str:
    """Its own, or else the source's paragraph that is nearest in wording."""
    if own := question.passage or (question.evidence and question.evidence.text):
        return own
    wanted = word_stems(f"{question.stem} {question.answer}")
    texts = (block.text for document in context.documents for block in document.blocks)
    return max(texts, key=lambda text: len(wanted & word_stems(text)), default="")
