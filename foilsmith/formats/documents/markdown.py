"""Markdown, read as the HTML it stands for, so that inline HTML and tables need no second reader."""

import re

from markdown_it import MarkdownIt

from foilsmith.formats.decoding import decode
from foilsmith.formats.documents.html import parts_of_html
from foilsmith.formats.documents.parts import Reading

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)


def read(name: str, data: bytes) -> Reading:
    source = _FRONT_MATTER.sub("", "\n".join(decode(name, data).replace("\0", "").splitlines()))
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return Reading(parts_of_html(name, parser.render(source)))
