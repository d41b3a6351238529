"""Recognises the parts of a book that teach nothing: contents, objectives, exercises, references."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import takewhile

from foilsmith.formats.documents.parts import LIST_LABEL, Passage, ends_sentence, length_in_words


class Role(Enum):
    TEACHING = auto()
    OPENING = auto()  # a list, after which the teaching may go on with no new heading
    APPARATUS = auto()
    DOUBTFUL = auto()  # "Solutions" and "References" are also topics: the text under them decides


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_NUMBERING = _pattern(
    r"^(?:(?:chapter|section|unit|lesson|part|module|lecture|week|appendix)\b\s*(?:[a-z]\b)?)?"
    r"[\W\d_]*(?:[ivx]+\.|[a-z][.)])?[\W\d_]*"
)
_TRAILER = _pattern(
    r"(?:\W+(?:cont(?:inued|'?’?d)?|optional|(?:for|to|on|of) (?:chapter|section|unit|part)))?[\W\d_]*$"
)
_CONTENTS = (
    r"(?:table of |brief |detailed )?contents|inhalt(?:sverzeichnis)?|"
    r"sommaire|содержание|оглавление|目录|目錄"
)
_OPENING = _pattern(
    rf"{_CONTENTS}|(?:lesson|lecture|chapter) (?:topics|outline|objectives)|"
    r"(?:learning |course )?(?:objectives?|outcomes)|"
    r"learning (?:goals|targets|intentions)|(?:course |today.s )?(?:outline|agenda)|topics|aims|"
    r"in this (?:chapter|section|lesson|unit)|what you(?:.ll| will) learn|lernziele"
)
_PRACTICE = (
    r"(?:review|practice|study|discussion|homework|revision|exam|test|sample|essay|comprehension|"
    r"self.(?:check|test|assessment)|critical.thinking|multiple.choice|short.answer|free.response|"
    r"(?:personal )?application|(?:art|visual) connection|conceptual|additional|end.of.chapter|reflection)"
)
_APPARATUS = _pattern(
    rf"{_PRACTICE} (?:questions?|exercises?|problems?|quiz|test)|(?:\w+ )?quiz(?:zes)?|homework|"
    r"(?:questions|exercises|problems) (?:and|&|for) (?:review|discussion|thought|study|further study|"
    r"answers|problems|exercises|questions|solutions)|multiple.choice|true (?:or |/ ?)?false|true/false|"
    r"fill.in.the.blanks?|(?:check|test) (?:your ?self|your (?:understanding|knowledge|learning))|"
    r"self.(?:check|test)|(?:knowledge|concept) check|answer key|(?:answers|solutions) to (?:\w+ )*"
    r"(?:exercises|questions|problems)|bibliography|(?:works|literature|references) cited|reference list|"
    r"(?:further|suggested|recommended|additional) (?:readings?|resources)|external links|see also|"
    r"(?:foot|end)notes|notes and references|references and (?:notes|further reading|resources)|"
    r"acknowledge?ments?|about the authors?|(?:image|photo|figure) credits|dedication|colophon|"
    r"list of (?:figures|tables|illustrations)|(?:subject|author|name) index|preface|foreword|"
    r"thank you|thanks|any questions|literatur(?:verzeichnis)?|übungen|übungsaufgaben|bibliographie|"
    r"exercices|ejercicios|bibliografía|список литературы|упражнения|参考文献|參考文獻|习题|習題"
)
_DOUBTFUL = _pattern(
    r"exercises?|questions?|problems?|problem set|answers?|solutions?|practice|activity|activities|"
    r"assignments?|worksheet|references?|sources|resources|citations|readings?|index|credits|copyright|"
    r"licen[cs]e|about|contact(?: us)?|links|aufgaben|quellen|литература"
)

_TASK = _pattern(
    r"(?:explain|describe|define|list|name|state|identify|compare|contrast|discuss|calculate|compute|find|"
    r"show|prove|draw|sketch|write|give|outline|summari[sz]e|distinguish|differentiate|understand|"
    r"recogni[sz]e|determine|evaluate|solve|label|match|choose|select|complete|answer|apply|use|to)\s"
)
_SOURCE = re.compile(
    r"https?://|www\.|\bdoi\b|\bISBN\b|\bet al\b|\bpp?\. ?\d|\((?:1[5-9]|20)\d\d[a-z]?\)[.,]|"
    r"[,.] (?:1[5-9]|20)\d\d[.;]|^[A-Z][\w'-]+,? [A-Z]\.|\b(?:Press|Journal|Publishing|Retrieved)\b"
)
_CAPTION = re.compile(
    r"(?i:fig(?:ure|\.)?|table|listing|exhibit|plate|abbildung|рис\.|图|圖) ?[A-Z]?\d+(?:[.\-–]\d+)*[a-z]?"
    r"(?:\s*[:：|–—]|\.?$|\.\s|\s+(?:- |[A-Z(]))|(?i:figure|figura|abbildung) ?: "
)
_CREDIT = _pattern(
    r"©|\(c\) \d{4}|copyright (?:©|\(c\)|(?:c )?\d{4})|"
    r"(?:photo|image|picture)s? (?:credits?|courtesy|by|from|source)\b|"
    r"(?:credit|source)s?: .*(?:\d{4}|https?:|www\.)|cc[ -](?:by|0|image)|isbn\b|(?:\S+ ){0,8}(?:https?://|www\.)\S+(?<!\.)$|"
    r"(?:suggested|recommended) citation|copyright (?:licen[cs]e|notice)|.{0,300}\bretrieved .{0,40}https?:|"
    r"(?:correct )?answer: *\(?[a-h]\b[.)]?$"
)
_LEGAL = _pattern(
    r"\b(?:all|no|some) rights reserved|this \w+ is licensed under|no part of this \w+ may be reproduced"
)
_LEADER = re.compile(r"(?:\. ?){5}\s*[\divx]+(?:\s|$)")
_OBJECTIVES_LEAD = _pattern(
    r"\b(?:you|students?|learners?|participants?|readers?) (?:will|should) be able to(?: do the following)?"
    r"(?:\s*[:…]|\.{3}|$)|^learning (?:objectives|outcomes|goals):"
)
_OPTION = re.compile(r"\(?([a-hA-H])[.)](?:\s|$)")
_ASKS = _pattern(r"\?|？|_{3}|which of the following|true or false")
_INLINE_OPTIONS = re.compile(r"(?:\?|_{3}[^?]{0,200}?)\s\(?[aA][.)] .{1,300}? \(?[bB][.)] ")
_ENTRY = re.compile(r", \d+$|\b(?:1[5-9]|20)\d\d\b|\b(?:[Cc]hapter|edition|ed\.)")
_PROSE_WORDS = 7


def role_of(heading: str) -> Role:
    """Matches the whole heading, so that "Exercise and the heart" is a topic like any other."""
    title = _TRAILER.sub("", _NUMBERING.sub("", heading[:120]), count=1)
    if _OPENING.fullmatch(title):
        return Role.OPENING
    if _APPARATUS.fullmatch(title):
        return Role.APPARATUS
    if re.fullmatch(r"(?i:exercise|question|problem|activity|homework)s? \d[\d.]*(?::.*)?", heading):
        return Role.APPARATUS
    return Role.DOUBTFUL if _DOUBTFUL.fullmatch(title) else Role.TEACHING


def is_contents_title(text: str) -> bool:
    return re.fullmatch(_CONTENTS, text, re.IGNORECASE) is not None


def is_item(heading: str) -> bool:
    """Whether a line set like a heading may be a question or a numbered task."""
    return bool(_ASKS.search(heading) or LIST_LABEL.match(heading))


def is_caption(text: str) -> bool:
    """True of "Figure 2. A cell", and not of "Figure 2 shows a cell"."""
    return _CAPTION.match(text) is not None


def is_exposition(passage: Passage) -> bool:
    """Whether a passage states things, rather than setting a task or naming a source."""
    text = passage.text
    if passage.label or length_in_words(text) < _PROSE_WORDS or not ends_sentence(text):
        return False
    sentences = re.split(r"(?<=[.!?])\s+", text)
    if _TASK.match(sentences[0]) or _TASK.match(sentences[-1]) or _ASKS.search(sentences[-1]):
        return False
    return _SOURCE.search(text) is None or (length_in_words(text) > 60 and len(_SOURCE.findall(text)) < 3)


def is_list_like(passage: Passage) -> bool:
    return passage.listed or not is_exposition(passage)


def mostly_exposition(passages: Sequence[Passage]) -> bool:
    stated = sum(len(passage.text) for passage in passages if is_exposition(passage))
    return 2 * stated > sum(len(passage.text) for passage in passages)


def teaches(passages: Sequence[Passage]) -> bool:
    """Whether the text under a doubtful heading is a lesson: prose, or bullets that set no task."""
    return mostly_exposition(passages) or (
        bool(passages)
        and all(passage.listed and not _is_task_or_entry(passage) for passage in passages)
        and any(length_in_words(passage.text) > 4 for passage in passages)
    )


def _is_task_or_entry(passage: Passage) -> bool:
    text = passage.text
    return bool(
        passage.label
        or _TASK.match(text)
        or _ASKS.search(text)
        or _SOURCE.search(text)
        or _ENTRY.search(text)
    )


def without_strays(passages: Sequence[Passage]) -> Iterator[Passage]:
    """Drops the captions, credits, objectives and quiz items that stand among teaching text."""
    index = 0
    while index < len(passages):
        passage = passages[index]
        if length := _objectives_length(passages, index) or _quiz_length(passages, index):
            index += length
            continue
        index += 1
        if not _is_stray(passage.text):
            yield passage


def _is_stray(text: str) -> bool:
    if _CAPTION.match(text) or _CREDIT.match(text) or _LEADER.search(text) or _INLINE_OPTIONS.search(text):
        return True
    return not any(map(str.isalpha, text)) or (len(text) < 500 and _LEGAL.search(text) is not None)


def _objectives_length(passages: Sequence[Passage], start: int) -> int:
    text = passages[start].text
    if length_in_words(text) > 60 or not _OBJECTIVES_LEAD.search(text):
        return 0
    end = start + 1
    while end < len(passages) and is_list_like(passages[end]):
        end += 1
    return end - start


def options_after(stem: Passage, following: Iterable[Passage]) -> int:
    """How many lettered options follow, if this is a multiple-choice question."""
    if not _ASKS.search(stem.text[-150:]):
        return 0
    count = len(list(takewhile(lambda passage: _OPTION.match(passage.label or passage.text), following)))
    return count if count > 1 else 0


def _quiz_length(passages: Sequence[Passage], start: int) -> int:
    """The length of a question with its options. A numbered question counts without any."""
    stem = passages[start]
    if options := options_after(stem, passages[start + 1 : start + 9]):
        return 1 + options
    return int(bool(stem.label) and (stem.text.endswith("?") or "___" in stem.text))
