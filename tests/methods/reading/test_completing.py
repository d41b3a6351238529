"""On the real entailment models, with a scripted local model unless a test says otherwise."""

import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from foilsmith.cli.main import cli
from foilsmith.cli.services import Services
from foilsmith.core.completion import Resources
from foilsmith.core.documents import count_words
from foilsmith.core.languages import language_table
from foilsmith.core.questions import Kind, Question
from foilsmith.methods import reading_completion
from foilsmith.methods.prompts.claims import from_sentence
from foilsmith.methods.reading_completion import ReadingCompleter
from foilsmith.methods.text.reading_passage import ReadingItem
from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline
from tests.methods.reading.scripted import FALSEHOODS, KNOWN, TRUTHS, ScriptedReader
from tests.methods.reading.texts import ENGLISH

FILLER = " ".join(f"Shelf {number} holds a map of district {number + 500}." for number in range(2, 150))
WHICH_TRUE = Question(stem="Which of these is true?", answer="A storm ruined the building.", passage=ENGLISH)
WHICH_FALSE = Question(stem="Which is NOT true?", answer="The council paid for the roof.", passage=ENGLISH)


@pytest.fixture
def complete(models, tmp_path):
    def complete(*questions, local=None, count=3):
        pipeline = ModelDistractorPipeline(models, tmp_path, local or ScriptedReader())
        return pipeline.complete(questions, count, Resources(), lambda: None)

    return complete


def test_distractors_have_the_polarity_that_each_stem_needs_in_every_batch(complete, monkeypatch):
    monkeypatch.setattr(reading_completion, "_AT_ONCE", 2)
    started = WHICH_TRUE.model_copy(update={"distractors": ("The roads were quite safe in winter.",)})
    falsehoods, truths, topped_up = (each.question for each in complete(WHICH_TRUE, WHICH_FALSE, started))
    assert len(falsehoods.distractors) == len(truths.distractors) == len(topped_up.distractors) == 3
    assert set(falsehoods.distractors) <= FALSEHOODS and set(truths.distractors) <= TRUTHS
    assert set(topped_up.distractors[1:]) <= FALSEHOODS - {KNOWN["winter"][1]}
    # The key's own sentence would give it away.
    assert KNOWN["storm"][1] not in falsehoods.distractors and KNOWN["roof"][0] not in truths.distractors
    assert (truths.provenance.model, truths.provenance.prompt) == ("scripted", "claims@2")


@pytest.mark.parametrize("question", [WHICH_TRUE, WHICH_FALSE], ids=["true", "false"])
@pytest.mark.parametrize("objector", ["entailment", "local"])
def test_either_judge_can_turn_an_option_down(complete, question, objector):
    true, false, _ = KNOWN["winter"]
    # The model swaps its twins and believes itself, or writes them well and misjudges them.
    row = (false, true, "") if objector == "entailment" else (true, false, "")
    (made,) = complete(question, local=ScriptedReader({"winter": row}, believed={false}), count=9)
    [flag] = made.flags
    assert (made.question.distractors, flag.rule) == ((), "second-key")
    assert ("local model" in flag.message) == (objector == "local")


def test_a_false_statement_must_be_contradicted_and_not_merely_absent(complete):
    local = ScriptedReader({"winter": ("The roads were bad.", "The roads were narrow in winter.", "")})
    (made,) = complete(WHICH_TRUE, local=local, count=9)
    assert (made.question.distractors, [flag.rule for flag in made.flags]) == ((), ["unproven"])


def test_wrong_titles_take_the_keys_style(complete):
    key = "A Village Keeps Its Library"
    question = Question(stem="Choose one.", kind=Kind.TITLE, answer=key, passage=ENGLISH)
    (made,) = complete(question, local=ScriptedReader(believed={"Winter Roads"}), count=9)
    assert "Books on a Bicycle" in made.question.distractors
    assert "Winter Roads" in [flag.option for flag in made.flags]


def test_an_open_question_gets_wrong_answers_unless_it_asks_for_the_exception(complete):
    key = "She carried them to the farms by bicycle."
    plain, negative = complete(
        Question(stem="How did Mrs. Okoro deliver books?", answer=key, passage=ENGLISH),
        Question(
            stem="What did Mrs. Okoro NOT do?", answer="She paid for a new roof herself.", passage=ENGLISH
        ),
    )
    assert plain.question.distractors and set(plain.question.distractors) <= FALSEHOODS
    assert negative.question.distractors == ()


def test_a_long_passage_is_read_only_around_the_key(complete):
    local = ScriptedReader()
    (made,) = complete(WHICH_TRUE.model_copy(update={"passage": f"{FILLER} {ENGLISH}"}), local=local)
    assert local.asked and all(count_words(each.turns[-1]) < 500 for each in local.asked)
    assert all("A storm destroyed" in each.turns[-1] for each in local.asked)
    assert set(made.question.distractors) <= FALSEHOODS


@pytest.mark.parametrize("kind", [Kind.TRUE_STATEMENT, Kind.FALSE_STATEMENT])
@pytest.mark.parametrize("with_local", [False, True])
def test_a_generators_options_are_checked_against_the_far_end_of_a_long_passage(models, kind, with_local):
    true, false = "The new library is beside the river.", "The roads were safe in winter."
    off_topic, loop = "Whales sing in the ocean.", "The roads roads roads were safe."
    question = Question(
        stem="Choose.",
        kind=kind,
        answer="Shelf 2 holds a map of district 502.",
        passage=f"{FILLER} {ENGLISH}",
    )
    written = [f'"{true}"', f"- {false}", off_topic, loop, "..."]
    generator = SimpleNamespace(write_sets=lambda cues, beams: [written for _ in cues])
    local = ScriptedReader(believed={true}) if with_local else None
    (made,) = ReadingCompleter(models, local, generator).complete([question], 3, "sequence")
    kept, refused = (false, true) if kind is Kind.TRUE_STATEMENT else (true, false)
    assert made.question.distractors == (kept,)
    assert {flag.option: flag.rule for flag in made.flags} == {
        refused: "second-key",
        off_topic: "off-topic",
        loop: "form",
    }
    if local:
        [asked] = local.asked
        assert ("beside the river. " if kept == true else "dangerous in winter") in asked.turns[-1].partition(
            "\n\n"
        )[0] + " "


def test_the_local_model_makes_up_what_a_generator_lacks(models):
    generator = SimpleNamespace(
        write_sets=lambda cues, beams: [["The roads were never dangerous in winter."]]
    )
    (made,) = ReadingCompleter(models, ScriptedReader(), generator, "mine@1").complete(
        [WHICH_TRUE], 3, "ranked"
    )
    first, *others = made.question.distractors
    assert "never" in first and len(others) == 2 and set(others) <= FALSEHOODS


def test_each_language_has_an_example_of_its_own():
    shown = {
        from_sentence(
            ReadingItem(Question(stem="?", answer="A", kind=kind, passage="Text.", language=each.code)),
            "Text.",
        ).turns[1]
        for each in language_table()
        if each.code != "zh-Hant"
        for kind in (Kind.TRUE_STATEMENT, Kind.TITLE, Kind.QUESTION)
    }
    assert len(shown) == 3 * 6


@pytest.mark.parametrize(
    ("changes", "rule"),
    [
        ({"passage": "..."}, "passage"),
        ({"passage": ENGLISH * 400}, "passage"),
        ({"answer": "All of the above."}, "form"),
        ({"language": "nl"}, "language"),
    ],
    ids=["empty", "huge", "catch-all", "Dutch"],
)
def test_what_cannot_be_completed_has_its_cause_named(complete, changes, rule):
    (made,) = complete(WHICH_TRUE.model_copy(update=changes))
    assert (made.question.distractors, [flag.rule for flag in made.flags]) == ((), [rule])


def test_with_no_model_at_all_the_command_names_the_setting(models, tmp_path):
    (given := tmp_path / "in.jsonl").write_text(json.dumps(WHICH_TRUE.model_dump(mode="json")))
    services = Services()
    services.pipelines = SimpleNamespace(distractors=ModelDistractorPipeline(models, tmp_path))
    result = CliRunner().invoke(
        cli, ["complete", str(given), "-o", str(tmp_path / "out.jsonl")], obj=services
    )
    assert "FOILSMITH_LOCAL_MODEL is off" in result.stderr


def test_a_real_model_writes_from_the_passage(complete, tiny_instruct):
    (made,) = complete(WHICH_FALSE, local=tiny_instruct, count=1)
    assert made.before_gate and any("librar" in each for each in made.before_gate)
    assert set(made.before_gate) <= {
        *made.question.options,
        *made.question.spares,
        *(flag.option for flag in made.flags),
    }
