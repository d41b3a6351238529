"""Written stems. A model and a set of rules each propose; a stem is kept only if it is answered back."""

import re
from collections.abc import Sequence

from foilsmith.core.protocols import Models, Prompt
from foilsmith.core.questions import BLANK, Flag
from foilsmith.methods.gate.equivalence import same_words
from foilsmith.methods.sources.definitions.analysis import TextAnalysis
from foilsmith.methods.sources.definitions.asking import ask
from foilsmith.methods.sources.definitions.slots import Slot
from foilsmith.methods.text.english.mentions import Role
from foilsmith.methods.text.english.tagging import is_noun_phrase, tag
from foilsmith.methods.text.english.words import (
    ARTICLES,
    FUNCTION_WORDS,
    content_words,
    information,
    root,
    roots,
    words,
)

MIN_COVERAGE = 0.85  # of the clue's information; a stem that drops more may fit several answers
# The end of a clause, and not the middle of a list.
_CLEAN_CUT = re.compile(r"\.|,(?! (?:\w+ ){0,3}(?:and|or)\b| \w+,)| (?:is|are) (?:called|known|termed)")
_TWO_CLAIMS = re.compile(r" and (?:is|are|does|has|can|by) |, but |;")
_BEAMS = 3
_FRAMING = roots("term name called known termed referred refers year defined")


def _is_person(slot: Slot, analysis: TextAnalysis) -> bool:
    return slot.term is not None and analysis.categories[slot.term].is_person


def by_rule(slot: Slot, analysis: TextAnalysis) -> str | None:
    sentence = slot.sentence
    return ask(sentence.clean, slot.mention, sentence.tokens[0].tag == "NNP", _is_person(slot, analysis))


def _opening(slot: Slot, analysis: TextAnalysis) -> str | None:
    """Left to itself, the model asks what the key is. The first words settle what is asked for."""
    if slot.term is None:
        return "In what year"
    if _is_person(slot, analysis):
        return "Who" if slot.mention.role in (Role.SUBJECT, Role.DEFINED) else None
    if slot.mention.role is Role.DEFINED and re.match(
        r" (?:is|are) ", slot.sentence.clean[slot.mention.end :]
    ):
        return "What is the name of" if slot.mention.is_name else "What is the term for"
    return "What is the term for" if slot.mention.role is Role.NAMED and slot.ends_sentence else None


def _faithful(stem: str, opening: str, slot: Slot) -> bool:
    """An unbroken stretch of the source's own words, so nothing is invented or damaged by the tokenizer."""
    if not stem.endswith("?") or stem.count("?") > 1:
        return False
    body = stem.removeprefix(opening).removesuffix("?").strip()
    clue = slot.clue.replace(BLANK, "")
    said = " ".join(word for word in content_words(clue) if root(word) not in _FRAMING)
    if not words(body) or information(body) < MIN_COVERAGE * information(said):
        return False
    if slot.term is None:  # "did ... end" changes the verb
        asked = [root(word) for word in content_words(body)]
        return asked == [root(word) for word in content_words(said)] and body.startswith(
            ("did ", "was ", "were ")
        )
    stretch = re.search(re.escape(body[1:]), clue)  # but for a capital
    if stretch is None or not _CLEAN_CUT.match(clue, stretch.end()) or _TWO_CLAIMS.search(body):
        return False
    first, last = words(body)[0], words(body)[-1]
    names_a_thing = (
        first not in FUNCTION_WORDS - ARTICLES and last not in FUNCTION_WORDS and is_noun_phrase(tag(body))
    )
    return opening == "Who" or names_a_thing


def write_stems(slots: Sequence[Slot], analysis: TextAnalysis, models: Models) -> list[str | Flag]:
    openings = {slot: opening for slot in slots if (opening := _opening(slot, analysis))}
    prompts = [
        Prompt(f'{slot.sentence.clean}\n\nWhat is a question that has the answer "{slot.key}"?', opening)
        for slot, opening in openings.items()
    ]
    replies = dict(zip(openings, models.writer.write(prompts, _BEAMS, 56), strict=True))
    stems = {}
    for slot in slots:
        written = [stem for stem in replies.get(slot, ()) if _faithful(stem, openings[slot], slot)]
        if stem := max(written, key=len, default=None) or by_rule(slot, analysis):
            stems[slot] = stem
    questions = [
        Prompt(f"Read this and answer the question\n\n{_context(slot, analysis)}\n\n{stem}")
        for slot, stem in stems.items()
    ]
    answers = dict(zip(stems, models.writer.write(questions, 1, 14), strict=True))
    return [_verdict(slot, stems.get(slot), answers.get(slot, [""])[0]) for slot in slots]


def can_ask(slot: Slot, analysis: TextAnalysis) -> bool:
    return bool(by_rule(slot, analysis) or _opening(slot, analysis))


def _context(slot: Slot, analysis: TextAnalysis) -> str:
    """The evidence among its neighbours, so that a vague stem has other answers to fall for."""
    index = slot.sentence.index
    near = analysis.index.sentences[max(0, index - 2) : index + 3]
    return " ".join(s.clean for s in near if s is slot.sentence or s.text != slot.sentence.text)


def _verdict(slot: Slot, stem: str | None, answer: str) -> str | Flag:
    if stem is None:
        return Flag(rule="no-stem", message="No faithful question could be written for the sentence.")
    if not same_words(answer.strip(" .").lower(), slot.key.lower()):
        return Flag(
            rule="not-answered-back", message=f"“{stem}” was answered “{answer}”, which is not the key."
        )
    return stem
