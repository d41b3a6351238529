import io
import json
import zipfile

import pytest

from foilsmith.core.errors import InputError
from foilsmith.formats.documents import read_document

DELTA = "A delta forms where a river slows down and drops its silt."
DUNE = "A dune forms where the wind slows down and drops its sand."


def page(body):
    return (
        f'<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head>{body}</html>'
    )


def book(**changes):
    names = ["cover", "nav", "rights", "z first", "a-second", "answers"]
    items = "".join(
        f'<item id="i{n}" href="text/{name.replace(" ", "%20")}.xhtml" media-type="application/xhtml+xml" '
        f'properties="{name}"/>'
        for n, name in enumerate(names)
    )
    spine = "".join(f'<itemref idref="i{n}" linear="{"no" if n == 5 else "yes"}"/>' for n in range(6))
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="book/content.opf"/></container>',
        "book/content.opf": f'<package xmlns="http://www.idpf.org/2007/opf"><manifest>{items}</manifest>'
        f'<spine>{spine}</spine><guide><reference type="cover" href="text/cover.xhtml"/></guide></package>',
        **{
            f"book/text/{name}.xhtml": page(f"<body><p>This is the {name} page.</p></body>") for name in names
        },
        "book/text/rights.xhtml": page(
            '<body epub:type="frontmatter copyright-page"><p>First printed here.</p></body>'
        ),
        "book/text/z first.xhtml": page(f'<body><h1>Rivers</h1><script src="a.js"/><p>{DELTA}</p></body>'),
        "book/text/a-second.xhtml": page(
            f'<body><h1>Wind</h1><p>{DUNE}<a epub:type="noteref">1</a></p></body>'
        ),
    } | changes
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, text in files.items():
            if text:
                archive.writestr(name, text)
    return out.getvalue()


def test_a_book_gives_its_chapters_in_reading_order():
    blocks = read_document("a.epub", book()).blocks
    assert [(block.location, block.text) for block in blocks] == [("Rivers", DELTA), ("Wind", DUNE)]


def test_a_missing_chapter_is_reported():
    document = read_document("a.epub", book(**{"book/text/a-second.xhtml": ""}))
    assert document.warnings == ("Missing from the book: book/text/a-second.xhtml.",)


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"META-INF/container.xml": ""}, "not an EPUB"),
        ({"book/content.opf": "<package"}, "not an EPUB"),
        ({"META-INF/encryption.xml": '<e><CipherReference URI="book/text/a-second.xhtml"/></e>'}, "DRM"),
    ],
)
def test_a_book_that_cannot_be_read_is_refused_by_cause(changes, says):
    with pytest.raises(InputError, match=says):
        read_document("a.epub", book(**changes))


def test_a_notebook_gives_its_text_code_and_output():
    outputs = [
        {"output_type": "stream", "name": "stderr", "text": "a warning"},
        {"output_type": "stream", "name": "stdout", "text": ["0\n", "1\n"]},
        {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
    ]
    cells = [
        {"cell_type": "raw", "source": "---\ntitle: Rivers\n---"},
        {"cell_type": "markdown", "source": ["# Rivers\n", "Flow is $A*v$ here."]},
        {"cell_type": "code", "source": ["for n in range(2):\n", "    print(n)"], "outputs": outputs},
        {"cell_type": "code", "source": []},
    ]
    notebook = {"cells": cells, "metadata": {"language_info": {"name": "python"}}}
    document = read_document("a.ipynb", json.dumps(notebook).encode())
    assert [(block.location, block.marked) for block in document.content] == [
        ("cell 2, Rivers", "Flow is $A*v$ here."),
        ("cell 3, Rivers", "```python\nfor n in range(2):\n    print(n)\n```"),
        ("cell 3, Rivers", "```output\n0\n1\n```"),
        ("cell 3, Rivers", "[image]"),
    ]


@pytest.mark.parametrize(
    "data", [b'{"cells": [', b"[]", b'{"worksheets": []}', b'{"cells": [{"source": 1}]}']
)
def test_what_is_no_notebook_is_refused(data):
    with pytest.raises(InputError, match="not a notebook"):
        read_document("a.ipynb", data)
