"""Scores a trained generator alone, so that two versions can be compared."""

from collections.abc import Callable, Sequence
from statistics import fmean

from foilsmith.core.distractors import Proposer
from foilsmith.core.estimates import Estimate
from foilsmith.core.questions import Question
from foilsmith.methods.completion.forms import identity
from foilsmith.methods.completion.metrics import item_scores, summarise
from foilsmith.methods.completion.pools import BEAMS
from foilsmith.methods.completion.templates import examples

_ROUND = 50


def score_generator(
    proposer: Proposer, template: str, questions: Sequence[Question], checkpoint: Callable[[], None]
) -> dict[str, Estimate]:
    items = []
    for start in range(0, len(questions), _ROUND):
        checkpoint()
        some = questions[start : start + _ROUND]
        cues, golds = zip(*examples(some, template), strict=True)
        results = zip(
            some, golds, proposer.propose(cues, BEAMS), proposer.likelihoods(cues, golds), strict=True
        )
        for question, gold, proposed, likelihoods in results:
            others = [option for option in proposed if identity(option) != identity(question.answer)]
            scores = item_scores(question.answer, others, gold, paper=False)
            items.append(
                {"p_at_1": scores["p_at_1"], "f1_at_3": scores["f1_at_3"], "likelihood": fmean(likelihoods)}
            )
    return summarise(items)
