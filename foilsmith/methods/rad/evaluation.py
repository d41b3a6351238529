"""Answers each question without references, with them, and with unrelated ones."""

from collections.abc import Sequence
from typing import NamedTuple

from foilsmith.core.answering import Answerer, Choice, UnreadableError
from foilsmith.core.documents import Block, Document
from foilsmith.core.options import about_other_options
from foilsmith.core.questions import Evidence, Question
from foilsmith.core.rad import RadScore, RadSkip, RadVerdict
from foilsmith.methods.rad.matching import StringMatcher
from foilsmith.methods.rad.references import retrieve, unrelated
from foilsmith.methods.rad.stems import pose
from foilsmith.methods.rad.verdicts import decide, find_grounds
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.retrieval.library import Library
from foilsmith.methods.text.language import language_of, primary

_WHOLE_PASSAGE = 2000  # characters; a longer passage is searched like a source


class _Case(NamedTuple):
    question: Question
    language: str
    references: list[Evidence]
    closed_book: Choice
    open_book: Choice
    unrelated: Choice


def _has_passage(question: Question) -> bool:
    return any(map(str.isalnum, question.passage or ""))


def why_unfit(question: Question, has_source: bool) -> str | None:
    options = [option.strip() for option in question.options]
    if len(options) < 2:
        return "It has no distractors."
    if not all(options):
        return "One of its options is blank."
    if options.count(question.answer.strip()) > 1:
        return "Its key is also one of its distractors."
    if not has_source and not _has_passage(question):
        return "It has no passage, and no source was given."
    return None


def _from_passage(passage: str, choice: Choice, language: str, in_context: bool) -> list[Evidence]:
    blocks = tuple(Block(text=" ".join(part.split()), location="") for part in passage.split("\n\n"))
    library = Library([Document(name="passage", blocks=blocks)], Bm25Retriever, language)
    if len(passage) <= _WHOLE_PASSAGE:
        return library.sentences
    return retrieve(choice.stem, choice.options, library, in_context)


def _prepare(question: Question, library: Library | None, in_context: bool) -> _Case:
    if library and not _has_passage(question):
        language = library.language
    else:
        language = primary(question.language or language_of([question.passage or ""]))
    closed, references = pose(question, language), []
    if _has_passage(question):
        references += _from_passage(question.passage or "", closed, language, in_context)
    if library:
        own = {reference.text for reference in references}
        found = retrieve(closed.stem, closed.options, library, in_context)
        references += [reference for reference in found if reference.text not in own]
    texts = tuple(reference.text for reference in references)
    others = tuple(unrelated(closed, texts, library, language))
    return _Case(
        question,
        language,
        references,
        closed,
        closed._replace(references=texts),
        closed._replace(references=others),
    )


def _score(case: _Case, closed: list[float], opened: list[float], control: list[float]) -> RadScore:
    options = case.question.options
    key = options.index(case.question.answer)
    favoured = max(range(len(options)), key=lambda index: (opened[index], options[index]))
    # When the key is "All of the above", the source is right to favour any other option.
    grounds = None
    if options[key] not in about_other_options(options):
        grounds = find_grounds(case.closed_book, key, favoured, case.references, case.language)
    verdict = decide(closed, opened, key, grounds is not None)
    suspect = verdict is RadVerdict.SUSPECT_KEY
    return RadScore(
        id=case.question.id,
        options=tuple(options),
        key=key,
        closed_book=tuple(closed),
        open_book=tuple(opened),
        unrelated=tuple(control),
        matching=tuple(StringMatcher().answer([case.open_book])[0]),
        references=tuple(case.references),
        verdict=verdict,
        favoured=options[favoured] if suspect else None,
        grounds=grounds if suspect else None,
    )


def _run(cases: Sequence[_Case], answerer: Answerer) -> list[RadScore | RadSkip]:
    choices = [each for case in cases for each in (case.closed_book, case.open_book, case.unrelated)]
    try:
        answers = answerer.answer(choices) if choices else []
    except UnreadableError as error:
        if len(cases) == 1:
            return [RadSkip(id=cases[0].question.id, reason=str(error))]
        return [result for case in cases for result in _run([case], answerer)]
    return [_score(case, *answers[3 * place : 3 * place + 3]) for place, case in enumerate(cases)]


def evaluate(
    questions: Sequence[Question], library: Library | None, answerer: Answerer, in_context: bool = True
) -> list[RadScore | RadSkip]:
    """A result for each question, which depends on no other question.

    Its `evidence` is never shown to the answerer, since that was chosen for the key.
    """
    reasons = [why_unfit(question, library is not None) for question in questions]
    fit = [question for question, reason in zip(questions, reasons, strict=True) if not reason]
    scored = iter(_run([_prepare(question, library, in_context) for question in fit], answerer))
    return [
        RadSkip(id=question.id, reason=reason) if reason else next(scored)
        for question, reason in zip(questions, reasons, strict=True)
    ]
