"""Marked-up text as safe XHTML, or as plain text."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape, unescape

from foilsmith.core.markup.formulas import linear, mathml_of
from foilsmith.core.markup.nodes import (
    BLOCKS,
    STYLE_TAGS,
    Code,
    CodeBlock,
    Formula,
    Node,
    Nodes,
    Styled,
    Table,
)
from foilsmith.core.markup.parsing import MAY_BE_MARKED, parse
from foilsmith.core.questions import IMAGE_MARK

SPACED = "keep-spaces"  # the class of text whose runs of spaces are meant
TYPED_AS = {"$": "tex-dollar", "$$": "tex-dollars"}  # classes that bring a formula back as it was typed
_MEANT_SPACES = re.compile(r"  |\t| \n|\n ")


def mathml(formula: Formula) -> str:
    """For browsers, which need no script for it. LaTeX that cannot be shown appears as typed."""
    return mathml_of(formula.latex, formula.displayed) or f'<code class="tex">{escape(formula.latex)}</code>'


def mathjax(formula: Formula) -> str:
    """For Moodle and Canvas, which both display these delimiters."""
    latex = escape(formula.latex, quote=False).replace("\n", "&#10;")
    html = rf"\[{latex}\]" if formula.displayed else rf"\({latex}\)"
    return f'<span class="{TYPED_AS[formula.opener]}">{html}</span>' if formula.opener in TYPED_AS else html


def media_mark(kind: str, description: str) -> str:
    description = " ".join(description.split())
    return f"[{kind}: {description}]" if description else f"[{kind}]"


def to_html(
    text: str,
    marked: bool = True,
    *,
    formula: Callable[[Formula], str] = mathml,
    image: Callable[[str], str | None] | None = None,
    styled: bool = False,
) -> str:
    """Content for a `div`: it can hold `pre` and `table`, which a `p` cannot.

    `formula` returns HTML. So does `image`, for the name in a mark "[image: name]", or None to leave it.
    `styled` adds inline styles, for pages without Foilsmith's style sheet.
    """
    if not marked or not MAY_BE_MARKED.search(text):
        return _with_images(text, image, styled)
    return _Html(formula, image, styled).render(parse(text))


def _with_images(text: str, image: Callable[[str], str | None] | None, styled: bool) -> str:
    html = _text(text, styled)
    return IMAGE_MARK.sub(lambda mark: image(unescape(mark[1])) or mark[0], html) if image else html


def _text(text: str, styled: bool) -> str:
    html = escape(text, quote=False).replace("\n", "<br/>")
    if not _MEANT_SPACES.search(text):
        return html
    style = ' style="white-space: pre-wrap"' if styled else ""
    return f'<span class="{SPACED}"{style}>{html}</span>'


@dataclass(frozen=True)
class _Html:
    formula: Callable[[Formula], str]
    image: Callable[[str], str | None] | None
    styled: bool

    def render(self, nodes: Nodes) -> str:
        html = []
        for index, node in enumerate(nodes):
            if isinstance(node, str):  # a block brings its own line end
                if index and isinstance(nodes[index - 1], BLOCKS):
                    node = node.removeprefix("\n")
                if index + 1 < len(nodes) and isinstance(nodes[index + 1], BLOCKS):
                    node = node.removesuffix("\n") or "\n" * (nodes[index] == "\n\n")
            html.append(self._node(node))
        return "".join(html)

    def _node(self, node: Node) -> str:
        match node:
            case Formula():
                return self.formula(node)
            case Code(text):
                return f"<code>{_text(text, self.styled)}</code>"
            case CodeBlock(text, language):
                named = f' class="language-{escape(language)}"' if language else ""
                return f"<pre><code{named}>{escape(text, quote=False)}</code></pre>"
            case Styled(style, content):
                return f"<{STYLE_TAGS[style]}>{self.render(content)}</{STYLE_TAGS[style]}>"
            case Table(rows, headed):
                body = "".join(
                    self._row(row, "th" if headed and not n else "td") for n, row in enumerate(rows)
                )
                style = ' style="border-collapse: collapse"' if self.styled else ""
                return f"<table{style}><tbody>{body}</tbody></table>"
        return _with_images(node, self.image, self.styled)

    def _row(self, cells: tuple[Nodes, ...], tag: str) -> str:
        style = ' style="border: 1px solid; padding: 4px 8px"' if self.styled else ""
        return f"<tr>{''.join(f'<{tag}{style}>{self.render(cell)}</{tag}>' for cell in cells)}</tr>"


def to_plain(text: str, marked: bool = True) -> str:
    """The words alone, for a search, a title or a small model. Emphasis is lost."""
    return plain_of(parse(text)) if marked and MAY_BE_MARKED.search(text) else text


def plain_of(nodes: Nodes) -> str:
    return "".join(map(_plain, nodes))


def _plain(node: Node) -> str:
    match node:
        case Formula(latex):
            return linear(latex)
        case Code(text) | CodeBlock(text):
            return text
        case Styled(_, content):
            return plain_of(content)
        case Table(rows):
            return "\n".join(" | ".join(map(plain_of, row)) for row in rows)
    return node
