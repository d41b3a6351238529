"""Reading a question file of any format."""

import codecs
import re
from pathlib import PurePath

from foilsmith.core.errors import InputError
from foilsmith.core.wording import counted
from foilsmith.formats import archives, limits
from foilsmith.formats.decoding import decode
from foilsmith.formats.questions import aiken, csv_sheets, gift, qti_packages, safe_xml
from foilsmith.formats.questions.collector import Collector
from foilsmith.formats.questions.option_letters import remove_letters
from foilsmith.formats.questions.registry import FORMATS, format_named
from foilsmith.formats.questions.results import ReadResult

_BY_SUFFIX = {".gift": "gift", ".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".json": "jsonl"}
_BY_XML_ROOT = {"quiz": "moodle", "questestinterop": "canvas", "assessmentItem": "qti21"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_XML_START = re.compile(r"\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?(?:quiz|questestinterop|assessmentItem)\b)")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_SAMPLE_CHARS = 1_000_000


def read_questions(
    name: str, data: bytes, format: str | None = None, unfinished: bool = False, several_keys: bool = False
) -> ReadResult:
    """Every single-answer question in a file, and an account of all else that it holds.

    `unfinished` also takes a stem and key with no other option, short-answer questions included, and keeps
    unknown fields and columns in `other_fields`. `several_keys` also takes items that have more than one,
    with the later ones in `other_fields`. Raises InputError when the file as a whole cannot be read.
    """
    limits.check_file_size(name, len(data), limits.MAX_QUESTION_FILE_BYTES)
    inner_name = name.lower()
    if archives.is_compressed(data):
        data = archives.decompress(name, data)
        inner_name = inner_name.removesuffix(".gz").removesuffix(".xz")
    if not data.removeprefix(codecs.BOM_UTF8) or data.isspace():
        raise InputError(f"{name} is empty.")
    format = format or _recognise(name, PurePath(inner_name).suffix, data)
    read = format_named(format).read
    if read is None:
        raise InputError(f"{FORMATS[format].label} can be exported but not imported.")
    found = Collector(name, format, unfinished, several_keys)
    read(data, found)
    if format != "jsonl" and (count := remove_letters(found.result.questions)):
        found.note(counted(count, "question"), 'letters such as "A." were removed from the options')
    return found.result


def _recognise(name: str, suffix: str, data: bytes) -> str:
    if archives.is_zip(data):
        with archives.open_zip(name, data) as archive:
            if "xl/workbook.xml" in archive.namelist():
                return "xlsx"
            if "word/document.xml" in archive.namelist():
                return "aiken"
            if package := qti_packages.version(name, archive):
                return package
        raise _unknown(name)
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            f"{name} is an old or password-protected Office file. Save it as plain .xlsx or .docx."
        )
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if data.startswith(b"%PDF"):
        raise _unknown(name)
    if suffix in (".xml", ".qti"):
        return _recognise_xml(name, data)
    sample = decode(name, data)[:_SAMPLE_CHARS]
    if _XML_START.match(sample):
        return _recognise_xml(name, data)
    if _JSON_START.match(sample):
        return "jsonl"
    if csv_sheets.separator(sample):
        return "csv"
    signs = {"gift": gift.count_signs(sample), "aiken": aiken.count_signs(sample)}
    if not any(signs.values()):
        raise _unknown(name)
    return max(signs, key=signs.__getitem__)


def _recognise_xml(name: str, data: bytes) -> str:
    root = safe_xml.root_name(name, safe_xml.stream(data))
    if root not in _BY_XML_ROOT:
        raise _unknown(name)
    return _BY_XML_ROOT[root]


def _unknown(name: str) -> InputError:
    labels = ", ".join(format.label for format in FORMATS.values() if format.readable)
    return InputError(
        f"{name} is not a question file in a known format ({labels}). Save a typed quiz as Word or "
        'plain text, with options such as "A) oak", and a star before each key '
        'or a line such as "Answer: A".'
    )
