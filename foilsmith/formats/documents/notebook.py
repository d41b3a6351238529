"""Jupyter notebooks: their text, their code and what the code printed."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from foilsmith.core.errors import InputError
from foilsmith.formats import limits
from foilsmith.formats.decoding import decode
from foilsmith.formats.documents.html import parts_of_html
from foilsmith.formats.documents.markdown import page_to_html
from foilsmith.formats.documents.parts import Part, Passage, Reading, code_passage, lost_run
from foilsmith.formats.documents.sizes import check_text_size

_MAX_BYTES = 100 * limits.MEGABYTE  # most of a large notebook is its pictures
_MAX_CELLS = 20_000
_MAX_OUTPUT_LINES = 30
_MAX_OUTPUT_CHARS = 3000

_Text = str | list[str]


class _Output(BaseModel):
    name: str = ""
    text: _Text = ""
    data: dict[str, object] = {}
    ename: str = ""
    evalue: str = ""


class _Cell(BaseModel):
    cell_type: str
    source: _Text = ""
    outputs: list[_Output] = []


class _Language(BaseModel):
    name: str = ""


class _Metadata(BaseModel):
    language_info: _Language = _Language()


class _Notebook(BaseModel):
    cells: list[_Cell]
    metadata: _Metadata = _Metadata()


def read(name: str, data: bytes) -> Reading:
    limits.check_file_size(name, len(data), _MAX_BYTES)
    try:
        notebook = _Notebook.model_validate_json(decode(name, data))
    except ValidationError as error:
        raise InputError(
            f"{name} is damaged, or is not a notebook of Jupyter 4 or later. Save it again."
        ) from error
    if len(notebook.cells) > _MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {_MAX_CELLS:,} cells. Split it.")
    sources = ["".join(cell.source) for cell in notebook.cells]
    check_text_size(name, sum(map(len, sources)))
    language = "".join(filter(str.isalnum, notebook.metadata.language_info.name))
    parts: list[Part] = []
    for number, (cell, source) in enumerate(zip(notebook.cells, sources, strict=True), 1):
        found: list[Part] = []
        if cell.cell_type == "markdown":
            found = parts_of_html(name, page_to_html(source))
        elif cell.cell_type == "code":
            found = [code_passage(source, language), *_outputs(cell.outputs)]
        parts += (
            replace(part, place=f"cell {number}") if isinstance(part, Passage) else part for part in found
        )
    return Reading(parts, paged=True)


def _outputs(outputs: list[_Output]) -> Iterator[Passage]:
    printed = "".join(map(_printed, outputs))
    shown = "".join(printed[:_MAX_OUTPUT_CHARS].splitlines(keepends=True)[:_MAX_OUTPUT_LINES])
    yield code_passage(shown + "…" * (shown != printed), "output")
    yield from (Passage(lost_run("image").text, kind="image") for output in outputs if _is_image(output))


def _is_image(output: _Output) -> bool:
    return any(kind.startswith("image/") for kind in output.data)


def _printed(output: _Output) -> str:
    if output.ename:
        return f"{output.ename}: {output.evalue}\n"
    value = output.data.get("text/plain")
    if isinstance(value, str | list) and not _is_image(output):
        return "".join(map(str, value)) + "\n"
    return "" if output.name == "stderr" else "".join(output.text)
