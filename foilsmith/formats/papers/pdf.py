"""A paper as PDF/A, set by Typst. The template is fixed and reads the paper as data, so no text can run."""

import re
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import typst
from pydantic_core import to_json

from foilsmith.core.errors import InputError
from foilsmith.formats.papers.layout import Paper

_SCRIPTS = ("arabic", "devanagari", "khmer", "tamil", "telugu", "thai")
_FONT_PACKAGES = ("noto_cjk_sans_otc", *(f"fontpkg_noto_sans_{script}" for script in _SCRIPTS))
_NO_GLYPH = re.compile(r'the text `?"(.+?)"`? could not be displayed')


@cache
def _fonts() -> typst.Fonts:
    """Typst's own, Noto for the scripts that those lack, and the machine's for any other."""
    return typst.Fonts(font_paths=[str(files(package)) for package in _FONT_PACKAGES])


def write(paper: Paper, out: BinaryIO) -> None:
    sources = paper.files | {
        "main.typ": files(__package__).joinpath("paper.typ").read_bytes(),
        "paper.json": to_json(replace(paper, files={})),
    }
    try:
        with TemporaryDirectory() as folder:
            for name, content in sources.items():
                Path(folder, name).write_bytes(content)
            # PDF/A also makes a character that no font has an error, where it would be printed as a box.
            out.write(typst.compile(Path(folder, "main.typ"), font_paths=_fonts(), pdf_standards="a-2b"))
    except typst.TypstError as error:
        if missing := _NO_GLYPH.search(error.message):
            raise InputError(
                f'No font here can print "{missing[1]}". Export to Word, or install a font that has it.'
            ) from error
        raise InputError(f"The PDF could not be made ({error.message}). Export to Word instead.") from error
