"""The parts of marked-up text. A plain string stands for itself."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
STYLE_TAGS = {"bold": "strong", "italic": "em", "underline": "u", "strike": "del"}


@dataclass(frozen=True)
class Formula:
    latex: str
    opener: str = "$"  # as it was typed

    @property
    def displayed(self) -> bool:
        return self.opener in ("$$", r"\[")


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class CodeBlock:
    text: str
    language: str = ""


@dataclass(frozen=True)
class Styled:
    style: str  # a key of STYLE_TAGS
    content: "Nodes"


@dataclass(frozen=True)
class Table:
    rows: tuple[tuple["Nodes", ...], ...]
    headed: bool = True  # whether the first row names the columns


Node: TypeAlias = str | Formula | Code | CodeBlock | Styled | Table
Nodes: TypeAlias = tuple[Node, ...]
BLOCKS = (CodeBlock, Table)  # these stand on lines of their own


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """Every node, with those inside emphasis and tables."""
    for node in nodes:
        yield node
        if isinstance(node, Styled):
            yield from walk(node.content)
        elif isinstance(node, Table):
            yield from walk(inner for row in node.rows for cell in row for inner in cell)


def joined(nodes: Iterable[Node]) -> Nodes:
    """The same content, with neighbouring strings as one."""
    result: list[Node] = []
    for is_text, group in groupby(filter(None, nodes), key=lambda node: isinstance(node, str)):
        run = list(group)
        result += ["".join(map(str, run))] if is_text else run
    return tuple(result)


def nested(pieces: Iterable[tuple[tuple[str, ...], Node]]) -> Nodes:
    """From nodes with their styles, outermost first. Neighbours that share a style go into one node."""
    nodes: list[Node] = []
    for outermost, group in groupby(pieces, key=lambda piece: piece[0][:1]):
        run = [(styles[1:], node) for styles, node in group]
        nodes += [Styled(outermost[0], nested(run))] if outermost else [node for _, node in run]
    return joined(nodes)
