"""The main job, on the real models."""

import re
from collections import Counter
from dataclasses import replace
from io import BytesIO

import pytest
from pptx import Presentation

from foilsmith.core.errors import InputError
from foilsmith.core.generation import Request
from foilsmith.core.languages import resolve_language
from foilsmith.core.questions import BLANK, GENERATED_KINDS, STATEMENT_KINDS, Kind, Question
from foilsmith.core.repeats import answer_key
from foilsmith.formats.documents import read_document
from foilsmith.methods.gate.repeats import find_repeats
from foilsmith.methods.sources.definitions.analysis import TextAnalysis
from foilsmith.methods.sources.definitions.source import Definitions
from foilsmith.methods.sources.definitions.statements import EnglishFacts
from foilsmith.methods.text.english.words import roots
from tests.methods.support import Generator, check_each

MIX = Request(dict.fromkeys(GENERATED_KINDS, 3))
SHORT = (
    "Evaporation is the process by which a liquid turns into a gas at its surface. "
    "Condensation is the process by which a vapour cools into droplets of liquid. "
    "Sublimation is the process by which a solid becomes a gas without melting. "
    "Deposition is the process by which a vapour settles as crystals of ice. "
    "Ionisation is the process by which a hot gas loses electrons and becomes a plasma."
)


def document(text, name="notes.md"):
    return read_document(name, text.encode())


@pytest.fixture(scope="module")
def text(pytestconfig):
    return (pytestconfig.rootpath / "examples" / "restless-earth.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def generator(text, models):
    return Generator([document(text)], models)


@pytest.fixture(scope="module")
def quiz(generator):
    return generator.make(MIX).questions


def test_every_kind_is_made_and_cites_the_source_word_for_word(quiz, text):
    # The gate may drop a draft, which a job's next round makes up for.
    assert (Counter(MIX.counts) - Counter(question.kind for question in quiz)).total() <= 1
    for question in quiz:
        assert len({option.lower() for option in question.options}) == 4
        assert question.evidence.text in " ".join(text.split())
        assert question.evidence.location.split(" > ")[-1] in text
        assert question.provenance.seed == 0


def test_a_term_question_asks_for_a_term_of_its_evidence(quiz):
    for question in quiz:
        if question.kind not in STATEMENT_KINDS:
            assert question.answer.lower() in question.evidence.text.lower()
            assert question.answer.lower() not in question.stem.lower()
            assert (BLANK in question.stem) if question.kind is Kind.CLOZE else question.stem.endswith("?")


def test_statements_have_the_right_polarity_and_are_corrected(quiz, text):
    source = " ".join(text.lower().split())
    for question in quiz:
        if question.kind in STATEMENT_KINDS:
            true = [option for option in question.options if option.lower().rstrip(".") in source]
            expected = (
                [question.answer] if question.kind is Kind.TRUE_STATEMENT else list(question.distractors)
            )
            assert true == expected
            assert set(question.option_feedback) == set(question.options) - set(true)
            for correction in question.option_feedback.values():
                assert correction.removeprefix("Corrected: ") in question.feedback


def test_questions_spread_over_the_text_and_pass_the_checker(quiz, text, models):
    assert len({question.topic for question in quiz}) >= 4
    assert not any(find_repeats(quiz, models))
    assert not any(check_each(quiz, [document(text)], models))


def test_a_seed_gives_one_result_whatever_came_before(generator, quiz):
    other = generator.make(Request({Kind.CLOZE: 3}, seed=1)).questions
    assert generator.make(MIX).questions == quiz
    assert [question.stem for question in other] != [question.stem for question in quiz[:3]]


def test_held_questions_are_not_repeated(generator, quiz):
    more = generator.make(Request({Kind.CLOZE: 3, Kind.QUESTION: 3}, held=quiz)).questions
    assert len(more) == 6
    assert not {question.evidence for question in more} & {question.evidence for question in quiz}


def test_a_topic_retrieves_its_sentences(generator):
    made = generator.make(Request({Kind.CLOZE: 2, Kind.FALSE_STATEMENT: 1}, topics=("volcanoes",))).questions
    assert len(made) == 3
    assert {question.topic for question in made} == {"volcanoes"}
    # Retrieval is by meaning, so a neighbouring subject such as subduction may come too.
    assert sum(bool(re.search("volcan|lava|magma", each.evidence.text, re.IGNORECASE)) for each in made) >= 2


def test_work_follows_the_number_asked_for(text, models):
    class Counting:
        pairs = 0

        def judge(self, pairs):
            self.pairs += len(pairs)
            return models.entailer.judge(pairs)

    entailer = Counting()
    generator = Generator([document(text)], replace(models, entailer=entailer))
    assert entailer.pairs == 0
    generator.make(Request({Kind.CLOZE: 1}))
    assert 0 < entailer.pairs < 40


def test_elongation_and_verification_switch_off(generator, text, models):
    class Unused:
        score = staticmethod(models.continuer.score)

    request = Request({Kind.TRUE_STATEMENT: 2}, elongate=False, verify=False)
    batch = Definitions([document(text)], replace(models, continuer=Unused())).draft((), request)
    assert len(batch.questions) == 2
    assert not {rejection.flag.rule for rejection in batch.rejections} & {"second-key", "unproven"}


def test_a_few_sentences_give_what_passes_and_no_padding(models):
    batch = Generator([document(SHORT)], models).make(Request({Kind.CLOZE: 10}))
    assert 1 <= len(batch.questions) <= 5
    assert batch.exhausted == {Kind.CLOZE}


def test_a_reworded_question_in_the_bank_is_not_added(models):
    generator = Generator([document(SHORT)], models)
    banked = Question(
        stem="By which process does a solid become a gas without melting?", answer="sublimation"
    )

    def answers(bank):
        def lookup(keys):
            return [question for question in bank if answer_key(question.answer) in keys]

        batch = generator.make(Request({Kind.CLOZE: 5}, with_answer_keys=lookup))
        return {question.answer.lower() for question in batch.questions}

    assert answers([]) - answers([banked]) == {"sublimation"}


def test_a_synonym_a_broader_term_and_a_fellow_member_are_never_offered(text, models):
    addition = (
        "\n## Glass\n\nObsidian is also called volcanite. "
        "Volcanite is a black stone that early people shaped into blades. "
        "Obsidian is a kind of vitrophyre. Vitrophyre is a stone that has a glassy texture throughout.\n"
    )
    batch = Generator([document(text + addition)], models).make(
        Request({Kind.CLOZE: 8}, topics=("obsidian", "stone"))
    )
    options = [
        {option.lower() for option in (*q.options, *q.spares)}
        for q in batch.questions
        if q.answer.lower() == "obsidian"
    ]
    assert options
    assert not any(each & {"volcanite", "vitrophyre"} for each in options)


def test_the_end_of_a_long_text_is_reached_past_a_run_on(models):
    filler = "We went out again and saw that it was late. " * 500
    run_on = "and the road went on past one more field " * 100
    batch = Generator([document(f"{filler}\n\n{run_on}\n\n{SHORT}")], models).make(Request({Kind.CLOZE: 2}))
    assert batch.questions
    assert all(question.evidence.text in SHORT for question in batch.questions)


def test_another_language_is_refused():
    dutch = document("De lever maakt gal en slaat veel voedingsstoffen uit het eten op voor het lichaam.")
    for requested in (None, "en", "nl"):
        with pytest.raises(InputError, match="not supported"):
            resolve_language([dutch], requested)
    assert resolve_language([document(SHORT)], None)[0].code == "en"


def test_slides_give_questions_that_cite_them(models):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Changes of state"
    slide.placeholders[1].text = "Evaporation: the change of a liquid into a gas at its surface"
    slide.notes_slide.notes_text_frame.text = (
        "Condensation is the process by which a vapour cools into droplets."
    )
    table = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(3, 2, 0, 0, 900, 900).table
    rows = [
        ("Term", "Meaning"),
        ("Sublimation", "The change of a solid straight into a vapour"),
        ("Solidification", "The change of a cooling liquid into a solid"),
    ]
    for row, cells in zip(table.rows, rows, strict=True):
        row.cells[0].text, row.cells[1].text = cells
    deck.save(saved := BytesIO())
    batch = Generator([read_document("deck.pptx", saved.getvalue())], models).make(Request({Kind.CLOZE: 4}))
    assert {question.evidence.location[:7] for question in batch.questions} == {"slide 1", "slide 2"}


def test_another_kind_stands_in_only_when_it_is_allowed(models):
    generator = Generator([document(SHORT)], models)
    request = Request({Kind.TRUE_STATEMENT: 5})
    assert {question.kind for question in generator.make(request).questions} == {Kind.TRUE_STATEMENT}
    mixed = generator.make(replace(request, substitutes=(Kind.CLOZE, Kind.TRUE_STATEMENT)))
    assert {question.kind for question in mixed.questions} == {Kind.CLOZE, Kind.TRUE_STATEMENT}


def test_a_true_statement_question_swaps_in_no_term_twice(quiz):
    for question in quiz:
        if question.kind is Kind.TRUE_STATEMENT:
            changes = [
                frozenset(roots(option) - roots(correction))
                for option, correction in question.option_feedback.items()
            ]
            assert len(set(changes)) == 3


def test_no_true_option_is_the_answer_to_an_earlier_question(quiz):
    for place, question in enumerate(quiz):
        if question.kind is Kind.FALSE_STATEMENT:
            assert not {earlier.evidence.text for earlier in quiz[:place]} & set(question.distractors)


def test_a_person_is_asked_for_among_people_unless_the_stem_tells(models):
    lives = (
        "Marie Curie was a Polish chemist who gave her name to a unit of radioactivity. "
        "Lise Meitner was an Austrian physicist who explained nuclear fission. "
        "Enrico Fermi was an Italian physicist who built a nuclear reactor in a squash court. "
        "Niels Bohr was a Danish physicist who proposed a model of the hydrogen atom. "
        "Los Alamos was a secret laboratory on a plateau in the desert. "
        "Students still read Marie Curie, Lise Meitner, Enrico Fermi and Niels Bohr. "
        "Prizes went to Marie Curie, Enrico Fermi and Niels Bohr."
    )
    analysis = TextAnalysis([document(lives)], models)
    offered = {slot.key: set(analysis.siblings(slot, False)) for slot in analysis.slots}
    assert "Marie Curie" not in offered
    assert set() < offered["Niels Bohr"] <= {"Marie Curie", "Lise Meitner", "Enrico Fermi"}


def test_an_opinion_is_no_definition(models):
    opinion = "Humidity is a difficult concept that confuses beginning students of meteorology and physics."
    keys = {slot.key for slot in TextAnalysis([document(f"{SHORT} {opinion}")], models).slots}
    assert "evaporation" in keys
    assert "humidity" not in keys


def test_a_word_is_not_reversed_where_the_sentence_gives_the_change_away(models):
    def reversible(claim):
        material = TextAnalysis([document(f"{SHORT} {claim}")], models)
        fact = next(slot for slot in material.slots if slot.sentence.text == claim)
        return [each.key for each in EnglishFacts(material, models).keywords(fact) if each.key != fact.key]

    assert reversible("Condensation increases the temperature of humid air near the tropical ocean.") == [
        "increases"
    ]
    assert not reversible(
        "Condensation increases the temperature of humid air near the tropical ocean, warming the cloud."
    )
