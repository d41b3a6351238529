"""Chinese words and the rules for a sentence that stands alone. Either script is read as simplified."""

import re
from functools import lru_cache
from itertools import takewhile

import rjieba

from foilsmith.core.languages import convert_script
from foilsmith.methods.multilingual.grammar import Grammar
from foilsmith.methods.multilingual.lexicon import Key
from foilsmith.methods.multilingual.words import Tag, Word

HAN = r"\u3400-\u9fff"
_WIDE = rf"[{HAN}，。、；：“”「」『』《》·]"
# The characters that spell foreign names by their sound.
_SOUND = (
    "阿埃艾爱安昂奥巴拜班邦保鲍贝本比彼毕宾波伯勃博布查茨达大戴丹道德登狄迪蒂丁杜顿多厄恩尔法凡菲费芬丰夫"
    "弗佛福伏盖冈戈哥格根古哈海汉豪赫黑亨胡华霍基吉加贾杰捷金居卡凯坎康考柯科克肯库夸奎拉莱赖兰朗劳勒雷蕾"
    "里理利莉丽林琳列廉隆卢鲁路伦罗洛吕马玛迈麦曼芒梅门蒙米密明缪摩莫默姆穆纳娜奈南内尼妮涅宁纽努诺欧帕潘"
    "庞培佩彭皮珀普齐奇恰乔切琴琼丘萨塞赛桑瑟森沙莎尚舍什圣施史士舒丝斯松苏索塔泰坦汤特滕提廷图托陀瓦万旺"
    "威韦维温文翁沃乌伍西希锡谢辛欣休逊雅亚扬耶叶伊以因英尤约泽扎詹芝兹佐治得瑞翰敦果仑"
)
SOUNDED = re.compile(f"[{_SOUND}]+")
_SUBORDINATOR = re.compile(
    r"虽然|尽管|由于|因为|如果|若|假如|随着|为了|只要|只有|无论|不论|即使|即便|既然|除了|自从|根据|按照|据|作为|"
    r"对于|关于|通过|经过|当(?![今代前地])|一旦|鉴于|基于|与.*(?:相比|不同|一样|类似|相反)$|"
    r"[在于从自到].*(?:[中下上里内外间初末年月日代纪期]|开始)$"
)
_UNFINISHED = re.compile(
    r"(?:[^小同]时|[^皇太王落]后|[^年]前|以来|来说|而言|方面|起|认为|指出|表明|显示|发现|表示|估计|规定|提议|宣布|"
    r"说|称|是|在于|的话|事实|不久|期间|时期|年代|年[初末底]|时候|写道|如下|包括|下)$|在[^，是为有]*中$|"
    r"(?<![成称作认变分])为了[^而]*$"
)
_NEW_CLAIM = re.compile("；|：|——|，(?=但|而(?![不非是且后後])|然而|不[过過])")
_DATE = r"[在于从自到]?了?(?:公元前?)?\d[\d年月日世纪代初末底至到期间]*|目前|现在|如今|今天|通常|一般"
_OPENS_A_PAIR = re.compile(
    "虽|尽管|不仅|不但|不只|不是|并非|一方面|首先|之所以|有的|有些|分别|分为|[两三四五]个?[种类]"
)
_GOES_ON = re.compile(
    "但|而|并|因此|因为|所以|从而|导致|使|这|其|该|它|他(?!的)|她(?!的)|"
    "例如|包括|同时|随后|后来|尽管|不过|然而|也|还|以(?!及)|是|成为"
)


@lru_cache(maxsize=20_000)
def _simplified(text: str) -> str:
    converted = convert_script(text, "tw2s")
    return converted if len(converted) == len(text) else text


@lru_cache(maxsize=20_000)
def tagged_words(text: str) -> tuple[tuple[str, str], ...]:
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
        or (label in ("nr", "nrt") and SOUNDED.fullmatch(token))
    ):
        return Tag.NAME
    if label[0] == "n" or label in ("vn", "an", "j", "l", "x", "g"):
        return Tag.NOUN
    if label[0] == "v":
        return Tag.FUNCTION if token in ("是", "有", "为", "会", "能", "可以") else Tag.VERB
    return Tag.ADJECTIVE if label[0] in "abzi" else Tag.FUNCTION


def _is_predicate(word: Word) -> bool:
    return word.tag is Tag.VERB or word.lemma in ("是", "为", "有", "于", "被", "会", "可以", "将")


class ChineseSentences(Grammar):
    joiner = ""
    everyday = 4.3

    def plain(self, text: str) -> str:
        return _simplified(text)

    def _words(self, text: str) -> tuple[Word, ...]:
        words, start = [], 0
        for token, label in tagged_words(text):
            end = start + len(token)
            if token.strip():
                words.append(Word(text[start:end], start, end, token.lower(), _tag(token, label)))
            start = end
        return tuple(words)

    def length(self, text: str) -> float:
        return len(re.findall(rf"[{HAN}]|[^\W{HAN}]+", text)) / 2.2  # as many as Russian would need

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
        text = re.sub(rf"(?<!\d)\s*,\s*|,(?=[{HAN}])", "，", text).replace(";", "；")
        text = super().tidy(re.sub(r"[.．]$", "。", re.sub("[•‧・]", "·", text)))
        return re.sub(rf"(?<={_WIDE}) | (?={_WIDE})", "", text)

    def claims(self, sentence: str) -> list[str]:
        whole = self.tidy(sentence).removesuffix("。")
        found = [whole]
        for clauses in (self.tidy(part).split("，") for part in _NEW_CLAIM.split(whole)):
            for count in range(len(clauses), 0, -1):
                kept, rest = "，".join(clauses[:count]), self.plain("，".join(clauses[count:]))
                if whole.endswith(kept) or self._is_finished(self.plain(kept), rest):
                    found.append(kept)
        return [self._without_also(each) + "。" for each in dict.fromkeys(found)]

    def _is_finished(self, kept: str, rest: str) -> bool:
        last = kept.rpartition("，")[2]
        return (
            bool(last)
            and not (_SUBORDINATOR.match(last) or _UNFINISHED.search(last) or _OPENS_A_PAIR.search(kept))
            and self._has_predicate(last)
            and (not rest or bool(_GOES_ON.match(rest)) or bool(re.search("[了是]|于\\d", last)))
        )

    def _without_also(self, claim: str) -> str:
        """An "also" before the first verb adds to the sentence before."""
        for word in takewhile(lambda word: not _is_predicate(word), self.words(claim)[1:]):
            if word.lemma in ("也", "还", "亦", "则", "却"):
                return claim[: word.start] + claim[word.end :]
        return claim

    def why_dependent(self, claim: str) -> str | None:
        if why := super().why_dependent(claim):
            return why
        if "。" in claim[:-1] or re.search("——|[“「][^”」]{14,}", claim):
            return "it is not one plain statement"
        main = self._main_clauses(claim)
        if not any(self._has_predicate(each) for each in main if not re.match("包括|例?如|以及|或", each)):
            return "it is not a whole sentence"
        if re.fullmatch(f"[^，是为了于由在]+·[{_SOUND}·]+", self.plain(claim[:-1])):
            return "it is a title and a name"
        if re.match(f"(?:{_DATE})?(?:[又也亦还则却被将并且]|或称)", main[0]):
            return "it has no subject"
        return None

    def _main_clauses(self, claim: str) -> list[str]:
        *earlier, last = self.plain(claim[:-1]).split("，")
        clauses = [*(each for each in earlier if not _UNFINISHED.search(each)), last]
        return [
            each
            for each in clauses
            if each and not _SUBORDINATOR.match(each) and not re.fullmatch(_DATE, each)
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

    def _has_predicate(self, clause: str) -> bool:
        tagged = tagged_words(clause)
        # The tagger takes some names that it lacks for verbs, and a phrase for one word.
        verbs = (label[0] == "v" and self.frequency(token) > 2.5 for token, label in tagged)
        return (
            any(verbs)
            or bool(re.search("为(?!名)|[^由对关至]于|[了是占]|去世|重新", clause))
            or tagged[-1][1] == "a"
        )

    def _leans(self, word: Word, claim: str) -> bool:
        if word.tag is Tag.NAME:
            return False
        first_clause = "，" not in claim[: word.start]
        earlier = [each for each in self.words(claim) if each.end <= word.start]
        if re.match("[他她它]|其(?!实)", word.lemma):
            named = any(label in ("nr", "nrt", "nrfg") for _, label in tagged_words(claim[: word.start]))
            if word.lemma in ("他", "她", "他们"):
                is_object = claim[word.start - 1] != "，" and not re.match("的|[^，。]{3}", claim[word.end :])
                return is_object or not named
            return not (named or any(map(self.is_particular, earlier)))
        if word.lemma in ("后", "之后", "此后", "以后", "之前", "最后", "最终", "另", "第二", "第三"):
            return len(earlier) < 2
        if word.lemma in ("因此", "应该", "彼此", "自我"):
            return word.lemma == "因此" and first_clause
        if word.lemma in ("后来", "随后", "然后"):
            return first_clause and not any(map(self.is_particular, earlier))
        if word.lemma == "当时":
            return not re.search(self.language.year, self.plain(claim[: word.start]))
        if re.match("这(?:是|被称|称)", self.plain(claim[word.start :])):
            return first_clause
        if re.match("[该这]", word.lemma) and any(map(self.is_particular, earlier)):
            noun = re.sub("^[该这][一个座所条种些项]?", "", self.plain(claim[word.start :]))
            if re.match("[国市州省镇校]|地区", noun) or noun[:1] in self.plain(claim[: word.start]):
                return False
        return any(word.lemma.startswith(each) for each in self._leaning)
