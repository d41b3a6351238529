"""Training a morphology model and using it, with the real code on an invented language."""

import json
import lzma
from pathlib import Path

import pytest

from tests.methods.morphology.language import CASES, STEMS, sentences
from tests.stocking import write_lines

STEM, KEY = STEMS[2], STEMS[2] + CASES["ku"]


@pytest.fixture
def trained(run):
    Path("corpus").mkdir()
    Path("corpus/books.txt.xz").write_bytes(lzma.compress("\n".join(sentences(4000)).encode()))
    Path("corpus/index.tsv").write_text("not\tread\n")
    Path("corpus/empty.txt").touch()
    Path("reader.md").write_text("# Reader\n\n" + "\n\n".join(sentences(60, seed=1)))
    blank = {"id": "a", "stem": f"Hulw ku ____ de {STEMS[3]}{CASES['de']}.", "answer": KEY}
    write_lines("stems.jsonl", [blank, {"id": "b", "stem": "Hulw ku ____.", "answer": "two words"}])
    return run("train morphology corpus --name Forms")


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_complete_offers_forms_of_the_key_or_a_baseline(run, trained):
    assert "Left out: empty.txt is empty." in trained.stderr and "forms in Latin script" in trained.stderr
    result = run("complete stems.jsonl --model Forms --format jsonl")
    done, short = records(result)
    assert len(done["distractors"]) == 3 and done["provenance"]["model"] == "Forms@1"
    assert all(form.startswith(STEM) and not form.endswith(CASES["ku"]) for form in done["distractors"])
    assert not short["distractors"] and "For b: The key must be one word" in result.stderr

    result = run("complete stems.jsonl --model Forms --baseline frequency --format jsonl")
    assert not all(form.startswith(STEM) for form in records(result)[0]["distractors"])
    assert "nothing checks" in result.stderr
    nouns = [stem + CASES["de"] for stem in STEMS[5:8]]
    Path("tags.txt").write_text("".join(f"{word} NOUN\n" for word in (KEY, *nouns)) + "hulw VERB\n")
    result = run(
        "complete stems.jsonl --model Forms --baseline part-of-speech --tags tags.txt --format jsonl"
    )
    assert sorted(records(result)[0]["distractors"]) == sorted(nouns)

    write_lines("russian.jsonl", [{"stem": "Я вижу ____.", "answer": "реку"}])
    Path("swapped.txt").write_text(f"NOUN {KEY}\n")
    for line, says in (
        ("stems.jsonl --model Forms --baseline part-of-speech --tags swapped.txt", "the word comes first"),
        ("russian.jsonl --model Forms", "The key is in Cyrillic script"),
        ("stems.jsonl --model Forms --source reader.md", "takes no bank, source or method"),
        ("stems.jsonl --baseline spelling", "needs a morphology model"),
        ("stems.jsonl --model Forms --baseline part-of-speech", "needs a file of tags"),
        ("stems.jsonl --model Forms --baseline part-of-speech --tags reader.md", "Line 1 of the tags"),
    ):
        assert says in run(f"complete {line}", status=1).stderr


def test_generate_and_replenish_make_exercises(run, trained):
    assert "`generate --model NAME`" in run("generate reader.md", status=1).stderr
    made = records(run("generate reader.md --model Forms -n 7 --bank Grammar --format jsonl"))
    assert len(made) == 7 and {each["kind"] for each in made} == {"cloze"}
    for each in made:
        assert each["stem"].replace("____", each["answer"]) == each["evidence"]["text"]
        assert [form[:5] for form in each["distractors"]] == [each["answer"][:5]] * 3
    run("targets 10 --bank Grammar")
    assert "Added 3 drafts" in run("replenish --bank Grammar --model Forms").stderr
    assert "first runs" in run("schedules add --bank Grammar --model Forms", "0 6 * * *").stderr

    assert "only the kind cloze" in run("generate reader.md --model Forms --kind question", status=1).stderr
    Path("river.md").write_text("Река течёт через весь город и впадает в море.")
    assert "in Cyrillic script" in run("generate river.md --model Forms --bank Other", status=1).stderr
    assert "Other" not in run("banks").stdout


def test_a_smaller_corpus_does_not_take_over(run, trained):
    Path("less.txt").write_text("\n".join(sentences(3000)))
    result = run("train morphology less.txt --name Forms")
    assert "Version 1 stayed current" in result.stderr and "15,000 words against 20,000" in result.stderr
    assert "too small" in run("train morphology reader.md --name Tiny", status=1).stderr
    run("models delete Forms --yes")
    assert "No trained models" in run("models").stderr
