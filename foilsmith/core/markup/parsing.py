"""Marked-up text to nodes. No pattern looks past the next sign of its own kind, so time stays linear."""

import re
from collections.abc import Iterator

from foilsmith.core.markup.nodes import (
    STYLE_TAGS,
    Code,
    CodeBlock,
    Formula,
    Node,
    Nodes,
    Styled,
    Table,
    joined,
    walk,
)

MAY_BE_MARKED = re.compile(r"[$`*|\\\]]")
ESCAPABLE = r"[$`*|\]]"

_FENCE = re.compile(r"( {0,8})(`{3,})[ \t]*([\w+#.-]*)[^`]*")
_RULE = re.compile(r"(?=.*\|) *+\|?+ *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|? *")
_LETTER = r"[^\W\u3000-\u9fff]"  # Chinese and Japanese put no space around a marked word
_CODE = r"(?<!`)(?P<ticks>`{1,8}+)(?!`)(?P<code>[^\n]{1,2000}?)(?<!`)(?P=ticks)(?!`)"
_DELIMITED = (
    r"\\\((?P<round>(?:[^\\]|\\[^()])++)\\\)"
    r"|\\\[(?P<square>(?:[^\\]|\\[^\[\]])++)\\\]"
    r"|\$\$(?P<double>(?:[^\\$]|\\.)++)\$\$"
)
_DOLLARS = r"\$(?P<single>(?:[^\\$`\n]|\\[^\n])++)\$"
_OPENERS = {"round": r"\(", "square": r"\[", "double": "$$", "single": "$"}
_TOKEN = re.compile(
    r"(?=[\\$`*\[\]])(?:"
    rf"(?<!\\)(?P<pairs>(?:\\\\)++)(?=\\?{ESCAPABLE}|\\?[(\[])|\\(?P<escaped>{ESCAPABLE})"
    rf"|{_CODE}|{_DELIMITED}|{_DOLLARS}"
    rf"|(?P<bracket>\[)|\](?:\{{\.(?P<style>{'|'.join(STYLE_TAGS)})\}})?|(?P<stars>\*++))",
    re.DOTALL,
)
_FORMULA = re.compile(f"{_DELIMITED}|{_DOLLARS}", re.DOTALL)
_CELL_PART = re.compile(rf"\\[\\|$`]|{_CODE}|{_DOLLARS}|\|")
_PROSE = re.compile(r'(?<!\w)[^\W\d_]{3,}+ +[^\W\d_]{3}|(?:^| )(?:and|or|to)(?: |$)|"|[，。、]')
_JOINS_BEFORE = re.compile(rf"{_LETTER}|\$")
_JOINS_AFTER = re.compile(rf"(?!th\b)(?:{_LETTER}|[${{])")
_OPENS_EMPHASIS = re.compile(rf"(?<!{_LETTER})(?<![)\]/.^\\])\*++[\w$`\"'“‘«(\[\\]")
_CLOSES_EMPHASIS = re.compile(rf"(?<![\s(\[/,])\*++(?!{_LETTER}|[(/])")
_STARS = {"*": ("italic",), "**": ("bold",), "***": ("italic", "bold")}
_MAX_OPEN = 20  # brackets and stars that wait for their ends


def parse(text: str) -> Nodes:
    if not MAY_BE_MARKED.search(text):
        return (text,) if text else ()
    return joined(_blocks(text.split("\n")) if "```" in text or "|" in text else _inline(text))


def is_plain(text: str) -> bool:
    """Whether marked-up text is only words, so that `to_plain` loses nothing."""
    return all(isinstance(node, str) for node in parse(text))


def looks_marked(text: str) -> bool:
    """For text of unknown kind: whether it has a formula, fenced code or a table, which no accident makes."""
    return any(isinstance(node, Formula | CodeBlock | Table) for node in walk(parse(text)))


def with_formulas(text: str, dollars: bool = False) -> Iterator[Node]:
    """Literal text, but for its formulas. A web page shows none between single `dollars`."""
    end = position = 0
    while match := _FORMULA.search(text, position):
        position = match.start() + 1
        if (dollars or not match["single"]) and (formula := _formula(match)):
            yield from (text[end : match.start()], formula)
            end = position = match.end()
    yield text[end:]


def formula_at(text: str, position: int) -> tuple[Formula, int] | None:
    """The formula that starts there, and where it ends."""
    match = _FORMULA.match(text, position)
    return (formula, match.end()) if match and (formula := _formula(match)) else None


def _blocks(lines: list[str]) -> Iterator[Node]:
    start = index = 0
    while index < len(lines):
        if found := code_block_at(lines, index) or _table(lines, index):
            yield from _inline("\n".join([*lines[start:index], ""]))
            yield found[0]
            start = index = found[1]
            yield "\n" * (index < len(lines))
        else:
            index += 1
    yield from _inline("\n".join(lines[start:]))


def code_block_at(lines: list[str], first: int) -> tuple[CodeBlock, int] | None:
    """The block that starts at a line, and the line after it. An open fence runs to the end."""
    if first + 1 == len(lines) or not (fence := _FENCE.fullmatch(lines[first])):
        return None
    indent, ticks, language = fence.groups()
    ends = (n for n in range(first + 1, len(lines)) if ticks in lines[n] and not lines[n].strip("` \t\r"))
    last = next(ends, len(lines))
    return CodeBlock(
        "\n".join(line.removeprefix(indent) for line in lines[first + 1 : last]), language
    ), last + 1


def _table(lines: list[str], first: int) -> tuple[Node, int] | None:
    if "|" not in lines[first] or first + 1 == len(lines):
        return None
    headed = not _RULE.fullmatch(lines[first])
    if "--" not in lines[first + headed] or not _RULE.fullmatch(lines[first + headed]):
        return None
    end = body = first + headed + 1
    while end < len(lines) and "|" in lines[end]:
        end += 1
    rows = lines[first : first + headed] + lines[body:end]
    return (Table(tuple(map(_cells, rows)), headed), end) if rows else None


def _cells(row: str) -> tuple[Nodes, ...]:
    """A bar inside code or a formula belongs to it."""
    row = row.strip()
    bars, position = [-1], 0
    while match := _CELL_PART.search(row, position):
        if match[0] == "|":
            bars.append(match.start())
        position = match.start() + 1 if match["single"] and not _formula(match) else match.end()
    cells = [row[left + 1 : right] for left, right in zip(bars, [*bars[1:], len(row)], strict=True)]
    return tuple(joined(_inline(cell.strip())) for cell in cells[not cells[0] : len(cells) - (not cells[-1])])


def _inline(text: str) -> list[Node]:
    nodes: list[Node] = []
    waiting: list[tuple[str, int]] = []  # each open sign, and its place among the nodes
    position = 0
    while match := _TOKEN.search(text, position):
        nodes.append(text[position : match.start()])
        position = match.end()
        sign = match[0]
        if match.lastgroup in _OPENERS:
            formula = _formula(match)
            literal = _OPENERS[match.lastgroup]
            nodes.append(formula or literal)
            position = position if formula else match.start() + len(literal)
        elif sign[0] == "]":
            if not _close(nodes, waiting, "[", (match["style"],) if match["style"] else ()):
                nodes.append(sign)
        elif sign == "[" or sign in _STARS:
            may_close = sign != "[" and _CLOSES_EMPHASIS.match(text, match.start())
            if not (may_close and _close(nodes, waiting, sign, _STARS[sign])):
                if len(waiting) < _MAX_OPEN and (sign == "[" or _OPENS_EMPHASIS.match(text, match.start())):
                    waiting.append((sign, len(nodes)))
                nodes.append(sign)
        else:
            nodes.append(_leaf(match))
    return [*nodes, text[position:]]


def _close(nodes: list[Node], waiting: list[tuple[str, int]], sign: str, styles: tuple[str, ...]) -> bool:
    """Ends the innermost open `sign`. Whether that made emphasis, which stars do only within a line."""
    depth = next((n for n in reversed(range(len(waiting))) if waiting[n][0] == sign), None)
    if depth is None:
        return False
    start = waiting[depth][1]
    if not styles or (sign != "[" and any(isinstance(node, str) and "\n" in node for node in nodes[start:])):
        del waiting[depth]
        return False
    content = joined(nodes[start + 1 :])
    for style in reversed(styles):
        content = (Styled(style, content),)
    nodes[start:] = content
    del waiting[depth:]
    return True


def _leaf(match: re.Match[str]) -> Node:
    if code := match["code"]:
        return Code(code[1:-1] if code[0] == code[-1] == " " and code.strip() else code)
    return match["escaped"] or (match[0][::2] if match["pairs"] else match[0])


def _formula(match: re.Match[str]) -> Formula | None:
    """None where dollar signs are money, or the variables of a shell."""
    kind = str(match.lastgroup)
    latex = match[kind]
    if latex.isspace() or (kind in ("single", "double") and "\\" not in latex and _PROSE.search(latex)):
        return None
    if kind == "single":
        before = match.start() and _JOINS_BEFORE.match(match.string, match.start() - 1)
        in_word = (before and "\\" not in latex) or _JOINS_AFTER.match(match.string, match.end())
        if in_word and not re.match(r"[_^][\d{+-]|\\[a-zA-Z]", latex):  # H$_2$O, 5 $\mu$m
            return None
        padded = latex[0] == latex[-1] == " " and re.search(r"[\\^_=]|^ [a-zA-Z] $", latex)
        if latex != latex.strip() and not padded:
            return None
    return Formula(latex, _OPENERS[kind])
