from hypothesis import given, settings
from hypothesis import strategies as st

from foilsmith.core.documents import Block, Document
from foilsmith.worker.jobs.parts import Span, part_documents, split_sources


def document(*blocks):
    """Each block is (words, location, *headings)."""
    return Document(
        name="d",
        blocks=[Block(text="w " * words, location=place, headings=above) for words, place, *above in blocks],
    )


def test_small_documents_share_a_part_and_stay_whole():
    documents = {n: document((20, "a"), (20, "b")) for n in (1, 2, 3, 4)}
    assert split_sources(documents, 100) == [[Span(1, 0, 2), Span(2, 0, 2)], [Span(3, 0, 2), Span(4, 0, 2)]]


def test_a_book_is_cut_between_chapters():
    sections = [("One", "a"), ("One", "b"), ("One", "c"), ("One", "d"), ("Two", "a"), ("Two", "b")]
    book = document(*((20, "p", *headings) for headings in sections))
    assert split_sources({1: book}, 100) == [[Span(1, 0, 4)], [Span(1, 4, 6)]]


def test_a_text_just_over_the_limit_is_halved_between_pages():
    pages = document(*((5, f"page {n // 3}") for n in range(24)))
    assert split_sources({1: pages}, 100) == [[Span(1, 0, 12)], [Span(1, 12, 24)]]


blocks = st.tuples(st.integers(1, 60), st.sampled_from("ab"), st.sampled_from("XY"))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(blocks, min_size=1, max_size=12), min_size=1, max_size=4))
def test_every_block_is_in_one_part_and_no_part_is_too_big(shapes):
    documents = {n: document(*shape) for n, shape in enumerate(shapes)}
    parts = [part_documents(part, documents) for part in split_sources(documents, 100)]
    assert [b for part in parts for d in part for b in d.blocks] == [
        b for d in documents.values() for b in d.blocks
    ]
    assert max(sum(d.word_count for d in part) for part in parts) <= 100


def test_text_without_spaces_is_divided_by_its_length():
    unspaced = Document(name="d", blocks=[Block(text="x" * 600, location="p")] * 4)
    assert split_sources({1: unspaced}, 100) == [[Span(1, 0, 2)], [Span(1, 2, 4)]]
