"""What each passage is about, in the text's own language, so that a stem can name it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from foilsmith.core.protocols import Embedder
from foilsmith.methods.multilingual.grammar import Grammar
from foilsmith.methods.multilingual.lexicon import Key
from foilsmith.methods.text.headings import subject_headings
from foilsmith.methods.text.sentences import Sentence

_LONGEST = 8  # words of a heading
_COMPARED = 30  # phrases of a document
_RECURRENT = 20  # uses, beyond which more say nothing
# A phrase's likeness to the title.
_UNRELATED = 0.45  # the embedder gives no more to a rare word and its translation
_SAME_NAME = 0.83
_TRANSLATION = 0.93
_SURE = 0.77  # with the weight's share added
_MOSTLY = 0.75  # of a phrase's weight, for a longer one that has it inside


class Subjects:
    def __init__(self, sentences: Sequence[Sentence], grammar: Grammar, embedder: Embedder) -> None:
        self._sentences, self._grammar, self._embedder = sentences, grammar, embedder
        self._found: dict[tuple[str, str | None], str | None] = {}

    def of(self, sentence: Sentence) -> str | None:
        """Its nearest headings, or where they are missing or foreign, the phrase that can stand for them."""
        grammar = self._grammar
        own = [
            grammar.respell(each)
            for each in self._headings(sentence)
            if grammar.language.share_of(each) > 0.5 and grammar.length(each) <= _LONGEST
        ]
        if own:
            return " / ".join(own[-2:])
        part = self._part(sentence)
        if part not in self._found:
            paragraphs = {each.text: each.block.text for each in self._parts[part]}
            self._found[part] = self._find(paragraphs, title=part[1])
        return self._found[part]

    def _headings(self, sentence: Sentence) -> list[str]:
        grammar, bare = self._grammar, []
        for heading in subject_headings(sentence.block.headings):
            filler = re.match(grammar.no_topic, grammar.plain(heading), re.IGNORECASE)
            bare.append(heading[filler.end() if filler else 0 :].strip(" .:。：、"))
        return list(filter(None, bare))

    def _part(self, sentence: Sentence) -> tuple[str, str | None]:
        return sentence.source, next(iter(self._headings(sentence)), None)

    @cached_property
    def _parts(self) -> dict[tuple[str, str | None], list[Sentence]]:
        parts = defaultdict(list)
        for sentence in self._sentences:
            parts[self._part(sentence)].append(sentence)
        return parts

    def _find(self, paragraphs: Mapping[str, str], title: str | None) -> str | None:
        """The phrase that recurs throughout and is most like the title. Takes each sentence's paragraph."""
        grammar = self._grammar
        weights, widespread = self._weigh(paragraphs)
        likeness = self._likeness(title, list(weights)[:_COMPARED])
        scores = {
            phrase: alike + 0.1 * math.log1p(weights[phrase])
            for phrase, alike in likeness.items()
            if phrase in widespread
            or (alike >= _SAME_NAME and phrase.isalnum() and grammar.length(phrase) < 2)
        }
        best = max(scores, key=lambda phrase: scores[phrase], default=None)
        if best is None or scores[best] < _SURE:
            return None
        # "Doctor Who" is rarer than "Doctor".
        longer = [phrase for phrase in weights if phrase != best and grammar.locate(best, phrase)]
        closer = max(_TRANSLATION, likeness[best] + 0.04)
        fuller = {
            phrase: alike
            for phrase, alike in self._likeness(title, longer[:_COMPARED]).items()
            if alike >= closer or weights[phrase] >= _MOSTLY * weights[best]
        }
        return max(fuller, key=lambda phrase: fuller[phrase], default=best)

    def _likeness(self, title: str | None, phrases: Sequence[str]) -> dict[str, float]:
        if not (title and phrases):
            return dict.fromkeys(phrases, _UNRELATED)
        wanted, *vectors = self._embedder.embed([title, *phrases])
        return {
            phrase: max(_UNRELATED, float(wanted @ vector))
            for phrase, vector in zip(phrases, vectors, strict=True)
        }

    def _weigh(self, paragraphs: Mapping[str, str]) -> tuple[dict[str, float], set[str]]:
        """Each phrase by its count, spread and rarity, and those that recur in several paragraphs."""
        grammar = self._grammar
        spellings: dict[Key, Counter[str]] = defaultdict(Counter)
        uses: dict[Key, list[str]] = defaultdict(list)
        for text, paragraph in paragraphs.items():
            for phrase in grammar.noun_phrases(grammar.tidy(text)):
                as_written = re.search(rf"{re.escape(phrase[1:])}\b", text)
                spellings[grammar.lemmas(phrase)][phrase] += bool(as_written)
                uses[grammar.lemmas(phrase)].append(paragraph)
        count = len(set(paragraphs.values()))
        weights, widespread = {}, set()
        for key, found in uses.items():
            _, _, phrase = max((seen, len(form), form) for form, seen in spellings[key].items())
            spread, rarity = len(set(found)), min(3, sum(map(grammar.rarity, key)))
            weights[phrase] = min(len(found), _RECURRENT) * math.sqrt(spread / count) * rarity
            if spread > 1 and len(found) > 2:
                widespread.add(phrase)
        return dict(sorted(weights.items(), key=lambda each: -each[1])), widespread
