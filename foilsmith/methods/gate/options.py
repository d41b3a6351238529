"""The small model's check: it is shown the key and one distractor, and judges whether that is right too."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from foilsmith.core.instruct import Dialogue, InstructModel
from foilsmith.core.protocols import Entailer
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.gate.form import check_values
from foilsmith.methods.gate.gate import SECOND_KEY, Context, Gate, one_by_one
from foilsmith.methods.probes import Probe, read_probe
from foilsmith.methods.prompts.local import is_accepted, is_long
from foilsmith.methods.retrieval.questions import word_stems

SURELY_WRONG = -1.5  # log-odds that an option is right
_SAME = 0.8  # entailment
_LONGEST_PASSAGE = 3000  # characters


def option_gate(model: InstructModel, entailer: Entailer) -> Gate:
    return Gate(
        [one_by_one(check_values), partial(_check_second_keys, model), partial(_check_paraphrases, entailer)]
    )


def _check_second_keys(
    model: InstructModel, questions: Sequence[Question], context: Context
) -> list[list[Flag]]:
    """It judges distractors only. A small model may doubt its own key, but not a teacher's."""
    asked = [each for question in questions for each in comparisons(question, context)]
    odds = iter(read_probe(Probe.RIGHT, model, asked))
    return [
        [
            Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right.")
            for option in question.distractors
            if next(odds) > SURELY_WRONG
        ]
        for question in questions
    ]


def _check_paraphrases(
    entailer: Entailer, questions: Sequence[Question], context: Context
) -> list[list[Flag]]:
    """Two long options that say the same cancel out, since only one can be right."""
    pairs = [list(combinations(each.distractors, 2)) if is_long(each.answer) else [] for each in questions]
    asked = [order for own in pairs for pair in own for order in (pair, pair[::-1])]
    same = {pair for pair, each in zip(asked, entailer.judge(asked), strict=True) if each.entailment > _SAME}
    return [
        [
            Flag(rule="repeated-option", option=second, message=f"“{second}” overlaps “{first}”.")
            for first, second in own
            if {(first, second), (second, first)} & same
        ]
        for own in pairs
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
