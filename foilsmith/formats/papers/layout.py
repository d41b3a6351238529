"""What stands on a paper or its key, and in which order. Word and PDF both set this."""

import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from string import ascii_uppercase

import PIL.Image
import PIL.ImageOps

from foilsmith.core import markup
from foilsmith.core.errors import InputError
from foilsmith.core.questions import IMAGE_MARK, Image, Question
from foilsmith.core.wording import counted
from foilsmith.formats.papers.equations import Term, read_formula
from foilsmith.formats.questions.labels import points_of
from foilsmith.formats.questions.printable import INSTRUCTION, SHORT_OPTION, passage_heading
from foilsmith.formats.questions.tidying import printable, tidied

_PAGES = {"a4": (595.3, 841.9), "letter": (612.0, 792.0)}  # all lengths are in points
_LARGEST, _LARGEST_IN_OPTION = (420, 255), (180, 115)
_POINTS_A_PIXEL = 0.75
_PIXELS_A_POINT = 4  # at most: 288 to the inch


@dataclass(frozen=True)
class Picture:
    file: str  # among the paper's `files`
    width: float
    height: float


@dataclass(frozen=True)
class Span:
    text: str  # of a picture, its description
    styles: tuple[str, ...] = ()  # bold, italic, underline, strike, code
    formula: Term | None = None
    picture: Picture | None = None


@dataclass
class Block:
    kind: str  # line, code, formula or table
    spans: list[Span] = field(default_factory=list)
    rows: list[list[list["Block"]]] = field(default_factory=list)
    headed: bool = False
    right_to_left: bool = False

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans if not (span.formula or span.picture))


@dataclass(frozen=True)
class Item:
    passage: list[Block]  # with its heading, before the first question on it
    stem: list[Block]
    options: list[list[Block]]
    short: bool  # whether its options fit two to a line
    right_to_left: bool
    language: str


@dataclass
class Paper:
    title: str
    label: str
    summary: str
    page: tuple[float, float]
    blanks: Sequence[str] = ()  # for the student to fill in
    instructions: list[Block] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    key: list[list[list[Block]]] = field(default_factory=list)  # a table's rows, its headings first
    ending: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def _is_right_to_left(text: str) -> bool:
    """Whether its first letter is, or most are: a sentence in Arabic may well begin with "DNA"."""
    letters = [each != "L" for each in map(unicodedata.bidirectional, text) if each in ("L", "R", "AL")]
    return any(letters[:1]) or 2 * sum(letters) > len(letters)


def lay_out(
    questions: Sequence[Question], name: str, label: str, key: bool, page_size: str, instructions: str
) -> Paper:
    total = sum(map(points_of, questions))
    summary = f"{counted(len(questions), 'question')}, {_points(total)}"
    paper = Paper(f"Answer key: {name}" if key else name, label, summary, _PAGES[page_size])
    setters = [_Setter(paper, tidied(each, strip=True), number) for number, each in enumerate(questions, 1)]
    if key:
        headings = [_lines(heading) for heading in ("No.", "Key", "Answer", "Points", "Question ID")]
        paper.key = [headings, *(setter.key_row() for setter in setters)]
        return paper
    paper.blanks, paper.ending = ("Name", "Student ID", "Date"), "End of paper"
    paper.instructions = _lines(printable(instructions).strip() or INSTRUCTION)
    weighted = any(points_of(question) != 1 for question in questions)
    for _, group in groupby(setters, lambda setter: setter.passage_identity):
        first, *others = group
        heading = passage_heading(first.number, first.number + len(others))
        paper.items += [first.item(weighted, heading), *(setter.item(weighted) for setter in others)]
    return paper


def _points(points: float) -> str:
    return f"{points:.10g} point{'s' * (points != 1)}"


def _lines(text: str, *styles: str) -> list[Block]:
    return [
        Block("line", [Span(line, styles)], right_to_left=_is_right_to_left(line))
        for line in text.split("\n")
    ]


@dataclass(frozen=True)
class _Setter:
    paper: Paper
    question: Question
    number: int

    @property
    def passage_identity(self) -> object:
        passage = self.question.passage or ""
        return passage, [self.question.images.get(name) for name in IMAGE_MARK.findall(passage)]

    def item(self, weighted: bool, heading: str = "") -> Item:
        question = self.question
        passage = (
            [*_lines(heading, "bold"), *self._blocks(question.passage)]
            if heading and question.passage
            else []
        )
        stem = self._blocks(question.stem)
        if weighted:
            if not (lines := [block for block in stem if block.kind == "line" and block.text.strip()]):
                stem += (lines := [Block("line")])
            worth = _points(points_of(question)).replace(" ", "\xa0")
            lines[-1].spans.append(Span(f" ({worth})", ("italic",)))
        options = [self._blocks(option, _LARGEST_IN_OPTION) for option in question.options]
        plain = [markup.to_plain(IMAGE_MARK.sub("", option), question.marked) for option in question.options]
        short = max(map(len, plain)) <= SHORT_OPTION and all(
            [b.kind for b in own] == ["line"] for own in options
        )
        right_to_left = _is_right_to_left("".join(block.text for block in stem))
        return Item(passage, stem, options, short, right_to_left, question.language or "")

    def key_row(self) -> list[list[Block]]:
        question = self.question
        return [
            _lines(str(self.number)),
            _lines(ascii_uppercase[question.answer_index or 0], "bold"),
            self._blocks(question.answer, _LARGEST_IN_OPTION),
            _lines(f"{points_of(question):.10g}"),
            _lines(question.id),
        ]

    def _blocks(self, text: str, largest: tuple[int, int] = _LARGEST) -> list[Block]:
        return self._stack(markup.parse(text) if self.question.marked else (text,), largest)

    def _stack(self, nodes: Iterable[markup.Node], largest: tuple[int, int]) -> list[Block]:
        blocks = [Block("line")]
        for piece in self._pieces(nodes, (), largest):
            if isinstance(piece, Block):
                blocks += [piece] if piece.kind == "line" else [piece, Block("line")]
            elif len(blocks) > 1 and blocks[-2].kind == "formula" and not blocks[-1].spans:
                blocks[-1].spans.append(replace(piece, text=piece.text.lstrip()))
            else:
                blocks[-1].spans.append(piece)
        # A block brings its own line ends.
        kinds = ["line", *(block.kind for block in blocks), "line"]
        return [
            replace(block, right_to_left=block.kind == "line" and _is_right_to_left(block.text))
            for block, before, after in zip(blocks, kinds, kinds[2:], strict=False)
            if block.kind != "line"
            or before == after == "line"
            or any(span.text.strip() for span in block.spans)
        ]

    def _pieces(
        self, nodes: Iterable[markup.Node], styles: tuple[str, ...], largest: tuple[int, int]
    ) -> Iterator[Span | Block]:
        """An empty block of the kind "line" begins a new line."""
        for node in nodes:
            match node:
                case markup.Styled(style, content):
                    yield from self._pieces(content, (*styles, style), largest)
                case markup.Code(text):
                    yield Span(text, (*styles, "code"))
                case markup.CodeBlock(text):
                    yield Block("code", [Span(text.expandtabs(4), ("code",))])
                case markup.Table(rows, headed):
                    width = max(map(len, rows))
                    padded = [(*row, *[()] * (width - len(row))) for row in rows]
                    cells = [[self._stack(cell, _LARGEST_IN_OPTION) for cell in row] for row in padded]
                    yield Block("table", rows=cells, headed=headed)
                case markup.Formula(latex):
                    if (term := read_formula(node)) is None:
                        self._note(f"has a formula that is printed as it was typed: {latex[:80]}")
                    span = Span(latex, formula=term) if term else Span(latex, ("code",))
                    yield Block("formula", [span]) if node.displayed and term else span
                case _:
                    for at, line in enumerate(node.split("\n")):
                        yield from [Block("line")] * (at > 0)
                        yield from self._with_pictures(line, styles, largest)

    def _with_pictures(self, line: str, styles: tuple[str, ...], largest: tuple[int, int]) -> Iterator[Span]:
        for at, text in enumerate(IMAGE_MARK.split(line.expandtabs(4))):
            if at % 2 == 0:
                yield from [Span(text, styles)] * bool(text)
            elif image := self.question.images.get(text):
                # Never its file's name, which may say what it shows.
                yield Span(image.alt or "Picture", picture=self._picture(image, largest))
            else:
                self._note(f'lacks its image "{text}"')
                yield Span(f"[image: {text}]", styles)

    def _picture(self, image: Image, largest: tuple[int, int]) -> Picture:
        try:
            original = PIL.Image.open(io.BytesIO(image.content), formats=("PNG", "JPEG", "GIF", "WEBP"))
            upright = PIL.ImageOps.exif_transpose(original).convert("RGBA")
        except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as error:
            raise InputError(
                f"An image of question {self.number} ({self.question.id}) is damaged."
            ) from error
        scale = min(_POINTS_A_PIXEL, largest[0] / upright.width, largest[1] / upright.height)
        width, height = upright.width * scale, upright.height * scale
        upright.thumbnail((largest[0] * _PIXELS_A_POINT, largest[1] * _PIXELS_A_POINT))
        flat = PIL.Image.new("RGB", upright.size, "white")
        flat.paste(upright, mask=upright)
        kind = "jpeg" if image.media_type == "image/jpeg" else "png"
        flat.save(content := io.BytesIO(), kind, quality=92)
        self.paper.files[file := f"picture{len(self.paper.files) + 1}.{kind}"] = content.getvalue()
        return Picture(file, width, height)

    def _note(self, fault: str) -> None:
        self.paper.notes.append(f"Question {self.number} ({self.question.id}) {fault}.")
