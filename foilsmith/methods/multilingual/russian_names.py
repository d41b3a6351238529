"""The names in a Russian sentence, and the phrases that could be its text's title."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from foilsmith.methods.multilingual import inflection
from foilsmith.methods.multilingual.inflection import PROPER, form_of, parses
from foilsmith.methods.multilingual.russian_sentences import RussianSentences
from foilsmith.methods.multilingual.words import Mention, Sort, Tag, Word

_HUMAN = (
    r"(?:, [^,]+,)? (?:\w+о )?(?:(?:на|о)?писал|предложил|утвержда|счита|полага|доказал|показал|рассмотрел|"
    r"пришел|родил|умер|женил|цитировал|изобрел|сказал|заметил|сыграл|поддерживал|возглавил)"
)
_TITLE_WORDS = 5


class RussianNames(RussianSentences):
    def _names(self, sentence: str) -> Iterator[Mention]:
        for found in re.finditer(
            r"(?<![\w-])[А-ЯЁA-Z][\w’'-]*\w"
            r"(?: (?:(?:фон|де|ван|ди|да|ибн) |а[тдс]-|аль-|[А-Я]\. )*[А-ЯЁA-Z][\w’'-]*)*",
            sentence,
        ):
            start, words = found.start(), found[0].split()
            best = parses(words[0])[0]
            opening = self.words(sentence)[0].tag
            common = opening is not Tag.NAME and not {"NOUN", "anim", "Fixd"} <= best.tag.grammemes
            if start == 0 and common and best.is_known:
                if len(words) == 1:
                    continue
                if not inflection.is_modifier(words[0]):
                    start += len(words.pop(0)) + 1
                    best = parses(words[0])[0]
            text, sort, lemma = " ".join(words), Sort.NAME, None
            if best.is_known and "Geox" in best.tag and len(words) == 1:
                sort, lemma = Sort.PLACE, inflection.inflect(text, "nomn")
            elif self._acts(sentence, start, found.end()):
                sort, lemma = Sort.PERSON, text
            elif best.is_known and {"Name", "Surn"} & best.tag.grammemes and not re.search("[A-Z]", text):
                # A first name alone may be a river's or a role's.
                alone = len(words) == 1 and "Surn" not in best.tag
                sort, lemma = Sort.PERSON, None if alone else inflection.nominative(text)
            elif start == 0 and len(words) == 1 and not text.isupper() and not text.isascii():
                continue  # a word that the dictionary lacks
            yield Mention(text, start, found.end(), sort if lemma else Sort.NAME, lemma or text)

    def _acts(self, sentence: str, start: int, end: int) -> bool:
        """Whether a name is the subject of what only a person does, or is set beside a calling."""
        before = [word for word in self.words(sentence) if word.end <= start][-1:]
        led = before and before[0].tag is not Tag.MARK and before[0].lemma not in ("год", "что")
        titled = before and _is_calling(before[0].text)
        name = sentence[start:end]
        if (
            re.search(r"[A-Za-z\d]|[А-Я]{2}", name)
            or parses(name)[0].tag.POS == "NPRO"
            or (led and not titled)
        ):
            return False
        apposed = re.match(r", (?:как )?(\w+)", sentence[end:])
        return bool(titled or re.match(_HUMAN, sentence[end:]) or (apposed and _is_calling(apposed[1])))

    def noun_phrases(self, sentence: str) -> Iterator[str]:
        words = self.words(sentence)
        for first, last in combinations(range(len(words) + 1), 2):
            run = words[first:last]
            if len(run) <= _TITLE_WORDS and (title := self._as_title(sentence, run)):
                yield title[0].upper() + title[1:]

    def _as_title(self, sentence: str, run: tuple[Word, ...]) -> str | None:
        """Adjectives, their noun, and then names or a genitive."""
        if len(run) == 1 and run[0].tag is Tag.NAME and not parses(run[0].text)[0].is_known:
            return run[0].text
        head = next((at for at, word in enumerate(run) if not inflection.is_modifier(word.text)), None)
        if head is None or not {run[head].tag, run[-1].tag} <= {Tag.NOUN, Tag.NAME}:
            return None
        if any(word.tag is Tag.FUNCTION for word in run[:head]):
            return None
        for before, word in pairwise(run[head:]):
            genitive = word.tag in (Tag.NOUN, Tag.ADJECTIVE) and any(
                form_of(each).case == "gent" for each in parses(word.text)
            )
            if not (genitive or word.tag is Tag.NAME or (word.text == "и" and before.tag is Tag.NAME)):
                return None
        text = sentence[run[0].start : run[-1].end]
        forms = inflection.readings(sentence, run[0].start, run[-1].end)
        if text.isascii() or any(form.case == "nomn" for form in forms):
            return text
        return inflection.inflect(text, "nomn", "sing") if forms and len(run) == head + 1 else None


def _is_calling(word: str) -> bool:
    best = parses(word)[0]
    return bool(
        best.is_known and {"NOUN", "anim", "sing", "nomn"} <= best.tag.grammemes - PROPER and word.islower()
    )
