"""From a key term to a draft: the model writes a stem, and distractors are found and judged one at a time."""

import re
from collections.abc import Sequence

from foilsmith.core import markup
from foilsmith.core.completion import Completion
from foilsmith.core.documents import Document, count_words
from foilsmith.core.generation import Request
from foilsmith.core.instruct import Continuation, InstructModel
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import BLANK, Flag, Kind, Level, Question
from foilsmith.methods.complete import complete
from foilsmith.methods.gate.form import DRAFT_OPTIONS
from foilsmith.methods.gate.gate import Context
from foilsmith.methods.gate.options import SURE_KEY, OptionJudge, option_gate
from foilsmith.methods.prompts.local import ANSWER, LocalPrompts
from foilsmith.methods.sources import Judged
from foilsmith.methods.sources.local.distractors import LocalDistractors, provenance
from foilsmith.methods.sources.local.features import describe
from foilsmith.methods.sources.local.siblings import find_siblings
from foilsmith.methods.sources.local.terms import (
    MAX_KEY_WORDS,
    Passage,
    Term,
    Vocabulary,
    is_said,
    key_terms,
    tidy,
)
from foilsmith.methods.text.headings import section_topic

_STEM_TOKENS = 56


def _faulty(draft: Question, rule: str, message: str) -> Judged:
    return Judged(draft, [Flag(rule=rule, message=message)])


class LocalWriter:
    def __init__(
        self, documents: Sequence[Document], language: Language, model: InstructModel, embedder: Embedder
    ) -> None:
        self._language, self._model, self._embedder = language, model, embedder
        self._prompts, self._vocabulary = LocalPrompts(language), Vocabulary(documents)

    def terms(self, passages: Sequence[Passage]) -> list[Term]:
        """The most important first."""
        terms = key_terms(passages, self._model, self._prompts)
        keys = [term.text for term in terms]
        found = find_siblings(keys, self._taught(terms), self._language.primary, self._embedder)
        worth = {
            term: self._vocabulary.importance(term, len(own)) for term, own in zip(terms, found, strict=True)
        }
        return sorted(terms, key=worth.__getitem__, reverse=True)

    def _taught(self, terms: Sequence[Term]) -> list[str]:
        return sorted({*(term.text for term in terms), *self._vocabulary.marked})

    def draft(self, terms: Sequence[Term], siblings: Sequence[Term], request: Request) -> list[Judged]:
        """One for each term. Those without flags have their distractors, and the ranker's features."""
        dialogues = [self._prompts.stem(term.passage.text, term.text) for term in terms]
        replies = self._model.write(dialogues, _STEM_TOKENS, "\n\n")
        drafts = list(map(self._read_reply, terms, replies))
        due = [at for at, each in enumerate(drafts) if not each.flags]
        taught = self._taught(siblings)
        source = LocalDistractors(
            self._model, self._embedder, self._prompts, request.seed, taught, request.reuse
        )
        completed = complete(
            source, option_gate(self._model), [drafts[at] for at in due], DRAFT_OPTIONS - 1, spares=1
        )
        for at, each in zip(due, completed, strict=True):
            drafts[at] = self._finish(each, replies[at].confidence, request.seed)
        return drafts

    def _read_reply(self, term: Term, reply: Continuation) -> Judged:
        stem, _, answer = self._language.respell(self._prompts.first_word(term.text) + reply.text).partition(
            ANSWER
        )
        stem, key = stem.strip(), tidy(answer.partition("\n")[0])
        evidence = term.passage.evidence(key, stem)
        draft = Question(
            stem=stem,
            answer=key,
            kind=Kind.QUESTION,
            level=Level.RECALL,
            language=self._language.code,
            passage=term.passage.text,  # for the judge alone
            evidence=evidence,
            feedback=evidence.text,
            topic=section_topic(term.passage.headings),
        )
        if not (reply.ended and stem.endswith(("?", "？")) and 0 < count_words(key) <= MAX_KEY_WORDS):
            return _faulty(draft, "no-stem", "No question with a short answer was written.")
        if not is_said(key, term.passage.text):
            return _faulty(draft, "unsupported", "The passage does not hold the key.")
        if is_said(key, stem):
            return _faulty(draft, "giveaway", "The stem holds the key.")
        return Judged(draft)

    def _finish(self, completion: Completion, confidence: float, seed: int) -> Judged:
        draft = completion.question
        if len(draft.options) < DRAFT_OPTIONS:
            return _faulty(draft, "too-few-distractors", "Too few options are surely wrong.")
        judged = (
            *draft.distractors,
            *draft.spares,
            *(flag.option for flag in completion.flags if flag.option),
        )
        [odds] = OptionJudge(self._model).odds([draft.model_copy(update={"distractors": judged})], Context())
        if odds[draft.answer] < SURE_KEY:
            return _faulty(draft, "unsupported", "The passage does not bear out the key.")
        features = describe(draft, odds, confidence, self._vocabulary, self._embedder)
        changes = {
            "passage": None,
            "marked": any(map(markup.looks_marked, (draft.stem, *draft.options))),
            "provenance": provenance(self._model, seed).model_copy(update={"features": features}),
        }
        return Judged(draft.model_copy(update=changes))

    def as_cloze(self, drafts: Sequence[Judged]) -> list[Judged]:
        """Each sound question is restated with its key, which is then blanked."""
        dialogues = [self._prompts.statement(each.question) for each in drafts if not each.flags]
        replies = iter(self._model.write(dialogues, _STEM_TOKENS, "\n"))
        return [each if each.flags else self._blanked(each.question, next(replies)) for each in drafts]

    def _blanked(self, draft: Question, reply: Continuation) -> Judged:
        key = re.compile(rf"(?<![A-Za-z\d]){re.escape(draft.answer)}(?![A-Za-z\d])", re.IGNORECASE)
        stem, blanks = key.subn(BLANK, self._language.respell(reply.text.strip()))
        if blanks != 1 or not reply.ended:
            return _faulty(draft, "no-stem", "No statement was written that holds the key once.")
        return Judged(draft.model_copy(update={"stem": stem, "kind": Kind.CLOZE}))
