import random
import re
from collections import Counter

import pytest

from foilsmith.core.questions import Question
from foilsmith.methods.evaluation.matches import item_scores
from foilsmith.methods.gate.candidates import without_negation
from foilsmith.methods.sources.numbers import wrong_numbers
from foilsmith.methods.text.english.forms import identity, like_key


@pytest.mark.parametrize(
    ("key", "pattern"),
    [
        ("about 2 km", r"about \d km"),
        ("12,000 years", r"\d{1,2},000 years"),
        ("9.8 m/s2", r"\d+\.\d m/s2"),
        ("March 3, 1845", r"March 3, 18\d\d"),
        ("1960s", r"(19\d|20[012])0s"),
        ("95%", r"(\d\d|100)%"),
        ("3/4", r"\d/\d"),
        ("3 × 10^8 m/s", r"3 × 10\^\d+ m/s"),
        ("20-30 years", r"\d0-\d0 years"),
        ("1 hour", r"\d hours"),
        ("the 21st century", r"the (1\dth|2[04-7]th|22nd|23rd) century"),
        ("Four", r"One|Two|Three|Five|Six|Seven|Eight|Nine"),
        ("2,5 Liter", r"\d,\d Liter"),
        ("12 000 лет", r"\d{1,2} 000 лет"),
        ("1845年", r"18\d\d年"),
        ("约30天", r"约\d\d天"),
        ("in July", r"in [A-Z][a-z]+"),
    ],
)
def test_quantities_keep_the_keys_format(key, pattern):
    for seed in range(8):
        options = wrong_numbers(key, random.Random(seed))
        assert len(set(options) - {key}) == len(options) >= 3
        assert all(re.fullmatch(pattern, option) for option in options), options


@pytest.mark.parametrize("key", ["CO2", "vitamin B12", "someone", "it may rain"])
def test_a_name_with_digits_is_no_quantity(key):
    assert wrong_numbers(key, random.Random(0)) == []


@pytest.mark.parametrize("key", ["46", "1845"])
def test_the_key_is_not_always_in_the_middle(key):
    places = Counter(
        sum(int(each) < int(key) for each in wrong_numbers(key, random.Random(s))[:3]) for s in range(200)
    )
    assert min(places[place] for place in range(4)) > 30


@pytest.mark.parametrize(
    ("key", "spellings", "expected"),
    [
        ("the nucleus", ["Ribosome."], "the ribosome"),
        ("A vacuole", ["the enzyme"], "An enzyme"),
        ("proteins", ["lipid", "lipids"], "lipids"),
        ("Insulin.", ["mRNA"], "mRNA."),
        ("copper", ["the DNA"], "DNA"),
        ("Vitamin C", ["A"], "A"),
    ],
)
def test_an_option_is_dressed_as_the_key_is(key, spellings, expected):
    assert like_key(key, spellings) == expected


def test_identity_ignores_spelling_but_not_symbols():
    assert identity("The Brontës") == identity("bronte")
    assert len(set(map(identity, ["C#", "C++", "-5", "5"]))) == 4


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("Which of these is NOT a metal?", "Which of these is a metal?"),
        ("Which gas is not inert?", "Which gas is inert?"),
        ("All of the following are metals except", "____ are metals"),
        ("What do we call animals that do not have a backbone?", None),
        ("Which term names a trait that is not shown?", None),
    ],
)
def test_only_a_stem_that_asks_for_the_exception_is_turned_round(stem, expected):
    found = without_negation(Question(stem=stem, answer="x"))
    assert (found and found.stem) == expected


def test_repeats_count_once_and_articles_not_at_all():
    scores = item_scores("iron", ["tin", "The gold", "gold", "lead"], ["gold", "lead", "zinc"], paper=False)
    expected = {
        "p_at_1": 0,
        "p_at_3": 2 / 3,
        "f1_at_3": 2 / 3,
        "mrr": 1 / 2,
        "ndcg_at_3": 0.5307,
        "key_or_repeat": 1,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-4)
