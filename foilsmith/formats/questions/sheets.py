"""Rows of cells to questions and back, for CSV and XLSX alike."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from string import ascii_uppercase
from typing import Any, NamedTuple

from foilsmith.core import markup
from foilsmith.core.questions import Evidence, Kind, Question
from foilsmith.formats import limits
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    LoneKey,
    Losses,
    Malformed,
    Unsupported,
    single_answer,
    true_or_false,
)
from foilsmith.formats.questions.columns import Columns, read_headings
from foilsmith.formats.questions.labels import LABELS, labels_of, read_labels
from foilsmith.formats.questions.notation import looks_marked
from foilsmith.formats.questions.pictures import Pictures
from foilsmith.formats.questions.sheet_keys import Key, habit, read_keys
from foilsmith.formats.questions.tidying import printable

MAX_TITLE_ROWS = 50
NO_HEADER = 'has no header row with a "Question" column. Use headings such as "Question, A, B, C, D, Answer".'

_TAG = re.compile(r' ?(?:"((?:[^"]|"")+)"|([^,;\n]+))')
_LETTER = re.compile(r"\(?[A-Ha-h][.)]?")
_KINDS = {kind.value: kind for kind in Kind}
_OTHER_TYPES = re.compile(
    r"fill.?in|open.?ended|poll|essay|match|order|numeric|short.?answer|draw", re.IGNORECASE
)
_NO = ("no", "false", "0")
_ROW_NUMBER = re.compile(r"\d*\.?")


class Row(NamedTuple):
    number: int
    cells: Sequence[str]
    fault: str = ""  # why its cells cannot be trusted
    images: Sequence[tuple[int, str, bytes | None]] = ()  # each one's column, name and content
    marked: bool = False  # whether its cells are marked-up text, because one has emphasis

    def cell(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""

    @property
    def is_filled(self) -> bool:
        return bool(self.fault or self.images or "".join(self.cells).strip())


def find_header(rows: Iterator[Row]) -> Columns | None:
    """Uses up the rows down to the header."""
    headings = (
        read_headings([markup.to_plain(cell, row.marked) for cell in row.cells])
        for row in islice(filter(_is_filled, rows), MAX_TITLE_ROWS)
    )
    return next((columns for columns in headings if columns.is_header), None)


def _is_filled(row: Row) -> bool:
    return row.is_filled


def read_table(rows: Iterator[Row], found: Collector, sheet: str = "", separated: bool = False) -> bool:
    """Reads the questions under the header. False if there is no header.

    In `separated` text, a cell past the header's end means that another was split.
    """
    if (columns := find_header(rows)) is None:
        return False
    where = f"{found.name}, {sheet}".removesuffix(", ")
    body = list(islice(filter(_is_filled, rows), limits.MAX_QUESTIONS + 1))
    found.expect(len(body))
    if not separated:
        columns.width = max([columns.width, *(len(row.cells) for row in body)])
    only_claims = all(true_or_false(row.cell(columns.fields.get("answer"))) for row in body)
    columns.require_clear(where, found.unfinished or only_claims)
    answer = columns.fields["answer"]
    keys = read_keys(where, [(row.cell(answer), _options(row, columns)) for row in body], columns.numbered)
    # Letters for keys mean that the options are there after all, under headings that are not known.
    if keys and all(_LETTER.fullmatch(key.cell) and not true_or_false(key.cell) for key in keys):
        columns.require_clear(where)
    for number in range(columns.width):
        if not columns.heading(number) and not all(_ROW_NUMBER.fullmatch(row.cell(number)) for row in body):
            columns.keep(number)
    if not found.unfinished:
        columns.others = {name: at for name, at in columns.others.items() if name not in columns.numbering}
    usual = habit(keys)
    for row, key in zip(body, keys, strict=True):
        if not _repeats_header(row, columns) and not _is_unused(row, columns):
            place = f"{sheet}, row {row.number}".removeprefix(", ")
            found.take(place, partial(_question, row, columns, key, usual, found))
    return True


def _is_unused(row: Row, columns: Columns) -> bool:
    """A template numbers its rows, and may give them a time limit, before anyone fills them in."""
    asked = [
        columns.fields["stem"],
        columns.fields["answer"],
        *columns.options.values(),
        *columns.distractors,
    ]
    return not (row.fault or row.images or any(map(row.cell, asked))) and all(
        _ROW_NUMBER.fullmatch(cell.strip()) for cell in row.cells
    )


def _repeats_header(row: Row, columns: Columns) -> bool:
    named = [row.cell(columns.fields[name]) for name in ("stem", "answer")]
    return len(named[0]) < 30 and read_headings(named).fields == {"stem": 0, "answer": 1}


def _options(row: Row, columns: Columns) -> dict[int, str]:
    return {
        position: text
        for position, column in sorted(columns.options.items())
        if (text := row.cell(column)) or (row.images and any(at == column for at, _, _ in row.images))
    }


def _question(
    row: Row, columns: Columns, key: Key, usual: str | None, found: Collector, losses: Losses
) -> Question:
    if row.fault:
        raise Malformed(row.fault)
    if "".join(row.cells[columns.width :]).strip():
        raise Malformed(
            "it has more cells than the header; in CSV, put quotes around text that holds the separator"
        )
    pictures = Pictures(losses)
    if row.images or "image" in columns.fields:
        row = _with_marks(row, columns, pictures)
    options = _options(row, columns)
    distractors = tuple(filter(None, map(row.cell, columns.distractors)))
    stated = row.cell(columns.fields.get("type"))
    is_choice = key.cell and (len(options) > 1 or distractors)
    if (
        _OTHER_TYPES.search(stated)
        and not is_choice
        and not (key.cell and (found.unfinished or found.several_keys))
    ):
        raise Unsupported(f"{stated[:40].lower()} question")
    if not key.cell:
        raise Malformed("the question has no key")
    fields: dict[str, Any] = _details(row, columns) | {"images": pictures.kept}
    # Beside empty option columns, a key of "F" more likely names a missing option.
    is_claim = len(key.cell) > 1 or not columns.options or stated.lower().startswith("t")
    if is_claim and not options and not distractors and (choices := true_or_false(key.cell)):
        return single_answer(choices, losses, **fields)
    if not columns.options:
        if not distractors:
            raise LoneKey(Question(answer=key.cell, **fields))
        if {key.cell.lower(), *map(str.lower, distractors)} == {"true", "false"}:
            return single_answer(true_or_false(key.cell), losses, **fields)
        return Question(answer=key.cell, distractors=distractors, **fields)
    if not options and not _LETTER.fullmatch(key.cell):
        raise LoneKey(Question(answer=key.cell, **fields))
    if not options or (len(options) == 1 and key.by_label is None and key.by_text is None):
        raise Malformed("the question has fewer than two options")
    right = (found.several_keys and key.several(options)) or {key.position(usual)}
    choices = [
        Choice(text, position in right, row.cell(columns.option_feedback.get(position)))
        for position, text in options.items()
    ]
    return single_answer(choices, losses, **fields)


def _with_marks(row: Row, columns: Columns, pictures: Pictures) -> Row:
    """Puts each image in the option that it lies on, or else after the stem."""
    cells = [row.cell(column) for column in range(columns.width)]
    stem = columns.fields["stem"]
    if link := row.cell(columns.fields.get("image")):
        cells[stem] += f"\n\n{pictures.mark(link, None)}"
    for column, name, content in row.images:
        column = column if column in columns.options.values() else stem
        cells[column] += f"\n\n{pictures.mark(name, content)}"
    return row._replace(cells=cells)


def _details(row: Row, columns: Columns) -> dict[str, Any]:
    cells = {name: row.cell(column) for name, column in columns.fields.items()}
    fields = read_labels(cells)
    fields |= {
        name: cells[name] for name in ("id", "passage", "feedback", "topic", "language") if cells.get(name)
    }
    kind = _KINDS.get(cells.get("kind", "").lower())
    unused = ["type", *["kind"] * (kind is None), *["source", "location"] * (not cells.get("evidence"))]
    others = columns.others | {
        columns.headings[columns.fields[name]]: columns.fields[name] for name in unused if name in cells
    }
    fields["other_fields"] |= {
        printable(name): printable(row.cell(at)) for name, at in others.items() if row.cell(at)
    }
    if row.marked or cells.get("markup"):
        fields["marked"] = row.marked or cells["markup"].lower() not in _NO
    if quotation := cells.get("evidence"):
        fields["evidence"] = Evidence(
            text=quotation, source=cells.get("source", ""), location=cells.get("location", "")
        )
    tags = (quoted.replace('""', '"') or bare.strip() for quoted, bare in _TAG.findall(cells.get("tags", "")))
    return fields | {
        "stem": cells["stem"],
        "tags": tuple(filter(None, tags)),
        "kind": kind,
        "shuffle": cells.get("shuffle", "").lower() not in _NO,
    }


def to_table(questions: Iterable[Question]) -> Iterator[list[str]]:
    """A header and a row a question, without the columns that no question uses."""
    rows = [_cells(question) for question in questions]
    used = {"Question", "A", "B", "Answer"}.union(*rows)
    order = [
        *("Question", *ascii_uppercase, "Answer", "Passage", "Feedback"),
        *(f"Feedback {letter}" for letter in ascii_uppercase),
        *("Evidence", "Source", "Location", "Topic", *map(str.title, LABELS)),
        *("Tags", "Kind", "Language", "Shuffle", "Markup", "ID"),
    ]
    header = [heading for heading in order if heading in used]
    header += dict.fromkeys(heading for row in rows for heading in row if heading not in header)
    yield header
    for row in rows:
        yield [row.get(heading, "") for heading in header]


def _cells(question: Question) -> dict[str, str]:
    evidence = question.evidence or Evidence(text="")
    tags = ('"' + tag.replace('"', '""') + '"' if re.search('[,;"]', tag) else tag for tag in question.tags)
    cells = {
        "Question": question.stem,
        "Answer": _key_cell(question),
        "Passage": question.passage,
        "Feedback": question.feedback,
        "Evidence": evidence.text,
        "Source": evidence.source,
        "Location": evidence.location,
        "Topic": question.topic,
        "Tags": ", ".join(tags),
        "Kind": question.kind and question.kind.value,
        "Language": question.language,
        "Shuffle": "" if question.shuffle else "no",
        "Markup": "yes" if question.marked else "no" * looks_marked(question),
        "ID": question.id,
    }
    for letter, option in zip(ascii_uppercase, question.options, strict=False):
        cells[letter] = option
        cells[f"Feedback {letter}"] = question.option_feedback.get(option)
    cells |= {name.title(): printable(text) for name, text in labels_of(question).items()}
    for name, value in question.other_fields.items():
        if name in LABELS and getattr(question, name) is None:
            continue
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        cells[_other_heading(name)] = printable(text)
    return {heading: text for heading, text in cells.items() if text}


@lru_cache(maxsize=1000)
def _other_heading(name: str) -> str:
    """A JSON field such as "source" or "b" must not pass for one of the sheet's own columns."""
    meaning = read_headings([name, *[""] * limits.MAX_OPTIONS])
    is_free = meaning.unknown or meaning.numbering or "type" in meaning.fields
    return printable(name if is_free else f"Other {name}")


def _key_cell(question: Question) -> str:
    """The key's letter, with its text too where the letter alone is the text of another option."""
    letter = ascii_uppercase[question.answer_index or 0]
    return f"{letter}) {question.answer}" if letter in map(str.upper, question.distractors) else letter
