"""Formulas as Word's own equations (OMML), which a teacher can edit."""

from collections.abc import Iterator, Sequence
from typing import Any

from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from foilsmith.formats.papers.equations import NOTHING, Term

_LARGE_OPERATORS = tuple("∑∏∐∫∬∭∮⋃⋂⋁⋀")
_SIDES = {"l": "left", "c": "center", "r": "right"}


def element(tag: str, *children: Any, **attributes: object) -> Any:
    """Its attributes are in its own namespace, as all of Word's are."""
    made = OxmlElement(tag, {qn(f"{tag[0]}:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def equation(term: Term, displayed: bool) -> Any:
    inline = element("m:oMath", *_elements([term]))
    return element("m:oMathPara", inline) if displayed else inline


def _object(tag: str, settings: dict[str, str] | None = None, **arguments: Term) -> Any:
    chosen = (element(f"m:{name}", val=value) for name, value in (settings or {}).items())
    slots = (element(f"m:{name}", *_elements([term])) for name, term in arguments.items())
    return element(f"m:{tag}", element(f"m:{tag}Pr", *chosen), *slots)


def _filled(term: Term) -> Term:
    """Word shows an empty slot as a dotted box."""
    return Term("upright", "\u200a") if term == NOTHING else term


def _elements(terms: Sequence[Term]) -> Iterator[Any]:
    for at, term in enumerate(terms):
        base, below, above = term.parts if term.kind in ("scripts", "limits") else (term, NOTHING, NOTHING)
        if base.kind == "operator" and base.text in _LARGE_OPERATORS:
            # In Word such a sign holds what follows it.
            settings = {"chr": base.text, "limLoc": "undOvr" if term.kind == "limits" else "subSup"}
            settings |= {"subHide": str(int(below == NOTHING)), "supHide": str(int(above == NOTHING))}
            rest = Term("row", parts=terms[at + 1 :]) if terms[at + 1 :] else NOTHING
            yield _object("nary", settings, sub=below, sup=above, e=_filled(rest))
            return
        if term.kind == "operator" and _needs_quoting(term.text, at == 0, at == len(terms) - 1):
            term = Term("upright", term.text)
        yield from _elements(term.parts) if term.kind == "row" else [_element(term)]


def _needs_quoting(sign: str, first: bool, last: bool) -> bool:
    """LibreOffice takes some signs for commands, and shows an error beside one that lacks an operand."""
    return sign in "()[]{}|&#%" or last or (first and sign not in "+−±∓")


def _element(term: Term) -> Any:
    match term.kind, term.parts:
        case "fraction" | "stack", [top, bottom]:
            settings = {"type": "bar" if term.kind == "fraction" else "noBar"}
            return _object("f", settings, num=_filled(top), den=_filled(bottom))
        case "root", [radicand, index]:
            return _object("rad", {"degHide": str(int(index == NOTHING))}, deg=index, e=_filled(radicand))
        case "scripts", [base, below, above]:
            scripts = {name: each for name, each in (("sub", below), ("sup", above)) if each != NOTHING}
            scripts = scripts or {"sub": _filled(NOTHING)}
            return _object("s" + "".join(map(str.title, scripts)), None, e=_filled(base), **scripts)
        case "limits", [base, below, above]:
            if above == NOTHING:
                return _object("limLow", e=_filled(base), lim=_filled(below))
            inner = base if below == NOTHING else Term("limits", parts=[base, below, NOTHING])
            return _object("limUpp", e=_filled(inner), lim=above)
        case "over" | "under", [base]:
            side, opposite = ("top", "bot") if term.kind == "over" else ("bot", "top")
            if not term.text:
                return _object("bar", {"pos": side}, e=base)
            if term.kind == "over" and term.text not in "⏞⎴⏜":
                return _object("acc", {"chr": term.text}, e=base)
            return _object("groupChr", {"chr": term.text, "pos": side, "vertJc": opposite}, e=base)
        case "fence", [content]:
            brackets = {"begChr": term.text[0].strip(), "endChr": term.text[1].strip()}
            return _object("d", brackets, e=_filled(content))
        case "box", [content]:
            return _object("borderBox", e=content)
        case "strike", [content]:
            hidden = dict.fromkeys(("hideTop", "hideBot", "hideLeft", "hideRight"), "1")
            return _object("borderBox", hidden | {"strikeBLTR": "1"}, e=content)
        case "phantom", [content]:
            return _object("phant", {"show": "0"}, e=content)
        case "table", rows:
            return _matrix(rows, term.text)
    text = element("m:t")
    text.text = term.text
    text.set(qn("xml:space"), "preserve")
    font = element("w:rPr", element("w:rFonts", ascii="Cambria Math", hAnsi="Cambria Math"))
    upright = [element("m:rPr", element("m:nor"))] * (term.kind == "upright" and not term.text[0].isdigit())
    return element("m:r", *upright, font, text)


def _matrix(rows: Sequence[Term], sides: str) -> Any:
    columns = (
        element("m:mc", element("m:mcPr", element("m:count", val=1), element("m:mcJc", val=_SIDES[side])))
        for side in sides
    )
    matrix = element("m:m", element("m:mPr", element("m:mcs", *columns)))
    for row in rows:
        cells = [*row.parts, *[NOTHING] * (len(sides) - len(row.parts))]
        matrix.append(element("m:mr", *(element("m:e", *_elements([_filled(cell)])) for cell in cells)))
    return matrix
