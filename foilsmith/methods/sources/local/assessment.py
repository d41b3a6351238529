"""The model judges a draft and its candidates. Three are chosen, and the ranker gets its features."""

import math
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from scipy.special import expit

from foilsmith.core.documents import count_words
from foilsmith.core.instruct import Dialogue, InstructModel
from foilsmith.core.questions import Question
from foilsmith.methods.complete import SPARES
from foilsmith.methods.gate.equivalence import contains_the_other
from foilsmith.methods.gate.form import DRAFT_OPTIONS, check_values
from foilsmith.methods.gate.gate import Context
from foilsmith.methods.gate.options import SURELY_WRONG, comparisons
from foilsmith.methods.probes import Probe, read_probe
from foilsmith.methods.prompts.local import is_accepted, is_fair
from foilsmith.methods.retrieval.questions import word_stems
from foilsmith.methods.sources import Features, Judged
from foilsmith.methods.sources.local.terms import Vocabulary, is_number, is_said
from foilsmith.methods.sources.local.writer import faulty

LEAST_FAIR = -0.5  # log-odds
SURE_KEY = 0.0  # the model's own log-odds that the key is right
_CAUTION = 0.5  # how much a candidate's odds of being right count against its odds of tempting
_KNOWN_WRONG = -2.0  # the model's own log-odds that a distractor is right, without the passage
_TELLING_ECHO = 0.2  # the share of its words that the key takes from the stem, beyond the distractors' share
_WANTED = DRAFT_OPTIONS - 1

Readings = dict[Probe, list[float]]  # one for a draft, or one for each of its candidates


class Assessment(NamedTuple):
    readings: Readings
    key_odds: float


def questions_about(draft: Question) -> dict[Probe, list[Dialogue]]:
    """What the model is asked, for each probe but that of the term."""
    assert draft.passage
    options = comparisons(draft, Context())
    return {
        Probe.KEY: [is_accepted(draft.passage, draft.stem, draft.answer)],
        Probe.FAIR: [is_fair(draft.stem, draft.answer)],
        Probe.RIGHT: options,
        Probe.TEMPTING: options,
    }


def assess(drafts: Sequence[Judged], model: InstructModel, vocabulary: Vocabulary) -> list[Judged]:
    """The stem alone is judged first, since that costs least."""
    results = list(drafts)
    asked = {at: questions_about(question) for at, (question, flags) in enumerate(drafts) if not flags}
    fairness = read_probe(Probe.FAIR, model, [own[Probe.FAIR][0] for own in asked.values()])
    for at, odds in zip(list(asked), fairness, strict=True):
        if odds < LEAST_FAIR:
            results[at] = faulty(drafts[at].question, "weak", "Its stem is unlikely to stand by itself.")
            del asked[at]
    model.judge([each for own in asked.values() for some in own.values() for each in some])  # as one batch
    for at, own in asked.items():
        readings = {probe: read_probe(probe, model, some) for probe, some in own.items()}
        [key] = model.judge(own[Probe.KEY])
        results[at] = finish(drafts[at].question, Assessment(readings, key.odds), vocabulary)
    return results


def finish(draft: Question, assessment: Assessment, vocabulary: Vocabulary) -> Judged:
    """With three distractors, the other sound candidates as spares, and the ranker's features."""
    if assessment.key_odds < SURE_KEY:
        return faulty(draft, "unsupported", "The passage does not bear out the key.")
    chosen, flags = _with_options(draft, _sound(draft, assessment.readings))
    if flags:
        return Judged(draft, flags)
    assert draft.provenance
    features = _describe(draft, chosen.distractors, assessment, vocabulary)
    if features["key_echo"] >= _TELLING_ECHO:
        return faulty(draft, "giveaway", "The key echoes the stem, and the other options do not.")
    rounded = {name: round(float(value), 2) for name, value in features.items()}
    provenance = draft.provenance.model_copy(update={"features": rounded})
    return Judged(chosen.model_copy(update={"passage": None, "provenance": provenance}))


def check_without_passage(drafts: Sequence[Judged], model: InstructModel) -> list[Judged]:
    """With the passage in view, the model overlooks options that are right by common knowledge.

    Numbers are exempt: without its passage, any limit is as believable as the right one.
    """
    asked = [
        {
            text: is_accepted("", draft.stem, text, draft.answer)
            for text in (*draft.distractors, *draft.spares)
            if not (flags or is_number(draft.answer))
        }
        for draft, flags in drafts
    ]
    verdicts = iter(model.judge([each for own in asked for each in own.values()]))
    return [
        _with_options(each.question, [text for text in own if next(verdicts).odds < _KNOWN_WRONG])
        if own
        else each
        for each, own in zip(drafts, asked, strict=True)
    ]


def _with_options(draft: Question, sound: Sequence[str]) -> Judged:
    if len(sound) < _WANTED:
        return faulty(draft, "too-few-distractors", "Too few options are surely wrong.")
    changes = {"distractors": tuple(sound[:_WANTED]), "spares": tuple(sound[_WANTED : _WANTED + SPARES])}
    return Judged(draft.model_copy(update=changes))


def _by_option(draft: Question, odds: Sequence[float]) -> dict[str, float]:
    return dict(zip(draft.distractors, odds, strict=True))


def _sound(draft: Question, readings: Readings) -> list[str]:
    """The candidates that are surely wrong and unlike each other, the most tempting first."""
    right, tempting = (_by_option(draft, readings[probe]) for probe in (Probe.RIGHT, Probe.TEMPTING))
    equal = {flag.option for flag in check_values(draft, Context())}
    wrong = [text for text in draft.distractors if right[text] < SURELY_WRONG and text not in equal]
    wrong.sort(key=lambda text: _CAUTION * right[text] - tempting[text])
    chosen: list[str] = []
    for text in wrong:
        if is_number(text) or not any(contains_the_other(text, other) for other in chosen):
            chosen.append(text)
    return chosen


def _describe(
    draft: Question, rivals: Sequence[str], assessment: Assessment, vocabulary: Vocabulary
) -> Features:
    key, readings, asked = draft.answer, assessment.readings, word_stems(draft.stem)
    right, tempting = (_by_option(draft, readings[probe]) for probe in (Probe.RIGHT, Probe.TEMPTING))

    def echo(option: str) -> float:
        return len(word_stems(option) & asked) / (len(word_stems(option)) or 1)

    return {
        "key_odds": assessment.key_odds,
        "key_sound": readings[Probe.KEY][0],
        "stem_fair": readings[Probe.FAIR][0],
        "likeliest_rival": max(right[each] for each in rivals),
        "second_keys": mean(map(float, expit(readings[Probe.RIGHT]))),  # many mean a vague stem
        "tempting": mean(tempting[each] for each in rivals),
        "least_tempting": min(tempting[each] for each in rivals),
        "rivals_in_text": sum(vocabulary.count(each) > 0 for each in rivals),
        "rivals_in_stem": sum(is_said(each, draft.stem) for each in rivals),
        "key_echo": echo(key) - mean(map(echo, rivals)),
        "key_words": count_words(key),
        "key_marked": vocabulary.is_marked(key),
        "key_number": is_number(key),
        "stem_words": math.log(count_words(draft.stem)),
    }
