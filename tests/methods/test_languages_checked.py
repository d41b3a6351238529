"""`check` in Russian and Chinese, on the real multilingual models."""

import pytest

from foilsmith.core.errors import ModelError
from foilsmith.core.languages import require_language
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import STATEMENT_KINDS, Question
from foilsmith.methods.gate.repeats import find_repeats
from foilsmith.models.loading import load_models
from tests.methods.language_texts import document
from tests.methods.support import check_each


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


@pytest.mark.parametrize(
    ("code", "stem", "keys"),
    [
        ("de", "Wo liegt das Erbgut einer Tierzelle?", ("Der Zellkern", "Zellkern", "Die Zellwand")),
        ("es", "¿Qué guarda los genes de una célula?", ("núcleo", "el núcleo", "el citoplasma")),
        ("fr", "Quel gaz les plantes rejettent-elles ?", ("l’oxygène", "oxygène", "l’azote")),
    ],
)
def test_a_repeat_is_found_with_or_without_the_article_of_its_key(models, code, stem, keys):
    flags = find_repeats([Question(stem=stem, answer=key, language=code) for key in keys], models)
    assert [bool(each) for each in flags] == [False, True, False]


def test_two_cases_of_one_noun_are_two_questions(models):
    asked = {
        "dem Hund": "Wie lautet der Dativ von „Hund“?",
        "den Hund": "Wie lautet der Akkusativ von „Hund“?",
    }
    drills = [Question(stem=stem, answer=key, language="de") for key, stem in asked.items()]
    assert find_repeats(drills, models) == [[], []]
