"""Nodes to marked-up text, with backslashes only where the text would otherwise be misread."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from foilsmith.core.markup.nodes import (
    CLOSERS,
    Code,
    CodeBlock,
    Formula,
    Node,
    Nodes,
    Styled,
    Table,
    joined,
)
from foilsmith.core.markup.parsing import ESCAPABLE, MAY_BE_MARKED, parse

_STARS = {"bold": "**", "italic": "*"}
_SIGN = re.compile(rf"(?<!\\)(\\*+)({ESCAPABLE})|(?<!\\)(\\++)(?=[(\[])")


def write(nodes: Iterable[Node]) -> str:
    """The plainest text that parses to these nodes."""
    content = joined(nodes)
    if len(content) == 1 and isinstance(content[0], str) and not MAY_BE_MARKED.search(content[0]):
        return content[0]
    for writer in _WRITERS[:-1]:
        if parse(text := writer.write(content)) == content:
            return text
    return _WRITERS[-1].write(content)


def escape(text: str) -> str:
    """Literal text as marked-up text. Nearly all text is its own."""
    return write((text,))


def normalise(text: str) -> str:
    """One spelling for one content, such as of a table's dashes. It is what comes back from HTML."""
    return write(parse(text))


@dataclass(frozen=True)
class _Writer:
    escapes: bool
    stars: bool = True  # stars and dollar signs are not read everywhere, as inside a word
    dollars: bool = True

    def write(self, nodes: Nodes, followed: bool = False) -> str:
        last = len(nodes) - 1
        return "".join(self._node(node, followed or index < last) for index, node in enumerate(nodes))

    def _node(self, node: Node, followed: bool) -> str:
        match node:
            case Formula(latex, opener):
                opener = opener if self.dollars else r"\[" if node.displayed else r"\("
                return opener + latex + CLOSERS[opener]
            case Code(text):
                ticks = _fence(text, 1)
                pad = " " * ("`" in text[0] + text[-1] or (text[0] == text[-1] == " " and not text.isspace()))
                return ticks + pad + text + pad + ticks
            case CodeBlock(text, language):
                return f"{_fence(text, 3)}{language}\n{text}\n{_fence(text, 3)}"
            case Styled(style, content):
                inner = self.write(content, followed=True)
                stars = self.stars and _STARS.get(style)
                return f"{stars}{inner}{stars}" if stars else f"[{inner}]{{.{style}}}"
            case Table(rows, headed):
                lines = [f"| {' | '.join(map(self.write, row))} |" for row in rows]
                lines.insert(headed, "|" + " --- |" * len(rows[0]))
                return "\n".join(lines)
        return _escaped(node, followed) if self.escapes else node


_WRITERS = [
    _Writer(escapes, stars, dollars)
    for dollars in (True, False)
    for stars in (True, False)
    for escapes in (False, True)
]


def _escaped(text: str, followed: bool) -> str:
    """Backslashes are doubled only before a sign, where they could be taken for an escape."""
    harmless = (
        "]" if "]{." not in text and text.count("[") >= text.count("]") else ""
    )  # as in an image's mark
    text = _SIGN.sub(lambda m: m[3] * 2 if m[3] else m[1] * 2 + "\\" * (m[2] != harmless) + m[2], text)
    return text + "\\" * (len(text) - len(text.rstrip("\\"))) if followed else text


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])
