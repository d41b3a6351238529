"""Cloze and statement questions in a language other than English."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import BLANK, Flag, Kind, Question
from foilsmith.methods.bench import BARS, Bench
from foilsmith.methods.coverage import SAME_FACT, Coverage
from foilsmith.methods.gate.second_key import FOR_NEW
from foilsmith.methods.multilingual.analysers import grammar_of
from foilsmith.methods.multilingual.facts import Blank, Facts
from foilsmith.methods.multilingual.foils import Foils
from foilsmith.methods.multilingual.judging import MultilingualJudge
from foilsmith.methods.multilingual.source import AnalysedSource, Claim
from foilsmith.methods.multilingual.words import Mention, Sort
from foilsmith.methods.topics import Topics, subject_headings

OTHERS = 3
_ANCHOR = 0.7  # brings the quality of a true key to the scale of the bars
_CLOZE_ROUND = 2  # few, so that each choice knows how many keys are numbers already
_STATEMENT_WORDS = 30
_LENGTH_RATIO = 2.6
_STATED = {"best": 0.8, "good": 0.72, "fair": 0.6, "sound": 0.0}  # the quality of a true statement, by bar
# A wrong date is always believable. Another country or the opposite often clashes with the rest of a
# sentence, which spoils a statement, though a cloze can bear one such option.
_BELIEVABLE = {Sort.YEAR: 1.0, Sort.PERSON: 0.9, Sort.QUANTITY: 0.85, Sort.QUALITY: 0.75}
_LESS_BELIEVABLE = 0.6


class MultilingualGenerator:
    """Analyses the documents once. A batch depends on its request alone, never on earlier calls."""

    def __init__(self, documents: Sequence[Document], language: Language, models: Models) -> None:
        self._language, self._models = language, models
        self._facts = Facts(AnalysedSource(documents, models.embedder, grammar_of(language)))

    def make(self, request: Request, on_question: Callable[[], None] = lambda: None) -> Batch:
        source, models = self._facts.source, self._models
        if not self._facts.blanks:
            return Batch(exhausted=set(request.counts))
        bench: Bench[Blank] = Bench(
            MultilingualJudge(source, models, FOR_NEW),
            Coverage(source, request.held, self._language.wording.correction),
            Topics(request.topics, source, models.embedder),
            models,
            request,
            self._language,
        )
        return bench.fill(_Drafter(self._facts, bench).attempt, on_question)


class _Drafter:
    def __init__(self, facts: Facts, bench: Bench[Blank]) -> None:
        self._facts, self._bench = facts, bench
        self._foils = Foils(facts, bench)
        self._wording = bench.language.wording
        self._changeable = [
            replace(
                blank,
                score=blank.score * _believability(blank) * (0.5 if facts.is_the_subject(blank) else 1.0),
            )
            for blank in facts.blanks
            if _can_be_option(blank.sentence)
        ]
        # A true statement needs no blank.
        self._statements = [
            Blank(
                claim, Mention(claim.clean, 0, len(claim.clean), Sort.TERM, claim.clean), _ANCHOR * quality**2
            )
            for claim, quality in facts.quality.items()
            if _can_be_option(claim)
        ]

    def attempt(self, kind: Kind, count: int) -> bool:
        bench = self._bench
        if kind is Kind.CLOZE:
            pool = [b for b in self._facts.blanks if len(b.mention.siblings) not in range(1, OTHERS)]
            taken = bench.take(kind, pool, min(count, _CLOZE_ROUND), self._cloze_merit())
            for blank, options in self._foils.hear(kind, self._sound(kind, taken, OTHERS), OTHERS).items():
                self._keep(
                    blank,
                    Question(kind=kind, stem=blank.clue, answer=blank.key, distractors=tuple(options)),
                    "terms",
                )
        elif kind is Kind.FALSE_STATEMENT:
            taken = bench.take(kind, self._changeable, 1, self._statement_merit)
            for blank in taken:
                self._ask_for_false(blank)
        else:
            taken = bench.take(kind, self._statements, 1, self._statement_merit)
            for blank in taken:
                self._ask_for_true(blank)
        return bool(taken)

    def _sound(self, kind: Kind, blanks: Sequence[Blank], wanted: int) -> list[Blank]:
        """Those with enough candidates, whose claim the source still supports if it was cut."""
        enough = [blank for blank in blanks if len(self._foils.candidates(blank)) >= wanted]
        for blank in blanks:
            if blank not in enough:
                self._too_few(kind, blank, "The text and the lexicon have too few things of its sort.")
        return self._supported(kind, enough)

    def _supported(self, kind: Kind, blanks: Sequence[Blank]) -> list[Blank]:
        supported = self._bench.supported(kind, [blank for blank in blanks if blank.sentence.extracted])
        return [blank for blank in blanks if blank in supported or not blank.sentence.extracted]

    def _cloze_merit(self) -> Callable[[Blank], float]:
        bench = self._bench
        answers = [q.answer for q in (*bench.request.held, *bench.batch.questions) if q.kind is Kind.CLOZE]
        asked = Counter(self._facts.source.roots(answer) for answer in answers)
        numbers = sum(answer[:1].isdigit() for answer in answers) / (len(answers) + 1)

        def merit(blank: Blank) -> float:
            # A true statement among an earlier question's options is this one's answer.
            shown = 0.5 ** bench.coverage.shown(blank.sentence)
            varied = 1 - 0.5 * numbers * blank.mention.is_number
            expected = 0.85 if self._facts.is_the_subject(blank) else 1.0
            return blank.score * shown * varied * expected * 0.3 ** asked[self._facts.source.roots(blank.key)]

        return merit

    def _statement_merit(self, blank: Blank) -> float:
        shown = self._bench.coverage.shown(blank.sentence)
        return 0.0 if shown >= self._bench.bar.showings else blank.score * 0.5**shown

    def _beside(self, anchor: Blank, pool: Sequence[Blank], shown_true: bool) -> list[Blank]:
        """Facts that can be options beside the anchor, best first: on its subject, and about as long."""
        bench, own, vectors = self._bench, anchor.sentence, self._facts.source.vectors
        last_bar, merits = bench.bar is BARS[-1], {}
        for fact in pool:
            claim = fact.sentence
            shorter, longer = sorted((len(own.clean), len(claim.clean)))
            shown, tested = bench.coverage.shown(claim), bench.coverage.tested(claim)
            good = (
                self._facts.quality[claim] >= _STATED[bench.bar.name]
                if shown_true
                else fact.score >= bench.bar.fact_score
            )
            if (
                good
                and longer <= _LENGTH_RATIO * shorter
                and shown < bench.bar.showings
                and (claim.source == own.source or not bench.bar.strict)
                # A fact that another question tests would give that one away, unless its key is changed.
                and (
                    last_bar
                    or not tested
                    or (not (shown_true or shown) and bench.bar is not BARS[0] and self._hides_key(fact))
                )
                and bench.topics.relevance(claim)
            ):
                near = 0.25 * float(vectors[own.index] @ vectors[claim.index]) + 0.15 * (
                    claim.source == own.source
                )
                merits[fact] = (
                    (self._facts.quality[claim] if shown_true else fact.score)
                    + near
                    - 0.12 * shown
                    - 0.15 * tested
                    - 0.08 * (longer / shorter - 1)
                )
        return sorted(merits, key=lambda fact: -merits[fact])

    def _hides_key(self, fact: Blank) -> bool:
        for question in (*self._bench.request.held, *self._bench.batch.questions):
            if question.evidence and question.evidence.text == fact.sentence.cited:
                before, _, after = fact.clue.partition(BLANK)
                tested = question.stem if question.kind is Kind.CLOZE else question.answer
                return (
                    tested.startswith(before)
                    and (question.kind is Kind.CLOZE or tested.endswith(after))
                    and not tested[len(before) :].startswith(fact.key)
                )
        return False

    def _distinct(self, fact: Blank, others: Sequence[Blank]) -> bool:
        vectors = self._facts.source.vectors
        return not any(
            fact.sentence.text == other.sentence.text
            or vectors[fact.sentence.index] @ vectors[other.sentence.index] >= SAME_FACT
            for other in others
        )

    def _falsify(self, kind: Kind, blank: Blank) -> str | None:
        found = self._foils.hear(kind, self._sound(kind, [blank], 1), 1)
        return blank.say(found[blank][0]) if found else None

    def _ask_for_false(self, anchor: Blank) -> None:
        kind, chosen = Kind.FALSE_STATEMENT, [anchor]
        facts = self._beside(anchor, self._statements, shown_true=True)
        if len({fact.sentence.text for fact in (anchor, *facts)}) > OTHERS:
            if not (falsehood := self._falsify(kind, anchor)):
                return
            for fact in facts:
                if self._distinct(fact, chosen) and self._supported(kind, [fact]):
                    chosen.append(fact)
                if len(chosen) > OTHERS:
                    correction = self._wording.correction + anchor.sentence.clean
                    draft = Question(
                        kind=kind,
                        stem=self._stem(kind, chosen),
                        answer=falsehood,
                        distractors=tuple(fact.sentence.clean for fact in chosen[1:]),
                        feedback=correction,
                        option_feedback={falsehood: correction},
                    )
                    self._keep(anchor, draft, "tfdg")
                    return
        self._too_few(kind, anchor, "Too few other statements share its topic and length.")

    def _ask_for_true(self, anchor: Blank) -> None:
        kind, chosen = Kind.TRUE_STATEMENT, [anchor]
        facts = [
            fact
            for fact in self._beside(anchor, self._changeable, shown_true=False)
            if self._foils.candidates(fact)
        ]
        corrections: dict[str, str] = {}
        if len({fact.sentence.text for fact in (anchor, *facts)}) > OTHERS and self._supported(
            kind, [anchor]
        ):
            for fact in facts:
                if self._distinct(fact, chosen) and (falsehood := self._falsify(kind, fact)):
                    chosen.append(fact)
                    corrections[falsehood] = self._wording.correction + fact.sentence.clean
                if len(corrections) == OTHERS:
                    draft = Question(
                        kind=kind,
                        stem=self._stem(kind, chosen),
                        answer=anchor.sentence.clean,
                        distractors=tuple(corrections),
                        feedback=" ".join(corrections.values()),
                        option_feedback=corrections,
                    )
                    self._keep(anchor, draft, "tfdg")
                    return
        self._too_few(kind, anchor, "Too few other statements could be made false.")

    def _stem(self, kind: Kind, facts: Sequence[Blank]) -> str:
        language = self._bench.language
        first, *others = (subject_headings(fact.sentence) for fact in facts)
        shared = [each for each in first if all(each in other for other in others)]
        usable = [each for each in shared if language.share_of(each) > 0.7 and each[-1].isalnum()]
        return self._wording.stem(kind, self._facts.source.grammar.respell(usable[-1]) if usable else None)

    def _too_few(self, kind: Kind, blank: Blank, why: str) -> None:
        self._bench.reject(kind, blank, Flag(rule="too-few-distractors", message=why))

    def _keep(self, blank: Blank, draft: Question, method: str) -> None:
        self._bench.keep(blank, draft, method, self._bench.models.names.entailer)


def _believability(blank: Blank) -> float:
    mention = blank.mention
    return 0.9 if mention.defined and mention.siblings else _BELIEVABLE.get(mention.sort, _LESS_BELIEVABLE)


def _can_be_option(claim: Claim) -> bool:
    return not claim.lead and claim.length <= _STATEMENT_WORDS
