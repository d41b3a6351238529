"""CSV, with whichever separator the spreadsheet that saved it chose."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import BinaryIO

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats import limits
from foilsmith.formats.decoding import lines
from foilsmith.formats.questions import sheets
from foilsmith.formats.questions.collector import Collector
from foilsmith.formats.questions.sheets import Row

SEPARATORS = ",;\t|"
_SAMPLE_CHARS = 100_000
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first. Plain numbers are safe.
_FORMULA = re.compile(r"'*(?:[=@]|[-+](?!\d+(?:\.\d+)?\Z))")

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_QUESTION_CHARS))


def separator(text: str) -> str | None:
    """The separator that makes a header of one of the first rows."""
    sample = text[:_SAMPLE_CHARS]
    return next((mark for mark in SEPARATORS if sheets.find_header(rows(sample, mark))), None)


def read(data: bytes, found: Collector) -> None:
    text = found.text(data)
    mark = separator(text)
    if mark is None or not sheets.read_table(rows(text, mark), found, separated=True):
        raise InputError(f"{found.name} {sheets.NO_HEADER}")


def rows(text: str, mark: str) -> Iterator[Row]:
    reader = csv.reader(
        (line + "\n" for line in lines(text)), delimiter=mark, skipinitialspace=True, strict=True
    )
    for number in count(1):
        first_line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            cause = "a cell is too long" if "limit" in str(error) else "its quotation marks do not pair up"
            spoilt = f"; lines {first_line} to {reader.line_num} were not read" * (
                reader.line_num > first_line
            )
            yield Row(number, (), cause + spoilt)
        else:
            yield Row(
                number, [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
            )


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    out.write(codecs.BOM_UTF8)  # without it, Excel assumes a Windows encoding
    for row in sheets.to_table(questions):
        line = io.StringIO()
        # Quoted, a cell stays whole even in a spreadsheet that also splits at semicolons and tabs.
        splittable = any(";" in cell or "\t" in cell for cell in row)
        csv.writer(line, quoting=csv.QUOTE_ALL if splittable else csv.QUOTE_MINIMAL).writerow(
            "'" + cell if _FORMULA.match(cell) else cell for cell in row
        )
        out.write(line.getvalue().encode())
