"""Train, complete and evaluate on real models. The base is a tiny T5, so that training takes a moment."""

import json
from pathlib import Path
from types import SimpleNamespace

import torch
from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

from foilsmith.core.questions import Question
from foilsmith.models.hub import fetch
from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline
from tests.stocking import write_lines

# Within a group, each answer is a distractor for the others. The last question of each is the test.
GROUPS = {
    "Which planet": {
        "Mars": ["is called the red planet", "has the moon Phobos", "has the volcano Olympus Mons"],
        "Venus": ["has the hottest surface", "is second from the Sun", "has clouds of sulfuric acid"],
        "Saturn": ["has the brightest rings", "is less dense than water", "has the moon Titan"],
        "Jupiter": ["is the largest", "has the moon Europa", "shows the Great Red Spot"],
    },
    "Which organ": {
        "heart": ["pumps the blood", "has two ventricles", "is paced by the sinus node"],
        "liver": ["makes bile", "breaks down most alcohol", "is harmed by hepatitis"],
        "kidney": ["forms urine", "is built of nephrons", "is replaced by dialysis"],
        "stomach": ["secretes hydrochloric acid", "lies below the gullet", "churns food into chyme"],
    },
    "Which metal": {
        "iron": ["rusts in damp air", "is the main part of steel", "sits at the centre of haem"],
        "gold": ["has the symbol Au", "is graded in carats", "was sought by alchemists"],
        "copper": ["forms a green patina", "is used in house wiring", "is alloyed with tin in bronze"],
        "sodium": ["is part of table salt", "burns with a yellow flame", "has atomic number eleven"],
    },
    "Which instrument": {
        "violin": ["is held under the chin", "has a string tuned to E", "leads a string quartet"],
        "trumpet": ["has three valves", "is made of brass", "sounds a fanfare"],
        "piano": ["has eighty-eight keys", "strikes strings with hammers", "has a sustain pedal"],
        "flute": ["is blown across a hole", "is a woodwind with no reed", "is kin to the piccolo"],
    },
}


def questions(clues):
    return [
        Question(
            stem=f"{opening} {clue}?", answer=key, distractors=[other for other in group if other != key]
        )
        for opening, group in GROUPS.items()
        for key in group
        for clue in group[key][clues]
    ]


def make_tiny_t5(folder, tokenizer_of):
    tokenizer = AutoTokenizer.from_pretrained(fetch(tokenizer_of))
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 1, "num_heads": 4}
    torch.manual_seed(0)
    config = T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes)
    T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def test_train_then_complete_then_evaluate(run, queue, models, home, monkeypatch):
    monkeypatch.setenv("FOILSMITH_STRETCH_SECONDS", "0")
    make_tiny_t5("tiny", "google/flan-t5-base")
    pipelines = SimpleNamespace(distractors=ModelDistractorPipeline(models, home / "converted"))
    test = questions(slice(2, 3))[::4]
    write_lines("train.jsonl", questions(slice(2)))
    write_lines("test.jsonl", test)
    write_lines(
        "stems.jsonl", [{"id": each.answer, "stem": each.stem, "answer": each.answer} for each in test]
    )
    run("import train.jsonl --bank B --approve")

    trained = run("train distractors --bank B --name M --base tiny --learning-rate 0.03", pipelines=pipelines)
    curve = queue.status(1).job.plan["progress"]["curve"]
    assert "Trained M@1" in trained.stderr and curve[-1]["validation"] < curve[0]["validation"]

    run("complete stems.jsonl --bank B --model M -o out.jsonl", pipelines=pipelines)
    written = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    assert [line["id"] for line in written] == [each.answer for each in test]
    assert all(len({line["answer"], *line["distractors"]}) == 4 for line in written)

    result = run("evaluate distractors test.jsonl --bank B --model M --json", pipelines=pipelines)
    scores = json.loads(result.stdout)
    assert scores["f1_at_3"]["value"] > 0.5 and scores["key_or_repeat"]["value"] == 0
    assert "4 of the 4 test questions overlap the training data of M@1" in result.stderr
