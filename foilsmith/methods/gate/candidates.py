"""Checks of a candidate distractor for someone else's stem and key, with or without a source."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from foilsmith.core.questions import Flag, Kind, Question
from foilsmith.methods.gate.entailment import (
    FOR_NEW,
    MIN_SUPPORT,
    OVERLAP,
    VOUCHED_OVERLAP,
    Distractor,
    SecondKeyJudge,
)
from foilsmith.methods.gate.gate import SECOND_KEY, Offer
from foilsmith.methods.gate.wording import misfit, speaks_of_options
from foilsmith.methods.text.claims import as_statement
from foilsmith.methods.text.english.forms import bare
from foilsmith.methods.text.english.words import indefinite_article
from foilsmith.methods.text.index import Indexes, TextIndex, locate
from foilsmith.methods.text.polarity import find_negation, is_negative
from foilsmith.methods.text.sentences import Sentence

_OUTSIDE_CLASS = 0.5  # contradiction
_PREMISES = 2
_ARTICLE_BEFORE_BLANK = re.compile(r"\b(an?) +_{2,}", re.IGNORECASE)
_EVERY_OPTION = re.compile(r"\b(?:all|each|which) of (?:the following|these)\b", re.IGNORECASE)
# A superlative is no class: only one option can be "closest to the Sun".
_MEMBERSHIP = re.compile(
    r"(?:which(?: one)?(?: of (?:these|the following))?(?: \w+){0,2}|(?:an? )?_{2,}) (?:is|are) "
    r"(?:an? (?:example|kind|type) of )?(?P<kind>(?!the |most |least |\w+est\b)(?:[\w-]+ ?){1,4})[.?:]?"
    r"|(?:an|one) example of (?P<example>(?:[\w-]+ ){1,4})is (?:an? )?_*[.:]?",
    re.IGNORECASE,
)
_PAIRS = ({"true", "false"}, {"yes", "no"})


def without_negation(question: Question) -> Question | None:
    """The question that the distractors of a negative stem answer. None for any other stem."""
    if question.kind is Kind.FALSE_STATEMENT:
        return question.model_copy(update={"kind": Kind.TRUE_STATEMENT})
    if not (negation := find_negation(question.stem)):
        return None
    stem = negation.affirmed
    if negation.word.lower() == "except":
        stem = _EVERY_OPTION.sub("____", stem.rstrip("_:.?… "))
    return question.model_copy(update={"stem": stem})


def _class_asked_for(question: Question) -> str | None:
    """ "a mammal" for "Which of these is a mammal?", of which the key's siblings are likely true as well."""
    found = _MEMBERSHIP.fullmatch(question.stem.strip())
    return (found["kind"] or found["example"]).strip() if found else None


def _fixed_choices(question: Question) -> str | None:
    """The text that holds the only possible options, as the stem does in "Which is denser, oil or water?"."""
    key = bare(question.answer).lower()
    if pair := next((pair for pair in _PAIRS if key in pair), None):
        return " ".join(pair)
    offered = rf"\b{re.escape(key)},? or \w|\w,? or (?:an? |the )?{re.escape(key)}\W*$"
    return question.stem if re.search(offered, question.stem, re.IGNORECASE) else None


def check_wording(offers: Sequence[Offer]) -> list[Flag | None]:
    accepted: dict[int, list[str]] = {}
    flags = []
    for question, candidate in offers:
        new = [each.candidate.text for each in offers if each.question is question]
        others = accepted.setdefault(id(question), [text for text in question.distractors if text not in new])
        flags.append(_wording_fault(question, candidate.text, others))
        others += [] if flags[-1] else [candidate.text]
    return flags


def _wording_fault(question: Question, option: str, others: Sequence[str]) -> Flag | None:
    key, choices = bare(question.answer), _fixed_choices(question)
    if speaks_of_options(option):
        return Flag(rule="form", option=option, message=f"“{option}” speaks of the other options.")
    if choices and not locate(option, choices):
        return Flag(rule="form", option=option, message=f"“{option}” is not among the question's choices.")
    if flag := misfit("" if choices else question.stem, key, bare(option), list(map(bare, others))):
        return flag.model_copy(update={"option": option})
    article = _ARTICLE_BEFORE_BLANK.search(question.stem)
    if article and article[1].lower() == indefinite_article(key) != indefinite_article(option):
        return Flag(rule="form", option=option, message=f"“{option}” cannot follow “{article[1]}”.")
    return None


def check_class(indexes: Indexes, offers: Sequence[Offer]) -> list[Flag | None]:
    """Where the stem names a class, the entailment model's own knowledge must put the option outside it."""
    cases = [
        (each.text, not is_negative(question) and _class_asked_for(question)) for question, each in offers
    ]
    pairs = [(f"It is {option}.", f"It is {kind}.") for option, kind in cases if kind]
    verdicts = iter(indexes.models("en").entailer.judge(pairs))
    return [
        Flag(rule=SECOND_KEY, option=option, message=f"“{option}” may also be right: it may be {kind}.")
        if kind and next(verdicts).contradiction < _OUTSIDE_CLASS
        else None
        for option, kind in cases
    ]


def check_exception(indexes: Indexes, offers: Sequence[Offer]) -> list[Flag | None]:
    """Under a negative stem, a source must show that the option fits the stem without its negation."""

    def fault(question: Question, option: str) -> Flag | None:
        if not (positive := without_negation(question)):
            return None
        language = indexes.language(question)
        models, claim = indexes.models(language), as_statement(positive, option, language)
        vector = models.embedder.embed([claim])[0]
        pairs = [
            (sentence.in_context, claim)
            for index in indexes.about(question)
            for sentence in index.nearest(vector, _PREMISES, index.naming(option))
        ]
        if any(verdict.entailment >= MIN_SUPPORT for verdict in models.entailer.judge(pairs)):
            return None
        message = f"The stem asks for the exception, and no source shows that “{option}” is not one too."
        return Flag(rule="unproven", option=option, message=message)

    return [fault(question, candidate.text) for question, candidate in offers]


def check_second_key(indexes: Indexes, offers: Sequence[Offer]) -> list[Flag | None]:
    flags: list[Flag | None] = [None] * len(offers)
    by_index: dict[TextIndex[Sentence], dict[int, Distractor]] = defaultdict(dict)
    for at, (question, each) in enumerate(offers):
        if each.keyed:
            message = f"“{each.text}” may also be right: the bank has it as the answer to such a question."
            flags[at] = Flag(rule=SECOND_KEY, option=each.text, message=message)
        language = indexes.language(question)
        say = partial(as_statement, question, language=language)
        overlap = VOUCHED_OVERLAP if each.paired else OVERLAP
        texts = [] if is_negative(question) else indexes.about(question)
        for index in texts or [indexes.empty(language)]:
            by_index[index][at] = Distractor(question.answer, each.text, say, max_overlap=overlap)
    for index, distractors in by_index.items():
        due = [at for at in distractors if not flags[at]]
        judge = SecondKeyJudge(index, indexes.models(index.language), FOR_NEW)
        for at, flag in zip(due, judge.judge([distractors[at] for at in due]), strict=True):
            flags[at] = flag
    return flags
