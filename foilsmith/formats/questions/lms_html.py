"""Writing HTML for an LMS, which has one field for passage and stem, and one for feedback and evidence.

Both parts are shown to a student, and marked so that `lms_reading` can part them again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from foilsmith.core import markup
from foilsmith.core.questions import Image, Question
from foilsmith.formats.questions.pictures import file_name

PASSAGE = "foilsmith-passage"
EVIDENCE = "foilsmith-evidence"


def embedded(name: str, image: Image) -> str:
    return image.data_url


@dataclass
class HtmlWriter:
    question: Question
    address: Callable[[str, Image], str] = embedded  # of an image, from its file name
    formula: Callable[[markup.Formula], str] = markup.mathjax
    styled: bool = True  # QTI 2.1 allows no `style`

    def text(self, text: str) -> str:
        if not text:
            return ""
        image = self._image if self.question.images else None
        return markup.to_html(
            text, self.question.marked, formula=self.formula, image=image, styled=self.styled
        )

    def passage(self) -> str:
        passage = self.question.passage
        return f'<div class="{PASSAGE}">{paragraph(self.text(passage))}</div>' if passage else ""

    def stem(self) -> str:
        return self.passage() + paragraph(self.text(self.question.stem))

    def option_feedback(self, option: str) -> str:
        return self.text(self.question.option_feedback.get(option, ""))

    def feedback(self) -> str:
        html = paragraph(self.text(self.question.feedback)) if self.question.feedback else ""
        if (evidence := self.question.evidence) is None:
            return html
        quoted = self.text(evidence.text)
        quotation = (
            f'<div class="{EVIDENCE}-text">{quoted}</div>'
            if has_blocks(quoted)
            else f'<p><span class="{EVIDENCE}-text">{quoted}</span></p>'
        )
        spans = [
            f'<span class="{EVIDENCE}-{part}">{markup.to_html(text, False, styled=self.styled)}</span>'
            for part, text in (("source", evidence.source), ("location", evidence.location))
            if text
        ]
        citation = f"<p>— <cite>{', '.join(spans)}</cite></p>" if spans else ""
        return f'{html}<blockquote class="{EVIDENCE}">{quotation}{citation}</blockquote>'

    def _image(self, name: str) -> str | None:
        if (image := self.question.images.get(name)) is None:
            return None
        name = file_name(name, image)
        address = self.address(name, image)
        named = f' data-name="{escape(name)}"' if address.startswith("data:") else ""
        return f'<img src="{escape(address)}" alt="{escape(image.alt)}"{named}/>'


def has_blocks(html: str) -> bool:
    return "<pre" in html or "<table" in html


def paragraph(html: str) -> str:
    return f"<div>{html}</div>" if has_blocks(html) else f"<p>{html}</p>"


def question_name(question: Question) -> str:
    """What a teacher sees in the list of questions. Moodle strips tags from it."""
    name = " ".join(
        markup.to_plain(question.stem, question.marked).replace("<", "‹").replace(">", "›").split()
    )
    return name if len(name) <= 80 else name[:79] + "…"
