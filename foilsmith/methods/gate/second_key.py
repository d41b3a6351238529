"""Is a distractor also right? Rules decide first; the entailment model sees only what they let through."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from foilsmith.core.protocols import Embedder, Entailer, Verdict
from foilsmith.core.questions import Flag
from foilsmith.methods.english.words import capitalise, phrase_key, roots
from foilsmith.methods.gate.equivalence import contains_the_other, look_like_variants, why_equivalent
from foilsmith.methods.gate.relations import are_aliases, is_kind_of, likened, listed_together
from foilsmith.methods.sentences import Sentence
from foilsmith.methods.source import Source

SECOND_KEY = "second-key"
MIN_SUPPORT = 0.8


@dataclass(frozen=True)
class Trial:
    """One distractor of one question."""

    key: str
    option: str
    say: Callable[[str], str]  # the claim that choosing an option makes
    evidence: str | None = None  # the sentence that supports the key
    description: str | None = None  # the sentence that best says what the option is
    # The contradiction from which the evidence alone rules the option out.
    refutation: float = 0.9
    described_alike: bool = False  # the description is close to the evidence, as a near-synonym's would be


@dataclass(frozen=True)
class Standard:
    """How sure the gate must be."""

    supported: float  # entailment from which an option counts as right
    overlap: float  # share of a claim's words that a sentence must have before it can support the claim
    strict: bool  # an option must be shown to be wrong, and may be no kind of the key


# A generator has other candidates, so doubt rejects. A teacher's own question gets the benefit of it.
FOR_NEW = Standard(supported=0.5, overlap=0.3, strict=True)
FOR_EXISTING = Standard(supported=0.9, overlap=0.6, strict=False)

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


def _flag(trial: Trial, why: str, rule: str = SECOND_KEY) -> Flag:
    lead = "may also be right" if rule == SECOND_KEY else "is not shown to be wrong"
    return Flag(rule=rule, option=trial.option, message=f"“{trial.option}” {lead}: {why}.")


def _by_rule(trial: Trial, source: Source, standard: Standard) -> str | None:
    key, option = trial.key, trial.option
    if why := why_equivalent(key, option):
        return why
    if standard.strict and contains_the_other(key, option):
        return "one term contains the other"
    if standard.strict and look_like_variants(key, option):
        return "it looks like another name for the key"
    claimed = roots(trial.say(key)) - roots(key)
    for sentence in source.naming(key, option):
        shared = claimed & sentence.roots
        if are_aliases(key, option, sentence.text):
            return f"the source gives it as another name for the key (“{sentence.text}”)"
        if is_kind_of(key, option, sentence.text):
            return f"the source makes it a broader term for the key (“{sentence.text}”)"
        if standard.strict and is_kind_of(option, key, sentence.text):
            return f"the source makes it a kind of the key (“{sentence.text}”)"
        # Wanting to be sure, take "like A, B has ..." on any common ground.
        says_the_same = len(shared) >= (2 if standard.strict else max(1, _SAME_CLAIM * len(claimed)))
        if says_the_same and "respectively" not in sentence.text and _share_a_claim(trial, sentence.clean):
            return f"the source says the same of it and the key (“{sentence.text}”)"
    return None


def _share(wanted: frozenset[str], sentence: Sentence) -> float:
    return len(wanted & sentence.context_roots) / len(wanted) if wanted else 1.0


def _share_a_claim(trial: Trial, text: str) -> bool:
    if likened(trial.key, trial.option, text):
        return True
    claimed = roots(trial.say(trial.key)) - roots(trial.key)
    return len(claimed & roots(text)) >= _SAME_CLAIM * len(claimed) and listed_together(
        trial.key, trial.option, text
    )


class SecondKeyJudge:
    def __init__(
        self,
        source: Source,
        embedder: Embedder,
        entailer: Entailer,
        standard: Standard,
    ) -> None:
        self._source = source
        self._embedder = embedder
        self._entailer = entailer
        self._standard = standard

    def verdicts(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        return self._entailer.judge(pairs)

    def unsupported(self, claims: Sequence[tuple[str, str]]) -> list[Flag | None]:
        """For each (evidence, claim), whether tidying or rewriting has changed what the source says."""
        changed = [(evidence, claim) for evidence, claim in claims if evidence != claim]
        verdicts = dict(zip(changed, self.verdicts(changed), strict=True))
        return [
            Flag(rule="unsupported", message="The source does not support the key.")
            if pair in verdicts and verdicts[pair].entailment < MIN_SUPPORT
            else None
            for pair in claims
        ]

    def judge(self, trials: Sequence[Trial]) -> list[Flag | None]:
        flags: list[Flag | None] = [
            _flag(trial, why) if (why := self._by_rule(trial)) else None for trial in trials
        ]
        steps = (
            self._against_description,
            self._against_evidence,
            self._against_rest_of_source,
            self._as_broader_terms,
        )
        for step in steps:
            waiting = [index for index, flag in enumerate(flags) if flag is None]
            for index, flag in zip(waiting, step([trials[index] for index in waiting]), strict=True):
                flags[index] = flag
        return flags

    def why_the_same(self, key: str, option: str) -> str | None:
        return why_equivalent(key, option)

    def _by_rule(self, trial: Trial) -> str | None:
        return _by_rule(trial, self._source, self._standard)

    def _against_evidence(self, trials: Sequence[Trial]) -> list[Flag | None]:
        pairs = [(text, t.say(t.option)) for t in trials for text in (t.evidence, t.description) if text]
        verdicts = dict(zip(pairs, self.verdicts(pairs), strict=True))
        return [
            self._disproof(trial, verdicts[trial.evidence, trial.say(trial.option)], verdicts)
            if trial.evidence
            else None
            for trial in trials
        ]

    def _against_description(self, trials: Sequence[Trial]) -> list[Flag | None]:
        """Flags those that would fail even if the evidence contradicted them outright."""
        pairs = [(t.description, t.say(t.option)) for t in trials if t.description]
        verdicts = dict(zip(pairs, self.verdicts(pairs), strict=True))
        return [
            self._disproof(trial, Verdict(0.0, 0.0, 1.0), verdicts) if trial.evidence else None
            for trial in trials
        ]

    def _disproof(
        self, trial: Trial, swapped: Verdict, verdicts: Mapping[tuple[str, str], Verdict]
    ) -> Flag | None:
        """The best sign that an option is wrong is that the source says it is something else.

        Against the key's own sentence the model is much less reliable, in both directions. So that verdict
        is trusted only when it is sure, and when the option's description gives no hint of a fit.
        """
        claim = trial.say(trial.option)
        described = verdicts[trial.description, claim] if trial.description else Verdict(0.0, 1.0, 0.0)
        needed = _REFUTED_WHEN_ALIKE if trial.described_alike else _REFUTED_BY_DESCRIPTION
        refuted = described.contradiction >= needed
        if described.entailment >= self._standard.supported:
            return _flag(trial, f"it follows from “{trial.description}”")
        if swapped.entailment >= (FOR_EXISTING if refuted else self._standard).supported:
            return _flag(trial, f"it follows from “{trial.evidence}”")
        hinted = trial.described_alike or described.entailment >= _HINT
        if refuted or (swapped.contradiction >= trial.refutation and not hinted):
            return None
        return _flag(trial, "the source does not rule it out", rule="unproven")

    def _against_rest_of_source(self, trials: Sequence[Trial]) -> list[Flag | None]:
        if not (trials and self._source.sentences):
            return [None] * len(trials)
        claims = [trial.say(trial.option) for trial in trials]
        close = {index: found for index, trial in enumerate(trials) if (found := self._could_support(trial))}
        vectors = self._embedder.embed([claims[index] for index in close])
        tests = [
            (index, sentence.in_context, claims[index])
            for index, vector in zip(close, vectors, strict=True)
            for sentence, _ in self._source.nearest(vector, _PREMISES, close[index])
        ]
        return self._first_entailed(trials, tests, self._standard.supported, "it follows from “{}”")

    def _could_support(self, trial: Trial) -> list[Sentence]:
        """The model finds support in any sentence on the same theme, so it is asked only about close ones."""
        option = self._source.roots(trial.option)
        asked = self._source.roots(trial.say(trial.option)) - option
        naming = self._source.naming(trial.option)
        # An option that the source never names may be a sentence's own words recast, or a synonym of the key.
        recast = [] if naming else [s for s in self._source.sentences if _share(option, s) >= 0.6]

        def close(sentences: Sequence[Sentence]) -> list[Sentence]:
            return [
                sentence
                for sentence in sentences
                if _share(asked, sentence) >= self._standard.overlap
                and sentence.clean not in (trial.evidence, trial.description)
            ]

        of_key = [] if naming else close(self._source.naming(trial.key))
        synonym = of_key if of_key and self._near_synonyms(trial) else []
        return list(dict.fromkeys([*close([*naming, *recast]), *synonym]))

    def _near_synonyms(self, trial: Trial) -> bool:
        key, option = self._embedder.embed([trial.key, trial.option])
        return bool(key @ option >= _SYNONYM_SIMILARITY)

    def _as_broader_terms(self, trials: Sequence[Trial]) -> list[Flag | None]:
        """Swapping in a broader term reads as a contradiction to the model, so ask about the terms alone."""
        tests = []
        for index, trial in enumerate(trials):
            key, option = phrase_key(trial.key), phrase_key(trial.option)
            naming = self._source.naming(trial.key, trial.option)
            apart = [
                s
                for s in naming
                if _CLASSIFIES.search(s.clean) and not listed_together(trial.key, trial.option, s.clean)
            ]
            for sentence in sorted(apart, key=lambda sentence: len(sentence.clean))[:_PREMISES]:
                tests.append((index, sentence.clean, capitalise(f"{key} is a kind of {option}.")))
        return self._first_entailed(trials, tests, _KIND_OF, "it is a broader term for the key, by “{}”")

    def _first_entailed(
        self, trials: Sequence[Trial], tests: Sequence[tuple[int, str, str]], threshold: float, why: str
    ) -> list[Flag | None]:
        premises = defaultdict(list)
        verdicts = self.verdicts([(premise, claim) for _, premise, claim in tests])
        for (index, premise, _), verdict in zip(tests, verdicts, strict=True):
            if verdict.entailment >= threshold:
                premises[index].append(premise)
        return [
            _flag(trial, why.format(premises[index][0])) if index in premises else None
            for index, trial in enumerate(trials)
        ]
