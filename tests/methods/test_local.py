"""The local model's source, with a scripted model, and once with a tiny real one."""

import re
import zlib
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.ranker.__main__ import fit, labelled_by_text
from foilsmith.core.completion import Completion, Resources
from foilsmith.core.documents import Block, Document
from foilsmith.core.errors import InputError
from foilsmith.core.generation import Request
from foilsmith.core.instruct import Continuation
from foilsmith.core.languages import language_table, require_language
from foilsmith.core.questions import BLANK, GENERATED_KINDS, Kind, Provenance, Question
from foilsmith.methods import ranking
from foilsmith.methods.generators import BuiltInGenerator
from foilsmith.methods.prompts.local import LocalPrompts
from foilsmith.methods.sources.local.completing import top_up
from foilsmith.methods.sources.local.source import LocalSource
from foilsmith.methods.sources.local.terms import is_said, short_passages

ENGLISH = require_language("en")
TRUSTING = {"constant": 5.0}
WORDS = [
    first + last
    for first in ("al", "bo", "cu", "de", "fi")
    for last in ("mrak", "nsel", "pvit", "rzon", "sdul", "tkem")
]


class Scripted:
    """A passage teaches what "names" its gadget. Only that and "twin" are correct."""

    name = "scripted"

    def __init__(self, wrong="twin | lever | pulley | wedge", further="screw | axle"):
        self.wrong, self.further = wrong, further

    def write(self, dialogues, max_tokens, stop):
        return [Continuation(self._reply(each), -0.2, True) for each in dialogues]

    def _reply(self, dialogue):
        if dialogue.instructions.startswith("Write four"):
            return self.further if dialogue.opening else self.wrong
        if dialogue.instructions.startswith("Turn"):
            return re.sub(r"Question: .*?word (.*)\?\nAnswer: (.*)", r"\2 \1.", dialogue.turns[-1])
        key, gadget = re.search(r"(\S+) names gadget (\w+)", dialogue.turns[-1]).groups()
        return key if dialogue.opening == "Terms:" else f" word names gadget {gadget}?\nAnswer: {key}"

    def agree(self, dialogues):
        asked = [(each.turns[0], re.search("Proposed answer: (.*)", each.turns[0])[1]) for each in dialogues]
        return [
            6.0 if option.lower() == "twin" or f"{option} names" in text else -6.0 for text, option in asked
        ]


class Unrelated:
    def embed(self, texts):
        rows = np.array([np.random.default_rng(zlib.crc32(text.encode())).normal(size=256) for text in texts])
        return rows / np.linalg.norm(rows, axis=-1, keepdims=True) if texts else np.zeros((0, 256))


def lesson(keys):
    blocks = [
        Block(
            text=f"We all agree that {key} names gadget x{n}y, and there is no more to say.",
            location="",
            headings=(f"Unit {n}x",),
        )
        for n, key in enumerate(keys)
    ]
    return Document(name="gadgets.md", blocks=blocks)


def draft(keys, count, model=None, **options):
    request = Request(
        {Kind.QUESTION: count}, **({"substitutes": GENERATED_KINDS, "ranker": TRUSTING} | options)
    )
    return LocalSource([lesson(keys)], ENGLISH, model or Scripted(), Unrelated()).draft((), request)


def test_a_draft_has_evidence_features_and_no_second_key():
    [question] = draft(WORDS[:1], 3).questions
    assert (question.answer, question.distractors) == (WORDS[0], ("lever", "pulley", "wedge"))
    assert question.evidence.text == lesson(WORDS).blocks[0].text
    assert (question.passage, question.level) == (None, "recall")
    assert question.provenance.features["second_keys"] == 0.25
    assert {*question.provenance.features, "constant"} == set(ranking.built_in_weights())


def test_later_batches_use_up_the_text_and_repeat_nothing():
    held, tried, drafts = [], frozenset(), None
    while not (drafts and drafts.exhausted):
        drafts = draft(WORDS, 4, held=held, tried=tried)
        assert 0 < len(drafts.questions) <= 4
        held, tried = [*held, *drafts.questions], tried | drafts.tried
    assert sorted(each.answer for each in held) == sorted(WORDS)


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ({"ranker": {"constant": -5.0}}, "weak"),
        ({"model": Scripted("twin | lever | Lever | pulley")}, "too-few-distractors"),
        ({"model": Scripted("WHERE | GROUP BY | ORDER BY")}, "too-few-distractors"),  # the prompt's own
    ],
)
def test_poor_drafts_end_the_text_and_pad_nothing(options, rule):
    drafts = draft(WORDS, 3, **options)
    assert (drafts.questions, drafts.exhausted) == ([], True)
    assert {each.flag.rule for each in drafts.rejections} == {rule}


def test_under_a_third_of_the_keys_are_numbers():
    keys = [*WORDS[:4], *map(str, range(20, 28))]
    assert sum(each.answer.isdigit() for each in draft(keys, 10).questions) == 3


def test_a_topic_a_cloze_and_the_banks_options():
    def reuse(drafts):
        return [{"spring": 0.0} for _ in drafts]

    [question] = draft(WORDS, 2, topics=("x7y",), substitutes=(Kind.CLOZE,), reuse=reuse).questions
    assert (question.stem, question.kind, question.topic) == (f"{BLANK} names gadget x7y.", Kind.CLOZE, "x7y")
    assert question.distractors[0] == "spring"


def test_what_a_reader_lost_is_never_asked_about():
    text = (
        "The speed of a falling stone grows steadily with each second that it falls. It is [formula] at last."
    )
    [passage] = short_passages([Document.of_text(text)], ENGLISH)
    assert "formula" not in passage.text


@pytest.mark.parametrize(
    ("phrase", "text", "said"),
    [
        ("der Arbeitgeber", "Pflichten des Arbeitgebers", True),
        ("Vitamin D", "Which vitamin prevents rickets?", False),
        ("格式条款", "经营者使用格式条款的", True),
    ],
)
def test_a_phrase_is_found_in_any_inflection(phrase, text, said):
    assert is_said(phrase, text) == said


def test_each_language_has_examples_of_its_own():
    assert len({LocalPrompts(each).terms("").turns for each in language_table()}) == len(language_table())


def test_a_users_question_is_topped_up_unless_it_is_negative(models):
    own = Question(stem="Which simple machine is a ramp?", answer="inclined plane", distractors=("wheel",))
    negative = own.model_copy(update={"stem": "Which of these is NOT a ramp?"})
    done = [Completion(each, (), ()) for each in (own, negative)]
    first, second = top_up(
        [own, negative], done, 3, Resources(), Scripted(further="twin | screw | axle"), models
    )
    assert first.question.distractors == ("wheel", "screw", "axle")
    assert [flag.option for flag in first.flags] == ["twin"]
    assert second == done[1]


def test_a_long_key_gets_the_models_distractors_in_place_of_fills(models):
    own = Question(stem="Why do ramps help?", answer="They spread the work over a longer way")
    filled = Completion(own.model_copy(update={"distractors": ("a", "b", "c")}), (), ())
    [made] = top_up([own], [filled], 3, Resources(), Scripted(), models)
    assert made.question.distractors == ("Lever", "Pulley", "Wedge")


def test_a_lone_letter_is_judged_inside_a_statement(models):
    class Misreading(Scripted):
        def agree(self, dialogues):
            return [-6.0 if "cures scurvy." in each.turns[0] else 6.0 for each in dialogues]

    done = [Completion(Question(stem="Which word cures scurvy?", answer="C"), (), ())]
    [made] = top_up([done[0].question], done, 3, Resources(), Misreading("A | D | E"), models)
    assert made.question.distractors == ("A", "D", "E")


def test_the_model_takes_over_where_the_rules_give_nothing(models):
    request = Request({Kind.CLOZE: 2}, substitutes=GENERATED_KINDS, ranker=TRUSTING)
    batch = BuiltInGenerator([lesson(WORDS[:3])], ENGLISH, models, Scripted()).make(request)
    assert [each.provenance.method for each in batch.questions] == ["local", "local"]
    assert not batch.exhausted

    by_rule = batch.questions[0].model_copy(update={"provenance": Provenance(method="cloze")})
    generator = BuiltInGenerator([lesson(WORDS[:3])], ENGLISH, models, Scripted())
    assert generator.make(replace(request, held=batch.questions[:1])).questions
    assert not generator.make(replace(request, held=[by_rule])).questions


def test_without_the_model_other_languages_say_what_they_lack(models):
    generator = BuiltInGenerator([lesson(WORDS)], require_language("de"), models, None)
    with pytest.raises(InputError, match="needs the local model in German"):
        generator.make(Request({Kind.QUESTION: 1}))


def test_a_real_model_drafts_on_a_passage(tiny_instruct, models):
    text = (
        "Plants make sugar by photosynthesis. The green pigment that absorbs the light is called chlorophyll."
    )
    source = LocalSource([Document.of_text(text)], ENGLISH, tiny_instruct, models.embedder)
    drafts = source.draft((), replace(Request({Kind.QUESTION: 2}), substitutes=GENERATED_KINDS))
    assert drafts.exhausted
    assert any(each.stem.endswith("?") for each in (*drafts.questions, *drafts.rejections))


def test_the_built_in_weights_are_those_of_the_labels():
    fitted = fit([each for own in labelled_by_text().values() for each in own])
    assert ranking.built_in_weights() == pytest.approx(fitted, abs=0.02)
