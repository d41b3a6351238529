"""The text of a Word paragraph, as it reads with tracked changes accepted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

from docx.oxml.ns import nsmap, qn
from lxml.etree import _Element

from foilsmith.core.markup.symbol_fonts import in_font, is_symbol_font
from foilsmith.formats.documents.office import embedded_run
from foilsmith.formats.documents.office_math import EQUATION, equation_run
from foilsmith.formats.documents.parts import (
    MONOSPACED,
    Run,
    Script,
)

OFF = (None, "0", "false", "off", "none")
UNREAD = {qn(tag) for tag in ("w:del", "w:moveFrom", "w:pPr", "w:rPr", "w:txbxContent", "w:rt")}
FALLBACK = (
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a copy for older versions
)

_CHARACTERS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_EMBEDDED = {qn(tag) for tag in ("w:drawing", "w:pict", "w:object")}
_SCRIPTS: dict[str | None, Script] = {"subscript": "sub", "superscript": "sup"}
_RUN, _TEXT, _SYMBOL, _VALUE, _PROPERTIES = map(qn, ("w:r", "w:t", "w:sym", "w:val", "w:rPr"))
_PLAIN = Run("")


def value(element: _Element, path: str) -> str | None:
    """A property's value; "" for one that is switched on by being there."""
    found = element.find(path, nsmap)
    return None if found is None else str(found.get(_VALUE, ""))


def _symbol(element: _Element) -> str:
    """An unknown sign leaves a mark, unless its font is one of ornaments."""
    font, saved = element.get(qn("w:font"), ""), chr(int(element.get(qn("w:char"), "20"), 16) & 0xFF | 0xF000)
    shown = in_font(saved, font)
    return shown if shown != saved else "" if "dings" in font else "[formula]"


class WordText:
    def __init__(self, document: Any) -> None:
        """`document` is python-docx's."""
        self._styles = {
            style.get(qn("w:styleId")): style for style in document.styles.element.iter(qn("w:style"))
        }
        self._inherited: dict[tuple[str | None, str], str | None] = {}
        self._looks: dict[object, Run | None] = {}

    def runs(self, element: _Element, look: Run = _PLAIN) -> Iterator[Run]:
        """With tabs, line breaks and spaces as typed."""
        for child in element:
            tag = child.tag
            if tag == _TEXT:
                text = in_font(child.text or "", look.font)
                yield Run(text, look.emphasised, look.script, look.styles, look.code)
            elif tag == _RUN:
                if len(child) and (own := self._look(child)):
                    yield from self.runs(child, own)
            elif tag in _CHARACTERS:
                yield replace(look, text=_CHARACTERS[tag])
            elif tag == EQUATION:
                yield equation_run(child)
            elif tag == _SYMBOL:
                yield replace(look, text=_symbol(child))
            elif tag in _EMBEDDED:
                yield from self._embedded(child)
            elif len(child) and tag not in UNREAD and tag != FALLBACK:
                yield from self.runs(child, look)

    def of_style(self, style_id: str | None, path: str) -> str | None:
        """A property of a style, or of those that it is based on."""
        if (style_id, path) not in self._inherited:
            found, current = None, style_id
            for _ in range(10):  # styles can be based on one another in a circle
                if found is not None or current not in self._styles:
                    break
                found, current = value(self._styles[current], path), value(self._styles[current], "w:basedOn")
            self._inherited[style_id, path] = found
        return self._inherited[style_id, path]

    def _embedded(self, element: _Element) -> Iterator[Run]:
        if next(element.iter("{*}blip", "{*}imagedata", "{*}chart", "{*}OLEObject"), None) is not None:
            description = next((name.get("descr", "") for name in element.iter("{*}docPr")), "")
            yield embedded_run(element, description)

    def _look(self, run: _Element) -> Run | None:
        """None if it is hidden."""
        properties = run[0]
        if properties.tag != _PROPERTIES:
            return _PLAIN
        is_short = len(run[-1].text or "") < 6
        key = (is_short, *((setting.tag, *setting.values()) for setting in properties))
        if key not in self._looks:
            self._looks[key] = self._new_look(properties, is_short)
        return self._looks[key]

    def _new_look(self, properties: _Element, is_short: bool) -> Run | None:
        style_id = value(properties, "w:rStyle")

        def setting(name: str) -> str | None:
            own = value(properties, name)
            return self.of_style(style_id, f"w:rPr/{name}") if own is None else own

        if setting("w:vanish") not in OFF:
            return None
        # Underlining that comes from a style is that of a link.
        switches = [
            state not in OFF
            for state in (setting("w:b"), setting("w:i"), value(properties, "w:u"), setting("w:strike"))
        ]
        styles = tuple(compress(("bold", "italic", "underline", "strike"), switches))
        script = _SCRIPTS.get(setting("w:vertAlign"))
        # LibreOffice saves some scripts as smaller type, raised or lowered.
        if (
            (shift := value(properties, "w:position") or "0") != "0"
            and value(properties, "w:sz")
            and is_short
        ):
            script = "sub" if shift.startswith("-") else "sup"
        fonts = [font.get(qn("w:ascii"), "") for font in properties.iterchildren(qn("w:rFonts"))]
        style_name = (self.of_style(style_id, "w:name") or "").lower()
        code = "verbatim" in style_name or any(map(MONOSPACED.search, [style_name, *fonts]))
        return Run("", any(switches[:2]), script, styles, code, font=next(filter(is_symbol_font, fonts), ""))
