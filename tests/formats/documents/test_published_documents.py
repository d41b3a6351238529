import re

from foilsmith.formats.documents import read_document
from tests.formats.questions.support import shared


def read(name):
    return read_document(name, shared(f"data/documents/{name}").read_bytes())


def test_a_typeset_book():
    book = read("introduction-to-networking.pdf")
    text = " ".join(block.text for block in book.blocks)
    assert book.word_count > 20_000
    assert len({block.headings[0] for block in book.blocks}) == 10
    assert sum(block.headings[-1].endswith("Glossary") for block in book.blocks) > 50
    assert not re.search(r"CHAPTER \d|take this quiz|Creative Commons|Figure \d+\.\d+:|[a-z]- [a-z]|ﬁ", text)
    assert all(re.match(r"pages? \d+", block.location) for block in book.blocks)
    assert book.blocks[0].location.startswith("page 9,")


def test_a_handout_of_boxes_keeps_each_bullet_whole():
    blocks = read("data-quality-handout.pdf").blocks
    assert sum(block.text[0].islower() and block.text.endswith("entered") for block in blocks) == 1
    assert any(re.fullmatch(r"Incorrect\S+ data is entered", block.text) for block in blocks)


def test_a_slide_deck_loses_its_credits_objectives_and_references():
    blocks = read("data-quality-slides.pptx").blocks
    slides = {int(re.match(r"slide (\d+)", block.location).group(1)) for block in blocks}
    assert slides >= set(range(4, 15)) and not slides & {2, 3, 15}
    assert not any("Flickr" in block.text for block in blocks)
