"""How scores are named and written, for pages and the command line alike."""

import re

from foilsmith.core.rad import RadVerdict
from foilsmith.core.wording import counted

ENOUGH_QUESTIONS = 30  # with fewer, a share's 95% interval can be over 35 points wide

_AT_RANK = re.compile(r"(p|r|f1|ndcg)_at_(\d+)")
_LABELS = {
    "mrr": "MRR",
    "bleu": "BLEU",
    "chrf": "chrF",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "bertscore": "BERTScore",
    "paper_ndcg_at_3": "NDCG@3, the paper's",
    "distinct_f1_at_3": "F1@3, repeats once",
    "distinct_ndcg_at_3": "NDCG@3, repeats once",
    "likelihood": "Log-likelihood",
    "rad": "RAD",
    "unrelated_rad": "Unrelated RAD",
    "matching_rad": "Matcher's RAD",
    "matching_open_book": "Matcher's open book",
}
_NOT_FRACTIONS = ("likelihood",)
# A score whose name starts like this is another reading of the score without the prefix.
VARIANTS = {"ungated_": "Before the checks", "unseen_": "Without overlap", "floor_": "Shuffled references"}
VERDICT_LABELS = {
    RadVerdict.DISCRIMINATING: "Discriminating",
    RadVerdict.GUESSABLE: "Guessable",
    RadVerdict.NOT_ANSWERABLE: "Not answerable",
    RadVerdict.SUSPECT_KEY: "Suspect key",
}


def score_label(name: str) -> str:
    if ranked := _AT_RANK.fullmatch(name):
        return f"{ranked[1].upper()}@{ranked[2]}"
    return _LABELS.get(name, name.replace("_", " ").capitalize())


def too_few(questions: int) -> str | None:
    """A caution for scores of so many questions, if they need one."""
    if questions >= ENOUGH_QUESTIONS:
        return None
    return (
        f"These scores rest on {counted(questions, 'question')}, which is too few to conclude anything. "
        f"It takes {ENOUGH_QUESTIONS} to show a large difference, and hundreds to show a small one."
    )


def score_text(name: str, value: float) -> str:
    return f"{value:.3f}" if name in _NOT_FRACTIONS else f"{value:.2%}"
