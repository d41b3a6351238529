"""Each role against a mock, and the whole generator with a chat model that cannot be trusted."""

import itertools
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from foilsmith.core.answering import Choice
from foilsmith.core.chat import ChatSettings
from foilsmith.core.generation import Request
from foilsmith.core.protocols import MASK, Prompt, Verdict
from foilsmith.core.questions import Kind, Question
from foilsmith.formats.documents import read_document
from foilsmith.methods.checking import check_each
from foilsmith.methods.gate.second_key import FOR_NEW, MIN_SUPPORT, SECOND_KEY, SecondKeyJudge, Trial
from foilsmith.methods.generator import Generator
from foilsmith.methods.source import Source
from foilsmith.models.chat import chat_answerer, chat_suggester, with_chat
from foilsmith.models.chat.verifying import for_completing, for_generating
from tests.models.chat.mock_server import completion

NOTES = read_document(
    "notes.md",
    b"Evaporation is the process by which a liquid turns into a gas at its surface. "
    b"Condensation is the process by which a vapour cools into droplets of liquid. "
    b"Sublimation is the process by which a solid becomes a gas without melting. "
    b"Freezing is the process by which a liquid hardens into a solid as it loses heat. "
    b"The rain gauge in the garden was built by Marta Olsen. Marta Olsen measured the rain daily.",
)
OPINIONS = ("true", "false", "unknown", None)
ORGANELLE = Question(stem="Which organelle makes ATP?", answer="the mitochondrion", distractors=("vacuole",))


def listed(prompt):
    return re.findall(r"^- (.*)", prompt, re.MULTILINE)


def test_only_the_chosen_roles_change(server, models):
    assert with_chat(models, ChatSettings()) == models
    assert chat_answerer(ChatSettings()) is chat_suggester(ChatSettings()) is None
    changed = with_chat(models, server.settings(roles="filling"))
    assert changed.names.filler == f"{models.names.filler} + chat:tutor"
    assert replace(changed, filler=models.filler, names=models.names, of=models.of) == models
    completing = with_chat(models, server.settings(), "complete")
    assert completing.filler is models.filler and completing.continuer is models.continuer
    assert completing.entailer is not models.entailer
    assert not server.headers


def test_elongation_gives_only_what_follows_and_scoring_stays_local(server, models):
    continuer = with_chat(models, server.settings()).continuer
    server.say = lambda prompt: f"Ice is cold. It {MASK} melts\nin the warm sun." if "Ice" in prompt else ""
    assert continuer.extend(["Ice is cold.", "Steam is hot."], 4) == [" It melts in the", ""]
    assert continuer.score(["Ice is cold."]) == models.continuer.score(["Ice is cold."])
    assert len(server.requests) == 2


def test_filling_keeps_whole_words_in_order(server, models):
    server.say = lambda prompt: completion('Words:\nwarm, "cold"; very hot, warm, dry., we', "length")
    [fills] = with_chat(models, server.settings()).filler.fill([f"Ice is {MASK}."], 60)
    assert list(fills) == sorted(fills, key=fills.get, reverse=True) == ["warm", "cold", "dry"]
    assert sum(fills.values()) == pytest.approx(1)


def test_a_stem_must_have_its_opening_and_is_answered_back_locally(server, models):
    server.say = lambda prompt: "Sure! “Who built the gauge?”"
    back = Prompt("Read this and answer the question\n\nMarta built the gauge.\n\nWho built the gauge?")
    prompts = [Prompt("one", "Who"), back, Prompt("two", "In what year")]
    written = with_chat(models, server.settings()).writer.write(prompts, 1, 14)
    assert written == [["Who built the gauge?"], ["Marta"], []]
    assert len(server.requests) == 2


def test_no_opinion_vouches_for_a_key():
    for entailment, opinion in itertools.product((0, 0.79, 0.8, 1), OPINIONS):
        combined = for_generating(Verdict(entailment, 1 - entailment, 0), opinion)
        assert (combined.entailment >= MIN_SUPPORT) == (entailment >= MIN_SUPPORT)


@pytest.mark.parametrize("combine", [for_generating, for_completing])
def test_no_opinion_lets_through_what_the_gate_would_stop(combine):
    levels = [0, 0.1, 0.55, 0.7, 0.85, 0.92, 1]
    verdicts = [Verdict(e, 1 - e - c, c) for e in levels for c in levels if e + c <= 1]
    trial = Trial("key", "foil", str, evidence="evidence", description="description")
    source = Source([], None)

    def stopped(by_premise):
        entailer = SimpleNamespace(judge=lambda pairs: [by_premise[premise] for premise, _ in pairs])
        return bool(SecondKeyJudge(source, None, entailer, FOR_NEW).judge([trial])[0])

    added = 0
    for evidence, description in itertools.product(verdicts, repeat=2):
        alone = stopped({"evidence": evidence, "description": description})
        for first, second in itertools.product(OPINIONS, repeat=2):
            both = {"evidence": combine(evidence, first), "description": combine(description, second)}
            assert stopped(both) >= alone
            added += stopped(both) > alone
    assert added


def test_questions_need_both_models_and_name_them(server, models):
    def make(opinion):
        server.say = lambda prompt: opinion if "true or false" in prompt else "Who knows?"
        return generator.make(Request({Kind.QUESTION: 1}))

    generator = Generator([NOTES], with_chat(models, server.settings()))
    assert not any("is known for" in prompt or "are studied here" in prompt for prompt in server.prompts)
    [question] = make("**False.**").questions
    assert "Who knows" not in question.stem
    assert f"{models.names.entailer} + chat:tutor" in question.provenance.model
    doubted = make("True")
    assert not doubted.questions
    assert SECOND_KEY in {rejection.flag.rule for rejection in doubted.rejections}


@pytest.mark.parametrize(
    ("opinion", "flagged"), [("True.", True), ("true or false", False), ("false", False)]
)
def test_checking_adds_the_second_keys_that_the_chat_model_sees(server, models, opinion, flagged):
    server.say = lambda prompt: opinion
    stem = "____ is the process by which a solid turns into a gas at its surface."
    question = Question(stem=stem, answer="Sublimation", distractors=("Evaporation",))
    [flags] = check_each([question], [NOTES], with_chat(models, server.settings(), "check"))
    assert any(flag.rule == SECOND_KEY for flag in flags) == flagged
    assert server.requests


def test_answers_do_not_depend_on_the_order_of_options(server):
    server.say = lambda prompt: "It is the Cell Wall." if "cell" in listed(prompt)[0] else listed(prompt)[0]
    answerer = chat_answerer(server.settings())
    for options in itertools.permutations(["cell", "cell wall", "nucleus"]):
        [row] = answerer.answer([Choice("What is rigid?", options, ("Walls are rigid.",))])
        assert dict(zip(options, row, strict=True)) == {"cell": 0, "cell wall": 2 / 3, "nucleus": 1 / 3}
    assert len(set(server.prompts)) == 3
    assert all(prompt.startswith("Walls are rigid.") for prompt in server.prompts)


@pytest.mark.parametrize(
    ("said", "expected"),
    [("CO", [0, 1, 0, 0]), ("co", [0.25] * 4), ("Co or tin", [0.25] * 4), ("- tin", [0, 0, 0.5, 0.5])],
)
def test_a_vote_names_exactly_one_option(server, said, expected):
    server.say = lambda prompt: said
    assert chat_answerer(server.settings()).answer([Choice("?", ("Co", "CO", "tin", "tin"))]) == [expected]


def test_suggestions_follow_the_examples_and_lose_only_their_bad_lines(server):
    lines = [
        "Here you go",
        "1. **nucleus**",
        "2. Mitochondrion",
        "3. vacuole",
        "4. Nucleus",
        "5. " + "x" * 99,
    ]
    server.say = lambda prompt: completion("\n".join([*lines, "6. E. coli", "7. -3.5", "8. ribo"]), "length")
    examples = [Question(stem=stem, answer="a", distractors=("b, c", "d")) for stem in ("Near?", "Far?")]
    suggester = chat_suggester(server.settings())
    assert suggester.suggest([ORGANELLE], [examples], 5) == [["nucleus", "E. coli", "-3.5"]]
    far, shown, near, _, asked = (message["content"] for message in server.requests[0]["messages"])
    assert "Far?" in far and "Near?" in near and listed(shown) == ["b, c", "d"]
    assert "plausible but wrong" in asked
    suggester.suggest([ORGANELLE.model_copy(update={"kind": Kind.FALSE_STATEMENT})], [[]], 3)
    assert "must be true" in server.prompts[-1]
