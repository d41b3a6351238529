"""A test to print: one HTML file, with the answer key on pages of its own."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import chain, groupby
from string import ascii_uppercase
from typing import BinaryIO

from foilsmith.core import markup
from foilsmith.core.questions import Question
from foilsmith.formats.questions.labels import points_of
from foilsmith.formats.questions.lms_html import HtmlWriter, has_blocks
from foilsmith.formats.questions.readable import citation

INSTRUCTION = "Circle the letter of the one best answer."
SHORT_OPTION = 32  # characters; shorter options fit two to a line


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    listed = list(questions)
    _write_page(out, title, chain(_paper(listed, escape(title)), _key(listed, escape(title))))


def write_part(questions: Sequence[Question], out: BinaryIO, title: str, key: bool) -> None:
    """Only the paper, or only its key."""
    _write_page(out, title, (_key if key else _paper)(questions, escape(title)))


def passage_heading(first: int, last: int) -> str:
    return f"Read this for question {first}" if first == last else f"Read this for questions {first}–{last}"


def _write_page(out: BinaryIO, title: str, body: Iterable[str]) -> None:
    style = files(__package__).joinpath("printable.css").read_text(encoding="utf-8")
    head = (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n</head>\n<body>"
    )
    for piece in chain([head], body, ["</body>\n</html>"]):
        out.write(piece.encode() + b"\n")


def _paper(questions: Sequence[Question], title: str) -> Iterator[str]:
    yield (
        f"<main>\n<h1>{title}</h1>\n"
        '<p class="fields"><span>Name</span><span>Date</span>'
        f'<span class="score">Score <b>/ {sum(map(points_of, questions)):.10g}</b></span></p>\n'
        f'<p class="instruction">{INSTRUCTION}</p>'
    )
    for passage, group in groupby(enumerate(questions, 1), lambda pair: _html(pair[1], pair[1].passage)):
        numbered = list(group)
        if passage:
            yield f'<section class="passage"><h2>{passage_heading(numbered[0][0], numbered[-1][0])}</h2>'
            yield f'<div dir="auto">{passage}</div></section>'
        yield from (_question(number, question) for number, question in numbered)
    yield "</main>"


def _key(questions: Sequence[Question], title: str) -> Iterator[str]:
    yield (
        f'<section class="key">\n<h1>Answer key: {title}</h1>\n<table>\n'
        "<thead><tr><th>No.</th><th>Key</th><th>Answer</th></tr></thead>\n<tbody>"
    )
    yield from (_key_row(number, question) for number, question in enumerate(questions, 1))
    yield "</tbody>\n</table>\n</section>"


def _html(question: Question, text: str | None) -> str:
    return HtmlWriter(question, formula=markup.mathml, styled=False).text(text or "")


def _question(number: int, question: Question) -> str:
    options = "".join(f'<li dir="auto">{_html(question, option)}</li>' for option in question.options)
    layout = ' class="short"' if max(map(len, question.options)) <= SHORT_OPTION else ""
    points = points_of(question)
    worth = "" if points == 1 else f' <span class="points">({points:.10g} points)</span>'
    language = f' lang="{escape(question.language)}"' if question.language else ""
    return (
        f'<div class="question"{language}><b>{number}.</b>'
        f'<div dir="auto">{_html(question, question.stem)}{worth}</div>'
        f'<ol type="A"{layout}>{options}</ol></div>'
    )


def _key_row(number: int, question: Question) -> str:
    notes = [_html(question, question.feedback)] if question.feedback else []
    if question.evidence:
        source = citation(question)
        quoted = _html(question, question.evidence.text)
        notes.append(
            (quoted if has_blocks(quoted) else f"“{quoted}”") + (f" ({escape(source)})" if source else "")
        )
    why = "".join(f'<div class="why" dir="auto">{note}</div>' for note in notes)
    return (
        f"<tr><td>{number}</td><td><b>{ascii_uppercase[question.answer_index or 0]}</b></td>"
        f'<td><div dir="auto">{_html(question, question.answer)}</div>{why}</td></tr>'
    )
