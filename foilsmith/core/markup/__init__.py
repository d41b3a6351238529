r"""Text with formulas, code, tables, emphasis and images: a small and cautious part of Markdown.

    $x^2$   \(x^2\)   $$x^2$$   \[x^2\]    LaTeX, within a line or displayed
    `code`, and lines between ``` fences
    | a | b |  above  | --- | --- |        a table; without headings, the dashes come first
    **bold**  *italic*  [word]{.underline} also .bold, .italic and .strike, which work inside a word
    [image: name]                          shown as a picture where the caller has one of that name

All else means what it says: line breaks, HTML, `a_b`, `2*3*4`, `$HOME`, `$5 and $6`. A backslash makes one of
the signs above literal. Text that is literal throughout is passed with `marked=False`, or through `escape`.
"""

from foilsmith.core.markup.html_reading import BadMarkup, from_element, from_html, mark_media, parse_html
from foilsmith.core.markup.nodes import Code, CodeBlock, Formula, Node, Styled, Table, walk
from foilsmith.core.markup.parsing import is_plain, looks_marked, parse, with_formulas
from foilsmith.core.markup.rendering import (
    SPACED,
    TYPED_AS,
    mathjax,
    mathml,
    media_mark,
    plain_of,
    to_html,
    to_plain,
)
from foilsmith.core.markup.scripts import script
from foilsmith.core.markup.writing import escape, normalise, write
from foilsmith.core.questions import IMAGE_MARK

__all__ = [
    "IMAGE_MARK",
    "SPACED",
    "TYPED_AS",
    "BadMarkup",
    "Code",
    "CodeBlock",
    "Formula",
    "Node",
    "Styled",
    "Table",
    "escape",
    "from_element",
    "from_html",
    "is_plain",
    "looks_marked",
    "mark_media",
    "mathjax",
    "mathml",
    "media_mark",
    "normalise",
    "parse",
    "parse_html",
    "plain_of",
    "script",
    "to_html",
    "to_plain",
    "walk",
    "with_formulas",
    "write",
]
