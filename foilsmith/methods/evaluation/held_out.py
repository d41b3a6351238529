"""Scores a trained generator alone, so that two versions can be compared."""

from collections.abc import Callable, Sequence
from statistics import fmean

from foilsmith.core.batching import batches
from foilsmith.core.distractors import Proposer
from foilsmith.core.estimates import Estimate
from foilsmith.core.questions import Question
from foilsmith.methods.evaluation.matches import item_scores, summarise
from foilsmith.methods.evaluation.resemblance import aligned, chrf
from foilsmith.methods.sources.seq2seq.source import BEAMS
from foilsmith.methods.sources.seq2seq.templates import READING, TEMPLATES, teachable
from foilsmith.methods.text.english.forms import identity

_ROUND = 50


def score_generator(
    proposer: Proposer, template: str, questions: Sequence[Question], checkpoint: Callable[[], None]
) -> dict[str, Estimate]:
    items = []
    for some in batches(questions, _ROUND):
        checkpoint()
        cues, golds = list(map(TEMPLATES[template], some)), list(map(teachable, some))
        written = proposer.write_sets(cues, 1) if template == READING else proposer.propose(cues, BEAMS)
        results = zip(some, golds, written, proposer.likelihoods(cues, golds), strict=True)
        for question, gold, proposed, likelihoods in results:
            others = [option for option in proposed if identity(option) != identity(question.answer)]
            scores = item_scores(question.answer, others, gold, paper=False)
            shown = {name: scores[name] for name in ("p_at_1", "f1_at_3")}
            if template == READING:  # a sentence never matches whole
                shown = {"chrf": chrf(aligned(others, gold))}
            items.append(shown | {"likelihood": fmean(likelihoods)})
    return summarise(items)
