"""Questions as plain text for a terminal, each with its key and evidence."""

import re
from collections.abc import Iterable, Iterator
from string import ascii_uppercase
from typing import BinaryIO

from foilsmith.core.questions import Question

# A terminal would obey these.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def citation(question: Question) -> str:
    evidence = question.evidence
    return ", ".join(filter(None, (evidence.source, evidence.location))) if evidence else ""


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    passage = None
    for number, question in enumerate(questions, 1):
        blocks = ["\n".join(_question_lines(question, f"{number}. "))]
        if question.passage and question.passage != passage:
            blocks.insert(0, _hanging("Passage: ", question.passage))
        passage = question.passage
        out.write(_CONTROLS.sub("", "\n" * (number > 1) + "\n\n".join(blocks) + "\n").encode())


def _question_lines(question: Question, number: str) -> Iterator[str]:
    indent = " " * len(number)
    yield _hanging(number, question.stem)
    for letter, option in zip(ascii_uppercase, question.options, strict=False):
        yield _hanging(f"{indent}{letter}) ", option)
    yield _hanging(f"{indent}Answer: {ascii_uppercase[question.answer_index or 0]}) ", question.answer)
    if question.feedback:
        yield _hanging(f"{indent}Feedback: ", question.feedback)
    if question.evidence:
        source = citation(question)
        yield _hanging(
            f"{indent}Evidence: ", f"“{question.evidence.text}”" + (f" ({source})" if source else "")
        )


def _hanging(label: str, text: str) -> str:
    return label + text.strip().replace("\n", "\n" + " " * len(label))
