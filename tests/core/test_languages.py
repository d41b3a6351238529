import pytest

from foilsmith.core.errors import InputError
from foilsmith.core.languages import find_language, language_table, require_language, resolve_language
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import Kind
from foilsmith.methods.text.sentences import split_sentences
from tests.methods.language_texts import (
    DUTCH,
    DUTCH_ENTRY,
    GERMAN,
    RUSSIAN,
    SIMPLIFIED,
    TRADITIONAL,
    document,
)

UKRAINIAN = "Київський університет було засновано у 1834 році, і він є одним із найстаріших у країні. " * 3


def codes(texts, requested=None):
    return [each.code for each in resolve_language([document(text) for text in texts], requested)]


@pytest.fixture
def extend(tmp_path, monkeypatch):
    def extend(text, encoding="utf-8"):
        (tmp_path / "more.toml").write_text(text, encoding=encoding)
        monkeypatch.setenv("FOILSMITH_LANGUAGE_FILE", str(tmp_path / "more.toml"))

    return extend


def test_each_document_gets_its_own_language_and_script():
    assert codes([RUSSIAN, SIMPLIFIED, TRADITIONAL]) == ["ru", "zh-Hans", "zh-Hant"]
    assert codes([TRADITIONAL, SIMPLIFIED], "zh") == ["zh-Hant", "zh-Hans"]


@pytest.mark.parametrize(
    ("tag", "code"),
    [("RU", "ru"), ("ru_RU", "ru"), ("Russian", "ru"), ("zh_TW", "zh-Hant"), ("zh-Hant-HK", "zh-Hant")],
)
def test_tags_are_read_as_people_write_them(tag, code):
    assert require_language(tag).code == code


@pytest.mark.parametrize(
    ("text", "requested", "cause"),
    [
        (DUTCH, None, "reads as 'nl'.*Russian"),
        (GERMAN, "ru", "reads as German"),
        (UKRAINIAN, "ru", "reads as 'uk'"),
        (RUSSIAN, "en", "reads as Russian"),
        (SIMPLIFIED, "zh-TW", "reads as Simplified Chinese"),
        (RUSSIAN, "tlh", "'tlh' is not supported"),
    ],
    ids=range(6),
)
def test_a_language_that_would_give_nonsense_is_refused(text, requested, cause):
    with pytest.raises(InputError, match=cause):
        codes([text], requested)


def test_the_user_decides_where_a_text_is_too_short_to_tell():
    with pytest.raises(InputError):
        codes(["Река Дунав."])
    assert codes(["Река Дунав."], "ru") == ["ru"]


def test_a_kind_that_the_language_lacks_is_refused(extend):
    extend(DUTCH_ENTRY)
    with pytest.raises(InputError, match="'question' cannot be made in Dutch"):
        resolve_language([document(DUTCH)], None, [Kind.CLOZE, Kind.QUESTION])


@pytest.mark.parametrize(
    ("code", "sentences"),
    [
        ("ru", ["А. С. Пушкин получил 5 тыс. рублей, т. е. немало. ", "Он жил на ул. Мойке."]),
        ("zh-Hans", ["他说：“好。”", "水深3.5米。", "1901年建成．", "完。"]),
    ],
)
def test_sentences_are_split_by_the_language(code, sentences):
    assert list(split_sentences("".join(sentences), code)) == [each.strip() for each in sentences]


def test_paragraphs_in_another_language_are_left_out():
    mixed = document(f"{RUSSIAN}\n\n{UKRAINIAN}")
    assert require_language("ru").own_blocks(mixed).blocks == mixed.blocks[:-2]
    assert require_language("en").own_blocks(mixed).blocks == mixed.blocks[-2:-1]


def test_a_file_adds_a_language_and_changes_another(extend):
    assert find_language("nl") is None
    extend(DUTCH_ENTRY + '[RU]\nwording.true = "Что верно?"\nmodels.filler = "mine"', encoding="utf-8-sig")
    assert codes([DUTCH, GERMAN]) == ["nl", "de"]
    russian, defaults = require_language("ru"), ModelNames()
    assert (russian.wording.true, russian.wording.correction) == ("Что верно?", "Верно: ")
    names = russian.model_names(defaults)
    assert (names.filler, names.entailer) == ("mine", defaults.multilingual_entailer)
    assert require_language("en").model_names(defaults) == defaults


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[de", "line 1|end of document"),
        ('name = "German"', "under a language's heading"),
        ('[nl]\nname = "Dutch"\nscript = "Latin"', "nl.wording"),
        ('[ru]\nsiblings = ["ямб, хорей"]', "ru.siblings.*no longer used. Delete it"),
        ('[ru]\nwording.cloze_heading = "{stem}"', "cloze_heading.*no longer used"),
        ('[de]\nlike = "xx"', "'xx'"),
        ('[ru]\nconnectives = "("', "ru.connectives.*regular expression"),
        ('[ru]\nscript = "Runes"', "ru.script"),
        ('[ru]\nkinds = ["title"]', "kinds"),
        ("[ru]\nstem = 1", "ru.stem"),
    ],
)
def test_a_faulty_file_is_refused_by_its_field(extend, text, cause):
    extend(text)
    with pytest.raises(InputError, match=f"more.toml cannot be used.*({cause})"):
        language_table()
