"""Writing questions in any format, without ever writing one damaged."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from foilsmith.core.options import is_catch_all, naming_others
from foilsmith.core.questions import Question
from foilsmith.core.repeats import repeats_key
from foilsmith.core.wording import listed
from foilsmith.formats import limits
from foilsmith.formats.questions.canvas import QuizShuffling
from foilsmith.formats.questions.labels import LABELS, labels_of
from foilsmith.formats.questions.notation import has_markup
from foilsmith.formats.questions.registry import Format, format_named
from foilsmith.formats.questions.results import Refusal, WriteResult
from foilsmith.formats.questions.tidying import printable, tidied


def write_questions(
    questions: Iterable[Question], out: BinaryIO, format: str, title: str, unfinished: bool = False
) -> WriteResult:
    """Writes the questions that the format can carry, with their options in the order they have.

    With `unfinished`, a spreadsheet also takes those that have no distractors.
    """
    chosen = format_named(format)
    result = WriteResult()
    notes: Counter[str] = Counter()
    repeating: list[str] = []
    shuffling = QuizShuffling()

    def accepted() -> Iterator[Question]:
        for number, original in enumerate(questions, 1):
            question = original if chosen.verbatim else _tidy(original)
            if reason := _obstacle(question, chosen, unfinished):
                result.refused.append(Refusal(original.id or f"question {number}", reason))
                continue
            result.written += 1
            notes.update(_left_out(question, chosen))
            if repeats_key(question):
                repeating.append(original.id or f"question {number}")
            if format == "canvas":
                shuffling.count(question)
            yield question

    chosen.write(accepted(), out, " ".join(printable(title).split()) or "Questions")
    result.notes = [f"{note} ({count:,} of {result.written:,} questions)." for note, count in notes.items()]
    if repeating:
        result.notes.append(f"A distractor repeats the key in {listed(repeating)}.")
    if shuffling.naming and shuffling.free:
        result.notes.append(
            f"Shuffling is off for the whole Canvas quiz, because options name each other "
            f"in {listed(shuffling.naming)}."
        )
    elif shuffling.is_on and shuffling.ordered:
        result.notes.append(
            "Canvas shuffles a whole quiz or none of it, so it will also shuffle options that have an order, "
            f'such as numbers or "None of the above" ({shuffling.ordered:,} of {result.written:,} questions).'
        )
    return result


def _obstacle(question: Question, format: Format, unfinished: bool) -> str | None:
    if len(question.distractors) >= limits.MAX_OPTIONS:
        return f"it has more than {limits.MAX_OPTIONS} options"
    if format.verbatim:
        return None
    if not question.distractors and not (unfinished and format.is_sheet):
        return "it has no distractors"
    if not (question.stem and all(question.options)):
        return "its stem or one of its options is empty"
    if not format.is_sheet and repeats_key(question):
        return "a distractor repeats the key, so a right answer could be marked wrong"
    if not format.has_shuffle_setting and (naming := naming_others(question.options)):
        return (
            f'"{naming[0]}" is wrong once shuffled, and {format.label} cannot turn that off; use Moodle XML'
        )
    return format.obstacle(question)


def _left_out(question: Question, format: Format) -> Iterator[str]:
    if not format.has_feedback and (question.feedback or question.evidence or question.option_feedback):
        yield f"{format.label} has no place for feedback or evidence"
    if not format.has_feedback and (question.topic or labels_of(question)):
        yield f"{format.label} has no place for a topic, level, objective, difficulty or points"
    if not format.has_feedback and has_markup(question):
        yield f"{format.label} has no code, tables or emphasis, so their signs show as typed"
    if format.is_sheet and question.images:
        yield f"{format.label} gets the marks of images, but not the images, which Moodle XML and QTI hold"
    if question.other_fields.keys() - LABELS and not (format.is_sheet or format.verbatim or format.is_print):
        yield f"{format.label} has no place for a sheet's other columns"
    if not format.has_shuffle_setting and any(map(is_catch_all, question.options)):
        yield f'{format.label} cannot pin options like "None of the above": turn off shuffling in the quiz'


def _tidy(question: Question) -> Question:
    question = tidied(question, strip=True)
    tags = tuple(" ".join(tag.split()) for tag in question.tags if tag)
    return question if tags == question.tags else question.model_copy(update={"tags": tags})
