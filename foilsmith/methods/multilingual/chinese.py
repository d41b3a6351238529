"""Chinese in either script. It is segmented and tagged as simplified, and shown as the source has it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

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
_ADVERBIAL = re.compile(
    r"^(?:虽然|尽管|由于|因为|如果|若|假如|随着|为了|只要|只有|无论|不论|即使|既然|除了|自从|根据|按照|据|作为|对于|关于|通过|经过|"
    r"当(?![今代前地])|一旦|鉴于|基于|与.*(?:相比|不同|一样|类似)$)|"
    r"(?:[时后前中下上里内外间初末年月日代纪期]|以来|来说|而言|方面|开始|起|认为|指出|表明|显示|发现|表示|说|称|是|在于|估计)$"
)
_OPENS_A_PAIR = re.compile(
    "虽|尽管|不仅|不但|不只|不是|并非|一方面|首先|之所以|有的|有些|分别|分为|[两三四五]个?[种类]"
)
_CALLED = r"(?:称为|称作|称之为|称做|叫做|叫作|命名为|名为)[“「]?$"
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


class Chinese(Grammar):
    joiner = ""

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
                if not _OPENS_A_PAIR.search(self.plain(kept)) and not self.plain(clauses[count]).startswith(
                    ("才", "则", "就", "都", "即", "或", "以及", "和")
                ):
                    found.append(kept + "。")
        return list(dict.fromkeys(found))

    def why_dependent(self, claim: str) -> str | None:
        if why := super().why_dependent(claim):
            return why
        clauses = claim[:-1].split("，")
        main = [clause for clause in clauses if not _ADVERBIAL.search(self.plain(clause))]
        if not main or main[-1] != clauses[-1] or not self._has_predicate(main[-1]):
            return "it is not a whole sentence"
        opening = re.sub(r"^[在于从自到]?(?:公元前?)?[\d年月日世纪代初末]+", "", self.plain(main[0]))
        tagged = _tagged(opening)
        if not tagged or (tagged[0][1][0] in "vdcu" and tagged[0][1] != "vn"):
            return "it has no subject"
        subject = list(
            next(
                groupby(
                    self.words(opening),
                    lambda word: word.tag in (Tag.VERB, Tag.FUNCTION) and word.lemma not in "的和与",
                )
            )[1]
        )
        if (
            tagged[0][1] != "p"
            and not any(self._is_particular(word) for word in subject)
            and len(subject) < 2
        ):
            return f"it does not say which “{subject[0].text}”"
        if re.search(
            "[也还又则亦却仍]",
            "".join(word.lemma for word in self.words(main[0]) if word.tag is Tag.FUNCTION),
        ):
            return "it adds to something said before"
        return None

    def _is_particular(self, word: Word) -> bool:
        return (
            word.tag is Tag.NAME
            or (word.lemma,) in self.lexicon
            or (word.tag is Tag.NOUN and self.frequency(word.lemma) < _EVERYDAY)
        )

    @staticmethod
    def _has_predicate(clause: str) -> bool:
        tagged = _tagged(clause)
        return any(label == "v" or token in ("为", "了") for token, label in tagged) or (
            bool(tagged) and tagged[-1][1] == "a"
        )

    def _leans(self, word: Word, claim: str) -> bool:
        if word.tag is Tag.NAME:
            return False
        first_clause = "，" not in claim[: word.start]
        earlier = [each for each in self.words(claim) if each.end <= word.start]
        if re.match("[他她它]|其(?!实)", word.lemma):
            subject_given = any(self._is_particular(each) for each in earlier)
            if word.lemma in ("他", "她"):
                return not any(each.tag is Tag.NAME for each in earlier)
            return not subject_given or (word.lemma in ("他们", "她们") and first_clause)
        if word.lemma in ("之后", "此后", "以后", "之前", "最后", "最终", "另", "第二", "第三"):
            return len(earlier) < 2
        if word.lemma in ("因此", "应该", "彼此", "自我"):
            return word.lemma == "因此" and first_clause
        return any(word.lemma.startswith(each) for each in self._leaning)

    def _mentions(self, sentence: str) -> Iterator[Mention]:
        for found in re.finditer("(?<=《)[^》]+", sentence):
            yield Mention(found[0], *found.span(), Sort.NAME, found[0])
        yield from self._numbers(sentence)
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
            return bool(re.match("，?(?:是指|指的是|是一[种个类门]|指|是[^，]*的[^，]+[，。])", after))
        return bool(re.search(_CALLED, before) and re.match("[”」]?[，。]", after))

    def fit(self, phrase: str, sentence: str, mention: Mention) -> str | None:
        """A phrase that the source has already keeps its spelling; the lexicon's is simplified."""
        return self.language.respell(phrase) if phrase == self.plain(phrase) else phrase
