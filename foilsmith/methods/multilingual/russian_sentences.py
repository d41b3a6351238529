"""Russian words, by pymorphy's dictionary, and the rules for a sentence that stands alone."""

import re
from collections.abc import Sequence
from itertools import groupby

from foilsmith.methods.multilingual import inflection
from foilsmith.methods.multilingual.grammar import Grammar
from foilsmith.methods.multilingual.inflection import PROPER, form_of, parses
from foilsmith.methods.multilingual.words import Tag, Word

_TAGS = {
    "NOUN": Tag.NOUN,
    "NUMR": Tag.NUMBER,
    **dict.fromkeys(("ADJF", "ADJS", "PRTF", "COMP"), Tag.ADJECTIVE),
    **dict.fromkeys(("VERB", "INFN", "PRTS", "GRND"), Tag.VERB),
}
_LIGHT_VERBS = ("быть", "являться", "мочь", "стать", "иметь")
MONTH = "январ|феврал|март|апрел|ма[йяе]\\b|июн|июл|август|сентябр|октябр|ноябр|декабр"
_NEW_CLAIM = re.compile(
    r"; |, (?:а(?! также| не | именно)|но(?! и | не )|однако|в то время как|тогда как|при этом|причем),? "
)
_AFTERTHOUGHT = re.compile(
    r": |, (?:поскольку|так как|потому что|хотя|поэтому|в результате чего|после чего|благодаря чему|"
    r"включая|в том числе|а также|где|чь[иеяё]|несмотря|в основном|например|"
    r"(?:и|это|с|со)(?= )|что(?= \w+(?:ло|[еи]т) )|\w+(?:[аеи]в|[^ы]я[яс]ь?|уя|ая)(?= ))|"
    r"(?<=[»\"A-Za-z]), котор\w+"
)
_RELATIVE = re.compile(r", (?:\w{1,3} )?котор")
_LETTERS = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
_COMMON = 3.0  # Zipf frequency
_FULL, _LONG = 10, 32  # words
CALLED = (
    r"(?:называ[ею]тся|называют|стали называть|называем\w+|известн?\w+ как|"
    r"получил\w? название|именуе\w+|известен как|под названием)"
)


class RussianSentences(Grammar):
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
        if text.count(",") == 1:  # a translator's comma
            text = re.sub(r"^(В \d+ году),", r"\1", text)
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
        # A relative clause may be what picks its noun out, so it goes only if the claim cannot stand with it.
        stripped = [
            part[: cut.start()] + "."
            for part in parts
            if self.length(part) > _LONG or self.why_dependent(part)
            for cut in _RELATIVE.finditer(part)
            if self.length(part[: cut.start()]) >= _FULL
        ]
        return list(dict.fromkeys([whole, *parts, *heads, *stripped]))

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
        if re.search(r"что, (?:поскольку|так как|если|когда|хотя) [^,]*$", claim):
            return "it is not a whole sentence"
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
        whole = any(self._is_predicate(word) for clause in main for word in clause)
        return None if whole else "it is not a whole sentence"

    def is_misspelt(self, word: Word) -> bool:
        """A term that the dictionary lacks is seldom one letter away from a common word, as a slip is."""
        text = word.text.lower()
        if re.search("[a-z][а-я]|[а-я][a-z]", text):
            return True
        if (
            word.tag is Tag.NAME
            or len(text) < 6
            or not re.fullmatch("[а-я]+", text)
            or parses(text)[0].is_known
        ):
            return False
        near = (text[:at] + letter + text[at + 1 :] for at in range(len(text)) for letter in ("", *_LETTERS))
        return self.frequency(text) < 1 and any(self.frequency(each) >= _COMMON for each in near)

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
            if word.tag in (Tag.NOUN, Tag.NAME) and not re.match(f"год|век|{MONTH}", word.lemma):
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
