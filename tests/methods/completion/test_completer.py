"""On the real models."""

import itertools

import pytest

from foilsmith.core.completion import ApprovedQuestions, Resources
from foilsmith.core.documents import Block, Document
from foilsmith.core.generation import Candidate, Request
from foilsmith.core.questions import Kind, Provenance, Question
from foilsmith.methods import complete as entry
from foilsmith.methods.builtin_completion import TermCompleter
from foilsmith.methods.candidates import Pooled, fit_weights
from foilsmith.methods.gate.builtin import builtin_gate
from foilsmith.methods.sources import Judged
from foilsmith.methods.sources.bank.source import BankOptions
from foilsmith.methods.sources.bank.votes import Bank
from foilsmith.methods.sources.offered import Offered
from foilsmith.worker import distractor_pipeline
from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline
from tests.methods.support import Generator

FAMILIES = {
    "planet": "Mars Venus Saturn Jupiter Neptune Uranus",
    "metal": "copper iron zinc nickel tin lead",
    "organ": "liver kidney heart lung spleen pancreas",
    "instrument": "violin cello flute oboe trumpet harp",
}
BANK = [
    Question(stem=f"Which {kind} is shown in picture {number}?", answer=options[0], distractors=options[1:])
    for kind, names in FAMILIES.items()
    for number, options in enumerate(list(itertools.permutations(names.split(), 4))[::9])
]
PLATES = (
    "A fault is a crack along which rock moves. A trench is a deep valley in the sea floor. "
    "A ridge is a chain of mountains on the sea floor. A rift is a valley where land pulls apart. "
    "Granite, basalt and gabbro are igneous rocks. Marble is a metamorphic rock."
)


def complete(pipeline, stem, answer, count=3, fields=None, **resources):
    question = Question(stem=stem, answer=answer, **fields or {})
    return pipeline.complete([question], count, Resources(**resources), lambda: None)[0]


def screen(models, stem, answer, options, text=None):
    documents = [Document(name="t", blocks=(Block(text=text, location="t"),))] if text else []
    question = Question(stem=stem, answer=answer)
    source = Offered([question], [list(map(Candidate, options))], Provenance(method="x"))
    [made] = entry.complete(source, builtin_gate(models, documents), [Judged(question)], len(options))
    return list(made.question.distractors), {flag.option: flag.rule for flag in made.flags}


@pytest.fixture
def pipeline(models, tmp_path):
    return ModelDistractorPipeline(models, tmp_path)


def test_with_no_bank_and_no_model_it_finds_siblings_and_keeps_what_the_question_has(pipeline):
    fields = {"id": "q7", "distractors": ("Perth",), "tags": ("cities",)}
    question = complete(pipeline, "What is the capital of Australia?", "Canberra", fields=fields).question
    assert (question.id, question.tags, question.distractors[0]) == ("q7", ("cities",), "Perth")
    assert len(set(question.distractors)) == 3
    assert set(question.distractors) <= {"Perth", "Sydney", "Melbourne", "Adelaide", "Brisbane"}


def test_numbers_come_by_rule_and_a_full_question_is_left_alone(pipeline):
    made = complete(pipeline, "How long is the trail?", "about 42 km").question
    assert len(made.distractors) == 3
    assert all(option.startswith("about ") and option.endswith(" km") for option in made.distractors)
    assert pipeline.complete([made], 3, Resources(), lambda: None)[0].question == made


def test_a_passage_lends_its_terms(pipeline):
    stem, fields = "What is a deep valley in the sea floor called?", {"passage": PLATES}
    made = complete(pipeline, stem, "trench", fields=fields, method="terms").question
    assert {"ridge", "fault"} & set(made.distractors)


def test_names_that_only_the_passage_knows_are_offered(pipeline):
    passage = (
        "The capital of Orland is Quenby. Wool is woven in Tarsk, and ships are built in Velmouth. "
        "The oldest mine lies under Drossel."
    )
    made = complete(
        pipeline, "What is the capital of Orland?", "Quenby", fields={"passage": passage}
    ).question
    assert len({"Tarsk", "Velmouth", "Drossel"} & set(made.distractors)) >= 2


def test_another_language_gets_no_english_options(pipeline):
    result = complete(pipeline, "Какой город является столицей Франции?", "Париж")
    assert (result.question.distractors, [flag.rule for flag in result.flags]) == ((), ["language"])


@pytest.mark.parametrize(
    ("stem", "answer", "sound", "unsound", "rule"),
    [
        ("What is land that is always soaked?", "wetland", "desert", "marsh", "second-key"),
        ("What carries blood round the body?", "blood vessels", "bones", "arteries", "second-key"),
        ("How far is it?", "2 km", "3 km", "2000 m", "second-key"),
        ("Which of these is a mammal?", "dolphin", "shark", "whale", "second-key"),
        ("Which planet is closest to the Sun?", "Mercury", "Neptune", "the planet Mercury", "in-stem"),
        ("A tax on imports is a ____.", "tariff", "subsidy", "embargo", "form"),
        ("Which is denser, oil or water?", "water", "oil", "air", "form"),
        ("Which gas do plants give off?", "oxygen", "helium", "none of the above", "form"),
    ],
)
def test_the_gate_works_without_a_source(models, stem, answer, sound, unsound, rule):
    assert screen(models, stem, answer, [unsound, sound]) == ([sound], {unsound: rule})


def test_the_source_rules_out_a_fellow_member_and_vouches_under_a_negative_stem(models):
    passed, flags = screen(models, "Name an igneous rock.", "granite", ["basalt", "marble"], text=PLATES)
    assert (passed, flags) == (["marble"], {"basalt": "second-key"})
    negative = "Which of these is NOT an igneous rock?", "marble", ["basalt", "slate"]
    assert screen(models, *negative, text=PLATES) == (["basalt"], {"slate": "unproven"})
    assert screen(models, *negative)[0] == []


def test_the_banks_answer_to_the_same_question_is_no_distractor(models):
    bank = Bank(
        [Question(stem="Name a gas in the air.", answer="argon", distractors=("iron",))], models.embedder
    )
    question = Question(stem="Name a gas in the air.", answer="oxygen")
    [made] = TermCompleter(models, bank=bank).complete([question], 3, "reuse", {}, Provenance(method="x"))
    assert "argon" not in made.question.distractors
    assert [flag.rule for flag in made.flags if "the bank has it" in flag.message] == ["second-key"]


def test_a_bank_is_fitted_once_until_it_changes(models, tmp_path, monkeypatch):
    fits, fit = [], distractor_pipeline.fit_trees
    monkeypatch.setattr(
        distractor_pipeline, "fit_trees", lambda *arguments: fits.append(fit(*arguments)) or fits[-1]
    )
    results = [
        complete(
            ModelDistractorPipeline(models, tmp_path),
            "What filters the blood and makes urine?",
            "the kidney",
            approved=ApprovedQuestions(version, lambda: BANK),
            method="reuse",
        ).question.distractors
        for version in ("1", "1", "2")
    ]
    assert len(fits) == 2
    assert fits[0] is not None
    assert results[0] == results[1]
    assert len(results[0]) == 3
    assert {option.removeprefix("the ") for option in results[0]} <= set(FAMILIES["organ"].split())


def test_a_small_bank_helps_where_it_can_and_does_no_harm_elsewhere(pipeline):
    approved = ApprovedQuestions("small", lambda: BANK[::8])
    near = complete(
        pipeline, "Which instrument has a bow and four strings?", "violin", approved=approved
    ).question
    assert set(near.distractors) & set(FAMILIES["instrument"].split())
    far = complete(pipeline, "What is the capital of Australia?", "Canberra", approved=approved).question
    assert "Sydney" in far.distractors
    assert not set(far.distractors) & set(" ".join(FAMILIES.values()).split())


def test_a_question_takes_no_part_in_its_own_features(models):
    lone = Question(stem="Which dance is shown?", answer="tango", distractors=("waltz",))
    bank = Bank([lone, *BANK[:5]], models.embedder)
    for without, reused in ((None, True), (0, False)):
        source = BankOptions(bank, None, models.embedder, {(lone.stem, lone.answer): without})
        [offered] = source.propose((), [Judged(lone.model_copy(update={"distractors": ()}))], 3)
        assert (Candidate("waltz") in offered) is reused


def test_the_weights_learn_which_signal_tells_the_truth():
    question = Question(stem="?", answer="key", distractors=("right",))
    candidates = [Pooled("right", {}, {"a": 1, "b": 0}), Pooled("wrong", {}, {"a": 0, "b": 1})]
    few, many = (fit_weights([(question, candidates)] * n, {"a": -1, "b": 1}) for n in (1, 100))
    assert few["a"] < few["b"]
    assert many["a"] > 1 > -1 > many["b"]


class Scripted:
    def propose(self, cues, beams):
        return [["oxygen", "helium", "helium gas", "granite", "Helium"] for _ in cues]

    def write_sets(self, cues, beams):
        return [["neon", "oxygen", "neon"] for _ in cues]

    def likelihoods(self, cues, options):
        return [[-0.5 if option == "granite" else -15 for option in each] for each in options]


def test_the_generators_baselines_and_its_likelihood(models):
    completer = TermCompleter(models, proposer=Scripted())
    question = Question(stem="Which gas do plants give off?", answer="oxygen")

    def run(method):
        return completer.complete([question], 3, method, completer.fixed_weights(), Provenance(method="x"))[0]

    assert run("beam").before_gate == ("helium", "helium gas", "granite")
    assert run("cluster").before_gate == ("helium", "granite")
    assert run("sequence").before_gate == ("neon",)
    assert run("ranked").before_gate[0] == "granite"


def test_a_bank_offers_options_to_generated_questions_through_the_gate(pipeline, models):
    text = "An oboe is a woodwind instrument whose thin double reed gives a piercing, nasal tone. " + PLATES
    generator = Generator([Document(name="t", blocks=(Block(text=text, location="t"),))], models)
    approved = ApprovedQuestions("1", lambda: BANK)

    def reuse(drafts):
        reused = dict(
            zip(
                (draft.answer for draft in drafts),
                pipeline.reuse(drafts, approved, lambda: None),
                strict=True,
            )
        )
        assert reused["oboe"]
        assert set(reused["oboe"]) <= set(FAMILIES["instrument"].split())
        assert not reused["trench"]
        reused["oboe"] |= dict.fromkeys(["woodwind", "trumpets", "banjo"], 3.0)
        return [reused[draft.answer] for draft in drafts]

    made = generator.make(Request({Kind.CLOZE: 6}, reuse=reuse)).questions
    distractors = next(each.distractors for each in made if each.answer == "oboe")
    assert "banjo" in distractors
    assert not {"woodwind", "trumpets"} & set(distractors)
