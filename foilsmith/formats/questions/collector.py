"""What all readers share: every entry of a file ends as a question, a skip or an error."""

from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from foilsmith.core.errors import InputError
from foilsmith.core.markup import BadMarkup
from foilsmith.core.questions import MAX_LABEL_CHARS, OTHER_KEYS, Kind, Question
from foilsmith.core.repeats import repeats_key
from foilsmith.formats import limits
from foilsmith.formats.decoding import decode
from foilsmith.formats.questions.notation import settle_notation
from foilsmith.formats.questions.results import Problem, ReadResult
from foilsmith.formats.questions.tidying import printable, tidied

Losses = list[str]  # the parts left out of a question that is kept


class Unsupported(Exception):
    """A sound question of a type that a bank cannot hold."""


class SeveralKeys(Unsupported):
    """Unsupported, unless the file is read to be converted."""

    def __init__(self, reason: str, choices: Sequence["Choice"], fields: dict[str, Any]) -> None:
        super().__init__(reason)
        self._choices, self._fields = choices, fields

    def question(self) -> Question:
        first, *others = (choice.text for choice in self._choices if choice.credit > 0)
        fields: dict[str, Any] = dict(self._fields)
        fields["other_fields"] = fields.get("other_fields", {}) | {OTHER_KEYS: list(map(printable, others))}
        return Question(
            answer=first,
            distractors=tuple(choice.text for choice in self._choices if choice.credit <= 0),
            option_feedback={choice.text: choice.feedback for choice in self._choices if choice.feedback},
            **fields,
        )


class Malformed(Exception):
    """A question with a fault in it."""


_ONLY_A_KEY = "the question has fewer than two options; `complete` adds distractors to a key"


_EDIT_FIRST = "the question is kept, but must be edited before it can go to an LMS or be printed"


class LoneKey(Malformed):
    """A question with a key and no other option: a fault, unless the file is read to be completed."""

    def __init__(self, question: Question, reason: str = _ONLY_A_KEY) -> None:
        super().__init__(reason)
        self.question = question


class Choice(NamedTuple):
    text: str
    credit: float  # 1 for full marks
    feedback: str = ""


class Collector:
    def __init__(self, name: str, format: str, unfinished: bool = False, several_keys: bool = False) -> None:
        self.name, self.several_keys = name, several_keys
        self.unfinished = unfinished  # take a stem and key alone, and keep unknown JSON fields
        self.result = ReadResult(format)
        self._id_prefix = PurePath(name).name.partition(".")[0][:100] or "question"
        self._entries = self._characters = 0

    def text(self, data: bytes) -> str:
        limits.check_file_size(self.name, len(data), limits.MAX_QUESTION_TEXT)
        text = decode(self.name, data)
        if max(text.count("\n"), text.count("\r")) > limits.MAX_LINES:
            raise InputError(f"{self.name} has more than the limit of {limits.MAX_LINES:,} lines.")
        return text

    def expect(self, entries: int) -> None:
        """Refuses a file with too many questions. Readers call it early where counting is cheap."""
        if entries > limits.MAX_QUESTIONS:
            raise InputError(
                f"{self.name} holds more than the limit of {limits.MAX_QUESTIONS:,} questions. "
                "Split it into smaller files."
            )

    def take(self, place: str, build: Callable[[Losses], Question]) -> None:
        losses: Losses = []
        try:
            question = tidied(self._build(build, losses))
            _check(question)
            question = settle_notation(question)
        except Unsupported as reason:
            self.skip(place, str(reason))
        except (Malformed, BadMarkup) as reason:
            self.reject(place, str(reason))
        else:
            self._count()
            self._weigh(question)
            if not question.id:
                question = question.model_copy(update={"id": f"{self._id_prefix}-{self._entries}"})
                self.result.made_up_ids.add(question.id)
            self.result.questions.append(question)
            for loss in dict.fromkeys(losses):
                self.note(place, f"{loss} left out; the question is kept")
            if repeats_key(question):
                self.note(place, f"a distractor repeats the key {quoted(question.answer)}; {_EDIT_FIRST}")

    def _build(self, build: Callable[[Losses], Question], losses: Losses) -> Question:
        try:
            return build(losses)
        except LoneKey as lone:
            if self.unfinished:
                return lone.question
            raise
        except SeveralKeys as several:
            if self.several_keys:
                return several.question()
            raise

    def note(self, place: str, text: str) -> None:
        self.result.skipped.append(Problem(place, text, question_kept=True))

    def skip(self, place: str, reason: str) -> None:
        self._count()
        self.result.skipped.append(Problem(place, reason))

    def reject(self, place: str, reason: str) -> None:
        self._count()
        self.result.errors.append(Problem(place, reason))

    def _weigh(self, question: Question) -> None:
        texts = [question.stem, *question.options, question.feedback, *question.option_feedback.values()]
        texts.append(question.evidence.text if question.evidence else None)
        texts += (image.data for image in question.images.values())
        earlier = self.result.questions
        if not earlier or question.passage is not earlier[-1].passage:  # a shared one is held once
            texts.append(question.passage)
        self._characters += sum(len(text or "") for text in texts)
        if self._characters > limits.MAX_QUESTION_TEXT:
            raise InputError(
                f"{self.name} holds more than the limit of {limits.MAX_QUESTION_TEXT:,} characters of "
                "questions. Split it into smaller files."
            )

    def _count(self) -> None:
        self._entries += 1
        self.expect(self._entries)


def _check(question: Question) -> None:
    texts = [question.stem, question.answer, *question.distractors]
    if not question.stem.strip():
        raise Malformed("the question has no text")
    if not question.answer.strip():
        raise Malformed("the key is empty")
    if not all(text.strip() for text in texts):
        raise Malformed("an option is empty")
    if len(question.distractors) >= limits.MAX_OPTIONS:
        raise Malformed(f"the question has more than the limit of {limits.MAX_OPTIONS} options")
    if sum(map(len, texts)) + len(question.passage or "") > limits.MAX_QUESTION_CHARS:
        raise Malformed(f"the question is longer than the limit of {limits.MAX_QUESTION_CHARS:,} characters")
    for name in ("id", "topic"):
        if len(getattr(question, name) or "") > MAX_LABEL_CHARS:
            raise Malformed(f"its {name} is longer than the limit of {MAX_LABEL_CHARS} characters")


def single_answer(choices: Sequence[Choice], losses: Losses, **fields: Any) -> Question:
    """The question that these choices make, if exactly one of them earns full marks."""
    if len(choices) == 1 and choices[0].credit >= 1:
        text, _, feedback = choices[0]
        raise LoneKey(Question(answer=text, option_feedback={text: feedback} if feedback else {}, **fields))
    if len(choices) < 2:
        raise Malformed("the question has fewer than two options")
    keys = [index for index, choice in enumerate(choices) if choice.credit >= 1]
    partial = any(0 < choice.credit < 1 for choice in choices)
    if len(keys) > 1:
        raise SeveralKeys("not single-answer: several options are fully right", choices, fields)
    if not keys and partial:
        raise SeveralKeys("not single-answer: the credit is split between options", choices, fields)
    if not keys:
        raise Malformed("no option is marked as right")
    if partial:
        losses.append("partial credit")
    if len(choices) == 2 and {choice.text for choice in choices} in ({"True", "False"}, {"TRUE", "FALSE"}):
        choices = [choice._replace(text=choice.text.title()) for choice in choices]
        fields["kind"] = fields.get("kind") or Kind.TRUE_FALSE
    return Question(
        answer=choices[keys[0]].text,
        distractors=tuple(choice.text for choice in choices if choice.credit < 1),
        answer_index=keys[0],
        option_feedback={choice.text: choice.feedback for choice in choices if choice.feedback},
        **fields,
    )


def true_or_false(key: str) -> list[Choice]:
    """The options of a claim whose key is "True", "F" or the like. Empty for any other key."""
    truth = {"true": True, "t": True, "false": False, "f": False}.get(key.strip().rstrip(".").lower())
    return [] if truth is None else [Choice("True", truth), Choice("False", not truth)]


def is_true_false(question: Question) -> bool:
    """Whether an LMS can take it as its own true/false type, whose options have fixed words."""
    return question.kind is Kind.TRUE_FALSE and sorted(map(str.lower, question.options)) == ["false", "true"]


def short_answer(accepted: Sequence[Choice], losses: Losses) -> list[Choice]:
    """A short-answer question's first right answer, as the key of a question to be completed."""
    right = [choice for choice in accepted if choice.credit >= 1]
    if not right:
        raise Malformed("no answer is marked as right")
    if len(accepted) > 1:
        losses.append("all but the first right answer")
    return right[:1]


def quoted(text: str, length: int = 40) -> str:
    """A piece of the file, short enough for a message."""
    line = " ".join(text[:200].split())
    return f'"{line}"' if len(line) <= length else f'"{line[: length - 1]}…"'
