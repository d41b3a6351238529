"""Says whom a Russian sentence's "я", "он" or "этот" stands for, where that is sure."""

import re
from functools import lru_cache

from foilsmith.methods.multilingual.inflection import parses
from foilsmith.methods.reading.claims import spliced
from foilsmith.methods.reading.russian.words import concord, likely_parses, subject_and_verb, words_of
from foilsmith.methods.text.reading_passage import Passage

_THIS = re.compile(r"\bэт(?:от|а|о|и|у|ой|ого|ому|им|ом|их|ими) (?=(\w+))", re.IGNORECASE)
# Without its "этот", one of these says nothing.
_POINTED_AT = re.compile(
    r"раз|врем|д(?:ень|н)|год|час|минут|момент|мгнов|вечер|ноч|утр|случа|пор[аыу]"
    r"|мест|образ|причин|связ|смысл|слов"
    r"|вопрос|дел|факт|человек|люд"
)


@lru_cache(maxsize=64)
def _narrator(passage: Passage) -> str:
    genders = [
        likely_parses(verb)[0].tag.gender
        for verb in re.findall(r"\b[Яя] (?:не )?(\w+л[аи]?(?:с[ья])?)\b", passage.text)
    ]
    return "рассказчица" if genders.count("femn") > 2 * genders.count("masc") else "рассказчик"


def of_the_narrator(text: str, passage: Passage) -> str:
    """A sentence in the first person, retold in the third. Unchanged if a verb would not agree."""
    said, narrator = words_of(text), parses(_narrator(passage))[0]
    own = [word for word in said if word.lemma in ("я", "мой") or word.text.lower() in ("мой", "моя", "мою")]
    if len(own) != 1 or any(word.lemma in ("мы", "наш", "он", "она", "его", "ее") for word in said):
        return text
    word = own[0]
    present = [each for each in said if {"VERB", "1per", "sing"} in each.tag]
    if word.text.lower() == "я" and len(present) == 1 and present[0].start > word.start:
        verb_now = present[0].parses[0].inflect({"3per"})
        text = spliced(text, present[0].start, present[0].end, verb_now.word) if verb_now else text
        return spliced(text, word.start, word.end, narrator.word) if verb_now else text
    if not any(each.tag.tense == "past" for each in said):
        return text
    if word.lemma != "я":
        owned = said[said.index(word) + 1 :]
        noun = next((each for each in owned[:2] if each.tag.POS == "NOUN"), None)
        if noun is None or any(
            each.is_name or each.readings("gent") for each in owned[owned.index(noun) + 1 :][:1]
        ):
            return text
        return spliced(
            text, word.start, noun.end, f"{text[word.end + 1 : noun.end]} {narrator.inflect({'gent'}).word}"
        )
    before = re.search(r"(?i)\b(\w+) $", text[: word.start])
    preposition = before[1].lower() if before else ""
    case = {"я": "nomn", "меня": "gent", "мне": "datv", "мной": "ablt"}.get(word.text.lower(), "ablt")
    if preposition in ("обо", "во", "ко", "со", "на", "при", "надо", "передо") or (
        case == "gent" and narrator.tag.gender == "femn"
    ):
        return text
    verb = next((each for each in said if each.start > word.start and each.is_predicate), None)
    if case == "nomn" and not (verb and concord(verb.tag, narrator.tag)):
        return text
    return spliced(text, word.start, word.end, narrator.inflect({case}).word)


def with_name(sentence: str, previous: str) -> str:
    """Replaces "он", "она" or "они" as the subject by the one before it, if nobody else can be meant."""
    own, found = subject_and_verb(sentence), subject_and_verb(previous)
    if (
        not (own and found)
        or own[0].text.lower() not in ("он", "она", "они")
        or "," in sentence[: own[0].start]
    ):
        return sentence
    said, (subject, verb), tag = words_of(previous), found, own[0].tag
    name = [word for word in said if word.is_name and abs(said.index(word) - said.index(subject)) < 3]
    name = name if subject in name and all(each.readings("nomn") for each in name) else [subject]
    # A thing's pronoun may be any other thing's, and a person's only another person's.
    others = [word for word in said if word not in name and word.tag.POS == "NOUN" and concord(word.tag, tag)]
    rivals = [word for word in others if "anim" in word.tag or "anim" not in subject.tag]
    if rivals or subject.tag.POS != "NOUN" or not concord(verb.tag, tag) or not concord(subject.tag, tag):
        return sentence
    text = previous[name[0].start : name[-1].end]
    return spliced(sentence, own[0].start, own[0].end, text if subject.is_name else text.lower())


def without_this(sentence: str) -> str:
    """Russian has no article, so to someone with the passage "болезнь" is "эта болезнь"."""
    for found in reversed(list(_THIS.finditer(sentence))):
        this, following = parses(found[0].strip()), likely_parses(found[1])
        agrees = any(
            one.tag.POS == "ADJF"
            and other.tag.POS in ("NOUN", "ADJF")
            and one.tag.case == other.tag.case != "gent"
            for one in this
            for other in following
            if concord(one.tag, other.tag) and "Apro" not in other.tag
        )
        if agrees and found[0].lower() != "это " and not _POINTED_AT.match(found[1]):
            sentence = spliced(sentence, *found.span(), "")
    return sentence
