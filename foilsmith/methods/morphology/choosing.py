"""Ranks the other forms of a key for one blank, and turns down those that could be right as well."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from foilsmith.core.questions import Flag
from foilsmith.methods.gate.gate import SECOND_KEY
from foilsmith.methods.morphology.endings import REACH
from foilsmith.methods.morphology.model import Morphology
from foilsmith.methods.morphology.spelling import (
    MARKS,
    OTHER,
    STOP,
    cased_like,
    common_start,
    fold,
    letters,
    tokens,
    unaccented,
    word_or_mark,
)
from foilsmith.methods.morphology.stacking import open_ended

_MIN_MARGIN = 0.0  # how much more the surroundings must favour the key than a distractor, in nats
_FAIR_MARGIN, _SURE_MARGIN = 1.5, 4.0
_MIN_DISTANCE, _ALIKE_DISTANCE, _SURE_DISTANCE = 1.2, 1.8, 3.0
_SURE_KINSHIP = 1.0
_HOST_KINSHIP = 0.7
_ALIKE, _BARE = 0.7, 1.0  # of merit
_SEAM = 2  # characters that may change where a suffix joins its stem


@dataclass(frozen=True)
class Blank:
    before: str
    key: str
    after: str


class Form(NamedTuple):
    text: str  # as it is shown
    plain: str
    kinship: float
    margin: float
    merit: float


class Choice(NamedTuple):
    ranked: list[Form]  # every candidate, best first
    passed: list[Form]
    flags: list[Flag]


def plain_tokens(model: Morphology, text: str) -> list[str]:
    return [model.plain(word_or_mark(token, model.lexicon.script)) for token in tokens(text)]


def _outwards(words: Sequence[str]) -> list[str]:
    """The nearest words on one side, with stops where the sentence has ended."""
    near = list(words[:REACH])
    near = near[: near.index(STOP)] if STOP in near else near
    return near + [STOP] * (REACH - len(near))


def hosts(model: Morphology, word: str, relatives: dict[str, float]) -> list[str]:
    """What the word may be without its clitic. A glide or the host's last vowel can change at the seam."""
    bases = [word.removesuffix(clitic) for clitic in model.lexicon.stacking.clitics if word.endswith(clitic)]
    return [
        form
        for base in bases
        for form, kinship in relatives.items()
        if kinship >= _HOST_KINSHIP and (base in (form, form[:-1]) or form == base[:-1])
    ]


def same_ending(one: str, other: str) -> bool:
    """The last suffix sets a word's role, so such forms differ only in number or tense: மரத்தை, மரங்களை."""
    shared = len(common_start(one, other))
    ends = [open_ended(word[shared:]) for word in (one, other)]
    return all(ends) and ends[0][-1] == ends[1][-1]


class _FormChecks:
    def __init__(self, model: Morphology, blank: Blank) -> None:
        self._model, self._blank = model, blank
        self._key = key = model.plain(blank.key)
        before, after = plain_tokens(model, blank.before), plain_tokens(model, blank.after)
        self._in_stem = {*before, *after}
        left, right = _outwards(before[::-1]), _outwards(after)
        self._left, self._right = (model.numbers.get(side[0], MARKS.index(OTHER)) for side in (left, right))
        self._kinships = model.relatives(key)
        self._readings = [key, *hosts(model, key, self._kinships)]
        vectors = model.endings.forms([key, *self._kinships])
        fits = vectors @ model.endings.surroundings([*left[::-1], *right])
        self._margins = dict(zip(self._kinships, (fits[0] - fits[1:]).tolist(), strict=True))
        distances = model.endings.distances(vectors[0], vectors[1:])
        self._distances = dict(zip(self._kinships, distances.tolist(), strict=True))

    def forms(self) -> list[Form]:
        return sorted(map(self._form, self._kinships), key=lambda form: (-form.merit, form.plain))

    def _form(self, word: str) -> Form:
        model, kinship, margin = self._model, self._kinships[word], self._margins[word]
        merit = (
            4 * min(kinship, _SURE_KINSHIP)
            + 0.4 * min(margin, _SURE_MARGIN)
            + 0.7 * min(margin, _FAIR_MARGIN)
            + 0.5 * min(self._distances[word], _SURE_DISTANCE)
            + 0.15 * min(math.log(model.counts[model.numbers[word]]), 3)
            - _BARE * self._key.startswith(open_ended(word))  # a case suffix is often optional
        )
        # A sandhi letter on the key alone would give it away.
        joiner = fold(self._blank.key).removeprefix(self._key) if word in model.joining else ""
        return Form(cased_like(self._blank.key, word + joiner), word, kinship, margin, merit)

    def _seen_here(self, word: str) -> bool:
        """In the paper's trigram, or beside each of the two neighbours in turn."""
        lefts, rights, _ = self._model.trigrams.around(self._model.numbers[word])
        neighbours = self._left, self._right
        if MARKS.index(OTHER) in neighbours or max(neighbours) < len(MARKS):
            return False
        on_left, on_right = lefts == self._left, rights == self._right
        if min(neighbours) < len(MARKS):
            return bool((on_left & on_right).any())
        return bool(on_left.any() and on_right.any())

    def _is_spelling_of_key(self, word: str) -> bool:
        one, other = letters(self._key), letters(word)
        return unaccented(word) == unaccented(self._key) or (
            one[-1] in self._model.lexicon.sandhi.bound and one[:-1] in (other, other[:-1])
        )

    def _differs_in_number(self, one: str, other: str) -> bool:
        shared = len(common_start(one, other))
        short, long = sorted((one[shared:], other[shared:]), key=len)
        return len(short) <= _SEAM and any(
            long.endswith(suffix) and len(long) - len(suffix) <= _SEAM
            for suffix in self._model.lexicon.stacking.inner
        )

    def fault(self, form: Form) -> Flag | None:
        word, lexicon = form.plain, self._model.lexicon

        def flag(rule: str, reason: str) -> Flag:
            return Flag(rule=rule, option=form.text, message=f"“{form.text}” {reason}.")

        if self._is_spelling_of_key(word):
            return flag(SECOND_KEY, "is another spelling of the key")
        if letters(word)[-1] in lexicon.sandhi.bound:
            return flag("form", "is spelt to join another word")
        has_clitic = word.endswith(tuple(lexicon.stacking.clitics))
        if word in self._readings or (has_clitic and word.startswith(self._key[:-1])):
            return flag(SECOND_KEY, "differs from the key by a particle that almost any form can take")
        if has_clitic:
            return flag("form", "seems to end in a particle, which hides whether it fits")
        if any(self._differs_in_number(reading, word) for reading in self._readings):
            return flag(SECOND_KEY, "differs from the key by a suffix that sets no role, such as a plural")
        if any(same_ending(reading, word) for reading in self._readings):
            return flag(SECOND_KEY, "ends as the key does, so it may play the same part")
        if self._distances[word] < _MIN_DISTANCE:
            return flag(SECOND_KEY, "has an ending that goes wherever the key's does")
        if self._seen_here(word):
            return flag(SECOND_KEY, "occurs beside these same words in the corpus")
        if form.margin < _MIN_MARGIN:
            return flag(SECOND_KEY, "has an ending that suits these words as well as the key's")
        if word in self._in_stem:
            return flag("in-stem", "is in the stem")
        return None


def choose(model: Morphology, blank: Blank, taken: Sequence[str] = ()) -> Choice:
    """`taken` are the distractors that the question already has."""
    checks = _FormChecks(model, blank)
    ranked = checks.forms()
    spellings = {unaccented(model.plain(option)) for option in taken}
    sound, flags = [], []
    for form in ranked:
        if flag := checks.fault(form):
            flags.append(flag)
        elif unaccented(form.plain) not in spellings:
            sound.append(form)
            spellings.add(unaccented(form.plain))
    return Choice(ranked, _varied(model, sound), flags)


def _varied(model: Morphology, forms: Sequence[Form]) -> list[Form]:
    """Among three distractors of one kind, such as three finite verbs, the key would be the odd one out."""
    vectors = model.endings.forms([form.plain for form in forms])
    merits = {at: form.merit for at, form in enumerate(forms)}
    ordered = []
    while merits:
        best = max(merits, key=merits.__getitem__)
        del merits[best]
        ordered.append(forms[best])
        distances = model.endings.distances(vectors[best], vectors)
        for at in merits:
            alike = distances[at] < _ALIKE_DISTANCE or same_ending(forms[at].plain, forms[best].plain)
            merits[at] -= _ALIKE * alike
    return ordered
