"""The local model's source, with a scripted model, and once with a tiny real one."""

import re
import zlib
from dataclasses import replace

import numpy as np
import pytest
import regex

from benchmarks.ranker import fitting
from foilsmith.core.completion import Completion, Resources
from foilsmith.core.documents import Block, Document
from foilsmith.core.errors import InputError
from foilsmith.core.generation import Batch, Request
from foilsmith.core.instruct import Continuation, Verdict
from foilsmith.core.languages import language_table, require_language
from foilsmith.core.questions import BLANK, GENERATED_KINDS, Kind, Provenance, Question
from foilsmith.methods import ranking
from foilsmith.methods.gate.gate import Context
from foilsmith.methods.gate.repeats import check_overlap
from foilsmith.methods.generators import BuiltInGenerator
from foilsmith.methods.probes import PROBES_FILE, Probe, read_probe
from foilsmith.methods.prompts.local import QUESTION_END, LocalPrompts
from foilsmith.methods.sources import Judged
from foilsmith.methods.sources.local.completing import top_up
from foilsmith.methods.sources.local.passages import short_passages
from foilsmith.methods.sources.local.source import LocalSource
from foilsmith.methods.sources.local.terms import is_grounded, is_said, key_terms
from foilsmith.methods.sources.local.writer import LocalWriter

ENGLISH = require_language("en")
TRUSTING = {"constant": 5.0}
WORDS = [
    first + last
    for first in ("al", "bo", "cu", "de", "fi", "go", "hu", "ja", "ke", "lo")
    for last in ("mrak", "nsel", "pvit", "rzon", "sdul", "tkem")
]


class Scripted:
    """A passage teaches what "names" its gadget. Only that and "twin" are correct."""

    name = architecture = "scripted"

    def __init__(self, wrong="twin | lever | pulley | wedge", further="screw | axle", doubts=None):
        self.wrong, self.further, self.doubts, self.drafted = wrong, further, doubts, set()

    def write(self, dialogues, max_tokens, stop):
        return [Continuation(self._reply(each), True) for each in dialogues]

    def _reply(self, dialogue):
        if dialogue.instructions.startswith("Write five"):
            return self.further if dialogue.opening else self.wrong
        if dialogue.instructions.startswith("Turn"):
            return re.sub(r"Question: .*?word (.*)\?\nAnswer: (.*)", r"\2 \1.", dialogue.turns[-1])
        key, gadget = re.search(r"(\S+) names gadget (\w+)", dialogue.turns[-1]).groups()
        if not dialogue.opening.endswith("Kind:"):
            return key
        self.drafted.add(key)
        return f" word\nQuestion: Which word names gadget {gadget}?\nAnswer: {key}\nWrong: {self.wrong}"

    def judge(self, dialogues):
        return [Verdict(6.0 if self._agrees(each) else -6.0, None) for each in dialogues]

    def _agrees(self, dialogue):
        if dialogue.opening.endswith("Good?\n"):
            return self.doubts != "stems"
        option = re.findall(r"Is it (.*)\?", dialogue.opening)[-1]
        if option == "cousin":  # right by common knowledge
            return dialogue.turns[-1].startswith("Question:")
        return option.lower() == "twin" or (f"{option} names" in dialogue.turns[-1] and self.doubts != "keys")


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


def test_an_option_that_is_right_by_common_knowledge_is_replaced():
    [question] = draft(WORDS[:1], 1, Scripted("cousin | lever | pulley | wedge")).questions
    assert (question.distractors, question.spares) == (("lever", "pulley", "wedge"), ())
    [question] = draft(["20"], 1, Scripted("cousin | lever | pulley | wedge")).questions
    assert "cousin" in question.distractors


def test_a_key_that_alone_echoes_the_stem_is_a_giveaway():
    assert not draft(["gadget-almrak"], 1).questions
    [question] = draft(["gadget-almrak"], 1, Scripted("gadget-lever | gadget-axle | gadget-wedge")).questions
    assert question.provenance.features["key_echo"] == 0


def test_a_term_is_asked_about_once_with_or_without_its_article():
    [held] = draft(WORDS[:1], 1).questions
    held = held.model_copy(update={"answer": f"la {WORDS[0]}", "stem": "¿Qué es?", "evidence": None})
    assert [each.answer for each in draft(WORDS[:2], 2, held=[held]).questions] == WORDS[1:2]
    assert len(draft([f"l’{WORDS[0]}", WORDS[0]], 2).questions) == 1


def test_a_passage_gives_each_of_its_numbers_once():
    class Listing(Scripted):
        def _reply(self, dialogue):
            return "7 bits | 7 binary digits | 128 signs"

    block = Block(
        text="The code has 7 bits, or 7 binary digits, and so it can tell 128 signs apart.", location=""
    )
    passages = short_passages([Document(name="code.md", blocks=[block])], ENGLISH)
    terms = key_terms(passages, Listing(), LocalPrompts(ENGLISH))
    assert sorted(term.text.split()[0] for term in terms) == ["128", "7"]


def until_exhausted(keys, count, **options):
    held, tried, batches = [], frozenset(), []
    while not (batches and batches[-1].exhausted):
        batches.append(draft(keys, count, held=held, tried=tried, **options))
        held, tried = [*held, *batches[-1].questions], tried | batches[-1].tried
        assert len(batches) <= len(keys)
    return batches


def test_later_batches_use_up_the_text_and_repeat_nothing():
    batches = until_exhausted(WORDS, 4)
    assert {len(each.questions) for each in batches} == {4}
    assert sorted(each.answer for batch in batches for each in batch.questions) == sorted(WORDS)


def test_a_barren_text_is_given_up_though_earlier_jobs_made_questions_from_it():
    held = draft(WORDS[:2], 2).questions
    keys, tried, options = (
        [*WORDS, *(word + "o" for word in WORDS)],
        frozenset(),
        {"ranker": {"constant": -5.0}},
    )
    while not (drafts := draft(keys, 5, held=held, tried=tried, **options)).exhausted:
        tried |= drafts.tried
    assert sum(name.startswith("drafted:") for name in tried | drafts.tried) < 70
    assert not draft(keys, 5, held=held, tried=tried | drafts.tried).questions


@pytest.mark.parametrize(
    ("key", "statement", "stem"),
    [
        ("ток", "В потоке есть ток.", f"В потоке есть {BLANK}."),
        ("C", "C++ grew out of C.", f"C++ grew out of {BLANK}."),
        ("线粒体", "供能的是线粒体吧", f"供能的是{BLANK}吧"),
    ],
)
def test_a_cloze_blanks_whole_words(key, statement, stem):
    model = Scripted()
    model._reply = lambda dialogue: statement
    [made] = LocalWriter(ENGLISH, model, Unrelated()).as_cloze([Judged(Question(stem="?", answer=key))])
    assert made.question.stem == stem


def test_spare_drafts_are_used_before_more_is_read():
    first, model = draft(WORDS, 3), Scripted()
    assert len(draft(WORDS, 3, model, held=first.questions, tried=first.tried).questions) == 3
    assert {f"drafted:{key}" for key in model.drafted} < first.tried


@pytest.mark.parametrize(
    ("options", "rule"),
    [
        ({"ranker": {"constant": -5.0}}, "weak"),
        ({"model": Scripted("twin | lever | Lever | pulley")}, "too-few-distractors"),
        ({"model": Scripted(doubts="stems")}, "weak"),
        ({"model": Scripted(doubts="keys")}, "unsupported"),
    ],
)
def test_poor_drafts_end_the_text_and_pad_nothing(options, rule):
    batches = until_exhausted(WORDS, 5, **options)
    rejections = [each for batch in batches for each in batch.rejections]
    assert not any(batch.questions for batch in batches)
    assert {each.flag.rule for each in rejections} == {rule}
    assert len(rejections) < len(WORDS)


def test_few_keys_are_numbers_and_the_rest_end_the_text():
    batches = until_exhausted([*WORDS[:4], *map(str, range(20, 28))], 10)
    assert sum(each.answer.isdigit() for batch in batches for each in batch.questions) == 3


def test_a_draft_in_english_is_dropped_from_a_german_text():
    request = Request({Kind.QUESTION: 1}, substitutes=GENERATED_KINDS, ranker=TRUSTING)
    drafts = LocalSource([lesson(WORDS[:1])], require_language("de"), Scripted(), Unrelated()).draft(
        (), request
    )
    assert [each.flag.rule for each in drafts.rejections] == ["language"]


@pytest.mark.parametrize(
    ("reply", "wrong"),
    [
        ("a | b | c | d | e | a | a", ["a", "b", "c", "d", "e"]),
        ("a (x) | b.\nExplanation: more", ["a", "b"]),
        ("iron (II) | iron (IV) | `ls | wc`\n\n", ["iron (II)", "iron (IV)"]),
        ("a | b | cut o", ["a", "b"]),
    ],
)
def test_a_reply_ends_with_its_wrong_options(reply, wrong):
    text, *rest = regex.split(QUESTION_END, f" tool\nQuestion: Which | what?\nAnswer: z\nWrong: {reply}", 1)
    assert LocalPrompts(ENGLISH).read_question(Continuation(text, bool(rest))) == (
        "Which | what?",
        "z",
        wrong,
    )


def test_a_passage_shows_the_short_code_that_follows_it():
    code = [Block(text=text, location="", kind="code") for text in ("wc -l notes", "x" * 200)]
    text = "This command counts the lines of a file, and it then prints that number for us."
    document = Document(name="shell.md", blocks=[Block(text=text, location="", following=code)])
    assert [each.text for each in short_passages([document], ENGLISH)] == [f"{text}\nwc -l notes"]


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
        ("RNA polymerase", "DNA polymerase copies it", False),
        ("1000000", "a fine of 100000", False),
        ("格式条款", "经营者使用格式条款的", True),
    ],
)
def test_a_phrase_is_found_in_any_inflection(phrase, text, said):
    assert is_said(phrase, text) == said


def test_a_quantity_may_be_spelt_out_in_its_passage():
    grounded = [is_grounded(key, "Die Pause dauert zehn Minuten.") for key in ("10 Minuten", "10 Tage", "10")]
    assert grounded == [True, False, False]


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


@pytest.mark.parametrize("key", ["They spread the work over a longer way", "Fe"])
def test_a_sentence_or_symbol_gets_the_models_distractors_in_place_of_fills(models, key):
    own = Question(stem="Why do ramps help?", answer=key)
    filled = Completion(own.model_copy(update={"distractors": ("a", "b", "c")}), (), ())
    [made] = top_up([own], [filled], 3, Resources(), Scripted(), models)
    assert made.question.distractors == ("Lever", "Pulley", "Wedge")


def test_long_distractors_that_say_the_same_are_kept_once(models):
    own = Question(stem="Why do ramps help?", answer="They spread the work over a longer way")
    model = Scripted(
        "They make the load lighter | They reduce the weight of the load | They remove friction", ""
    )
    [made] = top_up([own], [Completion(own, (), ())], 3, Resources(), model, models)
    assert made.question.distractors == ("They make the load lighter", "They remove friction")


def test_the_prompts_own_options_are_not_offered(models):
    done = [Completion(Question(stem="Which simple machine is a ramp?", answer="inclined plane"), (), ())]
    model = Scripted("WHERE | GROUP BY | ORDER BY")
    assert not top_up([done[0].question], done, 3, Resources(), model, models)[0].question.distractors


def test_the_model_writes_what_the_rules_leave(models):
    request = Request({Kind.CLOZE: 2}, substitutes=GENERATED_KINDS, ranker=TRUSTING)
    batch = BuiltInGenerator([lesson(WORDS[:3])], ENGLISH, models, Scripted()).make(request)
    assert [each.provenance.method for each in batch.questions] == ["local", "local"]
    assert not batch.exhausted


@pytest.mark.parametrize(("count", "methods"), [(2, ["cloze", "cloze"]), (3, ["cloze", "local", "local"])])
def test_the_model_judges_the_rules_questions_only_when_they_run_short(models, count, methods):
    request = Request({Kind.CLOZE: count}, substitutes=GENERATED_KINDS, ranker=TRUSTING)
    by_rule = [
        each.model_copy(update={"provenance": Provenance(method="cloze")})
        for each in draft(WORDS[:3], 2).questions
    ]
    by_rule[1] = by_rule[1].model_copy(update={"distractors": ("twin", "lever", "wedge")})
    generator = BuiltInGenerator([lesson(WORDS[:3])], ENGLISH, models, Scripted())
    generator._rules = lambda request: Batch(by_rule)
    assert [each.provenance.method for each in generator.make(request).questions] == methods


def test_the_model_keeps_to_a_languages_kinds_and_ends_only_its_own(models):
    request = Request({Kind.CLOZE: 2}, substitutes=GENERATED_KINDS, ranker=TRUSTING)
    language = ENGLISH.model_copy(update={"kinds": (Kind.CLOZE, Kind.TRUE_STATEMENT)})
    batch = BuiltInGenerator([lesson(WORDS[:1])], language, models, Scripted()).make(request)
    assert [each.kind for each in batch.questions] == [Kind.CLOZE]
    assert Kind.CLOZE in batch.exhausted and Kind.TRUE_STATEMENT not in batch.exhausted


def test_one_question_is_not_asked_with_a_longer_name_for_its_key():
    short = Question(stem="What git command combines two branches?", answer="merge")
    long = Question(stem="What command in git combines two branches?", answer="git merge")
    other = Question(
        stem="What command in git gives up a combination that failed?", answer="git merge --abort"
    )
    found = check_overlap([short, long, other], Context((), Request({})))
    assert [[flag.rule for flag in flags] for flags in found] == [[], ["repeat"], []]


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
    assert ranking.built_in_weights() == pytest.approx(fitting.fit_ranker(fitting.read_labels()), abs=0.02)
    for probe, states in fitting.read_states().items():
        difference = states.inputs() @ (np.load(PROBES_FILE)[probe] - fitting.fit_probe(states))
        assert np.abs(difference).max() < 0.1


def test_a_probe_reads_the_state_of_the_model_that_it_was_fitted_for():
    states = fitting.read_states()[Probe.FAIR]

    class Recalling(Scripted):
        def judge(self, dialogues):
            return [Verdict(0.0, 7 * states.inputs()[at, :-2]) for at in dialogues]

    model, rows = Recalling(), range(100)
    assert set(read_probe(Probe.FAIR, model, rows)) == {0.0}
    model.architecture = "smollm3"
    assert ((np.array(read_probe(Probe.FAIR, model, rows)) > 0) == states.labels[:100]).mean() > 0.7
