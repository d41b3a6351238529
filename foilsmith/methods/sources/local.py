"""Drafts by the small local model, in any language.

It names a passage's key terms and writes a stem for each of the best. Distractors are found and judged one at
a time, and the ranker keeps the drafts that a teacher is likely to use.
"""

from collections.abc import Sequence

from foilsmith.core.documents import Document, count_words
from foilsmith.core.generation import Request
from foilsmith.core.instruct import InstructModel
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Flag, Kind, Level, Provenance, Question
from foilsmith.methods import ranking
from foilsmith.methods.complete import complete
from foilsmith.methods.gate.form import DRAFT_OPTIONS, check_values
from foilsmith.methods.gate.gate import Context, Gate, one_by_one
from foilsmith.methods.gate.options import OptionJudge
from foilsmith.methods.prompts.local import ANSWER, LABEL, LocalPrompts
from foilsmith.methods.sources import Judged
from foilsmith.methods.sources.key_terms import (
    MAX_KEY_WORDS,
    Passage,
    Term,
    Vocabulary,
    is_said,
    key_terms,
    short_passages,
    tidy,
)
from foilsmith.methods.sources.local_distractors import LocalDistractors
from foilsmith.methods.text.headings import section_topic
from foilsmith.methods.text.passages import PassageFinder

_STEM_TOKENS = 56


class LocalWriter:
    def __init__(
        self,
        documents: Sequence[Document],
        language: Language,
        model: InstructModel,
        name: str,
        embedder: Embedder,
    ) -> None:
        self._language, self._model, self._name, self._embedder = language, model, name, embedder
        self._prompts, self._judge = LocalPrompts(language), OptionJudge(model)
        self.passages, self.vocabulary = short_passages(documents, language), Vocabulary(documents)

    def terms(self, passages: Sequence[Passage]) -> list[Term]:
        """The most important first."""
        return sorted(
            key_terms(passages, self._model, self._prompts), key=self.vocabulary.importance, reverse=True
        )

    def draft(self, terms: Sequence[Term], siblings: Sequence[Term], request: Request) -> list[Judged]:
        """One for each term. Those without flags have their distractors, and the ranker's features."""
        dialogues = [self._prompts.stem(term.passage.text, term.text) for term in terms]
        replies = self._model.write(dialogues, _STEM_TOKENS, "\n\n")
        stems = [
            self._stem(term, reply.text, reply.ended, request)
            for term, reply in zip(terms, replies, strict=True)
        ]
        due = [at for at, each in enumerate(stems) if not each.flags]
        taught = sorted({*(term.text for term in siblings), *self.vocabulary.marked})
        source = LocalDistractors(
            self._model, self._embedder, self._prompts, self._provenance(request), taught, request.lend
        )
        gate = Gate([one_by_one(check_values), self._judge])
        completed = complete(source, gate, [stems[at] for at in due], DRAFT_OPTIONS - 1, PassageFinder(()))
        for at, each in zip(due, completed, strict=True):
            draft = each.question
            if len(draft.options) < DRAFT_OPTIONS:
                stems[at] = Judged(
                    draft, [Flag(rule="too-few-distractors", message="Too few options are surely wrong.")]
                )
                continue
            tried = (*draft.distractors, *draft.spares, *(flag.option for flag in each.flags if flag.option))
            [odds] = self._judge.odds([draft.model_copy(update={"distractors": tried})], Context())
            features = ranking.describe(draft, odds, replies[at].confidence, self.vocabulary, self._embedder)
            provenance = source.provenance.model_copy(update={"features": features})
            stems[at] = Judged(draft.model_copy(update={"provenance": provenance}))
        return stems

    def _provenance(self, request: Request) -> Provenance:
        return Provenance(method="local", model=self._name, seed=request.seed, prompt=LABEL)

    def _stem(self, term: Term, reply: str, ended: bool, request: Request) -> Judged:
        stem, _, answer = self._language.respell(reply).partition(ANSWER)
        stem, key = stem.strip(), tidy(answer.partition("\n")[0])
        evidence = term.passage.evidence(key, stem)
        draft = Question(
            stem=stem,
            answer=key,
            kind=Kind.QUESTION,
            level=Level.RECALL,
            language=self._language.code,
            passage=term.passage.text,  # for the judge
            evidence=evidence,
            feedback=evidence.text,
            topic=section_topic(term.passage.headings),
        )
        if not (ended and key and stem.endswith(("?", "？")) and count_words(key) <= MAX_KEY_WORDS):
            return Judged(
                draft, [Flag(rule="no-stem", message="No question with a short answer was written.")]
            )
        if not is_said(key, term.passage.text):
            return Judged(draft, [Flag(rule="unsupported", message="The passage does not hold the key.")])
        if is_said(key, stem):
            return Judged(draft, [Flag(rule="giveaway", message="The stem holds the key.")])
        return Judged(draft)
