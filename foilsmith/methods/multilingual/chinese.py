"""The typed terms of a Chinese sentence, shown in the source's own script."""

import re
from collections.abc import Iterator
from itertools import combinations, groupby

from foilsmith.methods.multilingual.chinese_sentences import HAN, SOUNDED, ChineseSentences, tagged_words
from foilsmith.methods.multilingual.words import Mention, Sort, Tag

_TITLE = r"(?:[学作]家|总统|国王|皇帝|教授|工程师|将军|主席|首相|总理|校长|诗人|可汗|儿子)$"
_UNIT = (
    r"[%％]|°|万|亿|世纪|个(?!月\d)|[种名位条座颗次倍岁吨米人家所国]|公[里斤尺顷分]|"
    r"[千厘毫纳]米|英[里尺亩]|平方|立方|[美欧]元|英镑|小时|分钟|天"
)
_CALLED = r"(?:称为|称作|称之为|称做|叫做|叫作|命名为|名为)[“「]?$"
_COUNTS = "两三四五六七八九十"
_COUNT = (
    rf"(?<![第每上数几一二{_COUNTS}百千万至到或这那头前后])[{_COUNTS}]"
    r"(?=个(?!世纪)|[种条座颗位名项倍层]|大[^学]|年[，。的内]|次(?!世界))"
)
_TECHNICAL = 3.7
_TITLE_WORDS = 4


class Chinese(ChineseSentences):
    listing = "{key}、{other}等。"
    renames = r"\s*[(（](?:或|即)?[)）]|\s*，?(?:[又也亦或俗简别]被?(?:称|叫|名)[为作做]?|即|也就是)\s*"
    lists = r"\s*(?:、[^，。、]{1,8})*(?:、|和|与|及|以及|或)\s*"
    no_topic = (
        r"(?:第[\d一二三四五六七八九十百]+(?:[章节课讲]|单元|部分)|[(（]?[\d一二三四五六七八九十]+[、)）])?\s*"
        r"(?:(?:简介|概述|引言|前言|导言|绪论|小结|总结|结语|结论)\W*$)?"
    )
    vague = (
        "可能|也许|或许|似乎|据说|认为|有些|一些|某些|许多|重要|"
        "问题|有趣|各种|最终|最初|起初|声称|表示|指出|如今|最近|应该|相当"
    )
    loose = (
        "[该这它另又也还]|他们|其[他它中]|类似|同样|一个例子|现[址在]|相[对较]之下|至此|藉此|本[身被]|"
        r"^(?:时至)?\w{1,2}月"
    )
    shared = (
        "用[于来作在]|使用|含有|包含|包括|之一|可以|能够|影响|有助|有关|常见|常用|经常|有时|拥有|具有|有自己"
    )
    reasons = r"因此|因为|由于|所以|随着|导致|从而|更|\d.*[至到].*\d"
    trivial = "分钟|英[亩里尺镑]|平方|天|[万亿]?[美欧]?元|[万亿]英镑|分[，。]"
    unique = "最[^终后初近]|唯一|第二大|首[位个]"
    as_of = "截[至止]"
    negation = "没有|并非|不是|并不|未能|从未|并未|无法|不能|不会"
    events = (
        "成立|建立|创[立办建]|发现|发明|签[署订]|爆发|当选|出生|去世|"
        "逝世|建成|发表|出版|首次|第一|起义|战争|征服|独立|改名|更名|提出"
    )

    def _mentions(self, sentence: str) -> Iterator[Mention]:
        for found in re.finditer("(?<=《)[^》]+", sentence):
            yield Mention(found[0], *found.span(), Sort.NAME, found[0])
        yield from self._numbers(sentence)
        for found in re.finditer(_COUNT, self.plain(sentence)):
            count = str(_COUNTS.index(found[0]) + 2)
            yield Mention(sentence[found.start()], *found.span(), Sort.QUANTITY, count)
        people, terms = list(self._people(sentence)), list(self._terms(sentence))
        listed = list(self._listed(sentence))
        spans = {(mention.start, mention.end) for mention in listed}
        yield from (person for person in people if (person.start, person.end) not in spans)
        yield from (
            term for term in terms if self._defines(sentence, term) and (term.start, term.end) not in spans
        )
        yield from listed
        yield from terms

    def _counts(self, before: str, after: str) -> bool:
        return bool(re.match(_UNIT, after)) and not before.endswith("第") and not re.match(r"世纪\d", after)

    def is_bound(self, sentence: str, mention: Mention) -> bool:
        plain = self.plain(sentence)
        by_then = re.search("(?:^|，)直?到$", plain[: mention.start]) or re.match(
            "年或", plain[mention.end :]
        )
        return bool(by_then) or super().is_bound(sentence, mention)

    def _people(self, sentence: str) -> Iterator[Mention]:
        words = self.words(sentence)

        def spells(at: int) -> bool:
            return words[at].lemma == "·" or bool(SOUNDED.fullmatch(words[at].lemma))

        for is_name, group in groupby(range(len(words)), spells):
            run = [words[at] for at in group]
            start, end = run[0].start, run[-1].end
            text = sentence[start:end]
            titled = re.search(_TITLE, self.plain(sentence)[:start]) and len(text) > 1
            following = next((word for word in words if word.start >= end), None)
            cut_short = following and (
                following.tag in (Tag.NAME, Tag.NOUN)
                or re.match("[一二三四五六七八九十]+世|[利尔斯克特]", following.lemma)
            )
            part_of_one = re.match(r"[\w-]{0,3}·", sentence[end:]) or re.search(
                r"·\w{0,3}$", sentence[:start]
            )
            if (
                is_name
                and not (cut_short or part_of_one)
                and (titled or re.fullmatch(r"\w{2,}(?:·\w+)*·\w{2,}", text))
            ):
                yield Mention(text, start, end, Sort.PERSON, text)

    def _terms(self, sentence: str) -> Iterator[Mention]:
        for is_noun, group in groupby(self.words(sentence), lambda word: word.tag in (Tag.NOUN, Tag.NAME)):
            run = list(group)
            start, end = run[0].start, run[-1].end
            text = sentence[start:end]
            if not is_noun or not 2 <= len(text) <= 8 or len(run) > 3:
                continue
            named = any(word.tag is Tag.NAME for word in run)
            is_place = len(run) == 1 and (run[0].lemma, "ns") in tagged_words(sentence)
            mention = Mention(
                text, start, end, Sort.PLACE if is_place else Sort.NAME if named else Sort.TERM, text
            )
            if named or self.frequency(self.plain(text)) < _TECHNICAL or self._defines(sentence, mention):
                yield mention

    def noun_phrases(self, sentence: str) -> Iterator[str]:
        words = self.words(sentence)
        for first, last in combinations(range(len(words) + 1), 2):
            run = words[first:last]
            if len(run) <= _TITLE_WORDS and run[0].has_content and run[-1].has_content:
                text = sentence[run[0].start : run[-1].end]
                if len(text) > 1 and re.fullmatch(r"[^\W的了是在]+(?:·\w+)*", text):
                    yield text

    def _defines(self, sentence: str, mention: Mention) -> bool:
        plain = self.plain(sentence)
        before, after = plain[: mention.start], plain[mention.end :]
        if not before:
            return bool(re.match("，?(?:是指|指的是|是一[种个类门]|指|是[^，]*的[^，]+[，。]|涵盖了)", after))
        return bool(re.search(_CALLED, before) and re.match("[”」]?[，。]", after))

    def echoes(self, mention: Mention, text: str) -> bool:
        wanted, plain, sibling = self.plain(mention.text), self.plain(text), "".join(mention.siblings[:1])
        pairs = (wanted[at : at + 2] for at in range(len(wanted) - 1))
        # 英 stands for 英国 in 英军 and 中英.
        telling = mention.sort is Sort.PLACE or (len(wanted) <= 2 and self.frequency(wanted[0]) < 4.6)
        return any(pair in plain and pair not in sibling for pair in pairs) or (
            telling and wanted[0] in plain
        )

    def stem(self, phrase: str) -> str:
        return re.sub("(?<=..)(?:[人语省市]|大学)$", "", self.plain(phrase).lower().rpartition("·")[2])

    def resemblance(self, one: str, other: str) -> float:
        return float(self.plain(one)[-1] == self.plain(other)[-1])

    def is_one_of_several(self, sentence: str, mention: Mention) -> bool:
        plain = self.plain(sentence)
        before, after = plain[: mention.start], plain[mention.end :]
        joined = re.search("[、和及或]$", before) or re.match(r"[^，。的是在于为]{0,2}[、和及或与等]", after)
        return bool(joined) or bool(re.search(self.language.examples, before.rpartition("，")[2]))

    def prominence(self, sentence: str, mention: Mention) -> float:
        words = self.words(sentence)
        previous = next((word for word in words if word.end == mention.start), None)
        following = next(word for word in words if word.start >= mention.end)
        before = sentence[: mention.start]
        if (
            len(re.findall("[“「]", before)) > len(re.findall("[”」]", before))
            or "·" in before[-1:] + following.text
        ):
            return 0.1
        if mention.sort is Sort.QUALITY and self.plain(mention.text)[-1] not in "部色":
            return 0.9 if following.tag is not Tag.NOUN and following.lemma != "的" else 0.6
        if self.plain(mention.text).endswith("部"):
            return 0.6
        compounded = following.tag in (Tag.NOUN, Tag.NAME, Tag.NUMBER) and not following.text.isdigit()
        if compounded or following.lemma in set("人语文式化市省州国族"):
            return 0.35
        if previous and previous.tag in (Tag.NOUN, Tag.NAME) and mention.sort is not Sort.PERSON:
            return 0.45
        return 0.8 if following.lemma == "的" else 1.0

    def same_head(self, one: str, other: str) -> bool:
        return (
            super().same_head(one, other) if one.isascii() else self.plain(one)[-1] == self.plain(other)[-1]
        )

    def as_term(self, word: str) -> str | None:
        (token, label), *more = tagged_words(word)
        return token if not more and label in ("n", "nz") and re.fullmatch(f"[{HAN}]{{2,}}", word) else None

    def respell(self, text: str) -> str:
        """What is already in traditional characters keeps the source's choice among them."""
        return (
            self.language.respell(text)
            if text == self.plain(text) or self.language.conversion == "t2s"
            else text
        )

    def fit(self, phrase: str, sentence: str, mention: Mention) -> str | None:
        if mention.is_number and mention.text != mention.lemma:
            return self.respell(_COUNTS[int(phrase) - 2]) if int(phrase) <= 10 else None
        return self.respell(phrase)
