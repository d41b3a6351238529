import io
import textwrap

import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from foilsmith.core.errors import InputError
from foilsmith.formats.documents import read_document
from foilsmith.formats.documents.pdf import glyphs

LIVER = (
    "The liver makes bile from the remains of old red cells and sends it down a narrow duct to the "
    "gall bladder, where it waits until a fatty meal reaches the gut and a hormone calls for it."
)
PANCREAS = (
    "The pancreas lies behind the stomach and releases insulin whenever the sugar in the blood "
    "rises, so that muscle and fat take up the surplus and store it for the hours between meals."
)
SCAN = "scan"


def column(text, x=72, y=700, width=70):
    return [(x, y - 14 * index, line) for index, line in enumerate(textwrap.wrap(text, width))]


def drawn(*pages, **options):
    """Each page is a list of (x, y, text), with an optional font and size, or SCAN."""
    out = io.BytesIO()
    canvas = Canvas(out, **options)
    for page in pages:
        for item in page:
            if item == SCAN:
                canvas.drawImage(ImageReader(Image.new("L", (20, 20), 128)), 72, 200, 400, 500)
            else:
                canvas.setFont(*(item[3:] or ("Helvetica", 11)))
                canvas.drawString(*item[:3])
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def flowed(*items):
    out, styles = io.BytesIO(), getSampleStyleSheet()
    SimpleDocTemplate(out).build(
        [Paragraph(i[1], styles[i[0]]) if isinstance(i, tuple) else i for i in items]
    )
    return out.getvalue()


def cited(data):
    return [(block.location, block.text) for block in read_document("a.pdf", data).blocks]


def test_a_scanned_page_is_reported_and_the_footer_is_unused():
    pages = [column(LIVER), [SCAN], column(PANCREAS)]
    data = drawn(*([*page, (72, 40, f"Biology 101, page {n}")] for n, page in enumerate(pages, 1)))
    assert cited(data) == [("page 1", LIVER), ("page 3", PANCREAS)]
    (warning,) = read_document("a.pdf", data).warnings
    assert "page 2" in warning and "scan" in warning


def test_running_heads_go_even_when_their_words_change():
    heads = ["14   THE GUT", "THE LIVER   15", "16   THE GUT", "THE DUCTS   17"]
    data = drawn(*([(72, 790, head), *column(LIVER)] for head in heads))
    assert [text for _, text in cited(data)] == [LIVER] * 4


def test_a_sentence_that_crosses_pages_cites_both_and_its_neighbours_one():
    first = [(72, 114, "The liver makes bile all day long. The bile then runs down a duct to the gall blad-")]
    second = [(72, 700, "der, which stores it. A meal empties the store.")]
    assert cited(drawn(first, second)) == [
        ("page 1", "The liver makes bile all day long."),
        ("pages 1–2", "The bile then runs down a duct to the gall bladder, which stores it."),
        ("page 2", "A meal empties the store."),
    ]


@pytest.mark.parametrize("order", [list, reversed, lambda lines: sorted(lines, key=lambda line: -line[1])])
def test_two_columns_read_in_order_however_they_are_drawn(order):
    lines = column(LIVER, width=40) + column(PANCREAS, x=320, width=40)
    data = drawn([(200, 750, "The glands of the gut", "Helvetica-Bold", 18), *order(lines)])
    assert cited(data) == [
        ("page 1, The glands of the gut", LIVER),
        ("page 1, The glands of the gut", PANCREAS),
    ]


def test_a_book_gives_only_its_teaching():
    data = flowed(
        ("Title", "The Gut"),
        ("Normal", "Harbour College"),
        PageBreak(),
        ("Heading1", "Contents"),
        ("Normal", "The liver . . . . . . . . 3"),
        PageBreak(),
        ("Heading1", "The liver"),
        ("BodyText", LIVER.replace("bile", "<b>bile</b>")),
        ("BodyText", "Figure 1: The liver from below"),
        ("Code", "print(liver)"),
        ("Heading2", "Questions"),
        ("BodyText", "1. What does the liver make from old red cells?"),
        ("Heading2", "Exercise and the liver"),
        (
            "BodyText",
            "A run burns 10<super>3</super> kJ and gives off CO<sub>2</sub> as it does.<super>4</super>",
        ),
        ("Heading1", "References"),
        ("BodyText", "Okoro, A. (2011). The liver and its many ducts. Harbour Press."),
    )
    first, second = read_document("a.pdf", data).blocks
    assert (first.text, first.location, first.emphasised) == (LIVER, "page 3, The liver", ("bile",))
    assert second.text == "A run burns 10³ kJ and gives off CO₂ as it does."
    assert second.headings == ("The liver", "Exercise and the liver")


def test_table_rows_with_wrapped_cells():
    rows = [["Liver", Paragraph(LIVER)], ["Pancreas", Paragraph(PANCREAS)], ["Colon", "Takes up water"]]
    assert [text for _, text in cited(flowed(Table(rows, colWidths=[80, 300])))] == [
        f"Liver: {LIVER}",
        f"Pancreas: {PANCREAS}",
        "Colon: Takes up water",
    ]


def test_footnotes_are_left_out_and_shadowed_text_is_read_once():
    lines = column(LIVER)
    shadowed = [item for x, y, text in lines for item in ((x, y, text), (x + 0.4, y, text))]
    note = [(72, 153, "1", "Helvetica", 6), (76, 150, "Older books call it gall.", "Helvetica", 9)]
    assert cited(drawn(shadowed + note)) == [("page 1", LIVER)]


def test_refusals_name_the_cause(monkeypatch):
    with pytest.raises(InputError, match=r"a\.pdf is protected by a password"):
        cited(drawn(column(LIVER), encrypt="secret"))
    with pytest.raises(InputError, match=r"a\.pdf has no text.*OCR"):
        cited(drawn([SCAN]))
    with pytest.raises(InputError, match=r"a\.pdf is damaged"):
        cited(drawn(column(LIVER))[:300])
    monkeypatch.setattr(glyphs, "MAX_PAGES", 1)
    with pytest.raises(InputError, match="limit of 1 pages"):
        cited(drawn(column(LIVER), column(LIVER)))
