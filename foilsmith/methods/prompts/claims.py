"""The local model's dialogues for reading comprehension, from `claims.toml`.

Each has the example, then the passage, and last what varies. So a passage is read once for all of them.
"""

import tomllib
from pathlib import Path

from foilsmith.core.instruct import Dialogue
from foilsmith.core.questions import Kind
from foilsmith.methods.text.reading_passage import ReadingItem

_FILE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
LABEL = f"claims@{_FILE['version']}"
TRUE, FALSE = "\nShort true statement:", "\nFalse, with one detail replaced:"
_STATEMENTS = "Write statements.", {TRUE: "true", FALSE: "false"}
# By kind: the request, and the lines that follow each sentence, with their fields in an example.
_TASKS = {
    Kind.TRUE_STATEMENT: _STATEMENTS,
    Kind.FALSE_STATEMENT: _STATEMENTS,
    Kind.TITLE: ("Write titles that each fit one detail only.", {"\nShort title for this detail:": "title"}),
    Kind.QUESTION: (
        "Write wrong answers, in the same form as the right one.",
        {"\nQuestion: {stem}\nRight answer: {key}\nWrong answer:": "wrong"},
    ),
}


def _dialogue(item: ReadingItem, text: str, asked: str, opening: str = "") -> Dialogue:
    language, (request, lines) = item.passage.entry, _TASKS[item.kind]
    example = _FILE["examples"].get(language.primary, _FILE["examples"]["en"])
    shown = " ".join((example["opening"], *(each["text"] for each in example["sentences"])))
    reply = "\n\n".join(
        f"Sentence: {each['text']}"
        + "".join(f"{line.format(**example)} {each[field]}" for line, field in lines.items())
        for each in example["sentences"]
    )
    turns = map(language.respell, (f"Text: {shown}\n\n{request}", reply))
    return Dialogue(_FILE["instructions"], (*turns, f"Text: {text}\n\n{asked}"), opening)


def from_sentence(item: ReadingItem, sentence: str) -> Dialogue:
    request, lines = _TASKS[item.kind]
    line = next(iter(lines)).format(stem=item.question.stem, key=item.key)
    return _dialogue(item, item.passage.join(item.excerpt), request, f"Sentence: {sentence}{line}")


def false_twin(asked: Dialogue, true: str) -> Dialogue:
    """Goes on from the true statement that the model wrote."""
    return asked._replace(opening=f"{asked.opening} {true}{FALSE}")


def is_right(item: ReadingItem, stem: str, option: str) -> Dialogue:
    """Whether the option answers the stem. A long passage's other sentences are added if they bear on it."""
    elsewhere = [at for at in item.passage.related(option) if at not in item.excerpt]
    if item.kind is Kind.QUESTION:
        asked = f"Question: {stem}\nProposed answer: {option}\nIs it correct?"
    elif item.kind is Kind.TITLE:
        asked = f"Is the whole text, from beginning to end, mainly about this: {option}?"
    else:
        asked = f"Statement: {option}\nIs this statement true, according to the text?"
    return _dialogue(item, item.passage.join([*item.excerpt, *elsewhere]), f"{asked} Answer Yes or No.")
