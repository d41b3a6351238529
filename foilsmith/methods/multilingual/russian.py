"""Russian: words by pymorphy's dictionary, and the rules for a sentence that stands alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from foilsmith.methods.multilingual import inflection
from foilsmith.methods.multilingual.grammar import Grammar
from foilsmith.methods.multilingual.inflection import PROPER, form_of, parses
from foilsmith.methods.multilingual.numbers import value
from foilsmith.methods.multilingual.words import Mention, Sort, Tag, Word

_TAGS = {
    "NOUN": Tag.NOUN,
    "NUMR": Tag.NUMBER,
    **dict.fromkeys(("ADJF", "ADJS", "PRTF", "COMP"), Tag.ADJECTIVE),
    **dict.fromkeys(("VERB", "INFN", "PRTS", "GRND"), Tag.VERB),
}
_LIGHT_VERBS = ("быть", "являться", "мочь", "стать", "иметь")
_MONTH = "январ|феврал|март|апрел|ма[йяе]\\b|июн|июл|август|сентябр|октябр|ноябр|декабр"
_NEW_CLAIM = re.compile(
    r"; |, (?:а(?! также| не| именно)|но(?! и | не )|однако|в то время как|тогда как|при этом|причем),? "
)
_AFTERTHOUGHT = re.compile(
    r": |, (?:поскольку|так как|потому что|хотя|поэтому|в результате чего|после чего|"
    r"благодаря чему|включая|в том числе|а также|где|чь[иеяё]|несмотря|"
    r"и(?= )|что(?= \w+(?:ло|[еи]т) )|\w+(?:[аеи]в|[^ы]я[яс]ь?|уя|ая)(?= ))|(?<=[»\"A-Za-z]), котор\w+"
)
_CALLED = r"(?:называ[ею]тся|называют|стали называть|называем\w+|известн?\w+ как|получил\w? название|именуе\w+|известен как|под названием)"
_COUNTS = (
    "два",
    "три",
    "четыре",
    "пять",
    "шесть",
    "семь",
    "восемь",
    "девять",
    "десять",
    "одиннадцать",
    "двенадцать",
)
_CENTURIES = tuple(
    tens + ones
    for tens in ("", "X")
    for ones in ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
)
_EVERYDAY = 3.9  # Zipf frequency from which a noun alone names nothing in particular
_TECHNICAL = 3.6


class Russian(Grammar):
    listing = "{key}, {other} и другие."
    renames = r" ?\((?:или )?\)|,? (?:то есть|также (?:известн\w+ как|называем\w+)|иначе) |, или "
    lists = r"(?:, [\w-]+(?: [\w-]+)?)*(?:,| и| или|, а также) "
    vague = (
        r"(?i)\b(?:возможно|вероятно|по-видимому|предпол[ао][гж]|может быть|могл|счита[ею]т|кажется|некотор|многи[ех]|"
        r"важн|интересн|различн|сначала|со временем|в итоге|в конечном|по мнению|заяви|утвержда|отмеча|отмети|"
        r"в случае|сейчас|недавн|бы\b)"
    )
    shared = (
        r"\b(?:использ|примен|содерж|име[ею]т|включа|встреча|од(?:ин|на|но|ним|ной) из|мо[гж][уе]т|влия|"
        r"способств|связан|част[оь]|иногда)"
    )
    reasons = r"поскольку|так как|потому|из-за|благодаря|привел|привод|поэтому|по мере|, что |\d.*\d"
    trivial = r"\s?(?:минут|акр|миль|мил[ия]|кв|фут|дюйм|долл|фунт|евро|мл[нр]\w*\.? (?:долл|фунт|евро)|балл)"
    unique = r"сам(?:ы|ая|ое|ой)|ейш|айш|единственн|втор(?:ым|ое|ой) "
    geography = r"протека|впада|располож|наход|покрыва|граничит|бассейн"
    negation = r"\b(?:не|нет|ни|вопреки)\b"
    events = (
        r"основа[нл]|созда|откры|изобр|приня[тл]|подписа|начал|заверш|избра|роди|умер|постро|опубликова|"
        r"провозгла|учре[жд]|впервые|перв[ыао]|восста|войн|завоева|захвати|разработа|независим"
    )

    def _read(self, token: str) -> tuple[str, Tag]:
        if not token[0].isalpha():
            return super()._read(token)
        best = parses(token)[0]
        lemma = best.normal_form.replace("ё", "е")
        if token[0].isupper() and (PROPER & best.tag.grammemes or token.isascii() or token[1:].isupper()):
            return lemma, Tag.NAME
        if "Apro" in best.tag or lemma in _LIGHT_VERBS:
            return lemma, Tag.FUNCTION
        return lemma, _TAGS.get(best.tag.POS, Tag.FUNCTION)

    def _words(self, text: str) -> tuple[Word, ...]:
        return tuple(
            word._replace(tag=Tag.NAME) if word.text[0].isupper() and at and len(word.text) > 1 else word
            for at, word in enumerate(super()._words(text))
        )

    def tidy(self, sentence: str) -> str:
        text = super().tidy(sentence.replace("\u0301", ""))
        text = re.sub(
            r"(?<!\bа)(?<!,) также(?= )|, (?:однако|например|тем не менее|по иронии судьбы),(?= )", "", text
        )
        return re.sub(r" [-–] ", " — ", text)

    def claims(self, sentence: str) -> list[str]:
        whole = self.tidy(sentence)
        parts = [self.tidy(part[:1].upper() + part[1:]).rstrip(".") + "." for part in _NEW_CLAIM.split(whole)]
        heads = [
            part[: cut.start()] + "."
            for part in parts
            for cut in _AFTERTHOUGHT.finditer(part)
            if self._is_afterthought(cut[0])
            and not re.search(r"следующ|\b(?:то|так|там|тем|том)$", part[: cut.start()])
        ]
        return list(dict.fromkeys([whole, *parts, *heads]))

    @staticmethod
    def _is_afterthought(cut: str) -> bool:
        word = cut.strip(",: ")
        looks_like_gerund = re.fullmatch(r"\w+(?:в|я|сь?)", word) and word not in (
            "хотя",
            "включая",
            "несмотря",
            "чья",
        )
        return not looks_like_gerund or parses(word)[0].tag.POS == "GRND"

    def why_dependent(self, claim: str) -> str | None:
        if why := super().why_dependent(claim):
            return why
        words = self.words(claim)
        subordinate = re.match(
            r"(?:Когда|Если|Хотя|Поскольку|Так как|После того|Несмотря|В то время|Чтобы)", claim
        )
        clauses = [list(run) for comma, run in groupby(words, lambda word: word.text == ",") if not comma]
        main = [
            clause
            for clause in clauses[bool(subordinate) :]
            if not any(
                word.lemma in ("который", "где", "что", "когда", "как", "чтобы") for word in clause[:2]
            )
        ]
        if not any(self._is_predicate(word) for clause in main for word in clause):
            return "it is not a whole sentence"
        subject = self._subject(claim)
        dated = re.search(self.language.year, claim) and any(word.tag is Tag.NAME for word in words)
        if subject is None:
            return None if dated or re.search(_CALLED, claim) else "it has no subject"
        if self._is_bare(words, subject) and not dated:
            return f"it does not say which “{words[subject].text}”"
        return None

    def subject(self, claim: str) -> tuple[Word, ...]:
        words, first = self.words(claim), self._subject(claim)
        if first is None:
            return ()
        last = next(
            (
                at
                for at in range(first + 1, len(words))
                if self._is_predicate(words[at]) or words[at].text == ","
            ),
            len(words),
        )
        while first and words[first - 1].tag in (Tag.ADJECTIVE, Tag.NAME):
            first -= 1
        return words[first:last]

    def follows_on(self, claim: str, lead: str) -> bool:
        words = self.words(claim)
        at = next((at for at, word in enumerate(words) if self._leans(word, claim)), self._subject(claim))
        if at is None or "," in claim[: words[at].start].partition("год")[2][2:]:
            return False
        word = words[at]
        if word.lemma in ("он", "она", "оно", "они"):
            given = self._has_antecedent(word, self.subject(lead))
        elif word.lemma in ("этот", "данный"):
            given = self._is_given(words[at + 1], self.words(lead))
        else:
            given = word.tag is Tag.NOUN and word.lemma in self.roots(lead)
        return given and not self.why_dependent(f"{claim[: word.start]}Пушкин{claim[word.end :]}")  # any name

    @staticmethod
    def _has_antecedent(pronoun: Word, earlier: Sequence[Word]) -> bool:
        plural, feminine = pronoun.lemma in ("они", "их"), pronoun.lemma in ("она", "ее")
        for word in earlier:
            if word.tag in (Tag.NOUN, Tag.NAME) and not re.match(f"год|век|{_MONTH}", word.lemma):
                best = parses(word.text)[0]
                if not best.is_known and word.tag is Tag.NAME:
                    return not plural
                own = form_of(best)
                return (own.number == "plur") == plural and (plural or (own.gender == "femn") == feminine)
        return False

    @staticmethod
    def _is_given(noun: Word, earlier: Sequence[Word]) -> bool:
        """Whether "this country" or "that time" has something before it to mean."""
        if noun.lemma in ("момент", "время", "год"):
            return any(re.fullmatch(r"\d{4}", word.text) for word in earlier)
        if noun.lemma in ("страна", "город", "река", "регион"):
            return any(word.tag is Tag.NAME and "Geox" in parses(word.text)[0].tag for word in earlier)
        return noun.tag is Tag.NOUN and any(word.lemma == noun.lemma for word in earlier)

    @staticmethod
    def _is_predicate(word: Word) -> bool:
        return word.text == "—" or parses(word.text)[0].tag.POS in ("VERB", "PRTS", "ADJS", "PRED")

    def _subject(self, claim: str) -> int | None:
        for at, word in enumerate(self.words(claim)):
            foreign = word.tag is Tag.NAME and not parses(word.text)[0].is_known
            previous = self.words(claim)[max(0, at - 1)]
            if foreign and (at == 0 or previous.tag in (Tag.VERB, Tag.MARK) or previous.lemma == "год"):
                return at
            if word.tag in (Tag.NOUN, Tag.NAME) and any(
                form.case == "nomn" for form in inflection.readings(claim, word.start, word.end)
            ):
                return at
        return None

    def _is_bare(self, words: tuple[Word, ...], at: int) -> bool:
        """Russian has no article, so "Бассейн охватывает" is "The basin covers"."""
        word, following = words[at], words[at + 1]
        if word.tag is Tag.NAME or (word.lemma,) in self.lexicon or self.frequency(word.lemma) < _EVERYDAY:
            return False
        sorted_by = at and words[at - 1].tag in (Tag.ADJECTIVE, Tag.NAME)
        if sorted_by and self.frequency(words[at - 1].lemma) < 4.3:
            return False
        complemented = following.tag not in (Tag.VERB, Tag.FUNCTION) or following.lemma in (
            "в",
            "на",
            "о",
            "между",
            "из",
            "по",
            "с",
        )
        return not complemented

    def _leans(self, word: Word, claim: str) -> bool:
        before, after = claim[: word.start], claim[word.end :]
        earlier = [each for each in self.words(claim) if each.end <= word.start]
        if word.lemma == "это" or word.text.lower() == "это":
            return not before.endswith("— ")
        if word.lemma in ("этот", "тот", "данный") and self._is_given(
            self.words(claim)[len(earlier) + 1], earlier
        ):
            return False
        if word.lemma in ("затем", "впоследствии", "вскоре", "вновь", "позже", "оба"):
            return not any(word.tag is Tag.NAME or self._is_predicate(word) for word in earlier[1:])
        if word.lemma == "свой":
            return not earlier
        if word.lemma in ("такой", "тот", "то"):
            return not re.match(
                r"(?: \w+){0,3},? (?:\w+ )?(?:как|что|котор|кто|есть|числе)", after
            ) or after.startswith(" же")
        if word.lemma in ("другой", "еще", "иной", "второй", "третий", "последний", "новый", "следующий"):
            return len(earlier) < 3 and not after[1:2].isupper() and not after.startswith(" миров")
        tag = parses(word.text)[0].tag
        if word.lemma in ("он", "она", "оно", "они", "его", "ее", "их"):
            subject = self._subject(claim)
            return subject is None or not self._has_antecedent(word, earlier[subject:])
        return super()._leans(word, claim) or (
            tag.POS == "VERB"
            and (tag.person in ("1per", "2per") or tag.mood == "impr")
            and word.tag is not Tag.NAME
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
        if not following or re.match(rf"{_MONTH}|г\b|гг|год[уа]?\b(?! назад)|и\b", following[1]):
            return False
        labelled = re.search(r"(?:[А-ЯA-Z]\w*[а-яa-z]|стать\w+|номер\w*) $", before[1:])
        return not labelled and (
            not following[1].isalpha() or parses(following[1])[0].tag.POS in ("NOUN", "ADJF")
        )

    def _names(self, sentence: str) -> Iterator[Mention]:
        for found in re.finditer(
            r"(?<![\w-])[А-ЯЁA-Z][\w’'-]*\w(?: (?:(?:фон|де|ван|ди|да|ибн) |[А-Я]\. )*[А-ЯЁA-Z][\w’'-]*)*",
            sentence,
        ):
            start, words = found.start(), found[0].split()
            best = parses(words[0])[0]
            if start == 0 and self.words(sentence)[0].tag is not Tag.NAME and best.is_known:
                if len(words) == 1:
                    continue
                if not inflection.is_modifier(words[0]):
                    start += len(words.pop(0)) + 1
                    best = parses(words[0])[0]
            text, sort, lemma = " ".join(words), Sort.NAME, None
            if best.is_known and "Geox" in best.tag and len(words) == 1:
                sort, lemma = Sort.PLACE, inflection.inflect(text, "nomn")
            elif best.is_known and {"Name", "Surn"} & best.tag.grammemes and not re.search("[A-Z]", text):
                sort, lemma = Sort.PERSON, inflection.nominative(text)
            elif start == 0 and len(words) == 1 and not text.isupper() and not text.isascii():
                continue  # a word that the dictionary lacks
            yield Mention(text, start, found.end(), sort if lemma else Sort.NAME, lemma or text)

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
                    r" (?:— |представля[ею]т собой |называ[ею]тся |называют |возника[ею]т,? (?:когда|из-за|у) |изуча[ею]т |означа[ею]т )",
                    after,
                )
            )
        return bool(re.search(rf"{_CALLED} [«\"]?$", before) and re.match(r"[»\"]?(?:[,.]| и )", after))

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
            or (before and before[-1].lemma == "имя")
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
        else:
            agree = {Sort.PERSON: inflection.agree_person, Sort.QUALITY: inflection.agree_word}
            fitted = agree.get(mention.sort, inflection.agree)(phrase, sentence, mention.start, mention.end)
        return fitted and super().fit(fitted, sentence, mention)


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
