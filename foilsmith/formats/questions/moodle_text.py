"""What Moodle XML and GIFT share: Moodle's four text formats, and its category paths."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from foilsmith.formats.questions import lms_html, markup
from foilsmith.formats.questions.collector import Losses

_MARKDOWN = MarkdownIt()


class MoodleText(NamedTuple):
    content: str
    format: str  # html, plain, markdown or moodle

    def text(self, losses: Losses) -> str:
        html = self._html()
        return self._plain() if html is None else markup.html_to_text(html, losses)

    def as_stem(self, losses: Losses) -> lms_html.StemFields:
        if (html := self._html()) is None:
            return {"stem": self._plain(), "passage": None}
        return lms_html.split_stem(markup.parse(html), losses)

    def as_feedback(self, losses: Losses) -> lms_html.FeedbackFields:
        if not (html := self._html()):
            return {"feedback": self._plain() or None, "evidence": None}
        return lms_html.split_feedback(markup.parse(html), losses)

    def _html(self) -> str | None:
        if self.format == "markdown":
            return str(_MARKDOWN.render(self.content))
        if self.format == "moodle":
            return markup.typed_to_html(self.content)
        return None if self.format == "plain" else self.content

    def _plain(self) -> str:
        return self.content.strip()


def category_path(title: str) -> str:
    """Moodle reads `/` as a subcategory, and `//` as a slash."""
    return "$course$/top/" + title[:200].strip("/ ").replace("/", "//")


def category_topic(path: str) -> str | None:
    name = re.split(r"(?<!/)/(?!/)", path.strip())[-1].replace("//", "/").strip()
    return None if name in ("", "top") or name.startswith(("$", "Default for ")) else name


def question_name(stem: str) -> str:
    """What a teacher sees in the list of questions. Moodle strips tags from it."""
    name = " ".join(stem.replace("<", "‹").replace(">", "›").split())
    return name if len(name) <= 80 else name[:79] + "…"
