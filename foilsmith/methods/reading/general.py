"""Statements, falsehoods and titles for any language of the table, by its analyser."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from foilsmith.methods.multilingual.analysers import grammar_of
from foilsmith.methods.multilingual.inflection import nominative, parses
from foilsmith.methods.multilingual.numbers import other_numbers
from foilsmith.methods.multilingual.words import Mention, Sort
from foilsmith.methods.reading.claims import Change, Edit, Statement, asserted, pairs, spliced
from foilsmith.methods.text.reading_passage import Passage

_NAMED = (Sort.PERSON, Sort.PLACE, Sort.NAME)
_CHINESE = pairs("""
    是/不是 能/不能 会/不会 可以/不可以 无法>可以 喜欢/讨厌 增加/减少 上升/下降 提高/降低 成功/失败 支持/反对
    同意/拒绝 经常/很少 总是>很少 容易/困难 重要>次要 安全/危险 最大/最小 最高/最低 最多/最少 之前/之后
    高兴/难过 早上/晚上 允许/禁止 开始>停止 便宜/昂贵 安静/吵闹
""")
_PET_NAMES = pairs("""
    Саша>Александр Шура>Александр Коля>Николай Ваня>Иван Женя>Евгений Дима>Дмитрий Вова>Владимир
    Володя>Владимир Леша>Алексей Катя>Екатерина Маша>Мария Аня>Анна Лена>Елена Таня>Татьяна Миша>Михаил
    Паша>Павел Оля>Ольга Костя>Константин Настя>Анастасия Толя>Анатолий Даша>Дарья Соня>Софья Лиза>Елизавета
""")
_EVERYDAY = 5.0  # on the Zipf scale
_OTHERS = 3
_SAME_NAME = 3  # letters that open both "Пётр" and "Петра"
_APART = 3  # characters; nearer, two names are one person's, or a town and its country


def statements(passage: Passage) -> Iterator[Statement]:
    grammar = grammar_of(passage.entry)
    for place, sentence in asserted(passage):
        for claim in grammar.claims(sentence):
            # A student has the passage, and so knows which "villagers" are meant.
            if grammar.why_dependent(claim) is None and grammar.subject(claim):
                yield Statement(claim, place, sentence, 0.1 * len(re.findall("[,，]", claim)))


def _mentions_in(text: str, passage: Passage) -> Iterator[Mention]:
    """In a story, unlike an article, a first name alone is a person."""
    for mention in grammar_of(passage.entry).mentions(text):
        if passage.entry.analyser == "russian" and mention.sort is Sort.NAME and not mention.siblings:
            best = parses(mention.text)[0]
            if best.is_known and "Name" in best.tag and (name := nominative(mention.text)):
                mention = replace(mention, sort=Sort.PERSON, lemma=name)
        yield mention


@lru_cache(maxsize=64)
def _mentions(passage: Passage) -> list[tuple[Mention, int]]:
    sentences = enumerate(passage.sentences)
    found = ((each, place) for place, text in sentences for each in _mentions_in(text, passage))
    # A capital at the start of a sentence makes "Куда" a town.
    return [(each, place) for each, place in found if each.start or not _is_common(each, passage)]


def _is_common(mention: Mention, passage: Passage) -> bool:
    everyday = grammar_of(passage.entry).frequency(mention.text.lower()) >= _EVERYDAY
    return mention.sort is Sort.PLACE and everyday and not mention.siblings


def _starts(name: str) -> set[str]:
    return {_PET_NAMES.get(word, word)[:_SAME_NAME] for word in name.replace("ё", "е").split()}


def _form_of_name(mention: Mention, passage: Passage) -> tuple[object, ...]:
    """Only like goes for like: a first name and a surname may be one person's."""
    russian = passage.entry.analyser == "russian" and mention.sort is Sort.PERSON
    return mention.sort, " " in mention.text, russian and "Name" in parses(mention.lemma.split()[0])[0].tag


def _rivals(mention: Mention, text: str, passage: Passage) -> Iterator[tuple[str, int]]:
    """The passage's other names of its sort, but for any that may be the same one's."""
    own, form = _starts(mention.lemma), _form_of_name(mention, passage)
    same = [(each, place) for each, place in _mentions(passage) if _starts(each.lemma) & own]
    taken = _starts(text).union(own, *(_starts(each.lemma) for each, _ in same))
    for other, place in _mentions(passage):
        if _form_of_name(other, passage) != form or _starts(other.lemma) & taken or other.text in text:
            continue
        taken |= _starts(other.lemma)
        gaps = (max(each.start - other.end, other.start - each.end) for each, at in same if at == place)
        if min(gaps, default=_APART) >= _APART:
            yield other.lemma, place


def _swaps(
    text: str, mention: Mention, others: Iterable[str], passage: Passage, change: Change
) -> Iterator[Edit]:
    grammar = grammar_of(passage.entry)
    forms = (grammar.fit(other, text, mention) for other in others if not grammar.locate(other, text))
    for form in islice(filter(None, forms), _OTHERS):
        yield Edit(spliced(text, mention.start, mention.end, form), change)


def name_edits(text: str, passage: Passage) -> Iterator[Edit]:
    """A name that the passage never uses is easier to rule out than one of its own."""
    for mention in _mentions_in(text, passage):
        if mention.sort in _NAMED:
            rivals = (name for name, _ in _rivals(mention, text, passage))
            yield from _swaps(text, mention, rivals, passage, Change.NAME)
            yield from _swaps(text, mention, mention.siblings, passage, Change.STRANGER)


def _chinese_edits(text: str, passage: Passage) -> Iterator[Edit]:
    grammar = grammar_of(passage.entry)
    said = [word for word in grammar.words(text) if word.lemma in _CHINESE]
    if len(re.findall("[不没无未非]", grammar.plain(text))) == sum(
        word.lemma[0] in "不没无" for word in said
    ):
        for word in said:
            other = _CHINESE[word.lemma]
            change = Change.DENIED if other[0] in "不没" else Change.OPPOSITE
            yield Edit(spliced(text, word.start, word.end, passage.entry.respell(other)), change)


def edits(text: str, passage: Passage) -> Iterator[Edit]:
    grammar = grammar_of(passage.entry)
    yield from name_edits(text, passage)
    for mention in grammar.mentions(text):
        if mention.is_number and not grammar.is_bound(text, mention):
            numbers = other_numbers(mention, text, random.Random(text))
            yield from _swaps(text, mention, numbers, passage, Change.NUMBER)
        elif mention.sort not in _NAMED:
            yield from _swaps(text, mention, mention.siblings, passage, Change.QUALITY)
    if passage.entry.analyser == "chinese":
        yield from _chinese_edits(text, passage)


def topics(passage: Passage) -> Iterator[str]:
    yield from (each.lemma for each, _ in _mentions(passage) if each.sort in (Sort.TERM, *_NAMED))


def fellows(key: str, passage: Passage) -> Iterator[tuple[str, int]]:
    """For a key that is one name or term of the passage."""
    grammar = grammar_of(passage.entry)
    own = next(
        (each for each, _ in _mentions(passage) if grammar.lemmas(each.text) == grammar.lemmas(key)), None
    )
    if own and not own.is_number:
        yield from _rivals(own, key, passage)
