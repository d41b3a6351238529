"""The equations of Word and PowerPoint (OMML) as LaTeX."""

from copy import deepcopy

from lxml import etree
from lxml.etree import _Element
from officemath2latex import process_math_node

from foilsmith.core.markup import Formula
from foilsmith.core.markup.latex_tokens import Tokens
from foilsmith.formats.documents.parts import Run, formula_run

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
EQUATION = f"{_M}oMath"
_MAX_ELEMENTS = 10_000


def equation_run(equation: _Element) -> Run:
    latex = _latex(deepcopy(equation))
    displayed = equation.getparent().tag == f"{_M}oMathPara"
    return formula_run(Formula(latex, "$$" if displayed else "$") if latex else None)


def _latex(equation: _Element) -> str | None:
    etree.strip_elements(equation, "{*}del", "{*}moveFrom", f"{_M}ctrlPr")
    etree.strip_tags(equation, "{*}ins", "{*}moveTo")
    if sum(1 for _ in equation.iter()) > _MAX_ELEMENTS:
        return None
    tokens = Tokens()
    for run in list(equation.iter("{*}r")):
        text = "".join(run.itertext("{*}t", with_tail=False))
        if next(run.iterancestors(f"{_M}eqArr"), None) is not None:
            text = text.replace("&", "")  # it only aligns the lines
        if run.tag != f"{_M}r" or run.find(f"{_M}rPr/{_M}nor") is not None:
            placeholder = tokens.words(text)
        else:
            variant = _setting(run, "scr", "") or ("bold" if "b" in _setting(run, "sty", "") else None)
            placeholder = tokens.symbols(text, variant=variant)
        run.getparent().replace(run, _run(placeholder))
    for brackets in list(equation.iter(f"{_M}d")):
        # The library drops separators, and the brackets that it does not know.
        content = [_run(tokens.fence("left", _setting(brackets, "begChr", "(")))]
        for index, argument in enumerate(brackets.iterchildren(f"{_M}e")):
            content += [_run(tokens.symbols(_setting(brackets, "sepChr", "|") if index else "")), *argument]
        content.append(_run(tokens.fence("right", _setting(brackets, "endChr", ")"))))
        brackets.tag, brackets[:] = f"{_M}e", content
    for fraction in equation.iter(f"{_M}f"):
        if _setting(fraction, "type", "") in ("lin", "skw"):  # the library would write 2½ as 21/2
            fraction.remove(fraction.find(f"{_M}fPr"))
    for function in list(equation.iter(f"{_M}func", f"{_M}fName")):
        function.tag = f"{_M}e"
    for matrix in list(equation.iter(f"{_M}m")):
        # The library would also put the sign between cells inside them.
        content = [_run(tokens.verbatim(r"\begin{matrix}"))]
        for number, row in enumerate(matrix.iterchildren(f"{_M}mr")):
            for index, cell in enumerate(list(row)):
                content += [_run(tokens.verbatim("&" if index else r"\\ " * bool(number))), cell]
        matrix.tag, matrix[:] = f"{_M}e", [*content, _run(tokens.verbatim(r"\end{matrix}"))]
    for prescripts in equation.iter(f"{_M}sPre"):
        prescripts.addprevious(_run(tokens.verbatim("{}")))
    return tokens.restore(process_math_node(equation))


def _setting(element: _Element, name: str, default: str) -> str:
    found = element.find(f"{element.tag}Pr/{_M}{name}")
    return default if found is None else str(found.get(f"{_M}val", ""))


def _run(text: str) -> _Element:
    run = etree.Element(f"{_M}r")
    etree.SubElement(run, f"{_M}t").text = text
    return run
