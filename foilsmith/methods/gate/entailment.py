"""Is a distractor also right? Rules decide first; the entailment model sees only what they let through."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from foilsmith.core.protocols import Models, Verdict
from foilsmith.core.questions import Flag
from foilsmith.methods.gate.equivalence import contains_the_other, look_like_variants, why_equivalent
from foilsmith.methods.gate.gate import SECOND_KEY
from foilsmith.methods.gate.relations import are_aliases, is_kind_of, likened, listed_together
from foilsmith.methods.text.english.forms import bare
from foilsmith.methods.text.english.words import capitalise, phrase_key
from foilsmith.methods.text.index import TextIndex
from foilsmith.methods.text.sentences import Sentence

MIN_SUPPORT = 0.8


@dataclass(frozen=True, eq=False)
class Distractor:
    """One distractor of one question."""

    key: str
    option: str
    say: Callable[[str], str]  # the claim that choosing an option makes
    evidence: str | None = None  # the sentence that supports the key
    description: str | None = None  # the sentence that best says what the option is
    # The contradiction from which the evidence alone rules the option out.
    refutation: float = 0.9
    described_alike: bool = False  # the description is close to the evidence, as a near-synonym's would be
    # The entailment between the bare option and the bare key that makes them one answer. 0 skips the test.
    max_overlap: float = 0.0


@dataclass(frozen=True)
class Thresholds:
    """How sure the gate must be."""

    supported: float  # entailment from which an option counts as right
    overlap: float  # share of a claim's words that a sentence must have before it can support the claim
    strict: bool  # an option must be shown to be wrong, and may be no kind of the key


# A generator has other candidates, so doubt rejects. A teacher's own question gets the benefit of it.
FOR_NEW = Thresholds(supported=0.5, overlap=0.3, strict=True)
FOR_EXISTING = Thresholds(supported=0.9, overlap=0.6, strict=False)

# Values of `max_overlap`. The second is for an option that a text or a reviewer has set beside the key.
OVERLAP, VOUCHED_OVERLAP = 0.7, 0.9

_PREMISES = 2
_REFUTED_BY_DESCRIPTION = 0.5
_REFUTED_WHEN_ALIKE = 0.8
_HINT = 0.08
_SAME_CLAIM = 0.75
_CLASSIFIES = re.compile(
    r"\b(?:(?:type|kind|form|example|variation|variant|subset|group|"
    r"class)(?:e?s)? of|categor|includ|such as|(?:is|are) (?:an?|one)\b)"
)
_SYNONYM_SIMILARITY = 0.5
_KIND_OF = 0.95


def _flag(each: Distractor, why: str, rule: str = SECOND_KEY) -> Flag:
    lead = "may also be right" if rule == SECOND_KEY else "is not shown to be wrong"
    return Flag(rule=rule, option=each.option, message=f"“{each.option}” {lead}: {why}.")


def _share(wanted: frozenset[str], sentence: Sentence) -> float:
    return len(wanted & sentence.context_roots) / len(wanted) if wanted else 1.0


class SecondKeyJudge:
    def __init__(self, index: TextIndex[Sentence], models: Models, thresholds: Thresholds) -> None:
        self._index, self._thresholds = index, thresholds
        self._embedder, self._entailer = models.embedder, models.entailer

    def unsupported(self, claims: Sequence[tuple[str, str]]) -> list[Flag | None]:
        """For each (evidence, claim), whether tidying or rewriting has changed what the source says."""
        changed = [(evidence, claim) for evidence, claim in claims if evidence != claim]
        verdicts = dict(zip(changed, self._entailer.judge(changed), strict=True))
        return [
            Flag(rule="unsupported", message="The source does not support the key.")
            if pair in verdicts and verdicts[pair].entailment < MIN_SUPPORT
            else None
            for pair in claims
        ]

    def judge(self, distractors: Sequence[Distractor]) -> list[Flag | None]:
        """Each distractor goes no further than its first fault."""
        flags = [_flag(each, why) if (why := self._by_rule(each)) else None for each in distractors]
        for step in (
            self._against_description,
            self._against_evidence,
            self._against_key,
            self._against_rest_of_source,
            self._as_broader_terms,
        ):
            waiting = [index for index, flag in enumerate(flags) if flag is None]
            for index, flag in zip(waiting, step([distractors[index] for index in waiting]), strict=True):
                flags[index] = flag
        return flags

    def _by_rule(self, each: Distractor) -> str | None:
        key, option, language, strict = each.key, each.option, self._index.language, self._thresholds.strict
        if why := why_equivalent(key, option, language):
            return why
        if strict and contains_the_other(key, option):
            return "one term contains the other"
        if strict and look_like_variants(key, option):
            return "it looks like another name for the key"
        claimed = self._index.roots(each.say(key)) - self._index.roots(key)
        for sentence in self._index.naming(key, option):
            if are_aliases(key, option, sentence.text, language):
                return f"the source gives it as another name for the key (“{sentence.text}”)"
            if is_kind_of(key, option, sentence.text):
                return f"the source makes it a broader term for the key (“{sentence.text}”)"
            if strict and is_kind_of(option, key, sentence.text):
                return f"the source makes it a kind of the key (“{sentence.text}”)"
            shared, most = len(claimed & sentence.roots), _SAME_CLAIM * len(claimed)
            # When strict, "like A, B has ..." counts on any common ground.
            if (
                shared >= (2 if strict else max(1, most))
                and "respectively" not in sentence.text
                and (
                    likened(key, option, sentence.clean)
                    or (shared >= most and listed_together(key, option, sentence.clean, language))
                )
            ):
                return f"the source says the same of it and the key (“{sentence.text}”)"
        return None

    def _against_key(self, distractors: Sequence[Distractor]) -> list[Flag | None]:
        """Finds synonyms, and broader and narrower terms, by the model's own knowledge.

        It is asked about the bare answers, since within a stem it misses many more.
        """
        said = {
            each: (f"The answer is {bare(each.key)}.", f"The answer is {bare(each.option)}.")
            for each in distractors
            if each.max_overlap
        }
        verdicts = self._entailer.judge([pair for two in said.values() for pair in (two, two[::-1])])
        overlap = {
            each: max(one.entailment, other.entailment)
            for each, one, other in zip(said, verdicts[::2], verdicts[1::2], strict=True)
        }
        return [
            _flag(each, "it overlaps the key")
            if each.max_overlap and overlap[each] >= each.max_overlap
            else None
            for each in distractors
        ]

    def _against_evidence(self, distractors: Sequence[Distractor]) -> list[Flag | None]:
        pairs = [(text, t.say(t.option)) for t in distractors for text in (t.evidence, t.description) if text]
        verdicts = dict(zip(pairs, self._entailer.judge(pairs), strict=True))
        return [
            self._disproof(each, verdicts[each.evidence, each.say(each.option)], verdicts)
            if each.evidence
            else None
            for each in distractors
        ]

    def _against_description(self, distractors: Sequence[Distractor]) -> list[Flag | None]:
        """Saves a verdict: flags those that would fail even if the evidence contradicted them outright."""
        pairs = [(t.description, t.say(t.option)) for t in distractors if t.description]
        verdicts = dict(zip(pairs, self._entailer.judge(pairs), strict=True))
        return [
            self._disproof(each, Verdict(0.0, 0.0, 1.0), verdicts) if each.evidence else None
            for each in distractors
        ]

    def _disproof(
        self, each: Distractor, swapped: Verdict, verdicts: Mapping[tuple[str, str], Verdict]
    ) -> Flag | None:
        """The best sign that an option is wrong is that the source says it is something else.

        Against the key's own sentence the model is much less reliable, in both directions. So that verdict
        is trusted only when it is sure, and when the option's description gives no hint of a fit.
        """
        claim = each.say(each.option)
        described = verdicts[each.description, claim] if each.description else Verdict(0.0, 1.0, 0.0)
        needed = _REFUTED_WHEN_ALIKE if each.described_alike else _REFUTED_BY_DESCRIPTION
        refuted = described.contradiction >= needed
        if described.entailment >= self._thresholds.supported:
            return _flag(each, f"it follows from “{each.description}”")
        if swapped.entailment >= (FOR_EXISTING if refuted else self._thresholds).supported:
            return _flag(each, f"it follows from “{each.evidence}”")
        hinted = each.described_alike or described.entailment >= _HINT
        if refuted or (swapped.contradiction >= each.refutation and not hinted):
            return None
        return _flag(each, "the source does not rule it out", rule="unproven")

    def _against_rest_of_source(self, distractors: Sequence[Distractor]) -> list[Flag | None]:
        if not (distractors and self._index.sentences):
            return [None] * len(distractors)
        claims = [each.say(each.option) for each in distractors]
        close = {
            index: found for index, each in enumerate(distractors) if (found := self._could_support(each))
        }
        vectors = self._embedder.embed([claims[index] for index in close])
        tests = [
            (index, sentence.in_context, claims[index])
            for index, vector in zip(close, vectors, strict=True)
            for sentence in self._index.nearest(vector, _PREMISES, close[index])
        ]
        return self._first_entailed(distractors, tests, self._thresholds.supported, "it follows from “{}”")

    def _could_support(self, each: Distractor) -> list[Sentence]:
        """The model finds support in any sentence on the same theme, so it is asked only about close ones."""
        option = self._index.roots(each.option)
        asked = self._index.roots(each.say(each.option)) - option
        naming = self._index.naming(each.option)
        # An option that the source never names may be a sentence's own words recast, or a synonym of the key.
        recast = [] if naming else [s for s in self._index.sentences if _share(option, s) >= 0.6]

        def close(sentences: Sequence[Sentence]) -> list[Sentence]:
            return [
                sentence
                for sentence in sentences
                if _share(asked, sentence) >= self._thresholds.overlap
                and sentence.clean not in (each.evidence, each.description)
            ]

        of_key = [] if naming else close(self._index.naming(each.key))
        synonym = of_key if of_key and self._near_synonyms(each) else []
        return list(dict.fromkeys([*close([*naming, *recast]), *synonym]))

    def _near_synonyms(self, each: Distractor) -> bool:
        key, option = self._embedder.embed([each.key, each.option])
        return bool(key @ option >= _SYNONYM_SIMILARITY)

    def _as_broader_terms(self, distractors: Sequence[Distractor]) -> list[Flag | None]:
        """Swapping in a broader term reads as a contradiction to the model, so ask about the terms alone."""
        tests = []
        for index, each in enumerate(distractors):
            key, option = phrase_key(each.key), phrase_key(each.option)
            naming = self._index.naming(each.key, each.option)
            apart = [
                s
                for s in naming
                if _CLASSIFIES.search(s.clean) and not listed_together(each.key, each.option, s.clean)
            ]
            for sentence in sorted(apart, key=lambda sentence: len(sentence.clean))[:_PREMISES]:
                tests.append((index, sentence.clean, capitalise(f"{key} is a kind of {option}.")))
        return self._first_entailed(distractors, tests, _KIND_OF, "it is a broader term for the key, by “{}”")

    def _first_entailed(
        self,
        distractors: Sequence[Distractor],
        tests: Sequence[tuple[int, str, str]],
        threshold: float,
        why: str,
    ) -> list[Flag | None]:
        premises = defaultdict(list)
        verdicts = self._entailer.judge([(premise, claim) for _, premise, claim in tests])
        for (index, premise, _), verdict in zip(tests, verdicts, strict=True):
            if verdict.entailment >= threshold:
                premises[index].append(premise)
        return [
            _flag(each, why.format(premises[index][0])) if index in premises else None
            for index, each in enumerate(distractors)
        ]
