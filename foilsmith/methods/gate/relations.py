"""What a sentence says outright of two phrases: that they are one thing, a kind and its member, or a list."""

import re
from collections.abc import Iterator

from foilsmith.methods.text.english.words import FUNCTION_WORDS, words
from foilsmith.methods.text.index import locate

_ARTICLE = r"(?:(?:an?|the) )?[“\"]?"
_OFTEN = r"(?:(?:also|sometimes|often|commonly|simply|more|better|now|formerly|usually|collectively) )"
_CALLED = r"(?:called|known as|termed|named|referred to as|abbreviated(?: as)?|short for)"
_ASIDE = r"[”\"]?(?: \([^()]*\))?"
_ALIAS = re.compile(
    rf"{_ASIDE}(?:(?:,| \(|,? (?:which )?(?:is|"
    rf"are))\s?{_OFTEN}*{_CALLED}|,? \(?(?:i\.e\.|that is|a\.k\.a\.),?|"
    r" is (?:another (?:name|word|term) for|the same as)| \(or"
    rf") {_ARTICLE}"
)
_ITEMS = r"(?:[\w’'-]+(?: [\w’'-]+){0,3}(?: \([^()]*\))?, )*(?:(?:[\w’'-]+ ){0,4}(?:and|or) )?"
_ADJECTIVES = r"(?P<modifiers>(?:[\w-]+,? ){0,3})"
_IS_A = re.compile(
    rf"{_ASIDE}(?:,? (?:which )?(?:is|are|was|were)(?: \w+ly)?(?: an?| the|"
    r" one(?: of the)?)?|, an?|,? (?:and|or) (?:any )?other)"
    r"(?: (?:\w+ )?(?:types?|kinds?|forms?|examples?|class|variety|"
    rf"subtype|category) of(?: an?)?)? {_ADJECTIVES}"
)
_SUCH_AS = re.compile(
    rf"{_ASIDE}(?:,? \(?(?:such as|including|especially|e\.g\.,?|for example,|called|known as)|"
    r", like| includes?| (?:is|are|can be) (?:\w+ )?(?:divided|classified) into|:) "
    rf"{_ITEMS}{_ARTICLE}"
)
_SORT_OF = re.compile(r"\b(?:type|kind|form|variation|variety|case|class|subtype)s? of (?:an? )?$")
_IS_NAMED = re.compile(rf",? (?:(?:is|are) (?:{_OFTEN}?{_CALLED} )?|{_CALLED} ){_ARTICLE}")
_LIST = re.compile(rf"{_ASIDE}(?:, {_ITEMS}| (?:and|or) ){_ARTICLE}")
# In other languages, only the plainest wordings are known.
_FOREIGN_ALIAS = re.compile(
    r", (?:или|то есть|auch|también llamad[oa]s?|aussi appelée?s?) "
    r"|[，（(]?(?:[又也亦简簡俗][称稱叫]|即)[为為作]?"
)
_FOREIGN_LIST = re.compile(r"[、和与與及或]|以及|(?:,| (?:и|или|und|oder|y|o|et|ou)) (?:\w{2,3} |l['’])?")
_AFTER_PREPOSITION = re.compile(r"\b(?:to|in|within|from|on|around|by|with) (?:(?:an?|the) )?$")
_ENDS_PHRASE = re.compile(r"[”\"]?(?:$|[,.;:)—]| \(| (\w+))")


def _gaps(first: str, second: str, text: str, language: str = "en") -> Iterator[tuple[str, str, str]]:
    """The text before, between and after, wherever `first` precedes `second`."""
    for start, end in locate(first, text, language):
        for next_start, next_end in locate(second, text, language):
            if end <= next_start:
                yield text[:start], text[end:next_start], text[next_end:]


def _is_whole_subject(before: str) -> bool:
    """In "the wall of the cell is a layer", the cell is not the layer."""
    last = [word.lower() for word in words(before) if word.lower() not in ("a", "an", "the")][-1:]
    return not last or before.rstrip().endswith((",", ";", ":")) or last[0] in ("and", "that", "while", "but")


def are_aliases(first: str, second: str, text: str, language: str = "en") -> bool:
    for one, other in ((first, second), (second, first)):
        for before, between, after in _gaps(one, other, text, language):
            bracketed = between.strip() in ("(", "（") and after.startswith((")", "）"))
            # "A, or B," renames A; "A, B, or C," lists.
            renamed = (
                re.fullmatch(rf", or {_ARTICLE}", between)
                and after[:1] in ",."
                and not re.search(r"\w, (?:(?:an?|the) )?$", before)
            )
            # "An area within the nucleus, called the nucleolus" renames the area.
            surely_renames = re.search(r"also|\(", between) and not re.search(r" (?:is|are) ", between)
            stated = _ALIAS.fullmatch(between) and (_is_whole_subject(before) or surely_renames)
            if bracketed or renamed or stated or _FOREIGN_ALIAS.fullmatch(between):
                return True
    return False


def is_kind_of(member: str, kind: str, text: str) -> bool:
    for before, between, after in _gaps(member, kind, text):
        found = _IS_A.fullmatch(between)
        if found and (_is_whole_subject(before) or " other " in between):
            modifiers = words(found["modifiers"].lower())
            following = _ENDS_PHRASE.match(after)
            whole = following and (
                not following[1] or following[1] in FUNCTION_WORDS or following[1].endswith(("ed", "ing"))
            )
            if whole and not FUNCTION_WORDS.intersection(modifiers):
                return True
    return any(
        (_SUCH_AS.fullmatch(between) and not (_AFTER_PREPOSITION.search(before) and "called" in between))
        or (_SORT_OF.search(before) and _IS_NAMED.fullmatch(between))
        for before, between, _ in _gaps(kind, member, text)
    )


def likened(first: str, second: str, text: str) -> bool:
    """ "Like A, B ..." and "both A and B ..."."""
    return any(
        (
            re.search(rf"(?:^Like|^As (?:with|in)|[Ss]imilar to) {_ARTICLE}$", before)
            and re.fullmatch(rf", {_ARTICLE}", between)
        )
        or (re.search(rf"\b[Bb]oth {_ARTICLE}$", before) and re.fullmatch(rf" and {_ARTICLE}", between))
        or re.fullmatch(rf",? (?:like|as well as) {_ARTICLE}", between)
        for one, other in ((first, second), (second, first))
        for before, between, _ in _gaps(one, other, text)
    )


def listed_together(first: str, second: str, text: str, language: str = "en") -> bool:
    return any(
        (_LIST if language == "en" else _FOREIGN_LIST).fullmatch(between)
        for one, other in ((first, second), (second, first))
        for _, between, _ in _gaps(one, other, text, language)
    )
