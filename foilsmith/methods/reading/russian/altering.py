"""Makes a Russian statement false by one change."""

import re
from collections.abc import Iterator, Sequence

from foilsmith.methods.multilingual.inflection import agree, agree_word
from foilsmith.methods.reading import general
from foilsmith.methods.reading.claims import Change, Edit, neighbours, number_edits, spliced
from foilsmith.methods.reading.russian import lexicon
from foilsmith.methods.reading.russian.words import Word, subject_and_verb, words_of
from foilsmith.methods.text.english.words import word_set
from foilsmith.methods.text.reading_passage import Passage

_NEGATIVE = re.compile(r"\b(?:не|нет|ни|нельзя|ник(?:то|ог|ом|ем|ак|уд)\w*|нич(?:то|ег|ем)\w*|нигде)\b", re.I)
_LOOSE = re.compile(
    r"\b(?:некотор\w+|иногда|многи\w+|нескольк\w+|часто|всегда|уже|даже|только|лишь|почти|около|тоже|все|всё"
    r"|кажд\w+|или|но|очень|\w+-(?:то|нибудь|либо))\b",
    re.IGNORECASE,
)
_BOUNDS = re.compile(r"\b(?:до|менее|меньше|между|не более|от|к|после|с) \d", re.IGNORECASE)
_FIXED = re.compile(rf"\b(?:{lexicon.FIXED})\b", re.IGNORECASE)
_REPORTS = word_set("""
    быть говорить сказать думать считать ожидать полагать знать понимать видеть
""")


def _in_place_of(text: str, word: Word, lemma: str) -> str | None:
    fit = agree if word.tag.POS == "NOUN" else agree_word
    return fit(lemma, text, word.start, word.end)


def _word_edits(text: str, said: Sequence[Word]) -> Iterator[Edit]:
    fixed = [found.span() for found in _FIXED.finditer(text)]
    lemmas = [word.lemma for word in said]
    for index, word in enumerate(said):
        if word.is_name or lemmas.count(word.lemma) > 1 or any(a <= word.start < b for a, b in fixed):
            continue
        spelled = word.text.lower().replace("ё", "е")
        for other in neighbours(word.lemma, lexicon.SERIES)[:3]:
            if other not in lemmas and (form := _in_place_of(text, word, other)):
                yield Edit(spliced(text, word.start, word.end, form.lower()), Change.NUMBER)
        alone = sum(each.text.lower().replace("ё", "е") in lexicon.TIMES.split() for each in said) == 1
        for other in neighbours(spelled, lexicon.TIMES) if alone else ():
            yield Edit(spliced(text, word.start, word.end, other), Change.NUMBER)
        if _NEGATIVE.search(text[: word.start]) or (index + 1 < len(said) and said[index + 1].is_name):
            continue
        aside = word.tag.POS in ("ADJF", "PRTF", "NOUN", "GRND") or ", " in text[: word.start]
        change = Change.QUALITY if aside else Change.OPPOSITE
        if spelled in lexicon.SCOPE:
            opens = not index or text[: word.start].endswith(", ")  # as "иногда" can, and "всегда" cannot
            form, change = None if opens and spelled[-1] != "е" else lexicon.SCOPE[spelled], Change.SCOPE
        elif word.tag.POS in ("ADVB", "PRED", "COMP") or (
            spelled != word.lemma and spelled in lexicon.OPPOSITES
        ):
            form = lexicon.OPPOSITES.get(spelled)
        else:
            other = "" if "Supr" in word.tag else lexicon.OPPOSITES.get(word.lemma, "")
            form = other and _in_place_of(text, word, other)
        if form and words_of(form)[0].lemma not in lemmas:
            yield Edit(spliced(text, word.start, word.end, form.lower()), change)


def _negations(text: str, said: Sequence[Word]) -> Iterator[Edit]:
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
        subject = subject_and_verb(text)
        main = (
            subject and rest and subject[1] == rest[0] and sum(word.tag.POS == "VERB" for word in said) == 1
        )
        if main and not (noun and noun.tag.case in ("gent", "gen2")):
            yield Edit(spliced(text, said[index].start, rest[0].start, ""), Change.AFFIRMED)
    elif (
        not negatives
        and (found := re.match(r"[^,]+ — (?:это )?(?=[^,]+$)", text))
        and not subject_and_verb(text)
    ):
        yield Edit(spliced(text, found.end(), found.end(), "не "), Change.DENIED)
    elif not negatives and not _LOOSE.search(text.partition(", ")[0]) and (subject := subject_and_verb(text)):
        verb = subject[1]
        if ", " in text[: verb.start]:
            return
        before = said[said.index(verb) - 1]
        alone = sum(word.tag.POS == "VERB" for word in said) == 1 or ", " in text[verb.end :]
        joined = any(
            word.is_predicate and re.search(r" [иа] |, $", text[verb.end : word.start]) for word in said
        )
        after = said[said.index(verb) + 1 :][:1]
        plain = verb.tag.POS == "VERB" and verb.text != "есть" and verb.lemma not in _REPORTS
        plain = plain or (verb.lemma == "быть" and any(each.tag.case == "ablt" for each in after))
        plain = plain and not text.startswith(" и ", verb.end)
        in_order = subject[0].start < verb.start and before.tag.POS not in ("ADVB", "PRCL")
        if plain and in_order and alone and not joined:
            yield Edit(spliced(text, verb.start, verb.start, "не "), Change.DENIED)


def edits(text: str, passage: Passage) -> Iterator[Edit]:
    said = words_of(text)
    yield from _word_edits(text, said)
    yield from _negations(text, said)
    yield from general.name_edits(text, passage)
    yield from number_edits(text, _BOUNDS)
