"""Statements, falsehoods and titles out of a Russian passage."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from foilsmith.methods.multilingual.inflection import PROPER, agree, agree_word, inflect, parses
from foilsmith.methods.reading import general
from foilsmith.methods.reading import russian_words as words
from foilsmith.methods.reading.claims import (
    Change,
    Edit,
    Statement,
    asserted,
    neighbours,
    number_edits,
    spliced,
)
from foilsmith.methods.reading.passages import Passage

_ASIDES = (
    "конечно|например|к примеру|кстати|впрочем|однако|наконец|итак|правда|напротив|наоборот|значит|"
    "следовательно|кроме того|более того|таким образом|во-первых|во-вторых|в-третьих|к счастью|к сожалению|"
    "как говорится|как известно|разумеется|действительно|в частности|с другой стороны|в свою очередь|в общем|так"
)
_OPENING = re.compile(
    rf"^(?:(?:{_ASIDES}), |(?:но|а|и|однако|ведь|вот|тогда|затем|потом|поэтому|также|теперь|вскоре|вдруг|зато|"
    r"наконец|тем не менее|на самом деле|при этом|между тем|в то же время|тут|да|позже|позднее|там|однажды(?! \w+ом)|так что),? )+",
    re.IGNORECASE,
)
_INTERJECTED = re.compile(rf", (?:{_ASIDES}),| \([^()]*\)| (?:также|тоже)(?= )")
_JOIN = re.compile(r"[;:] |, (?:а|но|однако|и|зато|ведь|поэтому) ")
_TAIL = re.compile(r", (?:потому что|так как|поскольку|хотя|включая|особенно|(\w+))\b")
_SUBORDINATE = re.compile(r"(?:если|когда|хотя|пока|чтобы|поскольку|как|что|чем|где|кто|котор\w+)\b", re.I)
_LEANING = frozenset(words.LEANING.split())
_NEGATIVE = re.compile(r"\b(?:не|нет|ни|нельзя|ник(?:то|ог|ом|ем|ак|уд)\w*|нич(?:то|ег|ем)\w*|нигде)\b", re.I)
_LOOSE = re.compile(
    r"\b(?:некотор\w+|иногда|многи\w+|нескольк\w+|часто|всегда|уже|даже|только|лишь|почти|около|тоже|все|всё"
    r"|кажд\w+|или|но|очень|\w+-(?:то|нибудь|либо))\b",
    re.IGNORECASE,
)
_BOUNDS = re.compile(r"\b(?:до|менее|меньше|между|не более|от|к|после|с) \d", re.IGNORECASE)
_FIXED = re.compile(rf"\b(?:{words.FIXED})\b", re.IGNORECASE)
_REPORTS = frozenset(["быть", "говорить", "сказать", "думать", "считать", "ожидать", "полагать", "знать", "понимать", "видеть"])
_VAGUE = frozenset(
    ["время", "год", "день", "раз", "час", "минута", "месяц", "неделя", "вещь", "образ", "случай", "часть", "конец", "начало", "дело", "человек", "место", "сторона", "пора", "число", "количество", "процент", "результат", "пример", "течение", "вид", "качество", "момент", "ряд", "большинство", "половина"]
)
_PLAUSIBLE = 0.15  # of the likeliest reading's score


@lru_cache(maxsize=100_000)
def _parses(word: str) -> tuple[Any, ...]:
    found = parses(word)
    return tuple(each for each in found if each.score >= _PLAUSIBLE * found[0].score)


class _Word(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def parses(self) -> tuple[Any, ...]:
        return _parses(self.text)

    @property
    def tag(self) -> Any:
        return self.parses[0].tag

    @property
    def lemma(self) -> str:
        return str(self.parses[0].normal_form).replace("ё", "е")

    def readings(self, *grammemes: str) -> list[Any]:
        return [each for each in self.parses if set(grammemes) <= each.tag.grammemes]

    @property
    def is_predicate(self) -> bool:
        return self.tag.POS in ("VERB", "ADJS", "PRTS")

    @property
    def is_name(self) -> bool:
        unusual = PROPER & self.tag.grammemes or not self.parses[0].is_known
        return self.text[0].isupper() and bool(self.start or unusual)


def _words(text: str) -> list[_Word]:
    return [_Word(found[0], *found.span()) for found in re.finditer(r"\w+(?:-\w+)*", text)]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _agree(one: Any, other: Any) -> bool:
    if one.number != other.number:
        return False
    return one.number == "plur" or None in (one.gender, other.gender) or one.gender == other.gender


def _subject(text: str) -> tuple[_Word, _Word] | None:
    """The subject and the verb of the main clause."""
    for part in re.finditer(
        r"[^,]+", re.sub(r", (?:котор|\w+(?:вш|[уюая]щ))[^,]*,", lambda m: " " * len(m[0]), text)
    ):
        if _SUBORDINATE.match(part[0].strip()):
            continue
        said = [word for word in _words(text) if part.start() <= word.start < part.end()]
        said = [word for word in said if part[0][word.start - part.start()] != " "]
        verb = next((word for word in said if word.is_predicate), None)
        if verb is None:
            continue
        governed = False
        for word in said:
            nominal = word.tag.POS in ("NOUN", "NPRO") or word.is_name
            if nominal and not governed:
                listed = verb.tag.number == "plur" and " и " in text[word.end : verb.start]
                if any(listed or _agree(each.tag, verb.tag) for each in word.readings("nomn")) or (
                    word.is_name
                    and word.start < verb.start
                    and (not word.parses[0].is_known or "Fixd" in word.tag)
                ):
                    return word, verb
            governed = word.tag.POS == "PREP" or (governed and not nominal)
        return None
    return None


def _lacks_antecedent(word: _Word, before: Sequence[_Word]) -> bool:
    pronouns = [each for each in word.parses if each.normal_form in ("он", "она", "оно", "они")]
    if not pronouns and word.text.lower() not in ("его", "её", "ее", "их"):
        return False
    if any(each.is_name and (not each.tag.case or "Fixd" in each.tag) for each in before):
        return False
    nouns = [each for each in before if each.tag.POS == "NOUN" and each.readings("nomn")]
    return not any(_agree(noun.tag, pronoun.tag) for noun in nouns for pronoun in pronouns)


def _awkwardness(text: str) -> float | None:
    """None for what cannot be read by itself."""
    said = _words(text)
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
    found = _subject(text)
    impersonal = any(
        word.text.lower() in ("нужно", "нельзя", "необходимо", "важно", "можно") for word in said
    )
    if not (found or defines or (impersonal and not _SUBORDINATE.match(text))):
        return None
    if said[-1].tag.POS in ("PREP", "CONJ", "PRCL") or sum(word.tag.POS == "NOUN" for word in said) < 2:
        return None
    ours = any(word.lemma in ("мы", "наш", "вы", "ваш", "ты", "твой") for word in said)
    inverted = found is None or found[1].start < found[0].start
    return 0.6 * ours + 0.15 * text.count(",") + 0.15 * inverted


@lru_cache(maxsize=64)
def _narrator(passage: Passage) -> str:
    genders = [
        _parses(verb)[0].tag.gender
        for verb in re.findall(r"\b[Яя] (?:не )?(\w+л[аи]?(?:с[ья])?)\b", passage.text)
    ]
    return "рассказчица" if genders.count("femn") > 2 * genders.count("masc") else "рассказчик"


def _of_the_narrator(text: str, passage: Passage) -> str:
    """A past sentence in the first person, retold in the third. Unchanged if a verb would not agree."""
    said, narrator = _words(text), parses(_narrator(passage))[0]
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
    if case == "nomn" and not (verb and _agree(verb.tag, narrator.tag)):
        return text
    return spliced(text, word.start, word.end, narrator.inflect({case}).word)


def _with_name(sentence: str, previous: str) -> str:
    """Replaces an opening "Он" or "Она" by the subject before it, if nobody else there could be meant."""
    pronoun = re.match(r"Она? ", sentence)
    found = pronoun and _subject(previous)
    if not (pronoun and found):
        return sentence
    said, tag = _words(previous), _parses(pronoun[0].strip())[0].tag
    name = [word for word in said if word.is_name and abs(said.index(word) - said.index(found[0])) < 3]
    name = name if found[0] in name and all(each.readings("nomn") for each in name) else [found[0]]
    rivals = [word for word in said if word not in name and "anim" in word.tag and _agree(word.tag, tag)]
    if rivals or "anim" not in found[0].tag or found[0].tag.POS != "NOUN" or not _agree(found[1].tag, tag):
        return sentence
    return f"{_capital(previous[name[0].start : name[-1].end])} {sentence[pronoun.end() :]}"


def _is_complete(head: str) -> bool:
    """Whether the start of a sentence says something without its rest."""
    last = _words(head)[-1:]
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
        word = tail[1] and _words(tail[1])[0]
        if not word or word.tag.POS in ("GRND", "PRTF") or word.lemma == "который":
            ends.append(tail.start())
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
        plain = _capital(_OPENING.sub("", _INTERJECTED.sub("", sentence)))
        named = previous[place] = _with_name(plain, previous.get(place - 1, ""))
        for clause in _clauses(named):
            text = _OPENING.sub("", clause)
            retold = _of_the_narrator(text, passage)
            if (awkwardness := _awkwardness(f"{_capital(retold)}.")) is not None:
                premise = named.replace(text, retold)
                yield Statement(f"{_capital(retold)}.", place, premise, awkwardness)


def _in_place_of(text: str, word: _Word, lemma: str) -> str | None:
    fit = agree if word.tag.POS == "NOUN" else agree_word
    return fit(lemma, text, word.start, word.end)


def _word_edits(text: str, said: Sequence[_Word]) -> Iterator[Edit]:
    fixed = [found.span() for found in _FIXED.finditer(text)]
    lemmas = [word.lemma for word in said]
    for index, word in enumerate(said):
        if word.is_name or lemmas.count(word.lemma) > 1 or any(a <= word.start < b for a, b in fixed):
            continue
        spelled = word.text.lower().replace("ё", "е")
        for other in neighbours(word.lemma, words.SERIES)[:3]:
            if form := _in_place_of(text, word, other):
                yield Edit(spliced(text, word.start, word.end, form.lower()), Change.NUMBER)
        for other in neighbours(spelled, words.TIMES):
            yield Edit(spliced(text, word.start, word.end, other), Change.NUMBER)
        if _NEGATIVE.search(text[: word.start]) or (index + 1 < len(said) and said[index + 1].is_name):
            continue
        aside = word.tag.POS in ("ADJF", "PRTF", "NOUN", "GRND") or ", " in text[: word.start]
        change = Change.QUALITY if aside else Change.OPPOSITE
        if spelled in words.SCOPE:
            form, change = words.SCOPE[spelled] if index or spelled[-1] == "е" else None, Change.SCOPE
        elif word.tag.POS in ("ADVB", "PRED", "COMP") or (
            spelled != word.lemma and spelled in words.OPPOSITES
        ):
            form = words.OPPOSITES.get(spelled)
        else:
            other = "" if "Supr" in word.tag else words.OPPOSITES.get(word.lemma, "")
            form = other and _in_place_of(text, word, other)
        if form and _words(form)[0].lemma not in lemmas:
            yield Edit(spliced(text, word.start, word.end, form.lower()), change)


def _negations(text: str, said: Sequence[_Word]) -> Iterator[Edit]:
    if re.search("своим (?:глаз|уш)ам", text):
        return
    negatives = [found.lower() for found in _NEGATIVE.findall(text)]
    if negatives == ["никогда", "не"] and (found := re.search(r"(?i)никогда не ", text)):
        if any("impf" in word.tag for word in said if word.start == found.end()):
            yield Edit(spliced(text, *found.span(), "часто "), Change.AFFIRMED)
    elif negatives == ["не"] and not re.search(
        r"\b(?:а|но|пока|чуть|едва|даже|вовсе|совсем|больше|ещ[её])\b", text
    ):
        index = next(index for index, word in enumerate(said) if word.text.lower() == "не")
        rest = said[index + 1 :]
        # Only a negated verb takes its object in the genitive.
        noun = next((word for word in rest[1:4] if word.tag.POS in ("NOUN", "PREP")), None)
        if rest and rest[0].is_predicate and not (noun and noun.tag.case in ("gent", "gen2")):
            yield Edit(spliced(text, said[index].start, rest[0].start, ""), Change.AFFIRMED)
    elif not negatives and not _LOOSE.search(text) and (subject := _subject(text)):
        verb = subject[1]
        before = said[said.index(verb) - 1]
        alone = sum(word.tag.POS == "VERB" for word in said) == 1 or ", " in text[verb.end :]
        joined = any(word.is_predicate and re.search(r" [иа] ", text[verb.end : word.start]) for word in said)
        if subject[0].start < verb.start and before.tag.POS not in ("ADVB", "PRCL") and alone and not joined:
            if verb.tag.POS == "VERB" and verb.text != "есть" and verb.lemma not in _REPORTS:
                yield Edit(spliced(text, verb.start, verb.start, "не "), Change.DENIED)


def edits(text: str, passage: Passage) -> Iterator[Edit]:
    said = _words(text)
    yield from _word_edits(text, said)
    yield from _negations(text, said)
    yield from general.name_edits(text, passage)
    yield from number_edits(text, _BOUNDS)


class _Phrase(NamedTuple):
    modifiers: tuple[_Word, ...]
    head: _Word
    rest: str  # in the genitive
    preposition: str
    start: int  # with its preposition

    def inflected(self, case: str) -> str | None:
        said = " ".join(word.text.lower() for word in (*self.modifiers, self.head))
        form = inflect(said, case)
        return form and form + self.rest


def _phrases(text: str) -> Iterator[_Phrase]:
    said = _words(text)

    def touches(index: int) -> bool:
        return 0 < index < len(said) and text[said[index - 1].end : said[index].start] == " "

    def describes(word: _Word) -> bool:
        return word.tag.POS == "ADJF" and not {"Apro", "Anum"} & word.tag.grammemes

    def is_noun(word: _Word) -> bool:
        return word.tag.POS == "NOUN" and word.lemma not in _VAGUE and len(word.text) > 2

    for index, word in enumerate(said):
        if not is_noun(word) or word.is_name:
            continue
        first = last = index
        while touches(first) and describes(said[first - 1]) and _agree(said[first - 1].tag, word.tag):
            first -= 1
        while touches(last + 1) and describes(said[last + 1]):
            last += 1
        owner = said[last + 1] if touches(last + 1) else None
        owned = owner and is_noun(owner) and owner.tag.case == "gent"
        if owned and touches(last + 2) and (said[last + 2].is_name or said[last + 2].tag.case == "gent"):
            continue
        before = said[first - 1] if touches(first) else None
        rest = text[word.end : owner.end] if owner and owned else ""
        preposition = before.text.lower() if before and before.tag.POS == "PREP" else ""
        yield _Phrase(
            tuple(said[first:index]), word, rest, preposition, said[first - bool(preposition)].start
        )


def topics(passage: Passage) -> Iterator[str]:
    for sentence in passage.sentences:
        yield from (_capital(text) for phrase in _phrases(sentence) if (text := phrase.inflected("nomn")))


def fellows(key: str, passage: Passage) -> Iterator[tuple[str, int]]:
    said = _words(key)
    head = next((word for word in said if word.tag.POS == "NOUN" or word.is_name), None)
    if head is None or any(word.tag.POS in ("VERB", "INFN") or word.text.isdigit() for word in said):
        return
    if head.is_name:
        yield from general.fellows(key, passage)
    preposition = said[0].text.lower() if said[0].tag.POS == "PREP" else ""
    case = head.tag.case if preposition or not head.readings("nomn") else "nomn"
    # "Летом" and "поездом" are in one case, and answer different questions.
    if (
        not case
        or (case == "ablt" and not preposition and "anim" not in head.tag)
        or (head.is_name and "anim" not in head.tag)
    ):
        return
    for place, sentence in enumerate(passage.sentences):
        for phrase in _phrases(sentence):
            # "в" and "на" go with different nouns, so a thing must have the key's own in the passage.
            if (phrase.head.tag.animacy, phrase.head.tag.number) != (head.tag.animacy, head.tag.number):
                continue
            if preposition and phrase.preposition == preposition:
                yield sentence[phrase.start : phrase.head.end] + phrase.rest, place
            elif ("anim" in head.tag or not preposition) and (text := phrase.inflected(case)):
                yield f"{preposition} {text}".strip(), place
