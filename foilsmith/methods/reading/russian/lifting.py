"""Lifts out of a Russian passage the claims that can be read by themselves."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from foilsmith.methods.multilingual.inflection import parses
from foilsmith.methods.reading.claims import Statement, asserted, spliced
from foilsmith.methods.reading.passages import Passage
from foilsmith.methods.reading.russian import lexicon
from foilsmith.methods.reading.russian.words import (
    SUBORDINATE,
    Word,
    concord,
    likely_parses,
    subject_and_verb,
    with_capital,
    words_of,
)

_ASIDES = (
    "конечно|например|к примеру|кстати|впрочем|однако|наконец|итак|правда|напротив|наоборот|значит|"
    "следовательно|кроме того|более того|таким образом|во-первых|во-вторых|в-третьих|к счастью|к сожалению|"
    "как говорится|как известно|разумеется|действительно|в частности"
    "|с другой стороны|в свою очередь|в общем|так"
)
_OPENING = re.compile(
    rf"^(?:(?:{_ASIDES}), |(?:но|а|и|однако|ведь|вот|тогда|затем|потом|поэтому|также"
    r"|теперь|вскоре|вдруг|зато|"
    r"наконец|тем не менее|на самом деле|при этом|между тем|в то же время|тут|да"
    r"|позже|позднее|там|однажды(?! \w+ом)|так что),? )+",
    re.IGNORECASE,
)
_INTERJECTED = re.compile(rf", (?:{_ASIDES}),| \([^()]*\)| (?:также|тоже)(?= )")
_JOIN = re.compile(r"[;:] |, (?:а|но|однако|и|зато|ведь|поэтому) ")
_SECOND_VERB = re.compile(r"(?:,| и) (?:не )?(\w+)")
_TAIL = re.compile(r", (?:потому что|так как|поскольку|хотя|включая|особенно|(\w+))\b")
_LEANING = frozenset(lexicon.LEANING.split())


def _lacks_antecedent(word: Word, before: Sequence[Word]) -> bool:
    pronouns = [each for each in word.parses if each.normal_form in ("он", "она", "оно", "они")]
    if not pronouns and word.text.lower() not in ("его", "её", "ее", "их"):
        return False
    if any(each.is_name and (not each.tag.case or "Fixd" in each.tag) for each in before):
        return False
    nouns = [each for each in before if each.tag.POS == "NOUN" and each.readings("nomn")]
    return not any(concord(noun.tag, pronoun.tag) for noun in nouns for pronoun in pronouns)


def _names_something(word: Word) -> bool:
    return word.tag.POS in ("NOUN", "ADJF") and "Apro" not in word.tag


def _awkwardness(text: str) -> float | None:
    """None for what cannot be read by itself."""
    said = words_of(text)
    if len(said) < 3 or not text[0].isupper() or re.search(r"[?!…:;]|\.\.|, [—–-]|[()]", text):
        return None
    if (
        re.match(r"(?:Почему|Зачем|Какой|Какая|Какие|Чтобы [^,]*$)", text)
        or text.count("«") != text.count("»")
        or text.count('"') % 2
    ):
        return None
    defines = re.match(r"[^,]{3,40} [—–-] это ", text)
    for index, word in enumerate(said):
        explained = word.lemma in ("тот", "такой", "так", "потому") and re.match(
            r"(?: \w+)?,? (?:кто|ког|ком|что|чт|чег|чем|как|котор)", text[word.end :]
        )
        points = word.lemma in _LEANING or (
            word.lemma == "это" and not (defines and word.end < defines.end())
        )
        points = points or (
            index < 2 and word.lemma in ("другой", "иной", "один") and "из" not in text.split()
        )
        if (points and not explained) or _lacks_antecedent(word, said[:index]):
            return None
        if word.tag.POS == "VERB" and ({"1per", "sing"} in word.tag or "impr" in word.tag):
            return None
    found = subject_and_verb(text)
    impersonal = any(
        word.text.lower() in ("нужно", "нельзя", "необходимо", "важно", "можно") for word in said
    )
    if not (found or defines or (impersonal and not SUBORDINATE.match(text))):
        return None
    if said[-1].tag.POS in ("PREP", "CONJ", "PRCL") or sum(map(_names_something, said)) < 2:
        return None
    ours = any(word.lemma in ("мы", "наш", "вы", "ваш", "ты", "твой") for word in said)
    inverted = found is None or found[1].start < found[0].start
    return 0.6 * ours + 0.15 * text.count(",") + 0.15 * inverted


@lru_cache(maxsize=64)
def _narrator(passage: Passage) -> str:
    genders = [
        likely_parses(verb)[0].tag.gender
        for verb in re.findall(r"\b[Яя] (?:не )?(\w+л[аи]?(?:с[ья])?)\b", passage.text)
    ]
    return "рассказчица" if genders.count("femn") > 2 * genders.count("masc") else "рассказчик"


def _of_the_narrator(text: str, passage: Passage) -> str:
    """A past sentence in the first person, retold in the third. Unchanged if a verb would not agree."""
    said, narrator = words_of(text), parses(_narrator(passage))[0]
    own = [word for word in said if word.lemma in ("я", "мой") or word.text.lower() in ("мой", "моя", "мою")]
    if len(own) != 1 or any(word.lemma in ("мы", "наш", "он", "она", "его", "ее") for word in said):
        return text
    word = own[0]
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


def _with_name(sentence: str, previous: str) -> str:
    """Replaces an opening "Он" or "Она" by the subject before it, if nobody else there could be meant."""
    pronoun = re.match(r"Она? ", sentence)
    found = pronoun and subject_and_verb(previous)
    if not (pronoun and found):
        return sentence
    said, tag = words_of(previous), likely_parses(pronoun[0].strip())[0].tag
    name = [word for word in said if word.is_name and abs(said.index(word) - said.index(found[0])) < 3]
    name = name if found[0] in name and all(each.readings("nomn") for each in name) else [found[0]]
    rivals = [word for word in said if word not in name and "anim" in word.tag and concord(word.tag, tag)]
    if rivals or "anim" not in found[0].tag or found[0].tag.POS != "NOUN" or not concord(found[1].tag, tag):
        return sentence
    return f"{with_capital(previous[name[0].start : name[-1].end])} {sentence[pronoun.end() :]}"


def _is_complete(head: str) -> bool:
    """Whether the start of a sentence says something without its rest."""
    last = words_of(head)[-1:]
    waits = last and (last[0].tag.POS in ("VERB", "INFN", "ADJS", "NPRO") or "Apro" in last[0].tag)
    return not waits and not re.search(
        r"\b(?:не (?:только|просто|столько|потому)|ни|хотя|сначала)\b", head, re.I
    )


def _clauses(sentence: str) -> Iterator[str]:
    body = sentence.removesuffix(".")
    yield body
    starts = [0, *(join.end() for join in _JOIN.finditer(body))]
    ends = [join.start() for join in _JOIN.finditer(body)]
    for tail in _TAIL.finditer(body):
        word = tail[1] and words_of(tail[1])[0]
        if not word or word.tag.POS in ("GRND", "PRTF") or word.lemma == "который":
            ends.append(tail.start())
    for second in _SECOND_VERB.finditer(body):
        # After an earlier comma, it may be the verb that an aside interrupted.
        if words_of(second[1])[0].tag.POS == "VERB" and "," not in body[: second.start()]:
            ends.append(second.start())
    for start in starts:
        # What follows "He thought that" is only his thought.
        if start and re.search(
            r"\b(?:что|чтобы|если|будто|как|когда|сказал\w*|говор\w+|дума\w+)\b", body[:start]
        ):
            break
        cuts = [end for end in ends if end > start and _is_complete(body[start:end])]
        yield from (body[start:end] for end in [*cuts, *[len(body)] * bool(start)])


def statements(passage: Passage) -> Iterator[Statement]:
    previous: dict[int, str] = {}
    for place, sentence in asserted(passage):
        plain = with_capital(_OPENING.sub("", _INTERJECTED.sub("", sentence)))
        named = previous[place] = _with_name(plain, previous.get(place - 1, ""))
        for clause in _clauses(named):
            text = _OPENING.sub("", clause)
            retold = _of_the_narrator(text, passage)
            if (awkwardness := _awkwardness(f"{with_capital(retold)}.")) is not None:
                premise = named.replace(text, retold)
                yield Statement(f"{with_capital(retold)}.", place, premise, awkwardness)
