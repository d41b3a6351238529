"""Whether a sentence needs the rest of its text, judged by what that text has said."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from foilsmith.methods.sources.definitions.categories import Category
from foilsmith.methods.text.english.mentions import Mention, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import Term
from foilsmith.methods.text.english.words import root, singular, word_set, words

YEAR = re.compile(r"(?<=\b[Ii]n )(?:1\d|20)\d\d\b(?![,.]\d|[–-]|s)")
# A story of one case, or the author's talk, and no rule.
_CHATTY = re.compile(
    r"\b(?:is|are) (?:always |now )?\w+ing\b|\b(?:has|have) (?:sent|\w+ed) (?:a|the|"
    r"\w+ \w+s)\b|\b(?:[Ww]e|us|pretty|nicely|really|things|a while)\b|n['’]t\b"
)
_STEP_WORDS = re.compile(
    r"^(?:After|As|Following|One of|During the)\b|\b(?:second|third|another|"
    r"two other|in addition|early|eventually|[Ww]e|will)\b|—"
)
_LEANING_PENALTY = 0.75
_ADDRESSES_READER = re.compile(r"\byour?(?:self)?\b", re.IGNORECASE)
# "The" before these needs no earlier mention.
_ALWAYS_KNOWN = word_set(
    "body brain world environment sun moon earth atmosphere air ocean sea ground soil mind past future "
    "individual self internet economy government public law universe skin blood heart eye ear population"
)
_SPECIFYING = word_set(
    "of that which who by in whereby through between for from within on around inside where at"
)
_SPECIFYING_TAGS = word_set("VBN VBG TO WDT WP JJ")
_OPENING = len("According to the")  # characters within which a term is what its sentence is about
_WIDESPREAD = 4  # sections; a noun used in so many is known without an introduction


class Context:
    def __init__(
        self,
        sentences: Sequence[EnglishSentence],
        terms: Mapping[str, Term],
        categories: Mapping[Term, Category],
        short: bool,
    ) -> None:
        self._sentences = sentences
        self._terms = terms
        self._short = short
        self.is_narrative = 3 * sum(sentence.is_past for sentence in sentences) > len(sentences)
        surnames = {term.head for term in terms.values() if term.is_name and " " in term.key}
        # In a text that explains, someone known by a first name only belongs to an anecdote.
        self._strangers = {
            term.text
            for term, category in categories.items()
            if category.is_person
            and " " not in term.key
            and term.key not in surnames
            and not self.is_narrative
        }
        self._sections_seen = {sentence.block.location for sentence in sentences}
        self._sections: dict[str, set[str]] = defaultdict(set)
        for sentence in sentences:
            for mention in sentence.mentions:
                self._sections[mention.key].add(sentence.block.location)

    def stands_alone(self, sentence: EnglishSentence) -> bool:
        if sentence.dependence or self._is_story(sentence):
            return False
        mentions = sentence.mentions
        # A definition may say "you" and "the stimulus" of nobody and nothing in particular.
        if any(mention.role >= Role.APPOSED and mention.start < _OPENING for mention in mentions):
            return True
        if _ADDRESSES_READER.search(sentence.clean):
            return False
        if any(mention.role >= Role.NAMED for mention in mentions):
            return not self._points_back(sentence, mentions[0])
        later_clause = sentence.extracted and sentence.clean[1:-1].lower() in sentence.text.lower()
        if later_clause or _CHATTY.search(sentence.clean):
            return False
        return not any(self._points_back(sentence, mention) for mention in mentions)

    def ease(self, sentence: EnglishSentence) -> float:
        """1, less for each sign, too weak to reject it, that a sentence is one step of a longer account."""
        signs = len(_STEP_WORDS.findall(sentence.clean))
        if all(mention.role is not Role.DEFINED for mention in sentence.mentions):
            signs += sum(
                _is_definite(mention)
                and not sentence.clean[mention.end :].startswith(
                    (" of ", " that ", " by which ", " in which ")
                )
                and self._just_mentioned(sentence, mention)
                for mention in sentence.mentions
            )
        else:
            signs += 2 * sum(self._belongs_to_example(sentence, mention) for mention in sentence.mentions[1:])
        return _LEANING_PENALTY**signs

    def _belongs_to_example(self, sentence: EnglishSentence, mention: Mention) -> bool:
        """ "A cognitive map is a picture of the maze": a concrete noun of this one passage."""
        return (
            len(self._sections[mention.key]) == 1
            and len(self._sections_seen) >= _WIDESPREAD
            and self._points_back(sentence, mention)
        )

    def _is_story(self, sentence: EnglishSentence) -> bool:
        """In a text that explains, a past event with nobody named is a step of an example or experiment."""
        if any(token.text in self._strangers for token in sentence.tokens):
            return True
        named = any(mention.is_name for mention in sentence.mentions[:1])
        return sentence.is_past and not (named or self.is_narrative or YEAR.search(sentence.clean))

    def _just_mentioned(self, sentence: EnglishSentence, mention: Mention) -> bool:
        return any(
            earlier.block is sentence.block
            and earlier.text != sentence.text
            and _head(mention) in earlier.roots
            for earlier in self._sentences[max(0, sentence.index - 2) : sentence.index]
        )

    def _points_back(self, sentence: EnglishSentence, mention: Mention) -> bool:
        """Whether a reader of this sentence alone would ask "which one?"."""
        if not _is_definite(mention) or len(words(mention.text)) > 2:
            return False
        term = self._terms.get(mention.key)
        opens = mention.role is Role.SUBJECT or mention.start <= len("The ")
        if mention.role is Role.SUBJECT:
            if self._short and all(_head(mention) not in s.roots for s in self._sentences[: sentence.index]):
                return " " in mention.key
            general = (
                term if not term or term.defined or term.highlighted else self._terms.get(term.head, term)
            )
            if general and general.one_of_many:
                return True
        if (
            _is_known(mention, term)
            or (term and term.technical and not opens)
            or _is_specified(sentence, mention)
        ):
            return False
        return opens or (
            self._just_mentioned(sentence, mention) and len(self._sections[mention.key]) < _WIDESPREAD
        )


def _head(mention: Mention) -> str:
    return root(words(mention.text)[-1])


def _is_definite(mention: Mention) -> bool:
    return mention.determiner == "the" and not mention.is_name and mention.role < Role.NAMED


def _is_known(mention: Mention, term: Term | None) -> bool:
    if term and (term.defined or term.highlighted or term.weight > 0.45 or term.determiners["the"] >= 5):
        return True
    return singular(words(mention.text)[-1]) in _ALWAYS_KNOWN


def _is_specified(sentence: EnglishSentence, mention: Mention) -> bool:
    """By what follows it, or by an earlier mention in the same sentence."""
    following = next((token for token in sentence.tokens if token.start >= mention.end), None)
    if following and (following.tag in _SPECIFYING_TAGS or following.lower in _SPECIFYING):
        return True
    return _head(mention) in map(root, words(sentence.clean[: mention.start]))
