import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from tests.storage.released import FOLDER

HEADER = "id,topic,stem,answer,distractor1,distractor2\n"
ROWS = "a,Rocks,Which is a rock?,granite,moss,fog\nb,Sky,Which is a cloud?,cirrus,oak,elm\n"
THIRD = "c,Sea,Which is a tide?,neap,reef,kelp\n"


@pytest.fixture
def bank(run, tmp_path):
    (tmp_path / "earth.csv").write_text(HEADER + ROWS + THIRD)
    run("import earth.csv --bank Earth --approve")


def ids(result):
    return [json.loads(line)["id"] for line in result.stdout.splitlines()]


def test_every_topic_and_filter_counts(run, bank):
    assert ids(run("export --bank Earth --format jsonl --topic Rocks --topic sky")) == ["a", "b"]
    assert ids(run("export --bank Earth --format jsonl --search tide")) == ["c"]


def test_an_export_is_listed_written_again_and_deleted(run, bank, tmp_path):
    run("export --bank Earth")
    assert "No exports yet" in run("exports list --bank Earth").stderr
    run("export --bank Earth -o proof.xlsx")
    assert "Wrote 3 questions" in run("export --bank Earth --new -o canvas.zip").stderr
    assert "new approved questions" in run("exports list --bank Earth").stdout.splitlines()[1]
    run("exports get 2 --bank Earth -o again.zip")
    assert (tmp_path / "again.zip").read_bytes() == (tmp_path / "canvas.zip").read_bytes()
    assert "end its name in .zip" in run("exports get 2 --bank Earth -o again.xml", status=1).stderr
    run("exports delete 2 --bank Earth")
    assert "no export 2" in run("exports get 2 --bank Earth", status=1).stderr


def test_a_repeated_key_is_named(run, tmp_path):
    (tmp_path / "twice.csv").write_text(HEADER + ROWS.replace("moss", "granite"))
    run("import twice.csv --bank Earth --approve")
    assert "right option, in 1 question: a." in run("export --bank Earth -o proof.jsonl").stderr


def test_a_corrected_row_is_named(run, bank, tmp_path):
    (tmp_path / "mended.csv").write_text(HEADER + ROWS.replace("cirrus", "stratus"))
    said = run("import mended.csv --bank Earth").stderr
    assert "1 already there" in said and "new version: b." in said and "approves the change: b." in said


def test_a_mark_from_an_earlier_release_counts_for_every_format(run, home):
    with tarfile.open(FOLDER / "0.2.0.tar.xz") as tar:
        tar.extractall(home, filter="data")
    with closing(sqlite3.connect(home / "foilsmith.db")) as store, store:
        [(name,)] = store.execute("SELECT name FROM bank WHERE id = 1")
        store.execute("UPDATE question SET exported_at = CASE id WHEN 2 THEN 1000 END")
    for format in ("jsonl", "gift"):
        assert "no new approved" in run(f"export --new --format {format} --bank", name, status=1).stderr
    assert len(ids(run("export --format jsonl --bank", name))) == 1
