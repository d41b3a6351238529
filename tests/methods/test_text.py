import pytest

from foilsmith.core.languages import language_table
from foilsmith.core.questions import Kind
from foilsmith.methods.text.polarity import affirmed
from foilsmith.methods.text.sentences import LONGEST, split_sentences
from foilsmith.methods.text.words import content_stems


@pytest.mark.parametrize(
    ("stem", "positive"),
    [
        ("Which of these is NOT a rock?", "Which of these is a rock?"),
        ("Which statement about lava is incorrect?", "Which statement about lava is true?"),
        ("Lava is not cold. Which isn't a rock?", "Lava is not cold. Which is a rock?"),
        ("According to the text, what cannot melt?", "According to the text, what can melt?"),
        ("Which is least likely to melt?", "Which is most likely to melt?"),
        ("Rocks include all of the following except ____.", "Rocks include which of the following ____."),
        ("All are rocks EXCEPT:", "All are rocks:"),
        ("____ is not a rock.", "____ is a rock."),
        ("Какое утверждение НЕ СООТВЕТСТВУЕТ тексту?", "Какое утверждение СООТВЕТСТВУЕТ тексту?"),
        ("下列哪项不正确？", "下列哪项正确？"),
        ("தவறான கூற்று எது?", "சரியான கூற்று எது?"),
        ("Which of these animals cannot fly?", "Which of these animals can fly?"),
        ("Cells: which statement about mitosis is FALSE?", "Cells: which statement about mitosis is true?"),
        ("Which rock may not melt?", "Which rock may melt?"),
        ("Welche Aussage ist falsch?", "Welche Aussage ist richtig?"),
        ("Welches Gestein schmilzt nicht?", "Welches Gestein schmilzt?"),
        ("¿Cuál de estas rocas no es ígnea?", "¿Cuál de estas rocas es ígnea?"),
        ("Quelle affirmation est fausse ?", "Quelle affirmation est vraie ?"),
        ("Как называется порода, которая не плавится?", None),
        ("Wie heißt ein Gestein, das nicht schmilzt?", None),
        ("¿Qué nombre recibe la roca que no se funde?", None),
        ("Which test is for recruits who do not read?", None),
        ("Why do plants NOT need to eat?", None),
        ("Which tool is for people who do not climb?", None),
        ("Rocks that do not melt are called ____.", None),
        ("Lava is not cold. Which rock does it form?", None),
        ("Every layer except the core is called ____.", None),
        ("Why is lava not cold?", None),
        ("Which mineral is sold as false gold?", None),
        ("Is this true or false?", None),
    ],
)
def test_negative_stems(stem, positive):
    assert affirmed(stem) == positive


@pytest.mark.parametrize("language", language_table(), ids=lambda language: language.code)
def test_the_tables_own_stems_have_their_polarity(language):
    for heading in (None, "Lava"):
        assert affirmed(language.wording.stem(Kind.FALSE_STATEMENT, heading))
        assert not affirmed(language.wording.stem(Kind.TRUE_STATEMENT, heading))


def test_text_without_full_stops_is_cut_between_words():
    text = "lava flows down " * 200
    pieces = list(split_sentences(text, "xx"))
    assert max(map(len, pieces)) <= LONGEST
    assert " ".join(pieces) == text.strip()


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("en", "the melting rocks", "a rock melts"),
        ("de", "die Vulkane", "des Vulkans"),
        ("ru", "в горах", "гора"),
    ],
)
def test_inflections_share_their_stems(language, one, other):
    assert content_stems(one, language) == content_stems(other, language) != frozenset()
