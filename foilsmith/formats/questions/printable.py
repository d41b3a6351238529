"""A test to print: one HTML file, with the answer key on pages of its own."""

from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from itertools import groupby
from string import ascii_uppercase
from typing import BinaryIO

from foilsmith.core.questions import Question
from foilsmith.formats.questions.readable import citation

_SHORT_OPTION = 32  # characters; shorter options fit two to a line


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    for piece in _page(list(questions), escape(title)):
        out.write(piece.encode() + b"\n")


def _page(questions: list[Question], title: str) -> Iterator[str]:
    style = files(__package__).joinpath("printable.css").read_text(encoding="utf-8")
    yield (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<main>\n<h1>{title}</h1>\n"
        '<p class="fields"><span>Name</span><span>Date</span>'
        f'<span class="score">Score <b>/ {len(questions)}</b></span></p>\n'
        '<p class="instruction">Circle the letter of the one best answer.</p>'
    )
    for passage, group in groupby(enumerate(questions, 1), lambda pair: pair[1].passage):
        numbered = list(group)
        if passage:
            first, last = numbered[0][0], numbered[-1][0]
            scope = f"question {first}" if first == last else f"questions {first}–{last}"
            yield f'<section class="passage"><h2>Read this for {scope}</h2>'
            yield f'<p dir="auto">{escape(passage)}</p></section>'
        yield from (_question(number, question) for number, question in numbered)
    yield (
        f'</main>\n<section class="key">\n<h1>Answer key: {title}</h1>\n<table>\n'
        "<thead><tr><th>No.</th><th>Key</th><th>Answer</th></tr></thead>\n<tbody>"
    )
    yield from (_key_row(number, question) for number, question in enumerate(questions, 1))
    yield "</tbody>\n</table>\n</section>\n</body>\n</html>"


def _question(number: int, question: Question) -> str:
    options = "".join(f'<li dir="auto">{escape(option)}</li>' for option in question.options)
    layout = ' class="short"' if max(map(len, question.options)) <= _SHORT_OPTION else ""
    language = f' lang="{escape(question.language)}"' if question.language else ""
    return (
        f'<div class="question"{language}><b>{number}.</b><p dir="auto">{escape(question.stem)}</p>'
        f'<ol type="A"{layout}>{options}</ol></div>'
    )


def _key_row(number: int, question: Question) -> str:
    notes = [question.feedback] if question.feedback else []
    if question.evidence:
        source = citation(question)
        notes.append(f"“{question.evidence.text}”" + (f" ({source})" if source else ""))
    why = "".join(f'<p class="why" dir="auto">{escape(note)}</p>' for note in notes)
    return (
        f"<tr><td>{number}</td><td><b>{ascii_uppercase[question.answer_index or 0]}</b></td>"
        f'<td><p dir="auto">{escape(question.answer)}</p>{why}</td></tr>'
    )
