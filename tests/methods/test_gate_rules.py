import pytest

from foilsmith.methods.gate.equivalence import look_like_variants, why_equivalent
from foilsmith.methods.gate.relations import are_aliases, is_kind_of, listed_together
from foilsmith.methods.gate.wording import gives_key_away, lone_echo, misfit


@pytest.mark.parametrize(
    ("key", "option"),
    [
        ("mitochondria", "the mitochondrion"),
        ("Cell wall", "cell walls"),
        ("0.5", "50%"),
        ("1,000 m", "1 km"),
        ("half an hour", "30 minutes"),
        ("100 °C", "212 °F"),
        ("gross domestic product", "GDP"),
    ],
)
def test_the_key_in_another_spelling(key, option):
    assert why_equivalent(key, option)


@pytest.mark.parametrize(
    ("key", "option"),
    [
        ("organ", "organism"),
        ("Aa", "AA"),
        ("Co", "CO"),
        ("5", "-5"),
        ("1.5", "15"),
        ("1 km", "1 kg"),
        ("x < 2", "x > 2"),
        ("3 apples", "3 pears"),
        ("meiosis I", "meiosis II"),
        ("9" * 500, "1/0"),
    ],
)
def test_different_options_stay_different(key, option):
    assert why_equivalent(key, option) is None


def test_variants_of_one_name():
    assert look_like_variants("IP layer", "Internetwork layer")
    assert not look_like_variants("transport layer", "link layer")


@pytest.mark.parametrize(
    ("relation", "text", "holds"),
    [
        (are_aliases, "The gullet, or oesophagus, carries food.", True),
        (are_aliases, "The gullet is also called the oesophagus.", True),
        (are_aliases, "Food may stick in the mouth, gullet, or oesophagus, at times.", False),
        (are_aliases, "The lining of the gullet is called the oesophagus.", False),
        (is_kind_of, "The gullet is a short oesophagus that carries food.", True),
        (is_kind_of, "A variation of oesophagus is called the gullet.", True),
        (is_kind_of, "The lining of the oesophagus is called the gullet.", False),
        (is_kind_of, "The wall of the gullet is an oesophagus.", False),
        (is_kind_of, "The gullet is an oesophagus muscle.", False),
        (listed_together, "The gullet, the stomach and the oesophagus digest.", True),
        (listed_together, "The gullet lies above the oesophagus.", False),
    ],
)
def test_relations_that_a_sentence_states(relation, text, holds):
    assert relation("gullet", "oesophagus", text) is holds


def test_a_stem_that_gives_the_key_away():
    assert gives_key_away("____ (STM) holds a few items.", "short-term memory")
    assert gives_key_away("____ is how much a lens magnifies.", "magnification")
    assert gives_key_away("____ holds a few items briefly.", "short-term memory") is None


def test_an_echo_is_fair_once_a_distractor_shares_it():
    stem = "____ is energy of motion."
    assert lone_echo(stem, "kinetic energy", ["friction", "momentum"])
    assert lone_echo(stem, "kinetic energy", ["potential energy", "momentum"]) is None


@pytest.mark.parametrize(
    ("option", "rule"),
    [
        ("oxygen", "in-stem"),
        ("a very long chain of amino acids", "length"),
        ("12", "form"),
        ("platelets", "repeated-option"),
    ],
)
def test_an_option_that_stands_out(option, rule):
    assert misfit("____ carry oxygen.", "red cells", option, ["platelet"]).rule == rule
    assert misfit("____ carry oxygen.", "red cells", "neurons", ["platelet"]) is None
