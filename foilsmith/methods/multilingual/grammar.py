"""Analysis that needs no knowledge of a language beyond its row of the table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

import regex
import wordfreq

from foilsmith.core.languages import Language
from foilsmith.methods.multilingual.lexicon import Entry, Key, built_in, read_lexicon
from foilsmith.methods.multilingual.numbers import DECADE, NUMBER
from foilsmith.methods.multilingual.words import Mention, Sort, Tag, Word

TOKEN = regex.compile(
    rf"{NUMBER.pattern}|[\p{{L}}\p{{M}}][\p{{L}}\p{{M}}\d]*(?:[-‑'’][\p{{L}}\p{{M}}\d]+)*|\S"
)
_ASIDE = re.compile(r"\s*(?:[(（][^()（）]*[)）]|[\[［【][^\[\]]{0,40}[\]］】])")
_UNREADABLE = re.compile(r"[?？!！()（）\[\]{}<>=|_\\�…:：;；]|\.\.|--|https?|www\.")
_PAIRS = dict(zip("«《「『〈", "»》」』〉", strict=True))
_LONGEST_ENTRY = 4  # words
_COMMON = 5.6  # Zipf frequency from which a word of a language with no analyser is taken for a function word


class Grammar:
    """Serves any language that puts spaces between its words. Russian and Chinese refine it."""

    joiner = " "
    everyday = 3.9  # Zipf frequency from which a noun alone names nothing in particular
    listing = "{key}, {other}, ..."  # leads a masked language model to the key's siblings
    # Patterns. The first two match all that stands between two phrases.
    renames = r" ?\(\)"
    lists = r"(?:,? \w+){0,4},? "
    no_topic = "(?!)"  # the number that opens a heading, and a heading such as "Introduction"
    vague = "(?!)"  # a hedge, an opinion or a loose reference
    loose = "(?!)"  # words that may point to what was said before
    shared = "(?!)"  # a claim that may hold of several things
    reasons = "(?!)"  # the sentence explains itself, so that an opposite would make it contradict itself
    trivial = "(?!)"  # units in which nobody is asked to remember an amount
    unique = "(?!)"  # true of one thing only
    as_of = "(?!)"  # the date is only that of a count
    negation = "(?!)"
    events = "(?!)"  # whose dates are taught

    def __init__(self, language: Language) -> None:
        self.language = language
        self.words = lru_cache(maxsize=20_000)(self._words)
        self._leaning = frozenset(language.leaning.lower().split())
        self._bounds = frozenset(language.bounds.lower().split())

    def _words(self, text: str) -> tuple[Word, ...]:
        return tuple(
            Word(found[0], found.start(), found.end(), *self._read(found[0]))
            for found in TOKEN.finditer(text)
        )

    def _read(self, token: str) -> tuple[str, Tag]:
        if not token[0].isalpha():
            return token, Tag.NUMBER if token[0].isdigit() else Tag.MARK
        common = len(token) < 3 or self.frequency(token.lower()) >= _COMMON
        return token.lower(), Tag.FUNCTION if common else Tag.NOUN

    def plain(self, text: str) -> str:
        """The spelling that rules read. It is as long as the text."""
        return text

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        known = self.language.primary in wordfreq.available_languages()
        return wordfreq.get_frequency_dict(self.language.primary) if known else {}

    def frequency(self, lemma: str) -> float:
        """On the Zipf scale, from 0 for an unknown word to 7."""
        return float(wordfreq.freq_to_zipf(self._frequencies.get(lemma, 1e-9)))

    def rarity(self, lemma: str) -> float:
        return min(3.0, max(0.0, 6 - self.frequency(lemma)))

    def information(self, text: str) -> float:
        return sum(self.rarity(root) for root in sorted(self.roots(text)) if not root[0].isdigit())

    def is_particular(self, word: Word) -> bool:
        """Whether it names one thing, or one sort of thing, by itself."""
        rare = word.tag is Tag.NOUN and self.frequency(word.lemma) < self.everyday
        return rare or word.tag is Tag.NAME or (word.lemma,) in self.lexicon

    def is_misspelt(self, word: Word) -> bool:
        return False

    def lemmas(self, text: str) -> Key:
        return tuple(word.lemma for word in self.words(text) if word.tag is not Tag.MARK)

    def roots(self, text: str) -> frozenset[str]:
        return frozenset(word.lemma for word in self.words(text) if word.has_content)

    def length(self, text: str) -> float:
        """In words."""
        return len(self.lemmas(text))

    def locate(self, phrase: str, text: str) -> list[tuple[int, int]]:
        """Where the phrase stands in the text, in any of its forms."""
        wanted = self.lemmas(phrase)
        words = [word for word in self.words(text) if word.tag is not Tag.MARK]
        return [
            (words[first].start, words[first + len(wanted) - 1].end)
            for first in range(len(words) - len(wanted) + 1)
            if wanted and all(word.lemma == lemma for word, lemma in zip(words[first:], wanted, strict=False))
        ]

    @cached_property
    def lexicon(self) -> dict[Key, Entry]:
        return read_lexicon([*self.language.siblings, *built_in(self.language.analyser)], self._entry_key)

    def _entry_key(self, name: str) -> Key:
        return self.lemmas(name)

    def names_for(self, phrase: str) -> tuple[str, ...]:
        """The phrase, and the other names that the lexicon has for the same thing."""
        entry = self.lexicon.get(self._entry_key(phrase))
        return tuple(dict.fromkeys((phrase, *(entry.names if entry else ()))))

    def tidy(self, sentence: str) -> str:
        """Without asides, citations or an opening connective."""
        text = " ".join(_ASIDE.sub("", sentence).split())
        connective = rf"(?:{self.language.connectives})(?:[,，] ?|{self.joiner})"
        while found := re.match(connective, self.plain(text)):
            text = text[found.end() : found.end() + 1].upper() + text[found.end() + 1 :]
        return re.sub(r" (?=[,.;:](?:\s|$))", "", text)

    def claims(self, sentence: str) -> list[str]:
        """The tidied sentence, and those of its parts that might be stated alone."""
        return [self.tidy(sentence)]

    def why_dependent(self, claim: str) -> str | None:
        """Why a reader would need the text around it, if they would."""
        unpaired = any(claim.count(opening) != claim.count(closing) for opening, closing in _PAIRS.items())
        if _UNREADABLE.search(claim) or unpaired or len(re.findall('["“”„]', claim)) % 2:
            return "it is not one plain statement"
        if claim[:1].islower() or not regex.search(r"\p{Sentence_Terminal}$", claim):
            return "it is not a whole sentence"
        foreign = [
            word
            for word in self.words(claim)
            if word.text.islower() and not self.language.share_of(word.text)
        ]
        if self.language.share_of(claim) < 0.45 or len(foreign) > 1:
            return "it is partly in another language"
        if leaning := next((word for word in self.words(claim) if self._leans(word, claim)), None):
            return f"“{leaning.text}” points outside it"
        return None

    def subject(self, claim: str) -> tuple[Word, ...]:
        """The words that say what the claim is about."""
        return self.words(claim)[:6]

    def noun_phrases(self, sentence: str) -> Iterator[str]:
        """Every run of words that could be a title, in the form that a title would have."""
        return iter(())

    def follows_on(self, claim: str, lead: str) -> bool:
        """Whether the sentence before is all that the claim needs."""
        return False

    def _leans(self, word: Word, claim: str) -> bool:
        return word.lemma in self._leaning or word.text.lower() in self._leaning

    def mentions(self, sentence: str) -> list[Mention]:
        """In order, and none inside another."""
        found: list[Mention] = []
        for mention in self._mentions(sentence):
            if not any(mention.start < other.end and other.start < mention.end for other in found):
                found.append(replace(mention, defined=self._defines(sentence, mention)))
        return sorted(found, key=lambda mention: mention.start)

    def _mentions(self, sentence: str) -> Iterator[Mention]:
        """Where two overlap, the earlier is kept."""
        yield from self._numbers(sentence)
        yield from self._listed(sentence)

    def _defines(self, sentence: str, mention: Mention) -> bool:
        return False

    def _numbers(self, sentence: str) -> Iterator[Mention]:
        plain = self.plain(sentence)
        years = {found.span() for found in re.finditer(self.language.year, plain)}
        for found in NUMBER.finditer(plain):
            before, after = plain[: found.start()], plain[found.end() :]
            in_a_range_or_code = re.search(
                r"(?:\d\D{0,2}[-–—~～/:至到]\s?|[-–A-Za-z№$])$", before
            ) or re.match(r"%?\s?[-–—~～/:至到]|[A-Za-z]|[.,]\d", after)
            if (
                found[0].endswith("0")
                and re.match(DECADE, after)
                and not re.search(r"\d\D{1,8}$", before.removesuffix("世纪")[:-2])
            ):
                yield Mention(found[0], *found.span(), Sort.QUANTITY, found[0])
            elif in_a_range_or_code:
                continue
            elif found.span() in years:
                yield Mention(found[0], *found.span(), Sort.YEAR, found[0])
            elif self._counts(before, after):
                yield Mention(found[0], *found.span(), Sort.QUANTITY, found[0])

    def _counts(self, before: str, after: str) -> bool:
        """Whether the number between these is an amount, and neither a date nor a label."""
        return bool(re.match(r"\s?%", after))

    def is_bound(self, sentence: str, mention: Mention) -> bool:
        """If "over 500" is true, so is "over 400"."""
        # "After the war of 1812" leaves no doubt of the year.
        back, ahead = (1, 2) if mention.sort is Sort.YEAR else (3, 3)
        before = [word for word in self.words(sentence) if word.end <= mention.start][-back:]
        after = [word for word in self.words(sentence) if word.start >= mention.end][:ahead]
        return any({word.lemma, word.text.lower()} & self._bounds for word in (*before, *after))

    def _listed(self, sentence: str) -> Iterator[Mention]:
        words = self.words(sentence)
        for size in range(_LONGEST_ENTRY, 0, -1):
            for first in range(len(words) - size + 1):
                run = words[first : first + size]
                if entry := self.lexicon.get(self._run_key(run)):
                    start, end = run[0].start, run[-1].end
                    text = sentence[start:end]
                    if not (entry.names[0][0].isupper() and text.islower()):
                        yield Mention(text, start, end, entry.sort, entry.names[0], entry.siblings)

    def _run_key(self, run: tuple[Word, ...]) -> Key:
        return tuple(word.lemma for word in run)

    def echoes(self, mention: Mention, text: str) -> bool:
        """Whether the text has a word of the phrase, or a derivative, that its siblings lack."""
        stems = {root[:5] for root in self.roots(text)}
        telling = self.roots(mention.text) - self.roots("".join(mention.siblings[:1]))
        return any(root[:5] in stems for root in telling if len(root) > 3)

    def stem(self, phrase: str) -> str:
        """What a phrase shares with the words that come from it."""
        return min(self.lemmas(phrase), key=self.frequency)[:6]

    def names_topic(self, text: str, topic: str) -> bool:
        """Whether the text has the whole phrase, or a word that comes from a name in it."""
        names = (word.lemma[:5] for word in self.words(topic) if word.tag is Tag.NAME)
        return bool(self.locate(topic, text)) or any(name in self.plain(text).lower() for name in names)

    def resemblance(self, one: str, other: str) -> float:
        """What the forms of two terms say of their sorts, from -1 to 1."""
        return float(one[-3:] == other[-3:])

    def is_one_of_several(self, sentence: str, mention: Mention) -> bool:
        """An example or an item of a list, in whose place others would be as true."""
        return bool(re.search(self.language.examples, self.plain(sentence)[: mention.start].lower()))

    def prominence(self, sentence: str, mention: Mention) -> float:
        """Below 1 for a phrase that only qualifies another, or is part of a name."""
        return 1.0

    def same_head(self, one: str, other: str) -> bool:
        """Whether two names are surely of one sort of thing."""
        return one.isupper() and other.isupper()

    def name_parts(self, name: str) -> list[str]:
        return re.split("[ ·]", name)

    def as_term(self, word: str) -> str | None:
        """The dictionary form of a model's guess, if that is a common noun of this language."""
        return None

    def respell(self, text: str) -> str:
        return text

    def fit(self, phrase: str, sentence: str, mention: Mention) -> str | None:
        """The form of a phrase or a number that can stand in the mention's place, if there surely is one."""
        return phrase[:1].upper() + phrase[1:] if mention.start == 0 else phrase
