"""EPUB books: the chapters in reading order, each read as a web page."""

import posixpath
import re
from urllib.parse import unquote, urldefrag
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element

from foilsmith.core.errors import InputError
from foilsmith.formats.archives import open_zip
from foilsmith.formats.decoding import decode
from foilsmith.formats.documents.html import parts_of_html
from foilsmith.formats.documents.parts import Part, Reading
from foilsmith.formats.documents.sizes import check_text_size, check_xml_size

_MAX_PIECES = 200_000
_NOT_CHAPTERS = re.compile(
    "cover|title-page|toc|index|copyright-page|dedication|colophon|bibliography|acknowledgements|lo[it]|notes"
)
_SELF_CLOSED = re.compile(r"<(?!br\b|hr\b|img\b)([\w:]++)([^<>]*)/>")  # HTML would take these to stay open


def read(name: str, data: bytes) -> Reading:
    parts: list[Part] = []
    with open_zip(name, data) as archive:
        check_xml_size(name, archive, _MAX_PIECES)
        try:
            chapters = _chapters(name, archive)
        except (KeyError, StopIteration, etree.LxmlError) as error:
            raise InputError(f"{name} is damaged, or is not an EPUB file.") from error
        present = set(archive.namelist())
        check_text_size(name, sum(archive.getinfo(path).file_size for path in chapters if path in present))
        for path in (path for path in chapters if path in present):
            source = _SELF_CLOSED.sub(r"<\1\2></\1>", decode(name, archive.read(path)))
            parts += parts_of_html(name, source)
    missing = [path for path in chapters if path not in present]
    return Reading(parts, warnings=[f"Missing from the book: {', '.join(missing[:10])}."] if missing else [])


def _chapters(name: str, archive: ZipFile) -> list[str]:
    """Their paths in the archive, without the cover, the contents and the like."""
    package_path = next(_xml(archive, "META-INF/container.xml").iter("{*}rootfile")).attrib["full-path"]
    package = _xml(archive, package_path)

    def path_of(element: _Element) -> str:
        address = unquote(urldefrag(element.get("href", "")).url)
        return str(posixpath.normpath(posixpath.join(posixpath.dirname(package_path), address)))

    pages = {
        item.get("id"): path_of(item)
        for item in package.iter("{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    others = {
        path_of(reference)
        for reference in package.iter("{*}reference")
        if _NOT_CHAPTERS.fullmatch(reference.get("type", "")) and "#" not in reference.get("href", "")
    }
    spine = (item.get("idref") for item in package.iter("{*}itemref") if item.get("linear") != "no")
    chapters = list(dict.fromkeys(pages[key] for key in spine if key in pages and pages[key] not in others))
    if "META-INF/encryption.xml" in archive.namelist():
        locked = _xml(archive, "META-INF/encryption.xml").iter("{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in locked} & set(chapters):
            raise InputError(f"{name} is protected against copying (DRM). Use a copy without that.")
    return chapters


def _xml(archive: ZipFile, path: str) -> _Element:
    return etree.fromstring(
        archive.read(path).lstrip(), etree.XMLParser(resolve_entities=False, no_network=True)
    )
