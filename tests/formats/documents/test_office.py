import io
import zipfile

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from foilsmith.core.errors import InputError
from foilsmith.formats.documents import read_document, sizes

FACT = "The liver makes bile, which the gall bladder stores until a meal arrives."


def saved(file):
    out = io.BytesIO()
    file.save(out)
    return out.getvalue()


def add_slide(deck, title, body, layout=1):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    slide.shapes.title.text, slide.placeholders[1].text = title, body
    return slide


def test_bullets_a_table_and_notes_cite_their_slides():
    deck = pptx.Presentation()
    add_slide(deck, "Digestion", "Harbour College, spring term", layout=0)
    add_slide(deck, "Learning objectives", "Describe the liver").notes_slide.notes_text_frame.text = FACT
    add_slide(deck, "Liver", "Makes bile\nStores glycogen").notes_slide.notes_text_frame.text = FACT
    table = add_slide(deck, "Enzymes", "").shapes.add_table(2, 2, 0, 0, 900, 900).table
    for cell, text in zip(table.iter_cells(), ["Enzyme", "Job", "Lipase", "Splits fats"], strict=True):
        cell.text = text
    add_slide(deck, "Solutions", "A solute dissolves in a solvent")
    add_slide(deck, "Draft", "Not ready").element.set("show", "0")
    deck.slides.add_slide(deck.slide_layouts[6])
    add_slide(deck, "References", "Okoro, A. (2011). The liver and its many ducts.")
    for slide in deck.slides:
        slide.shapes.add_textbox(0, 6_000_000, 900, 900).text = "Biology 101"

    document = read_document("a.pptx", saved(deck))

    assert [(block.location, block.headings, block.text) for block in document.blocks] == [
        ("slide 3", ("Liver",), "Makes bile"),
        ("slide 3", ("Liver",), "Stores glycogen"),
        ("slide 3, notes", ("Liver",), FACT),
        ("slide 4", ("Enzymes",), "Enzyme: Lipase | Job: Splits fats"),
        ("slide 5", ("Solutions",), "A solute dissolves in a solvent"),
    ]
    assert document.warnings == ("No text on slide 7.", "Left out as hidden: slide 6.")


def test_word_headings_emphasis_scripts_and_tables():
    file = docx.Document()
    file.sections[0].footer.paragraphs[0].text = "Biology 101"
    file.add_heading("Gut", 1)
    paragraph = file.add_paragraph("The ")
    paragraph.add_run("liver").bold = True
    paragraph.add_run(" gives off CO")
    paragraph.add_run("2").font.subscript = True
    paragraph.add_run(" secretly").font.hidden = True
    file.add_paragraph("A liver from below", style="Caption")
    file.add_paragraph().add_run("Enzymes").bold = True
    cells = file.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Lipase", "Splits fats"
    file.add_heading("Exercises", 1)
    file.add_paragraph(FACT, style="List Number")

    first, second = read_document("a.docx", saved(file)).blocks

    assert (first.text, first.location, first.emphasised) == ("The liver gives off CO₂", "Gut", ("liver",))
    assert (second.text, second.location) == ("Lipase: Splits fats", "Gut > Enzymes")


def test_word_reads_tracked_changes_as_accepted_and_enters_content_controls():
    file = docx.Document()
    file.element.body.insert(
        0,
        parse_xml(
            f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p><w:r><w:t>Bile is </w:t></w:r>"
            "<w:del><w:r><w:delText>red</w:delText></w:r></w:del><w:ins><w:r><w:t>green.</w:t></w:r></w:ins>"
            "</w:p></w:sdtContent></w:sdt>"
        ),
    )
    (block,) = read_document("a.docx", saved(file)).blocks
    assert (block.text, block.location) == ("Bile is green.", "paragraph 1")


def test_an_entity_reaches_nothing_outside_the_file(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("private words")
    file, out = docx.Document(), io.BytesIO()
    file.add_paragraph(f"{FACT} MARK")
    doctype = f'?><!DOCTYPE d [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()
    with zipfile.ZipFile(io.BytesIO(saved(file))) as source, zipfile.ZipFile(out, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            if name == "word/document.xml":
                part = part.replace(b"?>", doctype, 1).replace(b"MARK", b"&e;")
            target.writestr(name, part)
    assert [block.text for block in read_document("a.docx", out.getvalue()).blocks] == [FACT]


def test_office_refusals_name_the_cause(monkeypatch):
    with pytest.raises(InputError, match="not a DOCX file"):
        read_document("a.docx", saved(pptx.Presentation()))
    with pytest.raises(InputError, match="not a PPTX file"):
        read_document("a.pptx", saved(docx.Document()))
    with pytest.raises(InputError, match="password"):
        read_document("a.docx", b"\xd0\xcf\x11\xe0" + bytes(600))
    monkeypatch.setattr(sizes, "MAX_XML_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_document("a.docx", saved(docx.Document()))
