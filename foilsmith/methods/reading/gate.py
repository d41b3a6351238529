"""Hears a reading question's candidates against its passage.

Under "Which is NOT true?" a distractor must follow from the passage; under any other stem it must not. The
entailment model reads only the sentences that bear on a claim, so the passage can be of any length.
"""

import re
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field

from foilsmith.core.protocols import Entailer, Verdict
from foilsmith.core.questions import STATEMENT_KINDS, Flag, Kind
from foilsmith.methods.gate.gate import SECOND_KEY
from foilsmith.methods.reading.candidates import SAME_WORDING, Candidate, Item
from foilsmith.methods.reading.claims import Change, asserted, denies

_SHOWN = 0.85  # the entailment or contradiction that settles a claim
_BEYOND_DOUBT = 0.97
_BEARS_OUT = 0.5  # the share of a claim's wording from which one sentence can settle it
_POSSIBLE = 0.4  # the entailment from which a wrong option may be right
_RELATED = 0.4  # the share of a claim's wording from which a sentence is heard on it
_PREMISES = 2
_GROUNDED = 0.6  # the share of a written option's words that the passage must use
_MAX_LENGTH_MISFIT = 1.25
_FAILED_TRIALS = 6
_PRONOUN = re.compile(r"(?:he|she|it|they|his|her|its|their|он[аои]?|его|е[её]|их) ", re.IGNORECASE)
_SAME_CHANGE = {Change.DENIED: 0.6, Change.NUMBER: 0.4}  # three denials beside a plain key give it away
_ANY_CHANGE = 0.15
_FAILED_SOURCE = 0.4  # where the model missed one change to a sentence, it tends to miss the next

# Asks for one (premise, hypothesis) at a time, so that no pair is judged after the matter is settled.
Hearing = Generator[tuple[str, str], Verdict, Flag | None]


@dataclass(eq=False)
class Case:
    item: Item
    candidates: list[Candidate]
    wanted: int
    passed: list[Candidate] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)


def _flag(rule: str, candidate: Candidate, fault: str) -> Flag:
    return Flag(rule=rule, option=candidate.text, message=f"“{candidate.text}” {fault}.")


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold().replace("ё", "е")))


def _is_taken(case: Case, candidate: Candidate) -> bool:
    """Whether an option already says much the same. Variants of an answer are meant to look alike."""
    item, source = case.item, candidate.source
    chosen = [*item.question.distractors, *(each.text for each in case.passed)]
    if _plain(candidate.text) in map(_plain, (item.key, *chosen)):
        return True
    if item.kind is Kind.QUESTION and candidate.change and source and source.place < 0:
        return False
    places = {each.source.place for each in case.passed if each.source}
    return bool(source and source.place in places) or any(
        item.likeness(candidate.text, other) > SAME_WORDING for other in chosen
    )


def ill_formed(item: Item, text: str) -> str | None:
    """What a model's option has wrong with it, whatever its truth."""
    words = [word for word in re.findall(r"\w+", text) if word.islower() and item.stems(word)]
    if len(set(words)) < len(words):
        return "repeats its own words"
    if (pronoun := _PRONOUN.match(text)) and not item.key.casefold().startswith(pronoun[0].casefold()):
        return "opens with a pronoun that the key does not share"
    if item.passage.entry.share_of(text) < min(0.5, item.passage.entry.share_of(item.key)):
        return "is not in the passage's language"
    return None


def _by_wording(item: Item, candidate: Candidate) -> Flag | None:
    text = candidate.text
    if abs(item.length_ratio(text)) > _MAX_LENGTH_MISFIT:
        return _flag("length", candidate, "is far from the key's length")
    about_key = item.kind in STATEMENT_KINDS and item.echoes_key(text)
    if about_key and (item.kind is Kind.FALSE_STATEMENT or not candidate.source):
        return _flag("giveaway", candidate, "is the key's own claim, so one of the two must be the answer")
    if candidate.source:
        return None
    if fault := ill_formed(item, text):
        return _flag("form", candidate, fault)
    if item.kind in STATEMENT_KINDS and item.passage.coverage(text) < _GROUNDED:
        return _flag("off-topic", candidate, "has little to do with the passage")
    if item.kind is Kind.TRUE_STATEMENT:
        said = item.passage.sentences[item.passage.best(text)[0]]
        if item.stems(text) <= item.stems(said) and denies(text) == denies(said):
            return _flag(SECOND_KEY, candidate, f"may also be right: it has only the words of “{said}”")
    return None


def _premises(item: Item, claim: str, without: int) -> list[int]:
    shares = item.passage.shares(claim)
    nearest = [place for place in item.passage.nearest(claim, _PREMISES + 1) if place != without]
    return [place for place in nearest if shares[place] >= _RELATED][:_PREMISES]


def _in_context(item: Item, place: int) -> str:
    """The sentence before may say who "he" is."""
    return item.passage.join(range(max(0, place - 1), place + 1))


def _must_be_true(item: Item, candidate: Candidate) -> Hearing:
    text, source = candidate.text, candidate.source
    place, share = item.passage.best(text)
    # A quoted sentence proves nothing, and nor does one that has little of the claim's wording.
    if source or (share >= _BEARS_OUT and place in dict(asserted(item.passage))):
        premise = source.premise if source else _in_context(item, place)
        if _plain(premise) == _plain(text) or (yield premise, text).entailment >= _SHOWN:
            return None
    return _flag(SECOND_KEY, candidate, "may also be right: the passage does not show it to be true")


def _must_be_false(item: Item, candidate: Candidate) -> Hearing:
    """The sentence that it is about must contradict it, and no other may support it."""
    text, source = candidate.text, candidate.source
    place, share = (source.place, 1.0) if source else item.passage.best(text)
    # The model also finds contradiction between sentences that are merely about different things.
    needed = _SHOWN if source else _BEYOND_DOUBT
    premise = source.premise if source else _in_context(item, place)
    unproven = _flag("unproven", candidate, "is not shown by the passage to be false")
    if share < _BEARS_OUT or (
        source and source.restated and (yield premise, source.text).entailment < _SHOWN
    ):
        return unproven
    verdict = yield premise, text
    if verdict.entailment >= _POSSIBLE:
        return _flag(SECOND_KEY, candidate, "may also be right: the passage supports it")
    if verdict.contradiction < needed:
        return unproven
    for other in _premises(item, text, place):
        if (yield item.passage.sentences[other], text).entailment >= _POSSIBLE:
            return _flag(SECOND_KEY, candidate, f"may also be right, by “{item.passage.sentences[other]}”")
    return None if source else (yield from _differs_from_key(item, candidate))


def _differs_from_key(item: Item, candidate: Candidate) -> Hearing:
    if item.stems(item.key) & item.stems(candidate.text) or not candidate.source:
        for pair in ((item.key, candidate.text), (candidate.text, item.key)):
            if (yield pair).entailment >= _POSSIBLE:
                return _flag(SECOND_KEY, candidate, "may also be right: it says much what the key does")
    return None


def _must_not_answer(item: Item, candidate: Candidate) -> Hearing:
    stem = item.question.stem
    if flag := (yield from _differs_from_key(item, candidate)):
        return flag
    # The model reads a bare phrase badly, so that is judged as the answer to the stem.
    claim = candidate.text if len(candidate.text.split()) > 5 else f"{stem} {candidate.text}"
    for place in item.passage.nearest(f"{stem} {candidate.text}", _PREMISES):
        sentence = item.passage.sentences[place]
        changed = item.stems(candidate.text) - item.stems(item.key)
        if changed <= item.stems(sentence) and (yield sentence, claim).entailment >= _POSSIBLE:
            return _flag(SECOND_KEY, candidate, f"may also be right, by “{sentence}”")
    return None


_HEARINGS: dict[Kind, Callable[[Item, Candidate], Hearing]] = {
    Kind.FALSE_STATEMENT: _must_be_true,
    Kind.TRUE_STATEMENT: _must_be_false,
    Kind.TITLE: _differs_from_key,
    Kind.QUESTION: _must_not_answer,
}


def _cost(case: Case, candidate: Candidate) -> float:
    change = candidate.change
    repeats = sum(each.change is change for each in case.passed) if change else 0
    return candidate.cost + repeats * (_SAME_CHANGE.get(change, _ANY_CHANGE) if change else 0)


def _choose(case: Case, reads_badly: Callable[[Candidate], bool]) -> Hearing:
    failed = Counter[bool]()  # by whether a model wrote it, so that a poor model cannot use up every trial
    seen: set[str] = set()
    while case.candidates and len(case.passed) < case.wanted:
        candidate = min(case.candidates, key=lambda each: _cost(case, each))
        case.candidates.remove(candidate)
        written = candidate.source is None or candidate.source.restated
        if failed[written] >= _FAILED_TRIALS or candidate.text in seen or _is_taken(case, candidate):
            continue
        seen.add(candidate.text)
        flag = _by_wording(case.item, candidate)
        if not flag and reads_badly(candidate):
            flag = _flag("form", candidate, "does not read naturally")
        if not flag:
            flag = yield from _HEARINGS[case.item.kind](case.item, candidate)
            failed[written] += bool(flag)
            for other in case.candidates if flag and candidate.source else ():
                other.cost += _FAILED_SOURCE * (other.source == candidate.source)
        if flag:
            case.flags.append(flag)
        else:
            case.passed.append(candidate)
    return None


def hear(
    cases: Sequence[Case],
    entailer: Entailer,
    reads_badly: Callable[[Candidate], bool],
    checkpoint: Callable[[], None],
) -> None:
    """Fills each case's `passed`, best first. The cases share the model's batches."""
    hearings = [_choose(case, reads_badly) for case in cases]
    waiting = [(each, pair) for each in hearings if (pair := next(each, None))]
    while waiting:
        checkpoint()
        answered = zip(waiting, entailer.judge([pair for _, pair in waiting]), strict=True)
        waiting = []
        for (hearing, _), verdict in answered:
            try:
                waiting.append((hearing, hearing.send(verdict)))
            except StopIteration:
                continue


def distinct(case: Case, count: int) -> tuple[str, ...]:
    """What the case would get if every candidate passed."""
    unheard = Case(case.item, [], count)
    for candidate in sorted(case.candidates, key=lambda each: each.cost):
        if len(unheard.passed) < count and not _is_taken(unheard, candidate):
            unheard.passed.append(candidate)
    return tuple(each.text for each in unheard.passed)
