import io
import zipfile

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from foilsmith.core.documents import Block, Document
from foilsmith.core.errors import InputError
from foilsmith.formats import archives
from foilsmith.formats.documents import read_document, sizes, slides, word
from foilsmith.methods.text.english.sentences import analyse_sentences
from tests.formats.documents.test_office import FACT, add_slide, saved
from tests.formats.questions.support import shared


def case(name):
    return read_document(name, shared(f"cases/files/{name}").read_bytes())


def content(document):
    return [(block.kind, block.marked) for block in document.content]


@pytest.mark.parametrize(
    ("name", "marked", "plain"),
    [
        ("word-equation.docx", ["is $2(l+w)$ for", r"is $\sqrt{2}$ units"], ["is 2(l+w) for", "is √2 units"]),
        ("html-mathml.html", [r"is $\frac{1}{2}$ for", r"$\sqrt{2}$"], ["is 1/2 for", "is √2 units"]),
        ("markdown-maths.md", ["is $l*w*h$ for", "holds $2*3*4$ cubic"], ["l*w*h", "2*3*4"]),
        (
            "slide-equation.pptx",
            [r"is $\frac{1}{2}mv^{2}$ for", "Potential energy"],
            ["1/2 mv²", "Potential"],
        ),
        ("transcript.txt", ["mass of ice that moves slowly over land. A moraine"], ["A glacier is"]),
    ],
)
def test_shared_cases(name, marked, plain):
    blocks = case(name).blocks
    for block, in_marked, in_plain in zip(blocks[:2], marked, plain, strict=True):
        assert in_marked in block.marked
        assert in_plain in block.text


def test_rows_are_read_with_their_headings_and_are_not_taken_for_definitions():
    document = case("table-verb.pptx")
    assert "Enzyme: Lipase | Job: splits fats into fatty acids" in [block.text for block in document.blocks]
    (table,) = (block.marked for block in document.content if block.kind == "table")
    assert table.startswith("| Enzyme | Job |\n| --- | --- |\n| Lipase | splits fats into fatty acids |\n")
    assert not [sentence for sentence in analyse_sentences([document]) if "refers to" in sentence.clean]


def test_a_glossary_stays_term_and_meaning_and_a_long_table_repeats_its_headings():
    source = "| Term | Definition |\n|-|-|\n" + "| bile | a green fluid that the liver makes |\n" * 300
    document = read_document("a.md", source.encode())
    assert {block.text for block in document.blocks} == {"bile: a green fluid that the liver makes"}
    tables = [block.marked for block in document.content]
    assert len(tables) > 1
    assert all(table.startswith("| Term | Definition |") for table in tables)
    assert sum(table.count("| bile |") for table in tables) == 300


def r(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def m(tag, *content):
    return f"<m:{tag}>{''.join(content)}</m:{tag}>"


def with_equation(omml):
    file = docx.Document()
    paragraph = file.add_paragraph("So ")
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m', 'w')}>{omml}</m:oMath>"))
    paragraph.add_run(" holds.")
    return read_document("a.docx", saved(file))


@pytest.mark.parametrize(
    ("omml", "latex"),
    [
        (
            m("d", m("dPr", '<m:begChr m:val="("/><m:sepChr m:val=","/>'), m("e", r("a")), m("e", r("b"))),
            "(a,b)",
        ),
        (m("d", m("dPr", '<m:begChr m:val="|"/><m:endChr m:val="|"/>'), m("e", r("x"))), "|x|"),
        (m("rad", m("deg", r(3)), m("e", r("𝑥"))), r"\sqrt[3]{x}"),
        (m("nary", m("sub", r(0)), m("sup", r(1)), m("e", r("x"))), r"\int_{0}^{1}{x}"),
        (m("func", m("fName", r("sin")), m("e", r("θ"))), r"\sin\theta"),
        (m("sPre", m("sub", r(6)), m("sup", r(14)), m("e", r("C"))), "{}_{6}^{14}C"),
        (
            m(
                "m",
                m("mr", m("e", m("f", m("num", r(1)), m("den", r(2)))), m("e", r(3))),
                m("mr", m("e", r(4))),
            ),
            r"\begin{matrix}\frac{1}{2}&3\\ 4\end{matrix}",
        ),
        (r("5%×{a}"), r"5\%\times\{a\}"),
        (r("moles of salt"), r"\text{moles of salt}"),
        (f"<w:del>{r('a')}</w:del><w:ins>{r('b')}</w:ins>", "b"),
    ],
)
def test_word_equations(omml, latex):
    assert with_equation(omml).blocks[0].marked == f"So ${latex}$ holds."


def test_an_equation_that_would_lose_a_part_is_marked_and_reported():
    document = with_equation(r("x") + m("unheardOf", r("y")))
    assert document.blocks[0].text == "So [formula] holds."
    assert document.warnings == ("1 formula not read, and marked [formula] (paragraph 1).",)


@pytest.mark.parametrize(
    ("html", "marked"),
    [
        ("<math><msup><mrow><mi>a</mi><mi>b</mi></mrow><mn>2</mn></msup></math>", "$ab^{2}$"),
        ("<math><mfenced><mi>a</mi><mi>b</mi></mfenced><mo>{</mo></math>", r"$(a,b)\{$"),
        ("<math><mover><mi>v</mi><mo>→</mo></mover><mtext>per s</mtext></math>", r"$\vec{v}\text{per s}$"),
        ("<m:math><m:mroot><m:mi>x</m:mi><m:mn>3</m:mn></m:mroot></m:math>", r"$\sqrt[3]{x}$"),
        ("<math><apply><plus/><ci>a</ci></apply></math>", "[formula]"),
        ('<script type="math/tex">a<b</script>', "$a<b$"),
        (r"\(a_1\)", r"\(a_1\)"),
        (
            '<span class="katex"><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_1'
            '</annotation></semantics></math><span class="katex-html">x1</span></span>',
            "$x_1$",
        ),
    ],
)
def test_formulas_in_web_pages(html, marked):
    (block,) = read_document("a.html", f"<p>So {html} holds.</p>".encode()).blocks
    assert block.marked == f"So {marked} holds."


def test_markdown_keeps_formulas_code_and_emphasis_apart_from_the_words():
    source = (
        "It costs $5 and $6 \\[1\\]. Use `a*b` for **area** $a_1\\,b_1$.\n\n"
        "$$\nx\n- y\n$$\n\n```python\nif a:\n\n    b = '$x$'\n```\n"
    )
    document = read_document("a.md", source.encode())
    assert [block.text for block in document.blocks] == ["It costs $5 and $6 [1]. Use a*b for area a₁ b₁."]
    assert content(document) == [
        ("prose", "It costs $5 and $6 [1]. Use `a*b` for **area** $a_1\\,b_1$."),
        ("formula", "$$x - y$$"),
        ("code", "```python\nif a:\n\n    b = '$x$'\n```"),
    ]
    assert Document.model_validate_json(document.model_dump_json()) == document


def test_an_ordinary_document_is_stored_as_before():
    stored = '{"name":"a","blocks":[{"text":"b","location":"c","headings":[],"emphasised":[]}],"warnings":[]}'
    assert Document(name="a", blocks=(Block(text="b", location="c"),)).model_dump_json() == stored


def test_code_keeps_its_lines_in_word_slides_and_text():
    lines = ["for cell in liver:", "    print(cell)"]
    file, deck = docx.Document(), pptx.Presentation()
    file.add_paragraph(FACT)
    frame = add_slide(deck, "Loops", FACT).placeholders[1].text_frame
    for line in lines:
        file.add_paragraph().add_run(line).font.name = "Consolas"
        run = frame.add_paragraph().add_run()
        run.text, run.font.name = line, "Courier New"
    code = "\n".join(["```", *lines, "```"])
    for name, data in {
        "a.docx": saved(file),
        "a.pptx": saved(deck),
        "a.txt": f"{FACT}\n{code}".encode(),
    }.items():
        document = read_document(name, data)
        assert content(document) == [("prose", FACT), ("code", code)]
        assert len(document.blocks) == 1


def test_sentences_typed_in_a_fixed_width_font_are_not_code():
    file = docx.Document()
    file.add_paragraph().add_run(FACT).font.name = "Courier New"
    assert content(read_document("a.docx", saved(file))) == [("prose", FACT)]


def test_code_alone_is_a_document_and_code_in_exercises_is_left_out():
    document = read_document("a.md", b"```\nx = 1\n```\n# Homework\n```\ny = 2\n```")
    assert content(document) == [("code", "```\nx = 1\n```")]
    assert document.left_out == ("Homework",)


def test_pictures_are_marked_and_reported():
    file, picture = docx.Document(), io.BytesIO()
    Image.new("L", (1, 1)).save(picture, "PNG")
    file.add_paragraph(FACT).add_run().add_picture(picture)
    file.add_picture(picture)
    document = read_document("a.docx", saved(file))
    assert [block.text for block in document.blocks] == [FACT]
    assert content(document) == [("prose", f"{FACT}[image]"), ("image", "[image]")]
    assert document.warnings == ("2 images not read, and marked [image] (paragraph 1).",)


def test_a_million_empty_paragraphs_are_refused():
    with pytest.raises(InputError, match="repeats empty or identical paragraphs"):
        case("empty-paragraphs.docx")


def test_repeated_tags_are_refused_in_any_zip_whatever_its_parts_are_named():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("a.bin", "b.xml"):
            archive.writestr(name, b"<c/>" * 600_000)
    with pytest.raises(InputError, match="XML tags"), archives.open_zip("a.xlsx", out.getvalue()):
        pass


def test_paragraphs_and_elements_are_counted_before_they_are_read(monkeypatch):
    file, deck = docx.Document(), pptx.Presentation()
    for _ in range(11):
        file.add_paragraph(FACT)
    monkeypatch.setattr(word, "MAX_PIECES", 10)
    monkeypatch.setattr(slides, "MAX_PIECES", 10)
    for name, data in (("a.docx", saved(file)), ("a.pptx", saved(deck))):
        with pytest.raises(InputError, match="limit of 10 paragraphs"):
            read_document(name, data)
    monkeypatch.setattr(sizes, "MAX_XML_ELEMENTS", 5)
    with pytest.raises(InputError, match="limit of 5 XML elements"):
        read_document("a.docx", saved(file))


def test_a_very_long_paragraph_is_cut():
    assert len(read_document("a.txt", b"Moss grows on stones. " * 1000).blocks) == 5
