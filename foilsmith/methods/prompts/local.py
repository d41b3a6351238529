"""The small local model's dialogues, from `local.toml`."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from foilsmith.core.instruct import Dialogue
from foilsmith.core.languages import Language
from foilsmith.core.questions import Question

_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
LABEL = f"local@{_FILE['version']}"
SEPARATOR = " | "
ANSWER = "\nAnswer:"
_SHOWN = 3  # worked questions; each one more slows every token a little


class LocalPrompts:
    def __init__(self, language: Language) -> None:
        self.language, self._respell = language.primary, language.respell
        self._examples = _FILE["examples"].get(language.primary, _FILE["examples"]["en"])
        self._first_word: str = _FILE["first_word"].get(language.primary, "")
        self._questions = [question for example in self._examples for question in example["questions"]]
        self.example_options = {
            self._respell(text) for each in self._questions for text in each["wrong"] if not text[0].isdigit()
        }

    def _dialogue(self, task: str, shown: list[tuple[str, str]], asked: str, opening: str = "") -> Dialogue:
        return Dialogue(
            _FILE[task], (*(self._respell(turn) for pair in shown for turn in pair), asked), opening
        )

    def terms(self, passage: str) -> Dialogue:
        shown = [
            (
                example["passage"],
                f"Terms: {SEPARATOR.join(each['answer'] for each in example['questions'])}"
                + "".join(
                    f"{_asking_for(each['answer'])} {each['stem']}{ANSWER} {each['answer']}"
                    for each in example["questions"]
                ),
            )
            for example in self._examples
        ]
        return self._dialogue("ask", shown, passage, "Terms:")

    def stem(self, passage: str, term: str) -> Dialogue:
        """It begins as `terms` does, so the passage is not read again."""
        opening = f"Terms: {term}{_asking_for(term)} {self.first_word(term)}"
        return self.terms(passage)._replace(opening=opening.rstrip())

    def first_word(self, term: str) -> str:
        return "" if any(map(str.isdigit, term)) else self._first_word

    def distractors(self, question: Question, so_far: Sequence[str]) -> Dialogue:
        """Without the passage: shown one, the model offers what else it lists, which is right too."""
        shown = [(_answered(q["stem"], q["answer"]), SEPARATOR.join(q["wrong"])) for q in self._questions]
        opening = "".join(option + SEPARATOR for option in so_far).rstrip()
        topic = f"Topic: {question.topic}\n" if question.topic else ""
        return self._dialogue(
            "distract", shown[:_SHOWN], topic + _answered(question.stem, question.answer), opening
        )

    def statement(self, question: Question) -> Dialogue:
        shown = [(_answered(q["stem"], q["answer"]), q["statement"]) for q in self._questions]
        return self._dialogue("state", shown[:_SHOWN], _answered(question.stem, question.answer))


def has_examples(language: Language) -> bool:
    return language.primary in _FILE["examples"]


def is_correct(passage: str, stem: str, option: str) -> Dialogue:
    asked = f"{passage}\nQuestion: {stem}\nProposed answer: {option}\nIs it correct?"
    return Dialogue(_FILE["judge"], (asked.strip(),))


def _asking_for(term: str) -> str:
    return f"\n\nTo be guessed: {term}\nQuestion:"


def _answered(stem: str, answer: str) -> str:
    return f"Question: {stem}{ANSWER} {answer}"
