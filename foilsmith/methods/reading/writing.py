"""Candidates that a model writes, and a trained model's opinion of every candidate."""

import re
from collections.abc import Iterator, Sequence

from foilsmith.core.distractors import Cue, Proposer
from foilsmith.core.questions import STATEMENT_KINDS, Kind
from foilsmith.methods.reading.candidates import Candidate, Item, falsehoods, statements
from foilsmith.methods.reading.claims import Statement
from foilsmith.methods.reading.cues import cue_about, reading_cue

BEAMS = 4
_VIEWS = 4
_VIEW_SENTENCES = 3
_WEIGHED = 16  # candidates from the passage, since the model reads every one
_OPINION = 0.5  # the cost of one nat a word
_LIST_MARK = re.compile(r"^(?:[-–—•*]|\(?(?:\d|[A-Da-dА-Га-г])[.)])\s+")
_QUOTED = re.compile(r"[\"«“]([^\"«»“”]*)[\"»”]([.,]?)")


def parsed(option: str) -> str:
    """Without the label and the quotation marks of a list."""
    text = _LIST_MARK.sub("", " ".join(option.split()))
    return quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text


def written(item: Item, options: Sequence[str], step: float = 0.05) -> Iterator[Candidate]:
    for rank, option in enumerate(map(parsed, options)):
        if re.search(r"\w", option):
            yield Candidate(option, step * rank + item.misfit(option))


def _views(item: Item) -> list[Cue]:
    """Beams of one cue differ by a word, and a window may not hold the passage. So each shows a part."""
    if item.kind not in STATEMENT_KINDS:
        return [reading_cue(item.question)]
    passage, taken = item.passage, item.key_places()
    central = sorted(range(len(passage.sentences)), key=lambda at: -passage.centrality(passage.sentences[at]))
    places = [claim.place for claim, _ in statements(item)] + central
    cues, shown = [], set(taken)
    for place in places:
        if place not in shown and len(cues) < _VIEWS:
            near = [at for at in (place, place + 1, place - 1) if 0 <= at < len(passage.sentences)]
            near = [at for at in near if at not in taken][:_VIEW_SENTENCES]
            cues.append(cue_about(item.question, near))
            shown.update(near)
    return cues or [reading_cue(item.question)]


def by_beams(items: Sequence[Item], proposer: Proposer) -> list[list[Candidate]]:
    views = [_views(item) for item in items]
    proposed = iter(proposer.propose([cue for each in views for cue in each], BEAMS))
    return [
        [candidate for _ in cues for candidate in written(item, next(proposed))]
        for item, cues in zip(items, views, strict=True)
    ]


def by_sets(items: Sequence[Item], proposer: Proposer, beams: int) -> list[list[Candidate]]:
    sets = proposer.write_sets([reading_cue(item.question) for item in items], beams)
    return [list(written(item, options)) for item, options in zip(items, sets, strict=True)]


def altered(item: Item, candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Asked for a falsehood, a small model often restates the passage. That can still be made false."""
    if item.kind is Kind.TRUE_STATEMENT:
        for each in candidates:
            place = item.passage.nearest(each.text, 1)[0]
            source = Statement(each.text, place, item.passage.sentences[place])
            yield from falsehoods(item, [(source, each.cost + 1.5 * (place in item.key_places()))])


def weigh(items: Sequence[Item], candidates: Sequence[list[Candidate]], proposer: Proposer) -> None:
    """Adds the model's surprise at each candidate, given the sentences that it is about."""
    every = [(item, each) for item, own in zip(items, candidates, strict=True) for each in own]
    cues = [reading_cue(item.question, [each.text]) for item, each in every]
    scores = proposer.likelihoods(cues, [[each.text] for _, each in every])
    for (_, candidate), (score,) in zip(every, scores, strict=True):
        candidate.cost -= _OPINION * score / len(candidate.text.split())
