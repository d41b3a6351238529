"""QTI of either version, as a single XML file or a zip. Paths are only ever looked up inside the zip."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from foilsmith.core.errors import InputError
from foilsmith.formats import archives, limits
from foilsmith.formats.questions import canvas_items, qti21_items, safe_xml
from foilsmith.formats.questions.collector import Collector
from foilsmith.formats.questions.lms_reading import nowhere

_READERS = {"questestinterop": canvas_items.read, "assessmentItem": qti21_items.read}
_VERSIONS = {"questestinterop": "canvas", "assessmentItem": "qti21", "assessmentTest": "qti21"}
_MANIFEST = "imsmanifest.xml"
_FILE_BASE = re.compile(r"\$IMS[-_]CC[-_]FILE_?BASE\$/?")
_USUAL_START = re.compile(rb"<\?xml[^<>]*>\s*<(\w+)[\s>]")
_XML = (".xml", ".qti")


def version(name: str, archive: zipfile.ZipFile) -> str | None:
    """The name of the format, if the zip holds any QTI."""
    damage = None
    for path in _xml_members(archive):
        try:
            with archive.open(path) as member:
                if format := _VERSIONS.get(safe_xml.root_name(f"{name}: {path}", member)):
                    return format
        except safe_xml.BadXml as error:
            damage = damage or error
    if damage:
        raise damage
    return None


def read(data: bytes, found: Collector) -> None:
    if not archives.is_zip(data):
        data = safe_xml.with_known_entities(data)
        reader = _READERS.get(safe_xml.root_name(found.name, safe_xml.stream(data)))
        if reader is None:
            raise InputError(f"{found.name} is not a QTI quiz or item.")
        found.expect(data.count(b"</item>"))
        reader(found.name, safe_xml.stream(data), "", nowhere, found)
        return
    with archives.open_zip(found.name, data) as archive:
        if version(found.name, archive) is None:
            raise InputError(f"{found.name} holds no QTI quiz or item.")
        for path in _question_files(archive, found):
            _read_member(archive, path, found)


def _xml_members(archive: zipfile.ZipFile) -> list[str]:
    # macOS adds a "._" twin of each file to the zips it makes.
    paths = (path for path in archive.namelist() if not posixpath.basename(path).startswith("._"))
    return list(dict.fromkeys(path for path in paths if path.lower().endswith(_XML)))


def _question_files(archive: zipfile.ZipFile, found: Collector) -> Iterator[str]:
    """The XML files, in the manifest's order and then the zip's."""
    members = _xml_members(archive)
    present = set(members)
    manifests = [path for path in members if posixpath.basename(path).lower() == _MANIFEST]
    listed = dict.fromkeys(
        path for manifest in manifests for path in _listed(archive, manifest, present, found)
    )
    found.expect(len(members) - len(manifests) - 1)
    for path in archive.namelist():
        if path.lower().endswith(".zip"):
            found.skip(path, "zip inside the zip; import it by itself")
    for path in listed | dict.fromkeys(members):
        if path not in present:
            found.reject(path, "the manifest lists this file, but the zip does not hold it")
        elif path not in manifests and _full_version(path) not in present:
            yield path


def _listed(archive: zipfile.ZipFile, manifest: str, present: set[str], found: Collector) -> Iterator[str]:
    with archive.open(manifest) as member:
        for file in safe_xml.elements(f"{found.name}: {manifest}", member, {"file"}):
            href = file.get("href", "").replace("\\", "/")
            path = posixpath.normpath(posixpath.join(posixpath.dirname(manifest), href))
            if path.lower().endswith(_XML):
                yield path if path in present else unquote(path)


def _full_version(path: str) -> str | None:
    """A Canvas course export holds each quiz in full, and again cut down to Common Cartridge."""
    folder, file = posixpath.split(path)
    root, quiz = posixpath.split(folder)
    return (
        posixpath.join(root, "non_cc_assessments", f"{quiz}.xml.qti")
        if file == "assessment_qti.xml"
        else None
    )


def _image(archive: zipfile.ZipFile, folder: str, address: str) -> bytes | None:
    """Looks beside the XML file and in each folder above it. A course export has a folder for files."""
    path = _FILE_BASE.sub("", unquote(address.partition("?")[0])).replace("\\", "/")
    steps = folder.split("/")
    for depth in range(len(steps), -1, -1):
        for files in ("", "web_resources"):
            try:
                with archive.open(posixpath.normpath(posixpath.join(*steps[:depth], files, path))) as member:
                    return member.read(limits.MAX_IMAGE_BYTES + 1)
            except KeyError:
                continue
    return None


def _read_member(archive: zipfile.ZipFile, path: str, found: Collector) -> None:
    name = f"{found.name}: {path}"
    try:
        with archive.open(path) as member:
            # A package can hold 100,000 small files, so the usual start is told without parsing it twice.
            usual = _USUAL_START.match(member.read(200))
            member.seek(0)
            reader = _READERS.get(usual[1].decode() if usual else safe_xml.root_name(name, member))
            if reader is not None:
                member.seek(0)
                reader(name, member, f"{path}, ", partial(_image, archive, posixpath.dirname(path)), found)
    except safe_xml.BadXml as error:
        found.reject(path, str(error).removeprefix(f"{name} is "))
