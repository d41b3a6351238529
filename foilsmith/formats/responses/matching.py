"""Which question and option each answer in a file means. Where two could be meant, neither is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Question
from foilsmith.core.responses import BLANK, SPOILT
from foilsmith.core.wording import counted
from foilsmith.formats.questions.collector import quoted
from foilsmith.formats.responses.attempts import Prompt, ResponseFile
from foilsmith.formats.responses.spellings import TextIndex, exact, loose, spellings, stem_spellings

# So many students do not all make one slip: the option that they chose was reworded.
_REWORDED_COUNT, _REWORDED_SHARE = 5, 0.1
_UNKNOWN = "no question has this wording"
_AMBIGUOUS = "it could be any of several questions"
_OTHER_OPTIONS = "its options are not those of the question with this wording"
_NO_WORDING = 'its answers do not identify one question. Download the report with "question text" ticked'


@dataclass(eq=False)
class Candidate:
    """One version of a question that students may have seen."""

    question_id: int
    version: int
    question: Question

    @cached_property
    def options(self) -> list[list[str]]:
        return [spellings(option, self.question) for option in self.question.options]

    @cached_property
    def index(self) -> TextIndex[int]:
        index = TextIndex[int]()
        for place, texts in enumerate(self.options):
            index.add(texts, place)
        return index

    @cached_property
    def listings(self) -> list[list[str]]:
        """Its options in each spelling, cut where a list of them would be and put in order."""
        return [_pieces(";".join(map(loose, texts))) for texts in zip(*self.options, strict=True)]

    def option(self, answer: str) -> int | None:
        places = self.index.find(answer)
        return places[0] if len(places) == 1 else None

    def has_key(self, answer: str) -> bool:
        return self.option(answer) == (self.question.answer_index or 0)

    def places_in(self, other: Question) -> dict[int, int]:
        """Where each of its options is in the same question with its options in another order."""
        return dict(zip(_by_text(self.question), _by_text(other), strict=True))


def _by_text(question: Question) -> list[int]:
    """The key's place, then the distractors' in the order of their texts."""
    texts = [exact(to_plain(option, question.marked)) for option in question.options]
    return sorted(range(len(texts)), key=lambda place: (place != (question.answer_index or 0), texts[place]))


Forms = Mapping[str, Sequence[Candidate]]  # by label, each in the order of its paper


class Choice(NamedTuple):
    candidate: Candidate
    option: int  # a place in its options, BLANK or SPOILT


@dataclass
class Matches:
    choices: dict[int, Choice] = field(default_factory=dict)  # by the answer's number in the file
    left_out: Counter[tuple[str, str]] = field(default_factory=Counter)  # answers, by place and cause

    @property
    def notes(self) -> list[str]:
        return [
            f"{place}: {counted(count, 'answer')} left out, since {cause}."
            for (place, cause), count in self.left_out.items()
            if count
        ]


def match(file: ResponseFile, candidates: Sequence[Candidate], forms: Forms) -> Matches:
    return _Matcher(file, candidates, forms).run()


def _pieces(listing: str) -> list[str]:
    return sorted(listing.split(";"))


def _questions(candidates: Sequence[Candidate]) -> int:
    return len({each.question_id for each in candidates})


class _Matcher:
    def __init__(self, file: ResponseFile, candidates: Sequence[Candidate], forms: Forms) -> None:
        self.file, self.candidates, self.forms = file, candidates, forms
        self.matches = Matches()

    @cached_property
    def by_wording(self) -> TextIndex[Candidate]:
        index = TextIndex[Candidate]()
        for each in self.candidates:
            index.add(stem_spellings(each.question), each)
        return index

    @cached_property
    def by_id(self) -> TextIndex[Candidate]:
        index = TextIndex[Candidate]()
        for each in self.candidates:
            index.add([each.question.id], each)
        return index

    @cached_property
    def by_option(self) -> TextIndex[Candidate]:
        index = TextIndex[Candidate]()
        for each in self.candidates:
            index.add((text for texts in each.options for text in texts), each)
        return index

    @cached_property
    def stem_lengths(self) -> set[int]:
        return {*map(len, self.by_wording.loose)}

    def run(self) -> Matches:
        scanned: dict[str, list[Prompt]] = defaultdict(list)
        slots = []
        for prompt in self.file.prompts:
            if prompt.form is not None:
                scanned[prompt.form].append(prompt)
            elif prompt.texts:
                self.match_wording(prompt)
            else:
                slots.append(prompt)
        for label, prompts in scanned.items():
            self.match_letters(label, prompts)
        self.match_slots(slots)
        return self.matches

    def answers(self, prompt: Prompt) -> dict[str, int]:
        """How many gave each, without blanks."""
        counts = ((text, self.file.counts[code]) for text, code in prompt.codes.items())
        return {text: count for text, count in counts if count and text not in ("", prompt.blank)}

    def leave_out(self, prompt: Prompt, cause: str) -> None:
        count = sum(self.file.counts[code] for code in prompt.codes.values())
        self.matches.left_out[prompt.place, cause] += count

    def best(self, prompt: Prompt, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Those that explain the most answers and then the file's key, the newest version first."""
        answers = self.answers(prompt)

        def fit(each: Candidate) -> tuple[int, int, bool]:
            found = sum(count for text, count in answers.items() if each.option(text) is not None)
            exactly = sum(count for text, count in answers.items() if each.index.find_exactly(text))
            return found, exactly, bool(prompt.key) and each.has_key(prompt.key)

        if len(candidates) > 1:
            fits = [*map(fit, candidates)]
            most = max(fits)
            candidates = [each for each, own in zip(candidates, fits, strict=True) if own == most]
        return sorted(candidates, key=lambda each: -each.version)

    def accept(self, prompt: Prompt, candidate: Candidate) -> None:
        answers = self.answers(prompt)
        unknown = {text: count for text, count in answers.items() if candidate.option(text) is None}
        total = sum(answers.values())
        reworded = max(unknown.values(), default=0) >= max(_REWORDED_COUNT, _REWORDED_SHARE * total)
        if reworded or 2 * sum(unknown.values()) > total:  # the figures of the rest would mislead
            self.leave_out(prompt, _OTHER_OPTIONS)
            return
        for text, code in prompt.codes.items():
            if text in unknown:
                self.matches.left_out[prompt.place, f"{quoted(text)} is not one of its options"] += unknown[
                    text
                ]
            else:
                option = candidate.option(text) if text else None
                self.matches.choices[code] = Choice(candidate, BLANK if option is None else option)

    def match_wording(self, prompt: Prompt) -> None:
        found = next(filter(None, map(self.by_wording.find, prompt.texts)), [])
        cause = _UNKNOWN
        if not prompt.is_one_question:
            found = self.by_id.find_exactly(prompt.texts[0]) or found or self.by_id.find(prompt.texts[0])
        elif prompt.lists_options and not found:
            listed = list(self.with_options(prompt.texts[0]))
            found = [each for each, pieces in listed if pieces in each.listings]
            cause = _OTHER_OPTIONS if listed else cause
        if not found:
            self.leave_out(prompt, cause)
        elif not prompt.is_one_question and _questions(found) > 1:
            self.match_each_answer(prompt, found, f"{_AMBIGUOUS}. Name it by its id")
        elif _questions(best := self.best(prompt, found)) > 1:
            self.leave_out(prompt, _AMBIGUOUS)
        else:
            self.accept(prompt, best[0])

    def with_options(self, text: str) -> Iterator[tuple[Candidate, list[str]]]:
        """Each way to read "stem: option; option". Both signs also occur within stems and options."""
        key, colon = loose(text), -1
        while (colon := key.find(":", colon + 1)) >= 0:
            if colon in self.stem_lengths and (found := self.by_wording.loose.get(key[:colon])):
                pieces = _pieces(key[colon + 1 :])
                yield from ((each, pieces) for each in found)

    def match_each_answer(self, prompt: Prompt, found: Sequence[Candidate], cause: str) -> None:
        """For answers to several questions. Leaving out only a shared option would skew the rest."""
        owners = {
            text: [each for each in found if each.option(text) is not None] for text in self.answers(prompt)
        }
        unclear = {each.question_id for some in owners.values() if _questions(some) > 1 for each in some}
        for text, code in prompt.codes.items():
            if (some := owners.get(text)) and (number := some[0].question_id) not in unclear:
                candidate = self.best(prompt, [each for each in found if each.question_id == number])[0]
                if (option := candidate.option(text)) is not None:
                    self.matches.choices[code] = Choice(candidate, option)
                    continue
            self.matches.left_out[prompt.place, cause] += self.file.counts[code]

    def match_slots(self, prompts: Sequence[Prompt]) -> None:
        """With no wording, a question is known by its answers, or by its place on a form that fits."""
        fitting = {prompt: self.fitting(prompt) for prompt in prompts}
        clear = {prompt: found[0] for prompt, found in fitting.items() if _questions(found) == 1}

        def on(form: Sequence[Candidate], prompt: Prompt) -> int | None:
            return form[prompt.position - 1].question_id if prompt.position <= len(form) else None

        forms = [
            form
            for form in self.forms.values()
            if 2 * len(clear) >= len(form)
            and all(on(form, at) == each.question_id for at, each in clear.items())
        ]
        for prompt, found in fitting.items():
            placed = [each for each in found if any(on(form, prompt) == each.question_id for form in forms)]
            if _questions(placed or found) == 1:
                self.accept(prompt, (placed or found)[0])
            elif found or prompt.key:
                self.leave_out(prompt, _NO_WORDING)
            else:  # a slot of random questions
                owners = {each: None for text in self.answers(prompt) for each in self.by_option.find(text)}
                self.match_each_answer(prompt, list(owners), _NO_WORDING)

    def fitting(self, prompt: Prompt) -> list[Candidate]:
        """The best of those that have every answer among their options."""
        texts = [*self.answers(prompt), *filter(None, [prompt.key])]
        found = min(map(self.by_option.find_loosely, texts), key=len, default=[])
        return self.best(prompt, [each for each in found if None not in map(each.option, texts)])

    def match_letters(self, label: str, prompts: Sequence[Prompt]) -> None:
        """The form is the one of that label. The scanner's key must bear that out, or can tell which."""
        keys = {prompt.position: prompt.key for prompt in prompts if prompt.key}

        def agrees(form: Sequence[Candidate]) -> bool:
            letters = (ascii_uppercase[each.question.answer_index or 0] for each in form)
            same = sum(letter in keys.get(position, "") for position, letter in enumerate(letters, 1))
            return not keys or 2 * same > len(keys)

        named = [self.forms[label]] if label in self.forms else list(self.forms.values())
        forms = list(filter(agrees, named))
        if len(forms) != 1 or (label and label not in self.forms and not keys):
            cause = (
                f"its key is not that of form {label}" if label in self.forms else "it is no one issued form"
            )
            for prompt in prompts:
                prompt.place = f"Key version {quoted(label)}"
                self.leave_out(prompt, cause)
            return
        for prompt in prompts:
            if prompt.position > len(forms[0]):
                self.leave_out(prompt, "the form is not so long")
                continue
            candidate = forms[0][prompt.position - 1]
            places = {"": BLANK} | dict(
                zip(ascii_uppercase, range(len(candidate.question.options)), strict=False)
            )
            for letters, code in prompt.codes.items():
                self.matches.choices[code] = Choice(candidate, places.get(letters, SPOILT))
