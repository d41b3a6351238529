"""A Russian passage's noun phrases."""

from collections.abc import Iterator
from typing import NamedTuple

from foilsmith.methods.multilingual.inflection import inflect
from foilsmith.methods.reading import general
from foilsmith.methods.reading.russian.words import Word, concord, with_capital, words_of
from foilsmith.methods.text.english.words import word_set
from foilsmith.methods.text.reading_passage import Passage

_VAGUE = word_set("""
    время год день раз час минута месяц неделя вещь образ случай часть конец начало дело человек место
    сторона пора число количество процент результат пример течение вид качество момент ряд большинство
    половина
""")


class _Phrase(NamedTuple):
    modifiers: tuple[Word, ...]
    head: Word
    rest: str  # in the genitive
    preposition: str
    start: int  # with its preposition

    def inflected(self, case: str) -> str | None:
        said = " ".join(word.text.lower() for word in (*self.modifiers, self.head))
        form = inflect(said, case)
        return form and form + self.rest


def _phrases(text: str) -> Iterator[_Phrase]:
    said = words_of(text)

    def touches(index: int) -> bool:
        return 0 < index < len(said) and text[said[index - 1].end : said[index].start] == " "

    def describes(word: Word) -> bool:
        return word.tag.POS == "ADJF" and not {"Apro", "Anum"} & word.tag.grammemes

    def is_noun(word: Word) -> bool:
        return word.tag.POS == "NOUN" and word.lemma not in _VAGUE and len(word.text) > 2

    for index, word in enumerate(said):
        if not is_noun(word) or word.is_name:
            continue
        first = last = index
        while touches(first) and describes(said[first - 1]) and concord(said[first - 1].tag, word.tag):
            first -= 1
        while touches(last + 1) and describes(said[last + 1]):
            last += 1
        owner = said[last + 1] if touches(last + 1) else None
        owned = owner and is_noun(owner) and owner.tag.case == "gent"
        if owned and touches(last + 2) and (said[last + 2].is_name or said[last + 2].tag.case == "gent"):
            continue
        before = said[first - 1] if touches(first) else None
        rest = text[word.end : owner.end] if owner and owned else ""
        preposition = before.text.lower() if before and before.tag.POS == "PREP" else ""
        yield _Phrase(
            tuple(said[first:index]), word, rest, preposition, said[first - bool(preposition)].start
        )


def topics(passage: Passage) -> Iterator[str]:
    for sentence in passage.sentences:
        yield from (with_capital(text) for phrase in _phrases(sentence) if (text := phrase.inflected("nomn")))


def fellows(key: str, passage: Passage) -> Iterator[tuple[str, int]]:
    said = words_of(key)
    head = next((word for word in said if word.tag.POS == "NOUN" or word.is_name), None)
    if head is None or any(word.tag.POS in ("VERB", "INFN") or word.text.isdigit() for word in said):
        return
    if head.is_name:
        yield from general.fellows(key, passage)
    preposition = said[0].text.lower() if said[0].tag.POS == "PREP" else ""
    case = head.tag.case if preposition or not head.readings("nomn") else "nomn"
    # "Летом" and "поездом" are in one case, and answer different questions.
    if (
        not case
        or (case == "ablt" and not preposition and "anim" not in head.tag)
        or (head.is_name and "anim" not in head.tag)
    ):
        return
    for place, sentence in enumerate(passage.sentences):
        for phrase in _phrases(sentence):
            # "в" and "на" go with different nouns, so a thing must have the key's own in the passage.
            if (phrase.head.tag.animacy, phrase.head.tag.number) != (head.tag.animacy, head.tag.number):
                continue
            if preposition and phrase.preposition == preposition:
                yield sentence[phrase.start : phrase.head.end] + phrase.rest, place
            elif ("anim" in head.tag or not preposition) and (text := phrase.inflected(case)):
                yield f"{preposition} {text}".strip(), place
