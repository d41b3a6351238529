"""How templates show a question's formulas, code, tables, emphasis and images."""

import re
from typing import NamedTuple

from flask import g
from markupsafe import Markup, escape

from foilsmith.core.letters import option_letters
from foilsmith.core.markup import to_html
from foilsmith.core.questions import BLANK, Kind, Question
from foilsmith.formats.limits import MEGABYTE

# Images are part of the page, so one that a text names many times could make it any size.
_MAX_IMAGE_BYTES = 30 * MEGABYTE
_BLANK_OUTSIDE_TAGS = re.compile(rf"(<math\b.*?</math>|<[^>]*>)|{BLANK}", re.DOTALL)


def rich(text: str, question: Question) -> Markup:
    """One of the question's texts, as content for a `div`."""

    def picture(name: str) -> str | None:
        if (image := question.images.get(name)) is None:
            return None
        g.image_bytes = g.get("image_bytes", 0) + len(image.data)
        if g.image_bytes > _MAX_IMAGE_BYTES:
            return None
        return f'<img src="{image.data_url}" alt="{escape(image.alt or name)}">'

    html = to_html(text, question.marked, image=picture)
    if BLANK in text:
        html = _BLANK_OUTSIDE_TAGS.sub(lambda found: found[1] or f'<span class="blank">{BLANK}</span>', html)
    return Markup(html)


class ShownOption(NamedTuple):
    text: str
    distractor: int | None  # its place among the distractors; None for the key
    letter: str | None  # where every export gives it the same one


def shown_options(question: Question) -> list[ShownOption]:
    """The key first, unless the order is fixed."""
    letters = {} if question.kind == Kind.TRUE_FALSE else option_letters(question)
    shown = [ShownOption(question.answer, None, letters.get(question.answer))]
    shown += [ShownOption(text, place, letters.get(text)) for place, text in enumerate(question.distractors)]
    if question.kind == Kind.TRUE_FALSE:
        return sorted(shown, key=lambda option: option.text != "True")
    return sorted(shown, key=lambda option: option.letter or "")
