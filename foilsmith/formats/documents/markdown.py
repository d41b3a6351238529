"""Markdown, read as the HTML it stands for, so that inline HTML and tables need no second reader."""

import re
from collections.abc import Iterator
from functools import cache

from lxml.html.defs import tags as html_tags
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from foilsmith.core.markup import Formula, mathjax
from foilsmith.core.markup.parsing import formula_at
from foilsmith.formats.decoding import decode, lines
from foilsmith.formats.documents.html import parts_of_html
from foilsmith.formats.documents.parts import Reading
from foilsmith.formats.documents.templates import without_templates

_LONGEST_FORMULA = 5000
_ENVIRONMENT = re.compile(
    r"\\begin\{((?:equation|align|gather|multline|eqnarray)\*?)\}.*?\\end\{\1\}", re.DOTALL
)
_ESCAPED_BRACKETS = re.compile(
    r"[\w ,.:;'’-]{2,}|\d"
)  # "\[1\]" and "\(see above\)" are how tools write brackets
_TIMES = re.compile(r"(?<=[A-Za-z0-9)])(?:\*(?=[A-Za-z0-9(])|\*\*(?=[0-9]))")
_TYPE_ARGUMENT = re.compile(r"(?<=\w)<(?=(\w+)>)")
# Code or a formula within one cell of a table. "| $5 | $6 |" holds neither.
_IN_CELL = re.compile(r"`[^`]+`|(?<![\w$])\$(?=\S)(?:(?! \| )[^$])+(?<=\S)\$(?![\w$])")
_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})([^`]*)")
_BOX = re.compile(r" *(?:(?:!!!|\?\?\?\+?) +\w.*|=== +\".*)")  # MkDocs indents what is in a box or a tab
_NOTE = re.compile(r"\{(?:note|tip|hint|warning|caution|important|attention|danger|admonition|seealso)\}.*")
_DIRECTIVE = re.compile(
    r"[ \t>]*(?::{3,}.*|\[!\w+\][+-]?|\[\[?_?TOC_?\]?\]|--8<--.*|\([\w-]+\)=)"
    r"|import (?:.* from )?['\"].*['\"];?|export (?:const|default) .*"
    r"|(?:\\(?:index|label)\{.*\}|\\(?:new|clear)page)\s*"
)
_ATTRIBUTES = re.compile(
    r"[ \t]?\{(?::[^{}\n]*| ?[#.][a-zA-Z][^{}\n]*)\}(?=[ \t]*$)|(?<=\))\{(?::| ?\w+=)[^{}\n]*\}"
)


def read(name: str, data: bytes) -> Reading:
    return Reading(parts_of_html(name, page_to_html(decode(name, data))))


def page_to_html(source: str) -> str:
    """A page written for a site generator, without what only the generator would see."""
    source = without_templates("\n".join(lines(source.replace("\0", ""))))
    return to_html("\n".join(_without_directives(source)))


def to_html(source: str) -> str:
    """Formulas are left as they were typed, in the form that `core.markup` reads."""
    return str(_parser().render(source))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.inline.ruler.before("escape", "formula", _inline_formula)
    parser.inline.ruler.before("emphasis", "operator", _operator)
    parser.block.ruler.before("table", "formula", _displayed_formula, {"alt": ["paragraph"]})
    return parser


def _inline_formula(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\":
        return False
    start = max(state.pos - 1, 0)
    source = state.src[start : min(state.posMax, start + _LONGEST_FORMULA)].replace("\n", " ")
    found = formula_at(source, state.pos - start)
    if not found or (found[0].opener[0] == "\\" and _is_bracketed_text(found[0].latex)):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = mathjax(found[0])
    state.pos = start + found[1]
    return True


def _operator(state: StateInline, silent: bool) -> bool:
    """The signs in 2*3*4, x**2 and List<String>, which Markdown would take for emphasis and a tag."""
    if found := _TIMES.match(state.src, state.pos):
        last = state.delimiters[-1] if state.delimiters else None
        if last and last.open and not last.close and last.length == len(found[0]):
            return False  # it ends an emphasis, as in *n*th
    elif not (found := _TYPE_ARGUMENT.match(state.src, state.pos)) or found[1].lower() in html_tags:
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _is_bracketed_text(text: str) -> bool:
    return bool(_ESCAPED_BRACKETS.fullmatch(text)) and "_" not in text and text == text.strip()


def _displayed_formula(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula over several lines, which could otherwise be taken for a list or a heading."""
    start = state.bMarks[first] + state.tShift[first]
    if state.is_code_block(first) or not state.src.startswith(("$$", "\\[", "\\begin"), start):
        return False
    source = state.getLines(first, min(end, first + 60), state.blkIndent, False).lstrip()
    environment = _ENVIRONMENT.match(source)
    found = (Formula(environment[0], "$$"), environment.end()) if environment else formula_at(source, 0)
    if not found or source[found[1] :].partition("\n")[0].strip() or "\n" not in source[: found[1]]:
        return False
    if not silent:
        formula = Formula(" ".join(found[0].latex.split()), found[0].opener)
        state.push("html_block", "", 0).content = f"<p>{mathjax(formula)}</p>"
        state.line = first + source.count("\n", 0, found[1]) + 1
    return True


def _without_directives(source: str) -> Iterator[str]:
    """The lines without the boxes, tabs and attributes of MkDocs, MyST, Docusaurus, Kramdown and GitHub."""
    fence = ""  # of the code that a line is in
    notes: list[str] = []  # the fences of the notes that it is in
    boxes = 0
    for line in source.split("\n"):
        if line.strip() and not fence:
            boxes = min(boxes, (len(line) - len(line.lstrip(" "))) // 4)
        line = line.removeprefix("    " * boxes)
        found = _FENCE.fullmatch(line) if "```" in line or "~~~" in line else None
        if fence:
            fence = "" if found and found[1].startswith(fence) and not found[2].strip() else fence
        elif found and _NOTE.fullmatch(found[2]):
            notes.append(found[1])
            line = ""
        elif found and notes and line.strip() == notes[-1]:
            notes.pop()
            line = ""
        elif found:
            fence = found[1]
        elif _BOX.fullmatch(line):
            boxes, line = boxes + 1, ""
        elif _DIRECTIVE.fullmatch(line):
            line = ""
        elif line.startswith("| ") and ("$" in line or "`" in line):
            # A bar in a formula or in code would end its cell, and the row's last cells would be lost.
            line = _IN_CELL.sub(lambda span: re.sub(r"(?<!\\)\|", r"\\|", span[0]), line)
        elif "{" in line and "$" not in line and not line.startswith("    "):
            line = _ATTRIBUTES.sub("", line)
        yield line
