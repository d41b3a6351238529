import gzip
import lzma
import random

import pytest

from foilsmith.core.errors import InputError
from foilsmith.formats import limits
from foilsmith.formats.questions import FORMATS, read_questions
from tests.formats.questions.support import ESCAPING, FULL, READABLE, export, read_text, unzipped, zipped


def moodle(stem, doctype=""):
    answers = '<answer fraction="100"><text>x</text></answer><answer><text>y</text></answer>'
    text = f"<questiontext><text>{stem}</text></questiontext>"
    return f'{doctype}<quiz><question type="multichoice">{text}{answers}</question></quiz>'


def test_file_size(monkeypatch):
    monkeypatch.setattr(limits, "MAX_QUESTION_FILE_BYTES", limits.MEGABYTE)
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_questions("bank.csv", b"x" * (limits.MEGABYTE + 1))


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, lambda data: zipped({"a.xml": data})])
def test_unpacked_size(monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_QUESTION_FILE_BYTES", limits.MEGABYTE)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_questions("bank", pack(b" " * 3 * limits.MEGABYTE))


def test_archive_members(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_MEMBERS", 2)
    with pytest.raises(InputError, match="limit of 2 files"):
        read_questions("bank.zip", zipped(dict.fromkeys("abc", "")))


@pytest.mark.parametrize("format", READABLE)
def test_question_count(monkeypatch, format):
    monkeypatch.setattr(limits, "MAX_QUESTIONS", 5)
    assert len(read_questions("bank", export([ESCAPING] * 5, format)[0]).questions) == 5
    with pytest.raises(InputError, match="limit of 5 questions"):
        read_questions("bank", export([ESCAPING] * 6, format)[0])


@pytest.mark.parametrize("format", READABLE)
def test_a_few_long_questions_are_held_to_the_same_memory_as_many_short_ones(monkeypatch, format):
    monkeypatch.setattr(limits, "MAX_QUESTION_TEXT", limits.MEGABYTE)
    long = ESCAPING.model_copy(update={"stem": "Why " * 7000 + "not?"})
    assert len(read_questions("bank", export([long] * 30, format)[0]).questions) == 30
    with pytest.raises(InputError, match=r"limit of (1 MB|1,000,000 characters)"):
        read_questions("bank", export([long] * 40, format)[0])


def test_line_count(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINES", 5)
    with pytest.raises(InputError, match="limit of 5 lines"):
        read_text("bank.gift", "x\n" * 6)


def test_nesting():
    for depth in (200, 100_000):
        with pytest.raises(InputError, match="deeper than the limit"):
            read_text("bank.xml", "<quiz>" + "<a>" * depth + "</a>" * depth + "</quiz>")
        result = read_text("bank.xml", moodle("&lt;div&gt;" * depth + "Which?"))
        assert "nested" in result.errors[0].reason


def test_size_of_one_question():
    assert "longer than the limit" in read_text("bank.xml", moodle("x" * 1_000_001)).errors[0].reason
    assert "26 options" in read_text("bank.gift", "Which? {=x" + " ~y" * 26 + "}").errors[0].reason
    with pytest.raises(InputError, match="XML elements"):
        read_text("bank.xml", moodle("<a/>" * 100_001))


def test_entities_are_refused(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden")
    doubling = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(40))
    for declarations in (f'<!ENTITY e40 SYSTEM "{secret.as_uri()}">', doubling):
        with pytest.raises(InputError, match="entit"):
            read_text("bank.xml", moodle("&e40;", f"<!DOCTYPE quiz [{declarations}]>"))


def test_an_external_dtd_is_allowed_but_never_loaded(tmp_path):
    dtd = tmp_path / "quiz.dtd"
    dtd.write_text('<!ENTITY e "hidden">')
    doctype = f'<!DOCTYPE quiz SYSTEM "{dtd.as_uri()}">'
    assert read_text("bank.xml", moodle("Which?", doctype)).questions[0].stem == "Which?"
    result = read_text("bank.xml", moodle("Which &e;?", doctype))
    assert (result.questions, len(result.errors)) == ([], 1)


def test_archive_paths_reach_nothing_outside(tmp_path, monkeypatch):
    (tmp_path / "inside").mkdir()
    monkeypatch.chdir(tmp_path / "inside")
    outside, inside = (next(iter(unzipped(export([each], "qti21")[0]).values())) for each in (FULL, ESCAPING))
    (tmp_path / "outside.xml").write_text(outside, encoding="utf-8")
    manifest = f'<manifest><file href="../outside.xml"/><file href="{tmp_path}/outside.xml"/></manifest>'
    result = read_questions("bank.zip", zipped({"imsmanifest.xml": manifest, "../escaped.xml": inside}))
    assert ([question.id for question in result.questions], len(result.errors)) == ([ESCAPING.id], 2)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inside", "outside.xml"]


@pytest.mark.parametrize("format", READABLE)
def test_a_damaged_file_is_reported_and_never_crashes(format):
    def damage(data):
        start = chance.randrange(len(data))
        return (
            data[:start]
            + chance.choice([b"", b"\xff", b'"', b"<", b"\n"])
            + data[start + chance.choice([0, 1, 9, 9999]) :]
        )

    chance = random.Random(0)
    whole = export([FULL, ESCAPING], format)[0]
    reported = 0
    for attempt in range(150):
        if whole.startswith(b"PK") and attempt % 3:
            files = unzipped(whole)
            path = chance.choice(sorted(files))
            data = zipped(files | {path: damage(files[path].encode())})
        else:
            data = damage(whole)
        try:
            reported += bool(read_questions("bank" + FORMATS[format].suffix, data).errors)
        except InputError:
            reported += 1
    assert reported > 10
