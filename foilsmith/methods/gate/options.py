"""The small model's check: it is shown the key and one distractor, and judges whether that is right too."""

from collections.abc import Sequence

from foilsmith.core.instruct import Dialogue, InstructModel
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.gate.form import check_values
from foilsmith.methods.gate.gate import SECOND_KEY, Context, Gate, one_by_one
from foilsmith.methods.probes import Probe, read_probe
from foilsmith.methods.prompts.local import is_accepted
from foilsmith.methods.retrieval.questions import word_stems

SURELY_WRONG = -1.5  # log-odds that an option is right
_LONGEST_PASSAGE = 3000  # characters


def option_gate(model: InstructModel) -> Gate:
    return Gate([one_by_one(check_values), OptionJudge(model)])


class OptionJudge:
    def __init__(self, model: InstructModel) -> None:
        self._model = model

    def odds(self, probe: Probe, questions: Sequence[Question], context: Context) -> list[dict[str, float]]:
        """What the probe reads for each question's distractors."""
        asked = [each for question in questions for each in comparisons(question, context)]
        found = iter(read_probe(probe, self._model, asked))
        return [{option: next(found) for option in question.distractors} for question in questions]

    def __call__(self, questions: Sequence[Question], context: Context) -> list[list[Flag]]:
        """It judges distractors only. A small model may doubt its own key, but not a teacher's."""
        return [
            [
                Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right.")
                for option, odds in own.items()
                if odds > SURELY_WRONG
            ]
            for own in self.odds(Probe.RIGHT, questions, context)
        ]


def comparisons(question: Question, context: Context) -> list[Dialogue]:
    passage = _passage(question, context)[:_LONGEST_PASSAGE]
    return [is_accepted(passage, question.stem, option, question.answer) for option in question.distractors]


def _passage(question: Question, context: Context) -> str:
    """Its own, or else the source's paragraph that is nearest in wording."""
    if own := question.passage or (question.evidence and question.evidence.text):
        return own
    wanted = word_stems(f"{question.stem} {question.answer}")
    texts = (block.text for document in context.documents for block in document.blocks)
    return max(texts, key=lambda text: len(wanted & word_stems(text)), default="")
