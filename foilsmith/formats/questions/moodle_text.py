"""What Moodle XML and GIFT share: Moodle's four text formats, and its category paths."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from foilsmith.core import markup
from foilsmith.core.questions import Question
from foilsmith.formats.questions.labels import category_of, read_category
from foilsmith.formats.questions.lms_reading import HtmlReader

_SURELY_HTML = re.compile(r"</\w+>|<(?:br|hr|p|img)\b[^<>]*>|&(?:[a-z]+|#\d+);", re.IGNORECASE)
_MAX_CATEGORY_NAME = 255  # the width of Moodle's column


class MoodleText(NamedTuple):
    content: str
    format: str  # html, plain, markdown or moodle
    reader: HtmlReader

    def text(self) -> str:
        if not self.content:
            return ""
        html = self._html()
        return self._plain() if html is None else self.reader.text(html)

    def as_stem(self) -> dict[str, Any]:
        if (html := self._html()) is None:
            return {"stem": self._plain(), "images": self.reader.pictures.kept, "marked": True}
        return self.reader.stem(self.reader.parse(html))

    def as_feedback(self) -> dict[str, Any]:
        if not (html := self._html()):
            return {"feedback": self._plain() or None}
        return self.reader.feedback(self.reader.parse(html))

    def _html(self) -> str | None:
        if self.format == "markdown":
            from foilsmith.formats.documents import markdown  # slow to load

            return markdown.to_html(self.content)
        if self.format == "moodle" and _SURELY_HTML.search(self.content):  # HTML whose line ends count
            return re.sub(r"(?<![>\s])[ \t]*\n(?!\s*<)", "<br>", self.content.strip())
        return self.content if self.format == "html" else None

    def _plain(self) -> str:
        """Moodle displays formulas in every format."""
        text = self.content.strip()
        return (
            markup.write(markup.with_formulas(text)) if "\\" in text or "$$" in text else markup.escape(text)
        )


class Category(NamedTuple):
    path: str
    in_bank: bool  # whether its first step is the bank's name, and no part of the topic

    def fields(self) -> dict[str, Any]:
        """Moodle reads `/` as a subcategory, and `//` as a slash."""
        steps = [step.replace("\0", "/").strip() for step in self.path.replace("//", "\0").split("/")]
        if re.fullmatch(r"\$\w+\$", steps[0]):
            del steps[0]
        if steps[:1] == ["top"]:
            del steps[0]
        if self.in_bank or "".join(steps[:1]).startswith("Default for "):
            del steps[:1]
        return read_category(list(filter(None, steps)))


def with_categories(questions: Iterable[Question], title: str) -> Iterator[Category | Question]:
    """Each question, after its category where that changes.

    A teacher's own categories go back where they came from. Other questions go under the bank's name.
    """
    current = None
    for question in questions:
        steps = category_of(question)
        in_bank = not steps or question.provenance is not None
        if (steps, in_bank) != current:
            current = steps, in_bank
            names = (" ".join(step.split())[:_MAX_CATEGORY_NAME] for step in [*[title] * in_bank, *steps])
            # A space keeps a slash at the edge of a name apart from the one between names.
            escaped = (re.sub(r"^/", " /", re.sub(r"/$", "/ ", name.replace("/", "//"))) for name in names)
            yield Category("/".join(["$course$/top", *escaped]), in_bank)
        yield question
