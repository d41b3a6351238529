"""Candidates that a model writes."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from foilsmith.core.distractors import Cue, Proposer
from foilsmith.core.questions import STATEMENT_KINDS, Kind
from foilsmith.methods.reading.candidates import (
    KEY_SENTENCE_COST,
    OFF_CENTRE_COST,
    Candidate,
    Item,
    falsehoods,
    statements,
)
from foilsmith.methods.reading.claims import Statement
from foilsmith.methods.reading.gate import ill_formed
from foilsmith.methods.sources.seq2seq.cues import cue_about, reading_cue

BEAMS = 4
_VIEWS = 4
_VIEW_SENTENCES = 3
_RESTATED = 0.6  # the share of a written option's wording that one sentence has
_PIECE = 4  # letters
_CONSENSUS = 5.0  # chosen on RACE's validation set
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
    passage, taken = item.passage, item.key_places
    central = sorted(range(len(passage.sentences)), key=lambda at: -passage.centrality(passage.sentences[at]))
    places = [claim.place for claim, _ in statements(item)] + central
    cues: list[Cue] = []
    shown = set(taken)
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


def _altered(item: Item, candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Asked for a falsehood, a small model often restates the passage. That can still be made false."""
    for each in candidates:
        place, share = item.passage.best(each.text)
        if share >= _RESTATED and not item.echoes_key(each.text) and not ill_formed(item, each.text):
            source = Statement(each.text, place, item.passage.sentences[place], restated=True)
            cost = each.cost + KEY_SENTENCE_COST * (place in item.key_places)
            yield from falsehoods(item, [(source, cost)])


def _pieces(text: str) -> set[str]:
    letters = "".join(filter(str.isalnum, text.casefold()))
    return {letters[start : start + _PIECE] for start in range(max(1, len(letters) - _PIECE + 1))}


def with_model(item: Item, own: Sequence[Candidate], proposed: Sequence[Candidate]) -> list[Candidate]:
    """The passage's candidates and the model's together.

    One beam proves little. What the model keeps saying, from whichever part of the passage, shows what an
    examiner would ask about, so every candidate gains by resembling that.
    """
    opinions = [_pieces(each.text) for each in proposed]
    distinct = list({each.text: each for each in reversed(proposed)}.values())
    for each in distinct:
        each.cost += OFF_CENTRE_COST * (1 - item.passage.centrality(each.text))
    every = [*own, *distinct, *(_altered(item, distinct) if item.kind is Kind.TRUE_STATEMENT else ())]
    for each in every if opinions else ():
        # Before its change, or a denial would win by keeping every word.
        pieces = _pieces(each.source.text if each.source else each.text)
        each.cost -= _CONSENSUS * fmean(len(pieces & other) / len(other) for other in opinions)
    return every
