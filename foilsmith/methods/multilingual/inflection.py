"""Puts a Russian phrase into the case, number and gender that a place in a sentence needs.

Where the place could be read in several ways, the phrase must have one form for them all, or it is refused.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

Parse = Any  # pymorphy's
PROPER = frozenset({"Name", "Surn", "Patr", "Geox", "Orgn", "Trad"})
_CASES = {"voct": "nomn", "gen2": "gent", "acc2": "accs", "loc2": "loct"}
_GOVERNED = {
    preposition: frozenset(cases.split())
    for cases, prepositions in {
        "gent": "без для до из из-за из-под от у около возле вокруг вдоль после против среди кроме "
        "вместо внутри вблизи близ мимо помимо посредством вследствие ради вне",
        "datv": "к ко благодаря согласно вопреки по",
        "accs": "через про сквозь",
        "ablt": "над перед между",
        "loct": "при о об",
        "accs loct": "в во на",
        "accs ablt": "за под",
        "gent ablt": "с со",
    }.items()
    for preposition in prepositions.split()
}
# The openings of a word that call for the longer form of a preposition.
_LONGER = {"в": "[вф][^аеёиоуыэюя]", "с": "[сзшж][^аеёиоуыэюя]|щ", "о": "[аиоуэ]"}
_TOKEN = re.compile(r"\w+(?:-\w+)*|\S")
_AGREEING = ("ADJF", "PRTF")


class Form(NamedTuple):
    case: str
    number: str
    gender: str | None
    animacy: str | None


@cache
def _analyser() -> Any:
    import pymorphy3

    return pymorphy3.MorphAnalyzer()


@lru_cache(maxsize=100_000)
def parses(word: str) -> tuple[Parse, ...]:
    """Likeliest first. A capital letter speaks for a name, and a small one against."""
    found = _analyser().parse(word)
    found = [each for each in found if each.tag.case != "voct"] or found
    named = [each for each in found if PROPER & each.tag.grammemes and each.is_known]
    if word[:1].isupper() and named and sum(each.score for each in named) >= 0.15:
        return tuple(named)
    common = [each for each in found if not (PROPER | {"Abbr", "Init"}) & each.tag.grammemes]
    return tuple(common if common and not word.isupper() else found)


def form_of(parse: Parse) -> Form:
    tag = parse.tag
    case = str(tag.case)
    return Form(
        _CASES.get(case, case),
        str(tag.number),
        tag.gender and str(tag.gender),
        tag.animacy and str(tag.animacy),
    )


def _agreeing(word: str, noun: Form) -> Parse | None:
    for parse in parses(word):
        own = form_of(parse)
        same_gender = noun.number == "plur" or own.gender == noun.gender
        if parse.tag.POS in _AGREEING and own[:2] == noun[:2] and same_gender:
            return parse
    return None


def is_modifier(word: str) -> bool:
    return parses(word)[0].tag.POS in _AGREEING


def _heads(words: Sequence[str]) -> tuple[int, list[Parse]]:
    """The first noun, in those of its readings that the adjectives before it agree with."""
    head = next((at for at, word in enumerate(words) if not is_modifier(word)), len(words) - 1)
    nouns = [parse for parse in parses(words[head]) if parse.tag.POS == "NOUN"]
    fitting = [noun for noun in nouns if all(_agreeing(word, form_of(noun)) for word in words[:head])]
    return head, [noun for noun in fitting if noun.normal_form == fitting[0].normal_form]


def readings(sentence: str, start: int, end: int) -> set[Form]:
    """The forms that the noun phrase at `start:end` may be in."""
    before, words = _TOKEN.findall(sentence[:start]), sentence[start:end].split()
    _, nouns = _heads(words)
    forms = {form_of(noun) for noun in nouns}
    while before and is_modifier(before[-1]) and (kept := {f for f in forms if _agreeing(before[-1], f)}):
        forms, before = kept, before[:-1]
    return {form for form in forms if form.case in _cases_after(before, {each.case for each in forms})}


def _cases_after(before: Sequence[str], cases: set[str]) -> set[str]:
    last = before[-1].lower() if before else ""
    if last in _GOVERNED:
        return cases & _GOVERNED[last]
    if last in (",", "и", "или"):
        return cases
    after_noun = last and parses(before[-1])[0].tag.POS == "NOUN" and not re.match("год|век", last)
    if after_noun and "gent" in cases:
        return {"gent"}
    return cases - {"loct"} if last else cases & {"nomn"} or cases - {"loct"}


def _spelled(word: str, like: str) -> str:
    word = word if "ё" in like.lower() else word.replace("ё", "е")
    if like.isupper() and len(like) > 1:
        return word.upper()
    pairs = zip(word.split("-"), like.split("-"), strict=False)
    return "-".join(part.capitalize() if model[:1].isupper() else part for part, model in pairs)


def inflect(phrase: str, case: str, number: str | None = None) -> str | None:
    """The head noun and its adjectives change; what follows them stays. The tags are OpenCorpora's."""
    words = phrase.split()
    head, nouns = _heads(words)
    if not nouns:
        return None
    noun = next((each for each in nouns if each.tag.case == "nomn"), nouns[0])
    own = form_of(noun)
    number = number or own.number
    if number != own.number and ({"Sgtm", "Pltm"} | PROPER) & noun.tag.grammemes:
        return None
    changed = [noun.inflect({case, number})]
    wanted = {case, number, *([own.gender] if number == "sing" and own.gender else [])}
    if case == "accs" and (number == "plur" or own.gender == "masc") and own.animacy:
        wanted.add(own.animacy)
    changed[:0] = [(parse := _agreeing(word, own)) and parse.inflect(wanted) for word in words[:head]]
    if not all(changed):
        return None
    return " ".join(
        [*(_spelled(new.word, old) for new, old in zip(changed, words, strict=False)), *words[head + 1 :]]
    )


def _gender_shows(sentence: str, start: int, end: int, form: Form) -> bool:
    """Whether some other word may agree with the phrase: a predicate, an adjective, a pronoun."""
    before = _TOKEN.findall(sentence[:start])
    if before and is_modifier(before[-1]):
        return True
    later = _TOKEN.findall(sentence[end:])
    for at, word in enumerate([*later, *(before if form.case == "nomn" else ())]):
        tag = parses(word)[0].tag
        refers = {"Anph"} & tag.grammemes or word.startswith("котор")
        set_off = tag.POS in _AGREEING and later[:1] == [","] and at <= 2
        predicate = form.case == "nomn" and (
            tag.POS in ("VERB", "PRTS", "ADJS") or (tag.POS in _AGREEING and tag.case == "ablt")
        )
        if (refers or set_off or predicate) and tag.number == "sing" and tag.gender is not None:
            return True
    return False


def _follows_preposition(phrase: str, before: str) -> bool:
    """ "во Франции" but "в Испании", "на Кубе" but "в Перу"."""
    last = "".join(_TOKEN.findall(before)[-1:]).lower()
    short = {"во": "в", "со": "с", "об": "о"}.get(last, last)
    if short in _LONGER and bool(re.match(_LONGER[short], phrase.lower())) != (last != short):
        return False
    return not (short == "в" and re.match("Куб[еу]|Кипр|Мальт|Аляск|Урал|Кавказ|Лун[еу]|Руси", phrase))


def agree(phrase: str, sentence: str, start: int, end: int) -> str | None:
    """The form in which a noun phrase can replace `sentence[start:end]`, or None if that is not sure."""
    forms = readings(sentence, start, end)
    _, nouns = _heads(phrase.split())
    if not (forms and nouns):
        return None
    gender = form_of(nouns[0]).gender
    if any(
        f.number == "sing" and f.gender != gender and _gender_shows(sentence, start, end, f) for f in forms
    ):
        return None
    spellings = {inflect(phrase, form.case, form.number) for form in forms}
    fitted = spellings.pop() if len(spellings) == 1 else None
    return fitted if fitted and _follows_preposition(fitted, sentence[:start]) else None


def agree_word(word: str, sentence: str, start: int, end: int) -> str | None:
    """The same for an adjective, a verb or an adverb in its dictionary form."""
    old, following = sentence[start:end], _TOKEN.findall(sentence[end:])[:1]
    models = [each for each in parses(old) if each.normal_form == parses(old)[0].normal_form]
    if following and (nouns := [form_of(each) for each in parses(following[0]) if each.tag.POS == "NOUN"]):
        models = [each for each in models if form_of(each)[:2] in [noun[:2] for noun in nouns]] or models
    new = next((each for each in _analyser().parse(word) if each.normal_form.replace("ё", "е") == word), None)
    spellings = set()
    for model in models:
        tag = model.tag
        marks = (tag.POS, tag.case, tag.number, tag.gender, tag.tense, tag.person, tag.voice, tag.animacy)
        changed = new and new.inflect({str(mark) for mark in marks if mark})
        spellings.add(changed and _spelled(changed.word, old))
    fitted = spellings.pop() if len(spellings) == 1 else None
    return fitted if fitted and _follows_preposition(fitted, sentence[:start]) else None


_MASCULINE = {"nomn": "", "gent": "а", "datv": "у", "accs": "а", "ablt": "ом", "loct": "е"}


def _decline_name(word: str, source: str, target: str, gender: str) -> str | None:
    """By the dictionary, or else as a foreign name: most end in a hard consonant, or never change."""
    known = [each for each in parses(word) if each.is_known and {"Name", "Surn", "Patr"} & each.tag.grammemes]
    for parse in known:
        if parse.tag.case == source and parse.tag.gender == gender and parse.tag.number == "sing":
            changed = parse.inflect({target, "sing"})
            return changed and _spelled(changed.word, word)
    ending = _MASCULINE[source]
    if source == target or word.islower() or word.endswith("."):
        return word
    if gender == "masc" and re.search(rf"[бвгдзклмнпрстфх]{ending}$", word):
        return word.removesuffix(ending) + _MASCULINE[target]
    return word if re.search("[еиоуэ]$" if gender == "masc" else "[^аяйю]$", word) else None


def _person_forms(name: str) -> set[Form]:
    """By the first name, or by a surname that the dictionary has."""
    for word in name.split():
        known = [each for each in parses(word) if each.is_known and {"Name", "Surn"} & each.tag.grammemes]
        forms = [form_of(each) for each in known if each.tag.number == "sing" and "Fixd" not in each.tag]
        if forms:
            return {form for form in forms if form.gender == forms[0].gender}
        if known and all(each.tag.gender == "femn" for each in known):  # a woman's name that never changes
            return {form_of(each) for each in known if each.tag.number == "sing"}
    return set()


def nominative(name: str) -> str | None:
    """Of a person's name as a text has it."""
    forms = sorted(_person_forms(name), key=lambda form: (form.case != "nomn", form.case))
    if not forms:
        return name if re.search("[бвгдзклнпрстфхеиоь]$", name) else None
    words = [_decline_name(word, forms[0].case, "nomn", forms[0].gender or "masc") for word in name.split()]
    return " ".join(filter(None, words)) if all(words) else None


def agree_person(name: str, sentence: str, start: int, end: int) -> str | None:
    """`agree` for a person's name in the nominative. A name that shows no gender is taken for a man's."""
    forms = _person_forms(sentence[start:end])
    acts = re.match(r"(?:, [^,]+,)? (?:\w+о )?\w+л(?:ся)?\b", sentence[end:])  # a verb in the masculine
    if not forms and (acts or re.search("[бвгдзклнпрстфх]$", sentence[start:end])):
        forms = {Form("nomn", "sing", "masc", "anim")}
    gender = next((form.gender for form in _person_forms(name) if form.case == "nomn"), None) or "masc"
    if {form.gender for form in forms} != {gender}:
        return None
    cases = _cases_after(_TOKEN.findall(sentence[:start]), {form.case for form in forms})
    spellings = {tuple(_decline_name(word, "nomn", case, gender) for word in name.split()) for case in cases}
    if len(spellings) != 1 or not all(words := spellings.pop()):
        return None
    fitted = " ".join(filter(None, words))
    return fitted if _follows_preposition(fitted, sentence[:start]) else None
