"""The typed terms of a Russian sentence, and how another is put in the place of one."""

import re
from collections.abc import Iterator

from foilsmith.methods.multilingual import inflection
from foilsmith.methods.multilingual.inflection import PROPER, form_of, parses
from foilsmith.methods.multilingual.numbers import value
from foilsmith.methods.multilingual.russian_names import RussianNames
from foilsmith.methods.multilingual.russian_sentences import CALLED, MONTH
from foilsmith.methods.multilingual.words import Mention, Sort, Tag, Word

_DEFINED = (
    r" (?:— |представля[ею]т собой |называ[ею]тся |называют |возника[ею]т,? (?:когда|из-за|у) |"
    r"изуча[ею]т |означа[ею]т )"
)
_COUNT_WORDS = "два три четыре пять шесть семь восемь девять десять одиннадцать двенадцать"
_COUNTS = _COUNT_WORDS.split()
_CENTURIES = tuple(
    tens + ones
    for tens in ("", "X")
    for ones in ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
)
_TECHNICAL = 3.6


class Russian(RussianNames):
    listing = "{key}, {other} и другие."
    renames = r" ?\((?:или )?\)|,? (?:то есть|также (?:известн\w+ как|называем\w+)|иначе) |, или "
    lists = r"(?:, [\w-]+(?: [\w-]+)?)*(?:,| и| или|, а также) "
    no_topic = (
        r"(?:(?:глава|раздел|часть|урок|тема|лекция|параграф|§) ?[\dIVX]+(?:\.\d+)*\b[.:]? ?)?"
        r"(?:(?:введение|вступление|заключение|выводы|итоги|обзор|общие сведения)\W*$)?"
    )
    vague = (
        r"(?i)\b(?:возможно|вероятно|по-видимому|предпол[ао][гж]|"
        r"может быть|могл|счита[ею]т|кажется|некотор|многи[ех]|"
        r"важн|проблем|интересн|различн|сначала|со временем|в итоге|"
        r"в конечном|по мнению|заяви|утвержда|отмеча|отмети|"
        r"в случае|сейчас|недавн|бы\b)"
    )
    loose = (
        r"(?i)\b(?:друг(?:о[йме]|ая|и[ехм])|еще од|также|оба|эт(?:от|у|и|их|ой|ом)\b|их\b|его\b|уже|"
        r"подобн|остальн|противоположн|полученн|приведенн|пример(?:ом)?\b|напротив|в результате)|"
        rf"^(?:В|К|На) (?:{MONTH})\w* \D"
    )
    shared = (
        r"\b(?:использ|примен|содерж|име[ею]т|включа|встреча|од(?:ин|на|но|ним|ной) из|мо[гж][уе]т|влия|"
        r"способств|связан|част[оь]|иногда)"
    )
    reasons = r"поскольку|так как|потому|из-за|благодаря|привел|привод|поэтому|по мере|, что |\d.*\d"
    trivial = r"\s?(?:минут|акр|миль|мил[ия]|кв|фут|дюйм|долл|фунт|евро|мл[нр]\w*\.? (?:долл|фунт|евро)|балл)"
    unique = r"сам(?:ы|ая|ое|ой)|ейш|айш|единственн|втор(?:ым|ое|ой) "
    as_of = "(?i)по состоянию"
    negation = r"\b(?:не|нет|ни|вопреки)\b"
    events = (
        r"основа[нл]|созда|откры|изобр|приня[тл]|подписа|начал|заверш|избра|роди|умер|постро|опубликова|"
        r"провозгла|учре[жд]|впервые|перв[ыао]|восста|войн|завоева|захвати|разработа|независим"
    )

    def _mentions(self, sentence: str) -> Iterator[Mention]:
        yield from self._numbers(sentence)
        yield from self._spelled_numbers(sentence)
        names, listed = list(self._names(sentence)), list(self._listed(sentence))
        # "Южная Америка" is listed, but the "Нью-Йорк" of "Нью-Йорк Таймс" is only part of a name.
        whole = [
            m
            for m in listed
            if not any(n.start <= m.start and m.end <= n.end and len(n.text) > len(m.text) for n in names)
        ]
        terms = list(self._terms(sentence))
        yield from (
            term
            for term in terms
            if " " in term.text
            and self._defines(sentence, term)
            and not any(m.text == term.text for m in whole)
        )
        yield from whole
        yield from names
        yield from terms

    def _spelled_numbers(self, sentence: str) -> Iterator[Mention]:
        words = self.words(sentence)
        for before, word, after in zip(words, words[1:], words[2:], strict=False):
            if word.text in _CENTURIES and after.lemma == "век" and before.text not in ("и", "—", "-", "–"):
                yield Mention(
                    word.text, word.start, word.end, Sort.QUANTITY, str(_CENTURIES.index(word.text) + 1)
                )
            counted = after.tag in (Tag.NOUN, Tag.ADJECTIVE) and not re.match(
                "сот|сто$|четверт|трет|тысяч", after.lemma
            )
            if word.lemma in _COUNTS and word.text.islower() and counted and before.tag is not Tag.NUMBER:
                yield Mention(
                    word.text, word.start, word.end, Sort.QUANTITY, str(_COUNTS.index(word.lemma) + 2)
                )

    def _counts(self, before: str, after: str) -> bool:
        following = re.match(r"\s?(%|°|\w+)", after)
        if not following or re.match(rf"{MONTH}|г\b|гг|год[уаы]?\b(?! назад)|и\b", following[1]):
            return False
        labelled = re.search(r"(?:[А-ЯA-Z]\w*[а-яa-z]|стать\w+|номер\w*|\d и) $", before[1:])
        return not labelled and (
            not following[1].isalpha() or parses(following[1])[0].tag.POS in ("NOUN", "ADJF")
        )

    def is_bound(self, sentence: str, mention: Mention) -> bool:
        by_then = re.search(
            rf"\b(?:[Кк]|[Дд]о|[Пп]осле) (?:(?:\d+ )?(?:{MONTH}|начал|кон[ец]|середин)\w* )?$",
            sentence[: mention.start],
        ) or re.match(r" \w+ или", sentence[mention.end :])
        return bool(by_then) or super().is_bound(sentence, mention)

    def _terms(self, sentence: str) -> Iterator[Mention]:
        words = self.words(sentence)
        for at, word in enumerate(words):
            if word.tag is not Tag.NOUN or len(word.text) < 3:
                continue
            first = at
            while first and at - first < 2 and self._classifies(words[first - 1]):
                first -= 1
            start = words[first].start
            text = sentence[start : word.end]
            lemma = inflection.inflect(text.lower(), "nomn", "sing") or inflection.inflect(
                text.lower(), "nomn"
            )
            mention = Mention(text, start, word.end, Sort.TERM, lemma or "")
            if not at and not parses(word.text)[0].is_known and not self._defines(sentence, mention):
                continue  # it may be a name
            rare = min(self.frequency(each.lemma) for each in words[first : at + 1]) < _TECHNICAL
            if lemma and (rare or self._defines(sentence, mention)):
                yield mention

    @staticmethod
    def _classifies(word: Word) -> bool:
        return (
            word.tag is Tag.ADJECTIVE
            and parses(word.text)[0].tag.POS == "ADJF"
            and not {"Anum", "Supr"} & parses(word.text)[0].tag.grammemes
        )

    def _defines(self, sentence: str, mention: Mention) -> bool:
        before, after = sentence[: mention.start], sentence[mention.end :]
        if not before:
            return bool(
                re.match(
                    _DEFINED,
                    after,
                )
            )
        return bool(re.search(rf"{CALLED} [«\"]?$", before) and re.match(r"[»\"]?(?:[,.]| и )", after))

    def is_one_of_several(self, sentence: str, mention: Mention) -> bool:
        before, after = sentence[: mention.start], sentence[mention.end :]
        following = re.match(r"(?:,| и| или|, а также) ([\w-]+)", after)
        cases = {form_of(each).case for each in parses(mention.text.split()[-1])}
        continued = following and any(
            each.tag.POS in ("NOUN", "ADJF") and "Apro" not in each.tag and form_of(each).case in cases
            for each in parses(following[1])[:3]
        )
        is_last = re.search(r"(?:\bи|\bили|а также)(?: \w{1,3})? $", before)
        return bool(continued or is_last) or super().is_one_of_several(sentence, mention)

    def prominence(self, sentence: str, mention: Mention) -> float:
        before = [word for word in self.words(sentence) if word.end <= mention.start]
        after = next(word for word in self.words(sentence) if word.start >= mention.end)
        quoted = (
            sentence[: mention.start].count("«") > sentence[: mention.start].count("»")
            or sentence[: mention.start].count('"') % 2
        )
        in_a_name = mention.sort is Sort.QUALITY and (
            (mention.start > 0 and mention.text[0].isupper()) or after.tag is Tag.NAME
        )
        if (
            quoted
            or in_a_name
            or (before and before[-1].text.lower() in ("имени", "более", "менее"))
            or after.text.isdigit()
            or (mention.sort is Sort.TERM and after.text.isupper())
        ):
            return 0.15
        if mention.sort is Sort.QUALITY:
            return 1.0 if parses(mention.text)[0].tag.POS == "VERB" else 0.75
        return (
            0.7
            if before and before[-1].tag in (Tag.NOUN, Tag.NAME, Tag.ADJECTIVE) and before[-1].lemma != "год"
            else 1.0
        )

    def resemblance(self, one: str, other: str) -> float:
        first, second = (parses(phrase.split()[-1])[0].tag for phrase in (one, other))
        return -1.0 if first.animacy != second.animacy else super().resemblance(one, other)

    def as_term(self, word: str) -> str | None:
        best = parses(word)[0]
        common = word.islower() and not PROPER & best.tag.grammemes and len(word) > 3
        return (
            inflection.inflect(word, "nomn") if common and best.is_known and best.tag.POS == "NOUN" else None
        )

    def fit(self, phrase: str, sentence: str, mention: Mention) -> str | None:
        if mention.text in _CENTURIES and mention.is_number:
            return _CENTURIES[int(phrase) - 1]
        if mention.is_number and mention.text.isalpha():
            return _count_in_words(int(phrase), mention)
        if mention.is_number:
            same = mention.sort is Sort.YEAR or _governs(phrase) == _governs(mention.text)
            return (
                phrase
                if same or re.match(r"\s?(?:%|°|[кмсн]?м\b|кг|мл[нр]|тыс\.|век)", sentence[mention.end :])
                else None
            )
        if mention.sort is Sort.NAME and not mention.siblings:
            fitted = (
                phrase if all(text.isascii() or text.isupper() for text in (phrase, mention.text)) else None
            )
        elif mention.sort not in (Sort.PERSON, Sort.QUALITY) and self._is_misread(phrase, sentence, mention):
            fitted = None
        else:
            agree = {Sort.PERSON: inflection.agree_person, Sort.QUALITY: inflection.agree_word}
            fitted = agree.get(mention.sort, inflection.agree)(phrase, sentence, mention.start, mention.end)
        # Not every term has a plural.
        if fitted and mention.sort is Sort.TERM and not mention.siblings and fitted != phrase:
            fitted = fitted if self.frequency(fitted.split()[-1].lower()) >= 1 else None
        return fitted and super().fit(fitted, sentence, mention)

    @staticmethod
    def _is_misread(phrase: str, sentence: str, mention: Mention) -> bool:
        """The dictionary lacks "мелатонин" and "Невада", and may take one case of them for another."""
        forms = {form[:2] for form in inflection.readings(sentence, mention.start, mention.end)}
        guessed = not parses(mention.text.split()[-1])[0].is_known and bool(mention.siblings)
        if guessed and forms == {("nomn", "sing")} and mention.text.lower() != mention.lemma.lower():
            return True
        return all(form.case != "nomn" for form in inflection.readings(phrase, 0, len(phrase)))


def _count_in_words(count: int, mention: Mention) -> str | None:
    """In the nominative, two shows gender, and two to four take another form of the noun than the rest."""
    cases = {form_of(each).case for each in parses(mention.text) if each.tag.POS == "NUMR"}
    if mention.text in (*_COUNTS, "две"):
        return _COUNTS[count - 2] if count > 2 and _governs(str(count)) == _governs(mention.lemma) else None
    numeral = next(each for each in parses(_COUNTS[count - 2]) if each.tag.POS == "NUMR")
    case = next((each for each in ("gent", "datv", "ablt") if each in cases), None)
    # "пяти" is also a dative, and "двух" an accusative, which the other kind spells differently.
    alike = case == "ablt" or (count <= 4) == (int(mention.lemma) <= 4)
    return str(numeral.inflect({case}).word).replace("ё", "е") if case and alike else None


def _governs(number: str) -> str:
    """The form of the noun after it: один год, два года, пять лет."""
    amount = value(number)
    if amount % 1:
        return "fraction"
    last = 0 if 11 <= amount % 100 <= 14 else int(amount % 10)
    return "one" if last == 1 else "few" if 2 <= last <= 4 else "many"
