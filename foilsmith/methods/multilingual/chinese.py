"""Chinese in either script. It is segmented and tagged as simplified, and shown as the source has it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby, takewhile

import rjieba

from foilsmith.core.languages import convert_script
from foilsmith.methods.multilingual.grammar import Grammar
from foilsmith.methods.multilingual.lexicon import Key
from foilsmith.methods.multilingual.words import Mention, Sort, Tag, Word

_HAN = r"\u3400-\u9fff"
_WIDE = rf"[{_HAN}，。、；：“”「」『』《》·]"
# The characters that spell foreign names by their sound.
_SOUND = (
    "阿埃艾爱安昂奥巴拜班邦保鲍贝本比彼毕宾波伯勃博布查茨达大戴丹道德登狄迪蒂丁杜顿多厄恩尔法凡菲费芬丰夫"
    "弗佛福伏盖冈戈哥格根古哈海汉豪赫黑亨胡华霍基吉加贾杰捷金居卡凯坎康考柯科克肯库夸奎拉莱赖兰朗劳勒雷蕾"
    "里理利莉丽林琳列廉隆卢鲁路伦罗洛吕马玛迈麦曼芒梅门蒙米密明缪摩莫默姆穆纳娜奈南内尼妮涅宁纽努诺欧帕潘"
    "庞培佩彭皮珀普齐奇恰乔切琴琼丘萨塞赛桑瑟森沙莎尚舍什圣施史士舒丝斯松苏索塔泰坦汤特滕提廷图托陀瓦万旺"
    "威韦维温文翁沃乌伍西希锡谢辛欣休逊雅亚扬耶叶伊以因英尤约泽扎詹芝兹佐治得瑞翰敦果仑"
)
_SOUNDED = re.compile(f"[{_SOUND}]+")
_TITLE = r"(?:[学作]家|总统|国王|皇帝|教授|工程师|将军|主席|首相|总理|校长|诗人|可汗|儿子)$"
_UNIT = (
    r"[%％]|°|万|亿|世纪|个(?!月\d)|[种名位条座颗次倍岁吨米人家所国]|公[里斤尺顷分]|"
    r"[千厘毫纳]米|英[里尺亩]|平方|立方|[美欧]元|英镑|小时|分钟|天"
)
_SUBORDINATE = re.compile(
    r"^(?:虽然|尽管|由于|因为|如果|若|假如|随着|为了|只要|只有|无论|不论|即使|既然|除了|自从|根据|按照|据|作为|"
    r"对于|关于|通过|经过|当(?![今代前地])|一旦|鉴于|基于|与.*(?:相比|不同|一样|类似|相反)$)|"
    r"^[在于从自到].*(?:[中下上里内外间初末年月日代纪期]|开始)$|"
    r"(?:[^小同]时|[^皇太王落]后|[^年]前|以来|来说|而言|方面|起|认为|指出|表明|显示|发现|表示|说|称|是|在于|估计|的话|事实|不久|期间|时期|年代|年[初末底]|时候)$|在[^，是为有]*中$"
)
_DATE = r"[在于从自到]?了?(?:公元前?)?\d[\d年月日世纪代初末底至到期间]*|目前|现在|如今|今天|通常|一般"
_OPENS_A_PAIR = re.compile(
    "虽|尽管|不仅|不但|不只|不是|并非|一方面|首先|之所以|有的|有些|分别|分为|[两三四五]个?[种类]"
)
_GOES_ON = re.compile(
    "但|而|并|因此|因为|所以|从而|导致|使|这|其|该|它|他(?!的)|她(?!的)|例如|包括|同时|随后|后来|尽管|不过|然而|也|还|以(?!及)|是|成为"
)
_CALLED = r"(?:称为|称作|称之为|称做|叫做|叫作|命名为|名为)[“「]?$"
_COUNTS = "两三四五六七八九十"
_COUNT = rf"(?<![第每上数几一二{_COUNTS}百千万至到或这那头前后])[{_COUNTS}](?=个(?!世纪)|[种条座颗位名项倍层]|大[^学]|年[，。的内]|次(?!世界))"
_EVERYDAY = 4.3  # Zipf frequency from which a noun alone names nothing in particular
_TECHNICAL = 3.7


@lru_cache(maxsize=20_000)
def _simplified(text: str) -> str:
    converted = convert_script(text, "tw2s")
    return converted if len(converted) == len(text) else text


@lru_cache(maxsize=20_000)
def _tagged(text: str) -> tuple[tuple[str, str], ...]:
    return tuple(rjieba.tag(_simplified(text)))


def _tag(token: str, label: str) -> Tag:
    if not any(map(str.isalnum, token)):
        return Tag.MARK
    if token[0].isdigit() or label == "m":
        return Tag.NUMBER
    # The tagger takes many a word that it lacks for a person's name.
    if (
        label in ("ns", "nt", "eng")
        or token.isascii()
        or (label in ("nr", "nrt") and _SOUNDED.fullmatch(token))
    ):
        return Tag.NAME
    if label[0] == "n" or label in ("vn", "an", "j", "l", "x", "g"):
        return Tag.NOUN
    if label[0] == "v":
        return Tag.FUNCTION if token in ("是", "有", "为", "会", "能", "可以") else Tag.VERB
    return Tag.ADJECTIVE if label[0] in "abzi" else Tag.FUNCTION


def _is_predicate(word: Word) -> bool:
    return word.tag is Tag.VERB or word.lemma in ("是", "为", "有", "于", "被", "会", "可以", "将")


class Chinese(Grammar):
    joiner = ""
    listing = "{key}、{other}等。"
    renames = r"\s*[(（](?:或|即)?[)）]|\s*，?(?:[又也亦或俗简别]被?(?:称|叫|名)[为作做]?|即|也就是)\s*"
    lists = r"\s*(?:、[^，。、]{1,8})*(?:、|和|与|及|以及|或)\s*"
    vague = "可能|也许|或许|似乎|据说|认为|有些|一些|某些|许多|重要|有趣|各种|最终|最初|起初|声称|表示|指出|如今|最近|应该|相当"
    shared = (
        "用[于来作在]|使用|含有|包含|包括|之一|可以|能够|影响|有助|有关|常见|常用|经常|有时|拥有|具有|有自己"
    )
    reasons = r"因此|因为|由于|所以|随着|导致|从而|更|\d.*[至到].*\d"
    trivial = "分钟|英[亩里尺镑]|平方|天|[万亿]?[美欧]?元|[万亿]英镑|分[，。]"
    unique = "最[^终后初近]|唯一|第二大|首[位个]"
    geography = "位于|流经|流入|注入|坐落|覆盖|横跨|[东南西北]部"
    negation = "没有|并非|不是|并不|未能|从未|并未|无法|不能|不会"
    events = "成立|建立|创[立办建]|发现|发明|签[署订]|爆发|当选|出生|去世|逝世|建成|发表|出版|首次|第一|起义|战争|征服|独立|改名|更名|提出"

    def plain(self, text: str) -> str:
        return _simplified(text)

    def _words(self, text: str) -> tuple[Word, ...]:
        words, start = [], 0
        for token, label in _tagged(text):
            end = start + len(token)
            if token.strip():
                words.append(Word(text[start:end], start, end, token.lower(), _tag(token, label)))
            start = end
        return tuple(words)

    def length(self, text: str) -> float:
        return len(re.findall(rf"[{_HAN}]|[^\W{_HAN}]+", text)) / 2.2  # as many as Russian would need

    def locate(self, phrase: str, text: str) -> list[tuple[int, int]]:
        wanted = self.plain(phrase)
        if len(wanted) == 1:  # 金 is not in 金属
            return super().locate(phrase, text)
        return [found.span() for found in re.finditer(re.escape(wanted), self.plain(text))] if wanted else []

    def _entry_key(self, name: str) -> Key:
        return (self.plain(name).lower(),)

    def _run_key(self, run: tuple[Word, ...]) -> Key:
        return ("".join(word.lemma for word in run),)

    def tidy(self, sentence: str) -> str:
        text = re.sub(rf"(?<={_WIDE})\s+|\s+(?={_WIDE})", "", sentence)
        text = re.sub(rf"(?<!\d)\s*,\s*|,(?=[{_HAN}])", "，", text).replace(";", "；")
        text = super().tidy(re.sub(r"[.．]$", "。", re.sub("[•‧・]", "·", text)))
        return re.sub(rf"(?<={_WIDE}) | (?={_WIDE})", "", text)

    def claims(self, sentence: str) -> list[str]:
        found = []
        for part in re.split("；", self.tidy(sentence).removesuffix("。")):
            clauses = self.tidy(part).split("，")
            found.append("，".join(clauses) + "。")
            for count in range(len(clauses) - 1, 0, -1):
                kept = "，".join(clauses[:count])
                if not _OPENS_A_PAIR.search(self.plain(kept)) and _GOES_ON.match(self.plain(clauses[count])):
                    found.append(kept + "。")
        return list(dict.fromkeys(found))

    def why_dependent(self, claim: str) -> str | None:
        if why := super().why_dependent(claim):
            return why
        if "。" in claim[:-1] or re.search("——|[“「][^”」]{14,}", claim):
            return "it is not one plain statement"
        main = self._main_clauses(claim)
        predicates = (self._has_predicate(each) for each in main if not re.match("包括|例?如|以及|或", each))
        if not (main and self.plain(claim[:-1]).endswith(main[-1]) and any(predicates)):
            return "it is not a whole sentence"
        if re.fullmatch(f"[^，是为了于由在]+·[{_SOUND}·]+", self.plain(claim[:-1])):
            return "it is a title and a name"
        opening = re.sub(f"^(?:{_DATE})的?", "", main[0])
        adverbs = "".join(word.lemma for word in self.words(opening) if word.tag is Tag.FUNCTION)
        if re.search("[也还又则亦却仍]", adverbs) or re.search("^[又也亦]|或称", opening):
            return "it adds to something said before"
        first, label = next(iter(_tagged(opening)), ("", "v"))
        verbal = label[0] in "vdcu" and label != "vn" and not re.match("[^，]{2,7}的|[^，]+被?称为", opening)
        if verbal or first in ("被", "将", "把", "以", "对", "与"):
            return "it has no subject"
        subject = self.subject(claim)
        dated = re.search(self.language.year, self.plain(claim))
        if not (
            dated or any(map(self._is_particular, subject)) or sum(word.has_content for word in subject) > 2
        ):
            return f"it does not say which “{first}”"
        return None

    def _main_clauses(self, claim: str) -> list[str]:
        clauses = self.plain(claim[:-1]).split("，")
        return [
            each
            for each in clauses
            if each and not _SUBORDINATE.search(each) and not re.fullmatch(_DATE, each)
        ]

    def subject(self, claim: str) -> tuple[Word, ...]:
        opening = re.sub(f"^(?:{_DATE})的?", "", next(iter(self._main_clauses(claim)), ""))
        return tuple(takewhile(lambda word: not _is_predicate(word), self.words(opening)))

    def follows_on(self, claim: str, lead: str) -> bool:
        pointer = "[他她它]们?|[这该](?:[一个些种项]|一?[座所条])?(?![时后外前样是也就])"
        found = re.match(f"(?:截至|(?:{_DATE})，?)*({pointer})", self.plain(claim))
        if not found:
            return False
        rest = claim[found.end() :]
        if found[1][0] in "这该" and self.plain(rest)[:2] not in self.plain(lead):
            return False
        named = found[1] not in "他她" or any(
            word.tag is Tag.NAME or (word.lemma,) in self.lexicon for word in self.subject(lead)
        )
        return named and not self.why_dependent(claim[: found.start(1)] + "伦敦" + rest)  # any name will do

    def _is_particular(self, word: Word) -> bool:
        return (
            word.tag is Tag.NAME
            or (word.lemma,) in self.lexicon
            or (word.tag is Tag.NOUN and self.frequency(word.lemma) < _EVERYDAY)
        )

    def _has_predicate(self, clause: str) -> bool:
        tagged = _tagged(clause)
        # The tagger takes some names that it lacks for verbs, and a phrase for one word.
        verbs = (label[0] == "v" and self.frequency(token) > 2.5 for token, label in tagged)
        return any(verbs) or bool(re.search("[为了是占]|去世|重新", clause)) or tagged[-1][1] == "a"

    def _leans(self, word: Word, claim: str) -> bool:
        if word.tag is Tag.NAME:
            return False
        first_clause = "，" not in claim[: word.start]
        earlier = [each for each in self.words(claim) if each.end <= word.start]
        if re.match("[他她它]|其(?!实)", word.lemma):
            subject_given = any(self._is_particular(each) for each in earlier)
            if word.lemma in ("他", "她"):
                is_object = claim[word.start - 1] != "，" and claim[word.end] != "的"
                return is_object or not any(
                    each.tag is Tag.NAME or (each.lemma,) in self.lexicon for each in earlier
                )
            return not subject_given or (word.lemma in ("他们", "她们") and first_clause)
        if word.lemma in ("后", "之后", "此后", "以后", "之前", "最后", "最终", "另", "第二", "第三"):
            return len(earlier) < 2
        if word.lemma in ("因此", "应该", "彼此", "自我"):
            return word.lemma == "因此" and first_clause
        if word.lemma == "当时":
            return not re.search(self.language.year, self.plain(claim[: word.start]))
        if re.match("[该这]", word.lemma) and any(each.tag is Tag.NAME for each in earlier):
            noun = re.sub("^[该这][一个座所条种些项]?", "", self.plain(claim[word.start :]))
            if re.match("[国市州省镇校]|地区", noun) or noun[:2] in self.plain(claim[: word.start]):
                return False
        return any(word.lemma.startswith(each) for each in self._leaning)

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

    def _people(self, sentence: str) -> Iterator[Mention]:
        words = self.words(sentence)

        def spells(at: int) -> bool:
            return words[at].lemma == "·" or bool(_SOUNDED.fullmatch(words[at].lemma))

        for is_name, group in groupby(range(len(words)), spells):
            run = [words[at] for at in group]
            start, end = run[0].start, run[-1].end
            text = sentence[start:end]
            titled = re.search(_TITLE, self.plain(sentence)[:start]) and len(text) > 1
            following = next((word for word in words if word.start >= end), None)
            cut_short = following and (
                following.tag in (Tag.NAME, Tag.NOUN)
                or re.match("[一二三四五六七八九十]+世", following.lemma)
            )
            if is_name and not cut_short and (titled or re.fullmatch(r"\w{2,}(?:·\w+)*·\w{2,}", text)):
                yield Mention(text, start, end, Sort.PERSON, text)

    def _terms(self, sentence: str) -> Iterator[Mention]:
        for is_noun, group in groupby(self.words(sentence), lambda word: word.tag in (Tag.NOUN, Tag.NAME)):
            run = list(group)
            start, end = run[0].start, run[-1].end
            text = sentence[start:end]
            if not is_noun or not 2 <= len(text) <= 8 or len(run) > 3:
                continue
            named = any(word.tag is Tag.NAME for word in run)
            is_place = len(run) == 1 and (run[0].lemma, "ns") in _tagged(sentence)
            mention = Mention(
                text, start, end, Sort.PLACE if is_place else Sort.NAME if named else Sort.TERM, text
            )
            if named or self.frequency(self.plain(text)) < _TECHNICAL or self._defines(sentence, mention):
                yield mention

    def _defines(self, sentence: str, mention: Mention) -> bool:
        plain = self.plain(sentence)
        before, after = plain[: mention.start], plain[mention.end :]
        if not before:
            return bool(re.match("，?(?:是指|指的是|是一[种个类门]|指|是[^，]*的[^，]+[，。]|涵盖了)", after))
        return bool(re.search(_CALLED, before) and re.match("[”」]?[，。]", after))

    def echoes(self, mention: Mention, text: str) -> bool:
        wanted, plain, sibling = self.plain(mention.text), self.plain(text), "".join(mention.siblings[:1])
        pairs = (wanted[at : at + 2] for at in range(len(wanted) - 1))
        telling = len(wanted) <= 2 and (
            self.frequency(wanted[0]) < 4.6 or bool(re.search(f"{re.escape(wanted[0])}[军语文人裔]", plain))
        )
        return any(pair in plain and pair not in sibling for pair in pairs) or (
            telling and wanted[0] in plain
        )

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
        (token, label), *more = _tagged(word)
        return token if not more and label in ("n", "nz") and re.fullmatch(f"[{_HAN}]{{2,}}", word) else None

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
