"""Lifts out of a Russian passage the claims that can be read by themselves."""

import re
from collections.abc import Iterator, Sequence

from foilsmith.methods.reading.claims import Statement, asserted
from foilsmith.methods.reading.russian import lexicon
from foilsmith.methods.reading.russian.naming import of_the_narrator, with_name, without_this
from foilsmith.methods.reading.russian.words import (
    SUBORDINATE,
    Word,
    concord,
    subject_and_verb,
    with_capital,
    words_of,
)
from foilsmith.methods.text.reading_passage import Passage

_ASIDES = (
    "конечно|например|к примеру|кстати|впрочем|однако|наконец|итак|правда|напротив|наоборот|значит|"
    "следовательно|кроме того|более того|таким образом|во-первых|во-вторых|в-третьих|к счастью|к сожалению|"
    "как говорится|как известно|разумеется|действительно|в частности"
    "|пожалуй|очевидно|с другой стороны|в свою очередь|в общем|так"
)
_OPENING = re.compile(
    rf"^(?:(?:{_ASIDES}), |(?:но|а|и|однако|ведь|вот|тогда(?! только)|затем|потом|поэтому|также"
    r"|теперь|вскоре|вдруг|зато|"
    r"наконец|тем не менее|на самом деле|при этом|между тем|в то же время|тут|да"
    r"|позже|позднее|там|однажды(?! \w+ом)|так что),? )+",
    re.IGNORECASE,
)
_INTERJECTED = re.compile(rf", (?:{_ASIDES}),| \([^()]*\)| (?:также|тоже)(?= )")
_OPINION = re.compile(r"(?:Мне кажется|(?:Я )?(?i:думаю|считаю|уверена?|убежд[её]на?|знаю)),(?: что)? ")
_BREAK = re.compile(r",? — |[;:,] ")
_OPENS_CLAUSE = re.compile(rf"{SUBORDINATE.pattern}|(?:\w+ ){{0,2}}(?:котор\w+|ч[еь][йяёеиюг]\w*)\b")
_SECOND_VERB = re.compile(r" и (?:не )?(\w+)")
# What comes before one of these is not meant without it.
_RESTRICTS = re.compile(
    r"(?:\w+ )?(?:что|чтобы|если|когда|чем|кроме|пока|будто|ли|кто|кого|кому)\b|а не |то "
)
# What comes after one of these is only thought, said or supposed.
_FRAMES = re.compile(
    r"\b(?:что|чтобы|если|будто|бы|пусть|каза\w+|кажется|может быть|быть может|сказ\w+|говор\w+"
    r"|дума\w+|мечта\w+|счита\w+|полага\w+|мол)\b|[«\"]",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"((?:[\w«»-]+ ){1,4})— (?:это )?((?:[\w«»-]+ ?){1,4})")
_CUTS = 4
_LEANING = frozenset(lexicon.LEANING.split())


def _lacks_antecedent(word: Word, before: Sequence[Word]) -> bool:
    pronouns = [each for each in word.parses if each.normal_form in ("он", "она", "оно", "они")]
    if not pronouns and word.text.lower() not in ("его", "её", "ее", "их"):
        return False
    if any(each.is_name and (not each.tag.case or "Fixd" in each.tag) for each in before):
        return False
    oblique = len(before) > 4 and word.text.lower() not in ("он", "она", "оно", "они")
    nouns = [each for each in before if each.tag.POS == "NOUN" and (each.readings("nomn") or oblique)]
    return not any(concord(noun.tag, pronoun.tag) for noun in nouns for pronoun in pronouns)


def _names_something(word: Word) -> bool:
    return word.tag.POS in ("NOUN", "ADJF") and "Apro" not in word.tag


def _defines(text: str) -> bool:
    """As "Старость — ступень жизни" does, with no verb."""
    found = _DEFINITION.match(text)
    sides = [words_of(side) for side in found.groups()] if found else [[]]
    return (
        all(
            any(word.readings("NOUN", "nomn") for word in side)
            and all(word.tag.POS != "VERB" for word in side)
            for side in sides
        )
        and sides[0][0].tag.POS != "PREP"
    )


def _awkwardness(text: str) -> float | None:
    """None for what cannot be read by itself."""
    said = words_of(text)
    if len(said) < 3 or not text[0].isupper() or re.search(r"[?!…:;]|\.\.|, —|[()]", text):
        return None
    if (
        re.match(
            r"(?:Почему|Зачем|Как(?:ой|ая|ое|ие|ов\w*| же)\b|Сколько|Что за|Как [^,]*$|Чтобы [^,]*$)", text
        )
        or text.count("«") != text.count("»")
        or text.count('"') % 2
    ):
        return None
    for index, word in enumerate(said):
        explained = word.lemma in ("тот", "такой", "так", "потому") and re.match(
            r"(?: \w+)?,? (?:кто|ког|ком|что|чт|чег|чем|как|котор)", text[word.end :]
        )
        introduces = word.text == "это" and text[: word.start].endswith("— ")
        points = not introduces and bool({word.lemma, word.text.lower()} & _LEANING)
        points = points or (
            index < 2 and word.lemma in ("другой", "иной", "один") and "из" not in text.split()
        )
        if (points and not explained) or _lacks_antecedent(word, said[:index]):
            return None
        if word.tag.POS == "VERB" and ({"1per", "sing"} in word.tag or "impr" in word.tag):
            return None
    found = subject_and_verb(text)
    impersonal = any(
        word.text.lower() in ("нужно", "надо", "нельзя", "необходимо", "важно", "можно", "трудно")
        for word in said
    )
    impersonal = impersonal and any(word.tag.POS == "INFN" for word in said)
    if not (found or _defines(text) or (impersonal and not SUBORDINATE.match(text))):
        return None
    if said[-1].tag.POS in ("PREP", "CONJ", "PRCL") or sum(map(_names_something, said)) < 2:
        return None
    ours = any(word.lemma in ("мы", "наш", "вы", "ваш", "ты", "твой") for word in said)
    inverted = found is None or found[1].start < found[0].start
    return 0.6 * ours + 0.15 * text.count(",") + 0.15 * inverted


def _is_complete(head: str) -> bool:
    """Whether the start of a sentence says something without its rest."""
    last = words_of(head)[-1:]
    waits = last and (last[0].tag.POS in ("VERB", "INFN", "ADJS", "NPRO", "COMP") or "Apro" in last[0].tag)
    paired = r"\b(?:не (?:только|просто|столько|потому)|ни|хотя|сначала|с одной стороны|столь|настолько)\b"
    *earlier, final = re.split(", ", head)
    opened = next((each for each in reversed([*earlier, final]) if _OPENS_CLAUSE.match(each)), None)
    if opened and not _has_verb(head[head.rindex(opened) :]):
        return False
    elliptic = earlier and (len(words_of(final)) < 3 or earlier[-1].endswith(" и")) and not _has_verb(final)
    return not (waits or elliptic or re.search(paired, head, re.IGNORECASE))


def _has_verb(text: str) -> bool:
    return any(word.is_predicate for word in words_of(text))


def _can_end(head: str, rest: str) -> bool:
    last, following = words_of(head)[-1:], words_of(rest)[:1]
    if not (last and following) or _RESTRICTS.match(rest):
        return False
    describes = following[0].tag.POS in ("ADJF", "PRTF")
    return not (describes and last[0].tag.POS in ("ADJF", "PRTF"))


def _parts(sentence: str) -> Iterator[str]:
    """The stretches between its breaks. Most are no sentences, and the gate checks that the rest are true."""
    breaks = list(_BREAK.finditer(sentence))
    ends = [each.start() for each in breaks if _can_end(sentence[: each.start()], sentence[each.end() :])]
    for second in _SECOND_VERB.finditer(sentence):
        ends += [second.start()] * (words_of(second[1])[0].tag.POS == "VERB")
    for start in (0, *(each.end() for each in breaks)):
        if _FRAMES.search(sentence[:start]):
            break
        # What has no verb of its own belongs to the clause that follows.
        earlier = _BREAK.split(sentence[:start])[:-1]
        free = all(
            _has_verb(each) or any("GRND" in word.tag for word in words_of(each))
            for each in earlier[:1] + earlier[-1:]
        )
        if not start or (
            free and not _OPENS_CLAUSE.match(sentence, start) and not _continues(sentence[start:])
        ):
            cuts = [end for end in sorted(ends) if end > start and _is_complete(sentence[start:end])]
            yield from (sentence[start:end] for end in [*cuts[:_CUTS], len(sentence)])


def _continues(rest: str) -> bool:
    """Whether it goes on about an earlier subject. Its object might then pass for one."""
    said = words_of(_OPENING.sub("", rest))[:3]
    return not said or any(
        word.tag.POS in ("VERB", "GRND", "PRTF") for word in said[: 1 + (said[0].text == "не")]
    )


def _without_aside(sentence: str) -> str:
    """Without a participle's or a relative clause that stands between the subject and its verb."""
    found = re.match(r"([^,]+), (\w+)[^,]*, (?=(?:не )?(\w+))", sentence)
    if found and (opening := words_of(found[2])[0]) and words_of(found[3])[0].tag.POS == "VERB":
        named = any(word.is_name for word in words_of(found[1]))
        if opening.tag.POS == "GRND" or (named and (opening.tag.POS == "PRTF" or opening.lemma == "который")):
            return f"{found[1]} {sentence[found.end() :]}"
    return sentence


def _plain(sentence: str) -> str:
    text = _INTERJECTED.sub("", re.sub(r" [–−-] ", " — ", sentence).strip(".…! "))
    return with_capital(without_this(_OPENING.sub("", text)))


def statements(passage: Passage) -> Iterator[Statement]:
    previous: dict[int, str] = {}
    for place, sentence in asserted(passage):
        plain = _plain(sentence)
        opinion = _OPINION.match(plain)
        named = with_name(
            with_capital(plain[opinion.end() :]) if opinion else plain, previous.get(place - 1, "")
        )
        previous[place] = named
        for part in dict.fromkeys([*_parts(named), *_parts(_without_aside(named))]):
            text = _OPENING.sub("", part)
            retold = of_the_narrator(text, passage)
            if (awkwardness := _awkwardness(f"{with_capital(retold)}.")) is not None:
                premise = f"{named.replace(text, retold)}."
                yield Statement(
                    f"{with_capital(retold)}.", place, premise, awkwardness + 0.15 * (part != named)
                )
