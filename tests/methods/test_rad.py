"""RAD's own logic, with answerers that need no model."""

from itertools import permutations

import pytest

from foilsmith.core.answering import Choice, UnreadableError
from foilsmith.core.errors import InputError
from foilsmith.core.questions import Evidence, Kind, Question
from foilsmith.core.rad import RadScore, RadSkip, RadVerdict
from foilsmith.methods.rad.evaluation import evaluate
from foilsmith.methods.rad.matching import StringMatcher
from foilsmith.methods.rad.references import content_terms, keywords
from foilsmith.methods.rad.summary import summarise
from foilsmith.methods.rad.verdicts import decide
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.retrieval.library import Library
from foilsmith.methods.text.polarity import affirmed
from tests.searching import SAMPLES, document

FACTS = [
    "Basalt forms when lava cools quickly.",
    "Granite crystallises deep underground.",
    "Marble is limestone that heat has changed.",
    "Slate splits into thin sheets.",
    "Basalt is dark.",
    "Tides follow the Moon.",
    "Dunes creep downwind.",
    "Deltas grow at river mouths.",
]
LIBRARY = Library([document(*FACTS)], Bm25Retriever)
ROCKS = ("basalt", "granite", "marble", "slate")


def ask(stem, answer, options=ROCKS, **fields):
    others = tuple(option for option in options if option != answer)
    return Question(
        stem=stem, answer=answer, distractors=others, answer_index=options.index(answer), **fields
    )


LAVA = ask("Which rock forms when lava cools quickly?", "basalt", id="lava")
SHEETS = ask("Which rock splits into thin sheets?", "slate", id="sheets")


class Recorder(StringMatcher):
    def __init__(self):
        self.seen = []

    def answer(self, choices):
        self.seen += choices
        return super().answer(choices)


def shown(question, library=LIBRARY, **settings):
    """The closed-book, open-book and unrelated choices."""
    evaluate([question], library, recorder := Recorder(), **settings)
    return recorder.seen


def score(question, library=LIBRARY):
    return evaluate([question], library, StringMatcher())[0]


def test_keywords_are_the_three_rarest_that_the_source_has():
    assert list(keywords("the basalt of thin dark sheets from Iceland", LIBRARY).values()) == [
        "thin",
        "dark",
        "sheets",
    ]


def test_the_stem_chooses_among_a_keywords_sentences_unless_the_paper_is_followed():
    assert shown(LAVA)[1].references == tuple(FACTS[:4])
    assert shown(LAVA, in_context=False)[1].references == tuple(FACTS[1:5])


def test_references_betray_neither_the_key_nor_the_order_nor_the_evidence():
    seen = {
        tuple(choice.references for choice in shown(ask(LAVA.stem, key, order, evidence=Evidence(text=key))))
        for order in permutations(ROCKS)
        for key in ROCKS
    }
    assert len(seen) == 1


def test_the_control_has_as_many_sentences_and_no_word_of_the_question():
    closed, opened, control = shown(LAVA)
    assert closed.references == ()
    assert len(control.references) == len(opened.references) == 4
    assert set(control.references[:3]) == set(FACTS[5:])
    asked = content_terms(" ".join([LAVA.stem, *ROCKS]), "en").keys()
    assert asked.isdisjoint(content_terms(" ".join(control.references), "en"))


def test_results_do_not_depend_on_chunks_and_survive_json():
    together = evaluate([LAVA, SHEETS], LIBRARY, recorder := Recorder())
    assert together == [score(LAVA), score(SHEETS)]
    assert [RadScore.model_validate_json(result.model_dump_json()) for result in together] == together
    assert recorder.seen == shown(LAVA) + shown(SHEETS)


def test_a_moved_key_is_suspect_and_names_the_sources_choice():
    assert score(LAVA).verdict is RadVerdict.DISCRIMINATING
    moved = score(ask(LAVA.stem, "marble"))
    assert (moved.verdict, moved.favoured) == (RadVerdict.SUSPECT_KEY, "basalt")
    assert moved.grounds == Evidence(text=FACTS[0], source="notes", location="page 1")


def test_a_key_is_not_suspect_when_the_source_says_nothing_about_the_stem():
    result = score(ask("What were Roman roads paved with?", "flint", ("flint", "marble")))
    assert (result.open_book, result.verdict) == ((0, 1), RadVerdict.NOT_ANSWERABLE)


@pytest.mark.parametrize("key", ["All of the above", "both a and b"])
def test_a_key_that_sums_up_other_options_is_never_suspect(key):
    result = score(ask(LAVA.stem, key, ("basalt", "pumice", "slate", key)))
    assert (result.open_book[3], result.verdict) == (0, RadVerdict.NOT_ANSWERABLE)


def test_labels_are_replaced_by_what_they_name():
    question = ask(LAVA.stem, "basalt", ("basalt", "pumice", "slate", "both A and C"))
    assert shown(question)[0].options[3] == "both basalt and slate"


@pytest.mark.parametrize(
    "stem", ["Which statement about rocks is false?", "Choose one.", "Spot the mistake."]
)
def test_the_kind_decides_a_statement_questions_polarity(stem):
    options = (*FACTS[:2], "Slate splits into thick blocks.")
    result = score(ask(stem, options[2], options, kind=Kind.FALSE_STATEMENT))
    assert (result.open_book, result.verdict) == ((0, 0, 1), RadVerdict.DISCRIMINATING)
    moved = score(ask(stem, options[0], options, kind=Kind.FALSE_STATEMENT))
    assert (moved.favoured, moved.grounds.text) == (options[2], FACTS[0])


@pytest.mark.parametrize("stem", ["Which rock is not dark?", "Of the dark rocks, pick the odd one"])
def test_a_stem_is_kept_when_its_options_cannot_stand_alone(stem):
    posed = shown(ask(stem, "marble", kind=Kind.FALSE_STATEMENT))[0].stem
    assert stem in posed and affirmed(posed)


def test_a_passage_is_withheld_then_given_and_needs_no_source():
    closed, opened, control = shown(ask(LAVA.stem, "basalt", passage=" ".join(FACTS[:2])), None)
    assert (closed.references, opened.references) == ((), tuple(FACTS[:2]))
    assert len(control.references) == 2 and not set(control.references) & set(FACTS)


def test_a_long_passage_is_searched():
    passage = " ".join([*(f"Ship number {number} left the harbour." for number in range(200)), FACTS[0]])
    assert shown(ask(LAVA.stem, "basalt", passage=passage), None)[1].references == (FACTS[0],)


@pytest.mark.parametrize(
    ("language", "stem", "options"),
    [
        ("ru", "Что прорезает долину?", ("ледник", "ветер")),
        ("zh", "什么刻出宽阔的山谷？", ("冰川", "河流")),
        ("ta", "எது நிழல் தருகிறது?", ("மரம்", "காற்று")),
    ],
)
def test_other_languages(language, stem, options):
    library = Library([document(*SAMPLES[language][0])], Bm25Retriever)
    assert [score(ask(stem, key, options), library).verdict for key in options] == [
        RadVerdict.DISCRIMINATING,
        RadVerdict.SUSPECT_KEY,
    ]
    assert not any(text.isascii() for text in shown(ask(stem, options[0], options), library)[2].references)


@pytest.mark.parametrize(
    ("closed", "opened", "verdict"),
    [
        ((0.8, 0.1, 0.05, 0.05), (0.97, 0.01, 0.01, 0.01), RadVerdict.GUESSABLE),
        ((0.8, 0.2), (0.95, 0.05), RadVerdict.DISCRIMINATING),
        ((0.6, 0.2, 0.1, 0.1), (0.55, 0.25, 0.1, 0.1), RadVerdict.GUESSABLE),
        ((0.25,) * 4, (0.5, 0.5, 0, 0), RadVerdict.NOT_ANSWERABLE),
        ((0.5, 0.5), (0.1, 0.9), RadVerdict.SUSPECT_KEY),
        ((1 / 6,) * 6, (0.1, 0.5, 0.1, 0.1, 0.1, 0.1), RadVerdict.NOT_ANSWERABLE),
    ],
)
def test_verdicts_scale_with_the_number_of_options(closed, opened, verdict):
    assert decide(closed, opened, 0, grounded=True) is verdict


def test_the_summary_pairs_its_intervals_and_shares_ties():
    summary = summarise([score(LAVA), score(SHEETS), RadSkip(id="x", reason="")])
    assert summary["closed_book"] == summary["unrelated_open_book"] == (0.25, 0.25, 0.25, 2)
    assert summary["rad"] == summary["matching_rad"] == (0.75, 0.75, 0.75, 2)
    known = score(LAVA).model_copy(update={"closed_book": (1, 0, 0, 0)})
    missed = known.model_copy(update={"closed_book": (0, 1, 0, 0), "open_book": (0, 1, 0, 0)})
    summary = summarise([known, missed] * 10)
    assert summary["open_book"].low < 0.5 < summary["open_book"].high
    assert summary["rad"] == (0, 0, 0, 20)


def test_unfit_and_unreadable_questions_are_skipped_alone():
    class Fussy(StringMatcher):
        def answer(self, choices):
            if any(choice.stem == SHEETS.stem for choice in choices):
                raise UnreadableError("Too long.")
            return super().answer(choices)

    unfit = [LAVA.model_copy(update={"distractors": others}) for others in ((), (" ",), ("basalt",))]
    *skipped, scored = evaluate([*unfit, SHEETS, LAVA], LIBRARY, Fussy())
    assert all(isinstance(result, RadSkip) for result in skipped) and scored == score(LAVA)
    assert skipped[-1] == RadSkip(id="sheets", reason="Too long.")
    with pytest.raises(InputError, match="no source was given"):
        summarise([score(LAVA, None)])


def test_string_matching_guesses_evenly_without_references():
    assert StringMatcher().answer([Choice("Which?", ("a b", "?", "c"))]) == [[1 / 3] * 3]
