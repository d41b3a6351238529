import pytest

from foilsmith.core.documents import Block
from foilsmith.formats.documents.long_paragraphs import MAX_PARAGRAPH_CHARS, cut_long_paragraphs


@pytest.mark.parametrize(
    ("unit", "ending"),
    [
        ("Dr. Lee saw that moss grows on stones. ", "stones."),
        ("苔藓生长在石头上。", "。"),
        ("moss ", "moss"),
        ("x", "x"),
    ],
)
def test_a_long_paragraph_is_cut_at_the_best_place_it_has_and_loses_nothing(unit, ending):
    text = (unit * (20_000 // len(unit))).strip()
    pieces = [block.text for block in cut_long_paragraphs([Block(text=text, location="line 1")])]
    assert all(len(piece) <= MAX_PARAGRAPH_CHARS and piece.endswith(ending) for piece in pieces)
    assert (" " if " " in unit else "").join(pieces) == text and len(pieces) == pytest.approx(4, abs=1)


def test_each_piece_keeps_its_place_and_its_own_emphasis():
    text = "Lichen grows slowly. " * 200 + "Moss grows quickly. " * 200
    long = Block(text=text, location="page 3", headings=("Plants",), emphasised=("Lichen", "Moss"))
    short = Block(text="Ferns have fronds.", location="page 4")
    first, second, last = cut_long_paragraphs([long, short])
    assert (second.location, second.headings, second.emphasised) == ("page 3", ("Plants",), ("Moss",))
    assert first.emphasised == ("Lichen", "Moss") and last is short
