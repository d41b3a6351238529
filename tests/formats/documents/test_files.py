import random
import subprocess
import sys

import pytest

from foilsmith.core.errors import InputError
from foilsmith.formats.documents import DOCUMENT_SUFFIXES, find_documents, read_document
from foilsmith.formats.documents.sizes import MAX_TEXT_BYTES


@pytest.mark.parametrize("suffix", DOCUMENT_SUFFIXES)
@pytest.mark.parametrize(
    "data", [b"", b" \n", random.Random(0).randbytes(4000)], ids=["empty", "blank", "binary"]
)
def test_an_unusable_file_gets_one_line_that_names_it(suffix, data):
    with pytest.raises(InputError) as refusal:
        read_document(f"notes{suffix}", data)
    assert str(refusal.value).startswith(f"notes{suffix} ") and "\n" not in str(refusal.value)


def test_other_refusals():
    with pytest.raises(InputError, match="Save it as DOCX"):
        read_document("a.doc", b"text")
    with pytest.raises(InputError, match="reads PDF, DOCX"):
        read_document("a.png", b"text")
    with pytest.raises(InputError, match="limit of 20 MB"):
        read_document("a.txt", b"a" * (MAX_TEXT_BYTES + 1))
    with pytest.raises(InputError, match="no teaching text"):
        read_document("a.md", b"# Quiz\nWhat is bile?")


def test_a_folder_gives_its_documents_once_in_natural_order(tmp_path):
    names = ["week 2/a.PDF", "Week 10/a.md", "z.txt"]
    for name in [*names, ".git/a.md", ".hidden.md", "~$lock.docx", "photo.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_documents([tmp_path, tmp_path / "z.txt"]) == [tmp_path / name for name in names]


def test_a_missing_path_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        find_documents([tmp_path / "a.md"])
    with pytest.raises(InputError, match="holds no documents"):
        find_documents([tmp_path])


def test_reading_markdown_imports_no_other_format_library():
    script = (
        "import sys; from foilsmith.formats.documents import read_document;"
        "read_document('a.md', b'Bile is green.'); print({'pypdfium2', 'docx', 'pptx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
