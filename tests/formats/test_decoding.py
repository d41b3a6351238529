import pytest

from foilsmith.core.errors import InputError
from foilsmith.formats.decoding import decode, lines

ENGLISH = "Question,A,B,Answer\nAt which temperature does water boil?,100 °C,“5 µm” – it’s £5,A\n"
PLAIN = "\nWhich of these organs makes the bile that is stored in the gall bladder?\n" * 20


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((ENGLISH, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("Welche Größe hat die Leber, und wofür ist sie zuständig?", "cp1252"),
        ("Какой орган производит желчь?", "cp1251"),
        ("哪个器官产生胆汁？肝脏产生胆汁。", "gbk"),
        ("Który narząd wytwarza żółć? Wątroba.", "cp1250"),
        ("The \x1b[32mliver\x1b[0m makes bile.", "utf-8"),
        pytest.param(PLAIN + "The \x1b[32mliver\x1b[0m makes bile.\0\n", "utf-8", id="control codes"),
        ("Ποιο όργανο παράγει χολή;", "cp1253"),
        ("Karaciğer hangi sıvıyı üretir? Şeker", "cp1254"),
        ("哪個器官產生膽汁？肝臟產生膽汁。", "big5"),
        *(
            (f"Question,A,B,Answer\nWhich one is right?,{text},none,A\n", "cp1252")
            for text in ("100 °C,5 µm", "Müller paid £5", "about ¼ of it", "à la carte")
        ),
        pytest.param("plain words\n" * 30_000 + "café", "utf-8", id="late accent"),
    ],
)
def test_text_as_it_is_saved(text, encoding):
    assert decode("notes.txt", text.encode(encoding)) == text


@pytest.mark.parametrize(
    "words", ["“Yes”—no… 37ºC, 5 cm³, 3 × 4", "In città è già più caldo, perché però l’università può"]
)
def test_a_few_signs_or_accents_in_english_are_windows_1252(words):
    text = PLAIN + words + PLAIN
    assert decode("notes.txt", text.encode("cp1252")) == text


@pytest.mark.parametrize("option", ["£5", "½", "x²", "cm³", "3 × 4", "naïve", "El Niño", "città", "¿Qué?"])
@pytest.mark.parametrize("file", ["Which is right?\nA. {}\nB. no\nANSWER: A\n", "Q {{={} ~b}}"])
def test_a_short_file_with_one_sign_is_windows_1252(file, option):
    assert decode("quiz.txt", file.format(option).encode("cp1252")) == file.format(option)


@pytest.mark.parametrize(
    "data",
    [
        bytes(range(256)) * 4,
        bytes(400),
        (PLAIN + "Który narząd wytwarza żółć?").encode("cp1250"),
        (PLAIN + "Какой орган производит желчь?").encode("cp1251"),
        (PLAIN + "Ποιο όργανο παράγει χολή;").encode("cp1253"),
        (PLAIN + "肝脏").encode("gbk"),
        "It’s a café. ".encode() * 9 + b"\x92",
        "Какой орган производит желчь?".encode("utf-16-le"),
        "どの臓器が胆汁を作りますか".encode("shift_jis"),
        "It’s “damaged” UTF-8 — café. ".encode() * 9 + b"\x92",
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(data):
    with pytest.raises(InputError, match=r"notes\.txt is not a text file"):
        decode("notes.txt", data)


def test_lines_end_only_where_an_editor_ends_them():
    assert list(lines("a\r\nb\rc\n\nd\u2028e\x0c")) == ["a", "b", "c", "", "d\u2028e\x0c"]
