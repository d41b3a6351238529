"""On the real multilingual models."""

import re

import pytest

from foilsmith.core.errors import ModelError
from foilsmith.core.generation import Request
from foilsmith.core.languages import convert_script, require_language
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import BLANK, STATEMENT_KINDS, Kind, Question
from foilsmith.methods.gate.repeats import find_repeats
from foilsmith.methods.generators import BuiltInGenerator
from foilsmith.methods.multilingual.inflection import form_of, parses
from foilsmith.models.loading import load_models
from tests.methods.multilingual.texts import GERMAN, RUSSIAN, SIMPLIFIED, TRADITIONAL, document
from tests.methods.support import check_each


def generate(models, code, text, counts, **options):
    request = Request(counts, language=code, **options)
    return BuiltInGenerator([document(text)], require_language(code), models, None).make(request)


def shown(question):
    return " ".join(
        [question.stem, *question.options, question.feedback or "", *question.option_feedback.values()]
    )


@pytest.mark.parametrize(
    ("code", "text"), [("ru", RUSSIAN), ("zh-Hans", SIMPLIFIED), ("zh-Hant", TRADITIONAL)], ids="rst"
)
def test_each_kind_is_made_in_the_language_and_script_of_the_source(models, code, text):
    counts = {Kind.CLOZE: 1, Kind.FALSE_STATEMENT: 1, Kind.TRUE_STATEMENT: 1}
    made = generate(models, code, text, counts).questions
    assert [question.kind for question in made] == list(counts)
    language, source = require_language(code), " ".join(block.text for block in document(text).blocks)
    for question in made:
        assert question.language == code and len(set(question.options)) == 4
        assert question.evidence.text in source
        assert not re.search("[A-Za-z]", shown(question))
        assert language.respell(shown(question)) == shown(question)
    cloze, false, true = made
    headed = language.wording.cloze("", document(text).blocks[0].headings[0])
    assert cloze.stem.startswith(headed)
    assert cloze.stem.removeprefix(headed).replace(BLANK, cloze.answer).rstrip(".。") in source
    for question, true_options in ((false, false.distractors), (true, [true.answer])):
        assert {each for each in question.options if each.rstrip(".。") in source} == set(true_options)
        assert set(question.option_feedback) == set(question.options) - set(true_options)
        assert question.stem.endswith(language.wording.stem(question.kind))


def test_russian_distractors_agree_with_the_blank(models):
    text = "Самая большая планета Солнечной системы называется Юпитером."
    [question] = generate(models, "ru", text, {Kind.CLOZE: 1}).questions
    assert question.answer == "Юпитером"
    assert {form_of(parses(each)[0])[:2] for each in question.distractors} == {("ablt", "sing")}


def test_the_lexicon_is_written_in_traditional_characters(models):
    [question] = generate(
        models, "zh-Hant", "世界上第一條公共蒸汽鐵路出現在英國。", {Kind.CLOZE: 1}
    ).questions
    assert question.answer == "英國"
    assert any(convert_script(each, "t2s") != each for each in question.distractors)
    assert all(convert_script(each, "s2tw") == each for each in question.distractors)


def test_each_part_of_a_true_statement_is_right_in_half_the_options(models):
    text = "# Железные дороги\n\nПервая паровая железная дорога открылась в Англии в 1825 году."
    [question] = generate(models, "ru", text, {Kind.TRUE_STATEMENT: 1}).questions
    parts = [("Англии" in each, "1825" in each) for each in question.options]
    assert len(set(parts)) == 4 and parts[question.options.index(question.answer)] == (True, True)
    assert question.stem.startswith("Тема «Железные дороги».")


def test_a_claim_without_a_key_is_asked_when_no_key_is_left(models):
    plain = "Байкал славится чистотой своей воды."
    text = (
        "Московский университет основали в 1755 году. Спутник запустили с Байконура в 1957 году. "
        f"Павлов получил Нобелевскую премию в 1904 году. {plain}"
    )
    *_, last = made = generate(models, "ru", text, {Kind.TRUE_STATEMENT: 4}).questions
    assert len(made) == 4 and last.answer == plain
    assert all(each not in text for each in last.distractors)


def test_a_foreign_title_gives_way_to_the_texts_own_words(models):
    text = (
        "# The Volga\n\nВолга начинается на Валдае.\n\nПо Волге ходят суда.\n\nВолга замерзает зимой.\n\n"
        "Первую плотину у Дубны построили в 1937 году."
    )
    [question] = generate(models, "ru", text, {Kind.CLOZE: 1}).questions
    assert question.stem == f"Тема «Волга». Первую плотину у Дубны построили в {BLANK} году."


def test_the_topic_is_not_named_where_it_is_the_key(models):
    text = "# Юпитер\n\nСамая большая планета Солнечной системы называется Юпитером."
    [question] = generate(models, "ru", text, {Kind.CLOZE: 1}).questions
    assert "Юпитер" not in question.stem


def test_people_from_the_lexicon_are_in_the_script_of_the_source(models):
    text = "1785年，查爾斯·庫侖發現了電荷定律。1767年，約瑟夫·普利斯特里發現了電荷的分布。"
    text += "1780年，安托萬·拉瓦錫發現了電荷與氣體的關係。1771年，亨利·卡文迪什發現了電容。"
    [question] = generate(models, "zh-Hant", text, {Kind.TRUE_STATEMENT: 1}).questions
    assert convert_script(shown(question), "s2tw").replace("裡", "里") == shown(question)


def test_the_filler_suggests_siblings_of_a_defined_term(models):
    text = "Строительство — это возведение новых зданий и сооружений по утвержденному проекту."
    batch = generate(models, "ru", text, {Kind.FALSE_STATEMENT: 1, Kind.CLOZE: 1})
    tried = {r.flag.option for r in batch.rejections} | {d for q in batch.questions for d in q.distractors}
    assert (offered := tried - {None}) and all(re.fullmatch("[А-Я][а-я]+", each) for each in offered)


def test_a_later_batch_repeats_nothing_and_keeps_to_its_topic(models):
    first = generate(models, "ru", RUSSIAN, {Kind.CLOZE: 1}, topics=("обсерватория",))
    assert "обсерватория" in first.questions[0].stem
    second = generate(models, "ru", RUSSIAN, {Kind.CLOZE: 1}, topics=("обсерватория",), held=first.questions)
    assert all(each.evidence != first.questions[0].evidence for each in second.questions)


def test_a_language_that_a_user_adds_gets_its_own_questions(models, tmp_path, monkeypatch):
    (tmp_path / "more.toml").write_text(
        '[de]\nsiblings = ["place: Paris, London, Wien, Berlin"]', encoding="utf-8"
    )
    monkeypatch.setenv("FOILSMITH_LANGUAGE_FILE", str(tmp_path / "more.toml"))
    [question] = generate(models, "de", GERMAN, {Kind.CLOZE: 1}).questions
    assert question.language == "de"
    assert question.stem.replace(BLANK, question.answer).endswith(question.evidence.text)


@pytest.mark.parametrize("code", ["ru", "zh-Hans", "zh-Hant"])
def test_a_model_that_cannot_spell_the_language_is_refused(tmp_path, code):
    english = ModelNames().embedder
    language = require_language(code)
    embedder = load_models(ModelNames(multilingual_embedder=english), tmp_path).of(language).embedder
    with pytest.raises(ModelError, match=f"{english} cannot read or write {language.name}"):
        embedder.embed(["1"])


@pytest.mark.parametrize(
    ("passage", "stem", "options"),
    [
        (
            "Дунай протекает через Австрию и Венгрию.",
            "Дунай протекает через ____.",
            ("Австрию", "Венгрию", "Испанию"),
        ),
        ("多瑙河流经奥地利和匈牙利。", "多瑙河流经____。", ("奥地利", "匈牙利", "西班牙")),
    ],
    ids="rz",
)
def test_check_finds_a_second_key(models, passage, stem, options):
    question = Question(stem=stem, answer=options[0], distractors=options[1:])
    [flags] = check_each([question], [document(passage)], models)
    assert [(flag.rule, flag.option) for flag in flags] == [("second-key", options[1])]


def test_check_reads_a_negative_stem_in_its_language(models):
    facts = ("Волга впадает в Каспийское море.", "Байкал является самым глубоким озером.")
    fields = {"answer": "Волга впадает в Черное море.", "distractors": facts, "passage": " ".join(facts)}
    negative, positive = (
        Question(stem=f"Какое утверждение {word}?", **fields) for word in ("неверно", "верно")
    )
    assert negative.kind not in STATEMENT_KINDS
    assert [[flag.option for flag in flags] for flags in check_each([negative, positive], [], models)] == [
        [],
        list(facts),
    ]


def test_repeats_are_found_by_meaning_in_russian(models):
    stems = (
        "Какой город является столицей Франции?",
        "В каком городе родился Мольер?",
        "Как называется столица Франции?",
    )
    flags = find_repeats([Question(stem=stem, answer="Париж", language="ru") for stem in stems], models)
    assert [bool(each) for each in flags] == [False, False, True]
