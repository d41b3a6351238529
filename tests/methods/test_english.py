import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foilsmith.core.documents import Block, Document
from foilsmith.methods.sources.definitions.asking import ask
from foilsmith.methods.text.english.mentions import Role
from foilsmith.methods.text.english.sentences import analyse_sentences
from foilsmith.methods.text.english.standalone import tidy
from foilsmith.methods.text.english.terms import find_terms
from foilsmith.methods.text.english.words import indefinite_article, is_plural
from foilsmith.methods.text.sentences import LONGEST


def sentences(text):
    return analyse_sentences([Document(name="notes", blocks=(Block(text=text, location="here"),))])


def mention(sentence, text):
    return next(mention for mention in sentence.mentions if mention.text == text)


@pytest.mark.parametrize(
    ("written", "tidied"),
    [
        ("However, ice floats (Smith & Lee, 1999).", "Ice floats."),
        ("Short-term memory (STM) also fades.", "Short-term memory fades."),
        ("Ice, in fact, floats [12].", "Ice floats."),
        ("The sum (a + b) is even.", "The sum (a + b) is even."),
        ("The first, second, and third laws hold.", "The first, second, and third laws hold."),
        ("Generally, metals conduct.", "Generally, metals conduct."),
    ],
)
def test_tidying_drops_asides_and_keeps_the_claim(written, tidied):
    assert tidy(written) == tidied


@pytest.mark.parametrize(
    "text",
    [
        "This layer holds the oldest fossils.",
        "It forms when lava cools quickly.",
        "Basalt is shown in the figure.",
        "For example, granite weathers slowly.",
        "Why does basalt weather so quickly?",
        "A colleague helped her with the measurements.",
    ],
)
def test_a_sentence_that_leans_on_others_is_known(text):
    assert not sentences(text)[0].stands_alone


@pytest.mark.parametrize(
    ("text", "term", "role"),
    [
        ("A tariff is a tax on imported goods.", "tariff", Role.DEFINED),
        ("Stimulus generalization occurs when a response spreads.", "stimulus generalization", Role.DEFINED),
        ("A general rise in prices is called inflation.", "inflation", Role.NAMED),
        ("The idea is known as the law of demand.", "law of demand", Role.NAMED),
        ("In a monopoly, one seller controls the market.", "monopoly", Role.APPOSED),
        ("In a barter, the buyer pays and sells at once.", "barter", Role.APPOSED),
        ("In a short sale, you sell a borrowed share.", "short sale", Role.APPOSED),
        (
            "Stagflation, meaning stagnant inflation, is a slump with rising prices.",
            "stagflation",
            Role.DEFINED,
        ),
        ("Central banks set interest rates.", "central banks", Role.SUBJECT),
        ("Banks are responsible for loans in the economy.", "banks", Role.SUBJECT),
        ("Prices reflect wages, the cost of fuel, and the rent of land.", "wages", Role.OTHER),
        ("The Scottish economist Adam Smith described markets.", "Adam Smith", Role.SUBJECT),
        ("Reptiles are ectotherms.", "reptiles", Role.SUBJECT),
        ("The aim of a tariff is protection.", "tariff", Role.OTHER),
    ],
)
def test_roles(text, term, role):
    sentence = sentences(text)[0]
    assert sentence.stands_alone
    assert mention(sentence, term).role is role


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Another tool is a quota, which is a limit on imports.", "A quota is a limit on imports."),
        (
            "Quota: A legal limit on imported goods.",
            "The term “quota” refers to a legal limit on imported goods.",
        ),
        (
            "Tariffs raise the price of imports, whereas subsidies lower the price of exports.",
            "Subsidies lower the price of exports.",
        ),
        (
            "Prices sometimes fall across a whole economy. This is called deflation.",
            "Prices sometimes fall across a whole economy. This is called deflation.",
        ),
    ],
)
def test_a_claim_is_lifted_out_and_cites_a_span_of_the_source(text, claim):
    lifted = next(sentence for sentence in sentences(text) if sentence.clean == claim)
    assert lifted.stands_alone
    assert lifted.evidence.text == text


@pytest.mark.parametrize(
    "text",
    [
        "Trade involves three parties: the buyer, the seller, and the carrier.",
        "Rates: Higher rates increase the cost of loans.",
        "Prices follow from a common assumption, which is a belief about demand.",
        "Table: Prices of imported goods by year",
    ],
)
def test_what_only_looks_like_a_definition_is_not_restated(text):
    assert [sentence.extracted or "refers to" in sentence.clean for sentence in sentences(text)] == [False]


@pytest.mark.parametrize(
    ("text", "key", "question"),
    [
        ("A tariff is a tax on imported goods.", "tariff", "Which term refers to a tax on imported goods?"),
        (
            "A general rise in prices is called inflation.",
            "inflation",
            "What is the term for a general rise in prices?",
        ),
        ("Central banks set interest rates.", "central banks", "Which of the following set interest rates?"),
        ("Mary Jones is a famous economist.", "Mary Jones", "Which of the following is a famous economist?"),
        ("Banks lend money, and their profits come from interest.", "banks", None),
    ],
)
def test_questions_by_rule(text, key, question):
    sentence = sentences(text)[0]
    assert ask(sentence, mention(sentence, key)) == question


def test_a_defined_term_outranks_a_frequent_everyday_one():
    text = "People drink water. " * 3 + "An aquifer is a layer of rock that holds water."
    assert find_terms(sentences(text))[0].text == "aquifer"


def test_number_and_articles():
    assert [is_plural(word) for word in ("mitochondria", "lenses", "glycerol", "osmosis", "physics")] == [
        True,
        True,
        False,
        False,
        False,
    ]
    assert [indefinite_article(word) for word in ("organelle", "eukaryote", "RNA strand", "hour")] == [
        "an",
        "a",
        "an",
        "an",
    ]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *'“”"(),;:.—?',
                "is",
                "called",
                "The",
                "a",
                "of",
                "This",
                "He",
                "which",
                "cell",
                "Rome",
                "1914",
                "In",
                "and",
                "term",
                "H₂O",
                "<mask>",
                "____",
            ]
        ),
        min_size=1,
        max_size=100,
    )
)
def test_any_jumble_splits_into_spans_of_itself(parts):
    text = " ".join(parts).replace(" .", ".").replace(" ,", ",").replace(" :", ":")
    found = sentences(text)
    find_terms(found)
    for sentence in found:
        assert sentence.evidence.text in text
        assert len(sentence.text) <= LONGEST
        assert all(sentence.clean[m.start : m.end].lower() == m.text.lower() for m in sentence.mentions)
