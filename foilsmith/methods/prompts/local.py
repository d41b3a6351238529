"""The small local model's dialogues, from `local.toml`, and how its replies are read."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from foilsmith.core.documents import count_words
from foilsmith.core.instruct import Continuation, Dialogue
from foilsmith.core.languages import Language
from foilsmith.core.questions import Question

_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
LABEL = f"local@{_FILE['version']}"
_SEPARATOR = " | "
_SHOWN = 3  # worked questions; each one more slows every token a little
_MAX_KEY_WORDS = 6  # a small model seldom writes fair distractors for a longer key
_GLOSS = re.compile(r"\s+\((?![IVX\d]+\))[^()]*\)$|（[^（）]*）$")
_QUESTION = re.compile(r".*\nQuestion:(.+[?？])\s*\nAnswer:([^|\n]+)\nWrong:(.+)")
# A blank line, the end of five wrong options, or an answer that runs on.
QUESTION_END = r"\n\n|(?<=Wrong:(?:[^|]*\|){4}[^|]*)\||(?<=Wrong:.*)\n|(?<=Answer:.{70})."


class Written(NamedTuple):
    stem: str
    key: str
    wrong: list[str]


class LocalPrompts:
    def __init__(self, language: Language) -> None:
        self._respell = language.respell
        own = language.primary if language.primary in _FILE["examples"] else "en"
        self._examples, self._long = _FILE["examples"][own], _FILE["long"][own]
        self._questions = [question for example in self._examples for question in example["questions"]]
        self.example_options = {
            self._respell(text)
            for each in (*self._questions, self._long)
            for text in each["wrong"]
            if not text[0].isdigit()
        }

    def _dialogue(self, task: str, shown: list[tuple[str, str]], asked: str, opening: str = "") -> Dialogue:
        return Dialogue(
            _FILE[task], (*(self._respell(turn) for pair in shown for turn in pair), asked), opening
        )

    def _asking(self, passage: str, opening: str) -> Dialogue:
        """Listing and drafting begin alike, so the passage is read once for both."""
        shown = [(example["passage"], _worked(example["questions"])) for example in self._examples]
        return self._dialogue("ask", shown, passage, opening)

    def terms(self, passage: str) -> Dialogue:
        return self._asking(passage, "Terms:")

    def numbers(self, passage: str) -> Dialogue:
        return self._asking(passage, "Numbers:")

    def question(self, passage: str, term: str) -> Dialogue:
        return self._asking(passage, f"Terms: {term}{_asking_for(term)}")

    def read_question(self, reply: Continuation) -> Written | None:
        if not (found := _QUESTION.fullmatch(self._respell(reply.text))):
            return None
        return Written(found[1].strip(), tidy(found[2]), listed(reply._replace(text=found[3])))

    def distractors(self, question: Question, so_far: Sequence[str]) -> Dialogue:
        examples = self._questions[:_SHOWN] + [self._long] * is_long(question.answer)
        shown = [(_answered(q["stem"], q["answer"]), _SEPARATOR.join(q["wrong"])) for q in examples]
        opening = "".join(option + _SEPARATOR for option in so_far).rstrip()
        topic = f"Topic: {question.topic}\n" if question.topic else ""
        return self._dialogue("distract", shown, topic + _answered(question.stem, question.answer), opening)

    def statement(self, question: Question) -> Dialogue:
        shown = [(_answered(q["stem"], q["answer"]), q["statement"]) for q in self._questions]
        return self._dialogue("state", shown[:_SHOWN], _answered(question.stem, question.answer))


def is_accepted(passage: str, stem: str, option: str, key: str | None = None) -> Dialogue:
    """With `key`, the judge has accepted that already, and compares the option with it."""
    shown = (
        turn
        for each in _FILE["accept"]["examples"]
        for turn in (
            f"{each['passage']}\nQuestion: {each['stem']}",
            "\n".join(f"Is it {text}?\n{verdict}" for text, verdict in each["verdicts"].items()),
        )
    )
    opening = (f"Is it {key}?\nYes\n" if key else "") + f"Is it {option}?\n"
    return Dialogue(
        _FILE["accept"]["instructions"], (*shown, f"{passage}\nQuestion: {stem}".strip()), opening
    )


def is_fair(stem: str, key: str) -> Dialogue:
    """Without the passage, as a student sees it."""
    shown = "".join(
        f"{_answered(asked, answer)}\nGood?\n{verdict}\n\n"
        for asked, answer, verdict in _FILE["fair"]["examples"]
    )
    return Dialogue(_FILE["fair"]["instructions"], ("Begin.",), f"{shown}{_answered(stem, key)}\nGood?\n")


def is_long(key: str) -> bool:
    return count_words(key) > _MAX_KEY_WORDS


def tidy(option: str) -> str:
    """Without a gloss in brackets, which would set it apart from the other options."""
    text = _GLOSS.sub("", option.strip()).rstrip("。:")
    return text.removesuffix(".") if text.count(".") == 1 else text


def listed(reply: Continuation) -> list[str]:
    """The items of a list that the model wrote, less one that was cut off, and code cut at its own `|`."""
    items = reply.text.split(_SEPARATOR.strip())[: None if reply.ended else -1]
    return list(dict.fromkeys(text for text in map(tidy, items) if text and text.count("`") % 2 == 0))


def _asking_for(term: str) -> str:
    return f"\n\nTerm: {term}\nKind:"


def _answered(stem: str, answer: str) -> str:
    return f"Question: {stem}\nAnswer: {answer}"


def _worked(questions: Sequence[dict[str, str]]) -> str:
    numbers = [each["answer"] for each in questions if each["answer"][0].isdigit()]
    terms = [each["answer"] for each in questions if each["answer"] not in numbers]
    reply = f"Numbers: {_SEPARATOR.join(numbers)}\n" * bool(numbers) + f"Terms: {_SEPARATOR.join(terms)}"
    for each in questions:
        reply += f"{_asking_for(each['answer'])} {each['kind']}\n{_answered(each['stem'], each['answer'])}"
        reply += f"\nWrong: {_SEPARATOR.join(each['wrong'])}"
    return reply
