"""What Word and PowerPoint files have in common: a zip of XML parts."""

from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree
from lxml.etree import _Element

from foilsmith.core.errors import InputError
from foilsmith.formats.archives import open_zip
from foilsmith.formats.documents.parts import Run, lost_run
from foilsmith.formats.documents.sizes import check_xml_size

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the wrapper of encrypted files and of the formats before 2007


@contextmanager
def checked_package(name: str, data: bytes, kind: str, max_pieces: int) -> Iterator[None]:
    """Holds the file to the limits, and words the errors of the library that reads it inside the block."""
    if data.startswith(_COMPOUND_FILE):
        raise InputError(
            f"{name} is protected by a password, or is in the old Office format. "
            f"Save it as {kind} without a password."
        )
    try:
        with open_zip(name, data) as archive:
            check_xml_size(name, archive, max_pieces)
            yield
    # The libraries have no error class for a missing or malformed part.
    except (KeyError, ValueError, AttributeError, TypeError, etree.LxmlError) as error:
        raise InputError(f"{name} is damaged, or is not a {kind} file.") from error


def embedded_run(element: _Element, description: str) -> Run:
    """The mark of a picture, a chart, or an object such as an equation of the old equation editor."""
    if (embedded := next(element.iter("{*}OLEObject", "{*}oleObj"), None)) is not None:
        program = embedded.get("ProgID") or embedded.get("progId") or ""
        return lost_run("formula" if program.startswith("Equation") else "object", description)
    return lost_run("image" if next(element.iter("{*}chart"), None) is None else "chart", description)
