"""Checks of a new distractor against its question's passage.

Under a negative stem, such as "Which is NOT true?", the passage must bear a distractor out. Under any other
it must not. The entailment model and the local model must both say so.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from foilsmith.core.instruct import InstructModel
from foilsmith.core.protocols import Entailer
from foilsmith.core.questions import STATEMENT_KINDS, Flag, Kind
from foilsmith.methods.gate.candidates import without_negation
from foilsmith.methods.gate.gate import SECOND_KEY, Gate, Offer, of_offers
from foilsmith.methods.prompts.claims import is_right
from foilsmith.methods.text.claims import as_statement
from foilsmith.methods.text.polarity import is_negative
from foilsmith.methods.text.reading_passage import ReadingItem, stems
from foilsmith.methods.text.words import split_words

_ENTAILED, _POSSIBLE = 0.9, 0.4  # the entailment that bears a claim out, and that makes a wrong one doubtful
_CONTRADICTED = 0.97  # the model also finds contradiction between sentences about different things
_SURELY_RIGHT, _SURELY_WRONG = 0.0, -2.0  # the local model's log-odds
_ON_TOPIC = 0.2  # the least share of a statement's wording that some sentence has
_CONTEXT = 2  # sentences
_SAME_WORDING = 0.6
_MAX_LENGTH_GAP = 0.9
_PRONOUN = re.compile(
    r"(?:i|my|we|our|he|his|she|her|it|its|they|their|я|мы|он[аои]?|его|е[её]|их|ich|wir|er|sie|je|nous|ils?"
    r"|elles?|yo|él|ell[ao]s?) |[我他她它]",
    re.IGNORECASE,
)


def reading_gate(entailer: Entailer, model: InstructModel | None) -> Gate:
    """Without the local model, the entailment model judges alone."""
    checks = [of_offers(_check_wording), of_offers(partial(_check_entailment, entailer))]
    if model:
        checks.append(of_offers(partial(_check_odds, model)))
    return Gate([*checks, of_offers(_check_repeats)])


def _flag(rule: str, offer: Offer, fault: str) -> Flag:
    return Flag(rule=rule, option=offer.candidate.text, message=f"“{offer.candidate.text}” {fault}.")


def _repeat(offer: Offer, others: Sequence[str]) -> Flag | None:
    item, text = ReadingItem(offer.question), offer.candidate.text
    for other in others:
        ours, theirs = (stems(each, item.passage.language) for each in (text, other))
        alike = len(ours & theirs) > _SAME_WORDING * min(len(ours), len(theirs))
        # Answers to an open question are meant to look alike.
        if (alike and item.kind is not Kind.QUESTION) or list(split_words(text)) == list(split_words(other)):
            return _flag("repeated-option", offer, f"overlaps “{other}”")
    return None


def _wording_fault(offer: Offer) -> Flag | None:
    item, text = ReadingItem(offer.question), offer.candidate.text
    language, pronoun = item.passage.entry, _PRONOUN.match(text)
    if item.length_gap(text) > _MAX_LENGTH_GAP:
        return _flag("length", offer, "is far from the key's length")
    if language.share_of(text) < min(0.5, language.share_of(item.key)):
        return _flag("form", offer, "is not in the passage's language")
    words = [word for word in split_words(text) if stems(word, item.passage.language)]
    if not offer.candidate.premise and len(set(words)) < len(words):  # a small generator tends to loop
        return _flag("form", offer, "repeats its own words")
    if item.kind in STATEMENT_KINDS and pronoun and not item.key.lower().startswith(pronoun[0].lower()):
        return _flag("form", offer, "opens with a pronoun that the key does not share")
    if item.kind in STATEMENT_KINDS and max(item.passage.shares(text)) < _ON_TOPIC:
        return _flag("off-topic", offer, "has little to do with the passage")
    return None


def _check_wording(offers: Sequence[Offer]) -> list[Flag | None]:
    new = {(id(question), candidate.text) for question, candidate in offers}
    return [
        _wording_fault(offer)
        or _repeat(offer, [text for text in offer.question.options if (id(offer.question), text) not in new])
        for offer in offers
    ]


def _pairs(item: ReadingItem, offer: Offer) -> Iterator[tuple[str, str]]:
    """Each (premise, hypothesis). The first has the sentence that a statement is about."""
    passage, question, text = item.passage, item.question, offer.candidate.text
    if item.kind is Kind.TITLE:
        yield from ((item.key, text), (text, item.key))
        return
    positive = without_negation(question) or question
    claim = text if item.kind in STATEMENT_KINDS else as_statement(positive, text, passage.language)
    own = [passage.sentences.index(offer.candidate.premise)] if offer.candidate.premise else []
    places = list(dict.fromkeys(own + passage.related(text)))
    yield from ((passage.sentences[at], claim) for at in places)
    if not is_negative(question):
        yield item.key, text
    elif places:  # the sentences before may say who "he" is
        yield passage.join(range(max(0, places[0] - _CONTEXT), places[0] + 1)), claim


def _check_entailment(entailer: Entailer, offers: Sequence[Offer]) -> list[Flag | None]:
    """A false statement with one pair has only the key's: no sentence is about it."""
    items = [ReadingItem(each.question) for each in offers]
    pairs = [list(_pairs(item, offer)) for item, offer in zip(items, offers, strict=True)]
    judged, flags = iter(entailer.judge([pair for own in pairs for pair in own])), list[Flag | None]()
    for item, offer, own in zip(items, offers, pairs, strict=True):
        verdicts, flag = [next(judged) for _ in own], None
        support = max((each.entailment for each in verdicts), default=0.0)
        if is_negative(item.question):
            if support < _ENTAILED:
                flag = _flag(SECOND_KEY, offer, "may also be right: the passage does not bear it out")
        elif support >= _POSSIBLE:
            flag = _flag(SECOND_KEY, offer, "may also be right: the passage or the key supports it")
        elif item.kind is Kind.TRUE_STATEMENT and (len(own) < 2 or verdicts[0].contradiction < _CONTRADICTED):
            flag = _flag("unproven", offer, "is not shown by the passage to be false")
        flags.append(flag)
    return flags


def _check_odds(model: InstructModel, offers: Sequence[Offer]) -> list[Flag | None]:
    asked = [
        is_right(ReadingItem(question), (without_negation(question) or question).stem, candidate.text)
        for question, candidate in offers
    ]
    return [
        None
        if (odds > _SURELY_RIGHT if is_negative(offer.question) else odds < _SURELY_WRONG)
        else _flag(SECOND_KEY, offer, "may also be right, in the local model's judgement")
        for offer, (odds, _) in zip(offers, model.judge(asked), strict=True)
    ]


def _check_repeats(offers: Sequence[Offer]) -> list[Flag | None]:
    """It comes last, so that no option is lost for being like one that failed."""
    kept: dict[int, list[str]] = defaultdict(list)
    flags = []
    for offer in offers:
        others = kept[id(offer.question)]
        flags.append(_repeat(offer, others))
        others += [] if flags[-1] else [offer.candidate.text]
    return flags
