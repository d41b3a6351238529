"""Signs that a font, a bar or a slant gives their meaning, and signs that Markdown would swallow."""

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from foilsmith.core.markup import from_element, from_html, parse_html, to_plain
from foilsmith.formats.documents import read_document
from foilsmith.formats.documents.markdown import page_to_html
from foilsmith.formats.questions import read_questions
from tests.formats.documents.test_office import saved


def marked(name, data):
    return read_document(name, data).blocks[0].marked


def run_in(font, text):
    return f'<w:r><w:rPr><w:rFonts w:ascii="{font}"/></w:rPr><w:t>{text}</w:t></w:r>'


def fraction(kind):
    parts = "".join(
        f"<m:{tag}><m:r><m:t>{text}</m:t></m:r></m:{tag}>" for tag, text in [("num", 1), ("den", "a+b")]
    )
    return f'<m:oMath><m:f><m:fPr><m:type m:val="{kind}"/></m:fPr>{parts}</m:f></m:oMath>'


@pytest.mark.parametrize(
    ("xml", "shown"),
    [
        (run_in("Symbol", "m"), "μ"),
        (run_in("Symbol", "\uf044\uf0b3\uf032"), "Δ≥2"),
        (run_in("Segoe UI Symbol", "m"), "m"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', "→"),
        ('<w:r><w:sym w:font="MT Extra" w:char="F083"/></w:r>', "[formula]"),
        (fraction("lin"), r"$\frac{1}{a+b}$"),
        (fraction("skw"), r"$\frac{1}{a+b}$"),
    ],
)
def test_word(xml, shown):
    document = docx.Document()
    paragraph = document.add_paragraph("The sign ")
    paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
    paragraph.add_run(" is used here.")
    assert marked("notes.docx", saved(document)) == f"The sign {shown} is used here."


def test_slides():
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame.paragraphs[0]
    for text, tag, font in [
        ("A cell of 5 ", "latin", "Arial"),
        ("m", "latin", "Symbol"),
        ("m \uf0e0 two.", "sym", "Wingdings"),
    ]:
        run = paragraph.add_run()
        run.text = text
        run._r.get_or_add_rPr().append(parse_xml(f'<a:{tag} {nsdecls("a")} typeface="{font}"/>'))
    assert marked("cells.pptx", saved(deck)) == "A cell of 5 μm → two."


def test_excel():
    book = openpyxl.Workbook()
    book.active.append(["Question", "A", "B", "Answer"])
    book.active.append(
        ["How wide?", CellRichText("5 ", TextBlock(InlineFont(rFont="Symbol"), "m"), "m"), "5 mm", "A"]
    )
    assert read_questions("quiz.xlsx", saved(book)).questions[0].options == ["5 μm", "5 mm"]


@pytest.mark.parametrize(
    ("html", "shown"),
    [
        ('5 <font face="Symbol">m</font>m', "5 μm"),
        ('2<span style="font-family:Symbol"><span style="mso-char-type:symbol">p</span></span>r', "2πr"),
        ('<span style="font-family:Arial, Symbol">m</span>', "m"),
        ('0.<span style="text-decoration: overline">27</span>', "0.2\u03057\u0305"),
        ("e<sup>-x<sup>2</sup></sup> and 2<sup>3<sup>2</sup></sup>", "e^(-x²) and 2^(3²)"),
        ('10<small style="VERTICAL-ALIGN: super">3</small>', "10³"),
        ('5<span style="display : none">0</span>', "5"),
        ('<math><mn>2</mn><mfrac bevelled="true"><mn>1</mn><mn>2</mn></mfrac></math>', r"$2\frac{1}{2}$"),
    ],
)
def test_html_in_questions_and_documents(html, shown):
    page = f"<p>The value is {html} here.</p>"
    assert from_html(page, []) == marked("page.html", page.encode()) == f"The value is {shown} here."


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        *((text, text) for text in ("2*3*4", "l*w*(a+b)*h", "x**2 + y**2", "List<String> or vector<int>")),
        ("the *n*th **M**ass of H<sub>2</sub>", "the nth Mass of H₂"),
        ("**2*3*4** *so*", "2*3*4 so"),
    ],
)
def test_markdown(typed, shown):
    assert (
        read_document("notes.md", f"We use {typed} here.".encode()).blocks[0].text == f"We use {shown} here."
    )


@pytest.mark.parametrize(("cells", "plain"), [("$|x|$ | `a|b`", ["|x|", "a|b"]), ("$5 | 6$", ["$5", "6$"])])
def test_a_bar_in_a_formula_or_code_does_not_end_a_markdown_cell(cells, plain):
    page = parse_html(page_to_html(f"| Sign | Use |\n| - | - |\n| {cells} |"))
    assert [to_plain(from_element(cell, [])) for cell in page.iter("td")] == plain
