"""Picks title and true/false questions out of a mixed set, and translates them."""

import re
from collections.abc import Callable, Sequence

from foilsmith.core.languages import Language
from foilsmith.core.options import about_other_options
from foilsmith.core.questions import READING_KINDS, Flag, Kind, Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.reading_kinds import STEMS, kind_of_stem
from foilsmith.methods.text.reading_passage import paragraphs

Translate = Callable[[Sequence[str]], list[str | None]]

_RUNAWAY = 3  # times the original's length, where a translator repeats itself or stops short
_IN_SCRIPT = 0.5
_DENIAL = re.compile(
    r"\b(?:not|never|cannot|nobody|nothing)\b(?! (?:only|until|but))|n['’]t\b(?!.* until)", re.I
)
_DENIALS = {"ru": re.compile(r"\b(?:не|ни|без|бес)", re.IGNORECASE)}


def _are_distinct(options: Sequence[str]) -> bool:
    return len({answer_key(option).replace("ё", "е") for option in options}) == len(options)


def picked(question: Question, kinds: Sequence[Kind]) -> Question | Flag | None:
    """The question with its kind, why it will not do, or None if it is of another kind.

    The kind is read from the English stem, since a translator may lose its "not".
    """
    kind = kind_of_stem(question.stem)
    if question.kind in READING_KINDS and question.kind is not kind and {kind, question.kind} & set(kinds):
        return Flag(rule="unclear-kind", message=f"Its stem does not plainly ask for a {question.kind}.")
    if kind not in kinds:
        return None
    if not question.passage:
        return Flag(rule="no-passage", message="It has no passage.")
    if about_other_options(question.options):
        return Flag(rule="names-options", message="An option speaks of the other options.")
    if not question.distractors or not _are_distinct(question.options):
        return Flag(rule="same-options", message="It has no distractor, or the same option twice.")
    return question.model_copy(update={"kind": kind})


def _fault(text: str, translation: str | None, language: Language) -> Flag | None:
    if not translation or not len(text) / _RUNAWAY - 10 < len(translation) < _RUNAWAY * len(text) + 20:
        return Flag(rule="bad-translation", message=f"“{text[:80]}” has no whole translation.")
    # Names and figures may stay as they are.
    if len(re.findall(r"\b[a-z]{2,}", text)) > 2 and language.share_of(translation) < _IN_SCRIPT:
        return Flag(rule="untranslated", message=f"“{text[:80]}” did not come out in {language.name}.")
    return None


def _assembled(question: Question, said: dict[str, str | None], language: Language) -> Question | Flag:
    assert question.kind
    parts, stem = paragraphs(question.passage or "", "en"), _stem(question.kind, language)
    texts = [*question.options, *(sentence for part in parts for sentence in part), *[_title()] * (not stem)]
    if fault := next(filter(None, (_fault(text, said[text], language) for text in texts)), None):
        return fault
    new = {text: said[text] or "" for text in texts}
    if not _are_distinct([new[option] for option in question.options]):
        return Flag(rule="same-options", message="Two options have the same translation.")
    denial = _DENIALS.get(language.primary)
    for option in question.options:
        if denial and _DENIAL.search(option) and not denial.search(new[option]):
            return Flag(rule="lost-negation", option=option, message=f"It became “{new[option]}”.")
    space = "" if language.script == "Han" else " "
    return Question(
        id=question.id,
        stem=stem or new[_title()],
        answer=new[question.answer],
        distractors=tuple(new[option] for option in question.distractors),
        answer_index=question.answer_index,
        kind=question.kind,
        language=language.code,
        passage="\n".join(space.join(new[sentence] for sentence in part) for part in parts),
        other_fields={"english": question.model_dump(include={"stem", "answer", "distractors"}, mode="json")},
    )


def _title() -> str:
    return STEMS["en"][Kind.TITLE]


def _stem(kind: Kind, language: Language) -> str | None:
    """The paper's, or the table's. The table has none for a title."""
    return STEMS.get(language.code, {}).get(kind) or (
        None if kind is Kind.TITLE else language.wording.stem(kind)
    )


def translated(
    questions: Sequence[Question], language: Language, translate: Translate
) -> list[Question | Flag]:
    """Field by field, and a passage sentence by sentence: Marian leaves out sentences of a longer text."""
    english = [question for question in questions if question_language(question) == "en"]
    fields = [_title()] * (not _stem(Kind.TITLE, language))
    for question in english:
        fields += [
            *question.options,
            *(each for part in paragraphs(question.passage or "", "en") for each in part),
        ]
    texts = list(dict.fromkeys(fields))
    said = dict(zip(texts, translate(texts), strict=True))
    foreign = Flag(rule="language", message="It is not in English.")
    return [_assembled(each, said, language) if each in english else foreign for each in questions]
