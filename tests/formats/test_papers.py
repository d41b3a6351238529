import base64
import io
import re
import unicodedata
import zipfile

import docx
import PIL.Image
import pypdfium2
import pytest
from lxml import etree

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Image, Question
from foilsmith.formats.documents import office_math
from foilsmith.formats.papers import FormExport, write_form
from tests.stocking import question

both_formats = pytest.mark.parametrize("format", ["pdf", "docx"])


def written(questions, format, name="Midterm", **fields):
    result = write_form(questions, out := io.BytesIO(), name, FormExport(form="b", format=format, **fields))
    return out.getvalue(), result.notes


def pages(data):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(data)]


def text_of(questions, format, **fields):
    data, _ = written(questions, format, **fields)
    if format == "pdf":
        return " ".join(pages(data))
    lines = docx.Document(io.BytesIO(data)).element.body.xpath(".//w:p")
    return " ".join(" ".join(line.text for line in lines).split())


def picture(format="WEBP"):
    PIL.Image.new("RGB", (3000, 400), "teal").save(out := io.BytesIO(), format)
    return Image(media_type=f"image/{format.lower()}", data=base64.b64encode(out.getvalue()).decode())


@both_formats
def test_the_paper_has_its_label_and_no_sign_of_the_key(format):
    questions = [question(1, id="secret-id", answer_index=2, feedback="Because.", points=2), question(7)]
    paper, key = (
        text_of(questions, format, key=key, instructions="No calculators.") for key in (False, True)
    )
    assert "1. What comes after 1? (2 points) A. x B. y C. n2 D. z 2. What" in paper
    assert all(
        each in paper for each in ("Midterm", "Form B", "2 questions, 3 points", "Student ID", "No calc")
    )
    assert "secret-id" not in paper and "Because" not in paper and "Answer key" not in paper
    assert "Form B" in key and "1 C n2 2 secret-id 2 A n8 1" in key


def test_every_page_of_a_pdf_is_labelled_and_no_question_is_split():
    data, _ = written([question(n) for n in range(60)], "pdf", page_size="letter")
    found = pages(data)
    assert len(found) > 3 and pypdfium2.PdfDocument(data)[0].get_size() == (612, 792)
    for number, page in enumerate(found, 1):
        assert f"Form B · Page {number} of {len(found)}" in page
        assert page.count("What comes") == page.count("D. z")


def test_a_passage_longer_than_a_page_is_printed_once_and_whole():
    passage = "\n".join(f"Line {n} of it." for n in range(150))
    text = text_of([question(1, passage=passage), question(2, passage=passage)], "pdf")
    assert "Read this for questions 1–2" in text and re.findall(r"Line (\d+)", text) == [
        *map(str, range(150))
    ]


@both_formats
def test_text_stays_text(format):
    typed = '#read("paper.json") $5 and $6 <w:b/> *a* _b_ @c // d \\ {PAGE} -- "e" &amp;'
    text = text_of([question(1, stem=typed + "\x00", answer="= f")], format, name="#panic() <i>")
    assert typed in text and "A. = f" in text and "#panic() <i>" in text


@both_formats
def test_any_script(format):
    words = ["Ядро", "细胞核", "かな", "세포", "שלום", "خلية", "பள்ளி", "कोशिका", "เซลล์"]
    text = text_of([question(n, answer=word) for n, word in enumerate(words)], format)
    assert set("".join(words)) <= set(text)


def test_a_character_that_no_font_has_is_refused_and_not_printed_as_a_box():
    with pytest.raises(InputError, match="No font here can print"):
        written([question(1, stem="What is \U00030000?")], "pdf")


FORMULAS = [
    r"\frac{a+1}{\sqrt{b}}",
    r"\sqrt[3]{x_{1}^{2}}",
    r"\sum_{i=1}^{n}{i}",
    r"\left(\frac{1}{2}\right)^{2}",
]


def test_word_gets_equations_that_read_back_as_they_were_typed():
    data, notes = written(
        [question(n, stem=f"Is ${each}$ so?", marked=True) for n, each in enumerate(FORMULAS)], "docx"
    )
    equations = etree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml")).iter("{*}oMath")
    read = [office_math._latex(each).replace(" ", "") for each in equations]
    assert notes == [] and read == FORMULAS


@both_formats
def test_rarer_formulas_are_set_and_a_broken_one_is_reported(format):
    rare = r"""\binom{n}{k} \vec{F}\overline{AB}\underline{c} \underbrace{a}_{n}\overbrace{b}^{m}
        \cancel{x}\boxed{y} \phantom{z} \ce{2H2->Na+} \xrightarrow[p]{q} {}^{14}C
        \begin{cases}1&u\\2\end{cases} \int_0^1 \frac{}{} x^{}"""
    stem = " ".join(f"${each}$" for each in rare.split())
    questions = [question(1, stem=stem + r" $$\lim_{t\to0}t$$ $\nosuch{x}$", marked=True, id="q")]
    assert written(questions, format)[1] == [
        r"Question 1 (q) has a formula that is printed as it was typed: \nosuch{x}."
    ]
    text = unicodedata.normalize("NFKC", text_of(questions, format))
    assert text.count("\\") == 1 and (
        format == "docx" or all(each in text for each in ("Na", "14", "lim", "∫"))
    )


@both_formats
def test_code_tables_and_images(format):
    stem = "See [image: heart.webp] [image: lost.png]\n```\nif a:\n\tb()\n```\n"
    stem += "| Metal | Mass |\n| --- | --- |\n| Iron | 56 |"
    questions = [question(1, id="q", stem=stem, marked=True, images={"heart.webp": picture()})]
    data, notes = written(questions, format)
    assert "if a: b() Metal Mass Iron 56" in text_of(questions, format)
    assert notes == ['Question 1 (q) lacks its image "lost.png".']
    if format == "pdf":
        [image] = pypdfium2.PdfDocument(data)[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
        assert image.get_bounds()[2] < 595 - 50
    else:
        [image] = docx.Document(io.BytesIO(data)).inline_shapes
        assert image.width.pt < 450 and b"heart" not in zipfile.ZipFile(io.BytesIO(data)).read(
            "word/document.xml"
        )


def test_a_damaged_image_names_its_question():
    cut = Image(media_type="image/png", data=picture("PNG").data[:200])
    with pytest.raises(InputError, match=r"question 1 \(q\) is damaged"):
        written(
            [Question(id="q", stem="[image: a]", answer="b", distractors=("c",), images={"a": cut})], "pdf"
        )
