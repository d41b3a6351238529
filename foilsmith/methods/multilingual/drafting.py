"""Cloze questions, and the steps that they share with statements."""

from collections import Counter
from collections.abc import Callable, Sequence

from foilsmith.core.questions import Flag, Kind, Question
from foilsmith.methods.multilingual.facts import Blank, Facts
from foilsmith.methods.multilingual.foils import Foils
from foilsmith.methods.sources.drafting.builder import TIERS, BatchBuilder

OTHERS = 3
_ROUND = 2  # few, so that each choice knows how many keys are numbers already


class Drafter:
    def __init__(self, facts: Facts, bench: BatchBuilder[Blank]) -> None:
        self._facts, self._bench, self._source = facts, bench, facts.source
        self._wording = bench.language.wording
        self.foils = Foils(facts, bench)
        self.askable = [each for each in facts.blanks if len(each.mention.siblings) not in range(1, OTHERS)]

    def cloze(self, count: int, least: float = 0.0) -> bool:
        kind, pool = Kind.CLOZE, (blank for blank in self.askable if blank.score >= least)
        taken = self._bench.take(kind, pool, min(count, _ROUND), self.merit())
        for blank, options in self.foils.hear(kind, self.sound(kind, taken, OTHERS), OTHERS).items():
            topic = self.topic([blank])
            named = topic and self._source.grammar.names_topic(blank.clue, topic)
            stem = self._wording.cloze(blank.clue, None if named else topic)
            self.keep(blank, Question(kind=kind, stem=stem, answer=blank.key, distractors=tuple(options)))
        return bool(taken)

    def topic(self, blanks: Sequence[Blank]) -> str | None:
        """Unless it would tell what belongs in one of them."""
        topic = self._source.topic(blanks[0].sentence)
        tells = topic and any(self._facts.gives_away(topic, blank.mention) for blank in blanks)
        return None if tells else topic

    def sound(self, kind: Kind, blanks: Sequence[Blank], wanted: int) -> list[Blank]:
        """Those with enough candidates, whose claim the source still supports if it was cut."""
        enough = [blank for blank in blanks if len(self.foils.candidates(blank)) >= wanted]
        for blank in blanks:
            if blank not in enough:
                self.too_few(kind, blank, "The text and the lexicon have too few things of its sort.")
        return self.supported(kind, enough)

    def supported(self, kind: Kind, blanks: Sequence[Blank]) -> list[Blank]:
        supported = self._bench.supported(kind, [blank for blank in blanks if blank.sentence.extracted])
        return [blank for blank in blanks if blank in supported or not blank.sentence.extracted]

    def merit(self) -> Callable[[Blank], float]:
        bench, roots = self._bench, self._source.roots
        questions = (*bench.request.held, *bench.questions)
        answers = [question.answer for question in questions if question.kind is Kind.CLOZE]
        asked = Counter(map(roots, answers))
        numbers = sum(answer[:1].isdigit() for answer in answers) / (len(answers) + 1)

        def merit(blank: Blank) -> float:
            # A fact that one question shows, as a true statement or to explain its own, is another's answer.
            claim = blank.sentence
            shown = (
                bench.coverage.shown(claim)
                + any(claim.clean[:-1] in question.stem for question in questions)
                + bool(claim.previous and bench.coverage.tested(claim.previous))
            )
            if shown and bench.tier is not TIERS[-1]:
                return 0.0
            varied = 1 - 0.3 * numbers * blank.mention.is_number
            return blank.score * 0.5**shown * varied * 0.3 ** asked[roots(blank.key)]

        return merit

    def too_few(self, kind: Kind, blank: Blank, why: str) -> None:
        self._bench.reject(kind, blank, Flag(rule="too-few-distractors", message=why))

    def keep(self, blank: Blank, draft: Question) -> None:
        method = "terms" if draft.kind is Kind.CLOZE else "tfdg"
        self._bench.keep(blank, draft, method, self._bench.models.names.entailer)
