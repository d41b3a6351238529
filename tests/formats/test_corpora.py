import gzip
import lzma

import pytest

from foilsmith.core.errors import InputError
from foilsmith.formats import corpora
from foilsmith.formats.corpora import count_words, paragraphs, read_tags, read_text

LINES = ["Река течёт через город", "Город стоит на реке"]
TEXT = "\n".join(LINES) + "\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", TEXT.encode()),
        ("a", TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.TXT", TEXT.replace("\n", "\r").encode("utf-16")),
        ("a.txt", f"\n\n{TEXT}\n\n".encode()),
        ("a.txt.xz", lzma.compress(TEXT.encode())),
        ("news.2024.gz", gzip.compress(TEXT.encode())),
        ("a.md.gz", gzip.compress(f"# Река\n\n**{LINES[0]}**\n\n{LINES[1]}".encode())),
    ],
    ids=range(7),
)
def test_the_same_text_however_it_was_saved(name, data):
    text = read_text(name, data)
    assert (list(paragraphs(text)), count_words(text)) == (LINES, 8)


def test_wrapped_lines_are_joined_but_a_stray_blank_line_joins_nothing():
    assert list(paragraphs("one\ntwo.\n \nthree\nfour.\n")) == ["one two.", "three four."]
    assert len(list(paragraphs(TEXT * 50 + "\n" + TEXT * 50))) == 200


def test_an_endless_line_comes_in_pieces_of_whole_words():
    pieces = list(paragraphs("река " * 50_000))
    assert len(pieces) == 3 and " ".join(pieces).split() == ["река"] * 50_000


@pytest.mark.parametrize(
    ("name", "data", "says"),
    [
        ("a.xz", lzma.compress(TEXT.encode())[:-20], "damaged"),
        ("a.gz", TEXT.encode(), "not a .gz file"),
        ("a.gz", gzip.compress(b" " * 1_000_001), "unpacks to more than the limit of 1 MB"),
        ("a.txt", b"a" * 1_000_001, "larger than the limit"),
        ("a.txt", b" \n", "empty"),
        ("a.txt", bytes(range(20)) * 9, "not a text file"),
        ("a.tar.gz", gzip.compress(TEXT.encode()), "Unpack it"),
        ("a.zip", b"PK", "not a kind of document"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_is_named(monkeypatch, name, data, says):
    monkeypatch.setattr(corpora, "MAX_TEXT_BYTES", 1_000_000)
    with pytest.raises(InputError, match=says):
        read_text(name, data)


def test_a_word_gets_its_commonest_tag():
    rows = [("1-2", "стали", "_"), ("1", "стали", "NOUN"), ("2", "стали", "VERB"), ("3", "стали", "VERB")]
    treebank = "# text\n" + "".join(f"{n}\t{word}\t_\t{tag}" + "\t_" * 6 + "\n" for n, word, tag in rows)
    assert read_tags(treebank + "\nрека NOUN\n") == {"стали": "VERB", "река": "NOUN"}
    assert read_tags('"река";"noun"\nгород,NOUN\n, PUNCT\n') == {
        "река": "NOUN",
        "город": "NOUN",
        ",": "PUNCT",
    }
    with pytest.raises(InputError, match="Line 2 of the tags"):
        read_tags("река NOUN\nгород\n")
