"""Word documents, as they read with tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import docx
from docx.oxml.ns import nsmap, qn
from lxml.etree import _Element

from foilsmith.formats.documents.apparatus import Role, is_caption, role_of
from foilsmith.formats.documents.headings import UNSTYLED_LEVEL, looks_like_heading, numbered_level
from foilsmith.formats.documents.office import checked_package
from foilsmith.formats.documents.parts import Heading, Part, Reading, Run, Script, passage_of, row_of, text_of

_UNREAD_STYLE = re.compile(
    r"toc |contents \d|index \d|caption|bibliography|table of figures|header|footer|subtitle|author|date|"
    r"(?:source )?code|.*preformatted|image caption|table caption"
)
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_UNREAD = {qn(tag) for tag in ("w:del", "w:moveFrom", "w:pPr", "w:txbxContent", "w:rt")}
_MATH_SCRIPTS: dict[str, Script] = {qn("m:sub"): "sub", qn("m:sup"): "sup"}
_SCRIPTS: dict[str | None, Script] = {"subscript": "sub", "superscript": "sup"}
_OFF = ("0", "false", "off")


def read(name: str, data: bytes) -> Reading:
    with checked_package(name, data, "DOCX"):
        document = docx.Document(io.BytesIO(data))
        related = document.part.rels.values()
        numbering = [rel.target_part.element for rel in related if rel.reltype.endswith("/numbering")]
        return Reading(list(_Reader(document.styles.element, numbering).parts(document.element.body)))


def _find(element: _Element, path: str) -> Any:
    return element.find(path, nsmap)


def _value(element: _Element, path: str) -> str | None:
    """A property's value; "" for one that is switched on by being there."""
    found = _find(element, path)
    return None if found is None else str(found.get(qn("w:val"), ""))


class _Reader:
    def __init__(self, styles: _Element, numbering: list[_Element]) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}
        self._number_formats = {key: form for part in numbering for key, form in _number_formats(part)}

    def parts(self, container: _Element) -> Iterator[Part]:
        for child in container:
            if child.tag == qn("w:p"):
                yield from self._paragraph(child)
                for box in child.iter(qn("w:txbxContent")):
                    # Each text box is stored twice, the second time for older versions of Word.
                    if not any(outer.tag.endswith("}Fallback") for outer in box.iterancestors()):
                        yield from self.parts(box)
            elif child.tag == qn("w:tr"):
                yield from self._row(child)
            elif child.tag not in _UNREAD and not _value(child, "w:sdtPr/w:docPartObj/w:docPartGallery"):
                yield from self.parts(child)

    def _row(self, row: _Element) -> Iterator[Part]:
        cells = row.findall(qn("w:tc"))
        if len(cells) < 2 or any(len(cell.findall(qn("w:p"))) > 4 for cell in cells):
            yield from self.parts(row)  # a frame around ordinary text
            return
        runs = [[run for p in cell.iter(qn("w:p")) for run in (*self._runs(p), Run(" "))] for cell in cells]
        all_bold = all(run.emphasised for cell in runs for run in cell if run.text.strip())
        is_first = next(row.itersiblings(qn("w:tr"), preceding=True), None) is None
        if _value(row, "w:trPr/w:tblHeader") in (None, *_OFF) and not (all_bold and is_first):
            yield row_of(runs)

    def _paragraph(self, paragraph: _Element) -> Iterator[Part]:
        runs = list(self._runs(paragraph))
        text = text_of(runs)
        own_style = self._styles.get(_value(paragraph, "w:pPr/w:pStyle"))
        style = "" if own_style is None else (_value(own_style, "w:name") or "").lower()
        if not text or _UNREAD_STYLE.match(style):
            return
        outline = self._inherited(paragraph, "w:pPr/w:pStyle", "w:pPr/w:outlineLvl") or "9"
        number = self._inherited(paragraph, "w:pPr/w:pStyle", "w:pPr/w:numPr/w:numId")
        listed = number not in (None, "0") or style.startswith("list")
        if named := re.fullmatch(r"title|heading (\d)", style):
            yield Heading(int(named.group(1) or 0), text)
        elif outline != "9":
            yield Heading(int(outline) + 1, text)
        elif not listed and _is_typed_heading(text, runs):
            yield Heading(UNSTYLED_LEVEL + (numbered_level(text) or 4), text.rstrip(":"))
        else:
            form = self._number_formats.get((number, _value(paragraph, "w:pPr/w:numPr/w:ilvl") or "0"), "")
            label = "a)" if form.endswith("Letter") else "1." if form == "decimal" else ""
            passage = passage_of(runs, listed=listed)
            yield replace(passage, label=passage.label or label)

    def _runs(self, element: _Element, look: Run | None = None) -> Iterator[Run]:
        look = look or Run("")
        for child in element:
            if child.tag in (qn("w:t"), qn("m:t")):
                yield replace(look, text=child.text or "")
            elif child.tag in _CHARACTERS:
                yield replace(look, text=_CHARACTERS[child.tag])
            elif child.tag == qn("w:r"):
                if not self._is_on(child, "w:vanish"):
                    emphasised = self._is_on(child, "w:b") or self._is_on(child, "w:i")
                    yield from self._runs(child, Run("", emphasised, self._script(child)))
            elif child.tag in (qn("m:num"), qn("m:den")):
                yield Run("(" if child.tag == qn("m:num") else "/(")
                yield from (*self._runs(child, look), Run(")"))
            elif child.tag not in _UNREAD:
                yield from self._runs(child, replace(look, script=_MATH_SCRIPTS.get(child.tag, look.script)))

    def _script(self, run: _Element) -> Script:
        # LibreOffice saves some scripts as smaller type, raised or lowered.
        shift = _value(run, "w:rPr/w:position") or "0"
        if shift != "0" and _value(run, "w:rPr/w:sz") and len(run.findtext(qn("w:t"), "")) < 6:
            return "sub" if shift.startswith("-") else "sup"
        return _SCRIPTS.get(self._inherited(run, "w:rPr/w:rStyle", "w:rPr/w:vertAlign"))

    def _is_on(self, run: _Element, switch: str) -> bool:
        return self._inherited(run, "w:rPr/w:rStyle", f"w:rPr/{switch}") not in (None, *_OFF)

    def _inherited(self, element: _Element, style_path: str, path: str) -> str | None:
        value, style_id = _value(element, path), _value(element, style_path)
        for _ in range(10):  # styles can be based on one another in a circle
            if value is not None or style_id not in self._styles:
                break
            value, style_id = (
                _value(self._styles[style_id], path),
                _value(self._styles[style_id], "w:basedOn"),
            )
        return value


def _number_formats(numbering: _Element) -> Iterator[tuple[tuple[str | None, str], str]]:
    schemes = {scheme.get(qn("w:abstractNumId")): scheme for scheme in numbering.iter(qn("w:abstractNum"))}
    for number in numbering.iter(qn("w:num")):
        for level in schemes.get(_value(number, "w:abstractNumId"), ()):
            yield (number.get(qn("w:numId")), level.get(qn("w:ilvl"))), _value(level, "w:numFmt") or ""


def _is_typed_heading(text: str, runs: list[Run]) -> bool:
    """Many authors make a heading by pressing Bold, or just by typing "References" on a line."""
    if not looks_like_heading(text) or is_caption(text) or re.match(r"\(?[a-hA-H][.)] ", text):
        return False
    return all(run.emphasised for run in runs if run.text.strip()) or role_of(text) is not Role.TEACHING
