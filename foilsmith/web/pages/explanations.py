"""What the scores and RAD's verdicts mean, in a teacher's words."""

from collections.abc import Iterable
from typing import Any

from foilsmith.core.rad import RadVerdict
from foilsmith.core.scores import too_few

_SCORES = {
    "rad": "The retrieval-based accuracy differential: open book less closed book. A high one means that the "
    "questions need the source. It also rises when they merely copy it.",
    "accuracy": "How often the model picks the key, given the question's own passage or evidence.",
    "closed_book": "How often the model picks the key with nothing to read.",
    "open_book": "How often the model picks the key after reading sentences found in the source.",
    "chance": "How often guessing would pick the key.",
    "unrelated_rad": "A control: the gain from sentences that are unrelated to the question. Expect about 0.",
    "matching_rad": "A control: the gain over guessing from picking the option whose words the source has. "
    "A high one means that the questions echo the source.",
    "p_at_1": "How often the first distractor offered is one that the question's author wrote.",
    "p_at_3": "The share of the first three distractors offered that the author wrote.",
    "r_at_1": "The share of the author's distractors that the first one offered finds.",
    "r_at_3": "The share of the author's distractors that the first three offered find.",
    "f1_at_3": "How far the first three distractors offered are the author's own: 100% is the same three, "
    "and 33% is one of them. Good distractors often match none.",
    "mrr": "How early the first match comes: 100% in first place, 50% in second, and so on to fifth.",
    "ndcg_at_3": "The matches among the first three, with earlier places counting for more.",
    "key_or_repeat": "How often the first three hold the key or a repeat. Lower is better.",
    "full_sets": "How many of the questions got three distractors.",
    "bleu": "Runs of words shared with the author's distractors.",
    "chrf": "Runs of letters shared with the author's distractors, for options that are sentences.",
    "meteor": "Words and stems shared with the author's distractors.",
    "rouge_l": "The longest sequence of words shared with the author's distractors.",
    "bertscore": "Likeness in meaning to the author's distractors, as a language model judges it.",
    "likelihood": "How likely the model finds the author's own distractors or, for an answerer, the key. "
    "Nearer 0 is better. It compares only versions with the same base.",
}
_VERDICTS = {
    RadVerdict.DISCRIMINATING: "Reading the source leads the model to the key, as it should a student.",
    RadVerdict.GUESSABLE: "The model picks the key without the source. Stronger distractors may help.",
    RadVerdict.NOT_ANSWERABLE: "The source does not lead the model to the key. The source may not cover the "
    "question, or the question may be beyond the model.",
    RadVerdict.SUSPECT_KEY: "After reading the source, the model finds the key very unlikely. Check it, but "
    "expect many false alarms.",
}


def score_meanings(names: Iterable[str]) -> dict[str, str]:
    wanted = set(names)
    return {name: meaning for name, meaning in _SCORES.items() if name in wanted}


GLOBALS: dict[str, Any] = {
    "VERDICT_MEANINGS": _VERDICTS,
    "score_meanings": score_meanings,
    "too_few": too_few,
}
