"""From a key term to a draft: the model writes a stem, its key and some wrong options."""

from collections.abc import Sequence

import regex

from foilsmith.core import markup
from foilsmith.core.generation import Request
from foilsmith.core.instruct import Continuation, InstructModel
from foilsmith.core.languages import Language, detect_language
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import BLANK, Flag, Kind, Level, Question
from foilsmith.methods.prompts.local import QUESTION_END, LocalPrompts, Written, is_long
from foilsmith.methods.sources import Judged
from foilsmith.methods.sources.local.distractors import fitting, other_numbers, provenance
from foilsmith.methods.sources.local.siblings import find_siblings
from foilsmith.methods.sources.local.terms import Term, is_grounded, is_said
from foilsmith.methods.text.headings import section_topic

_QUESTION_TOKENS, _STATEMENT_TOKENS = 100, 56
_LETTER = r"[\w--\p{Han}]"  # Chinese has no spaces to mark where a word ends
_OTHERS, _CANDIDATES = 2, 8  # the most from each source but the model, and in all


def faulty(draft: Question, rule: str, message: str) -> Judged:
    return Judged(draft, [Flag(rule=rule, message=message)])


class LocalWriter:
    def __init__(self, language: Language, model: InstructModel, embedder: Embedder) -> None:
        self._language, self._model, self._embedder = language, model, embedder
        self.prompts = LocalPrompts(language)

    def draft(self, terms: Sequence[Term], taught: Sequence[str], request: Request) -> list[Judged]:
        """One for each term, with its passage, and with every candidate as a distractor.

        The candidates are the bank's, the model's, the like terms among those `taught`, and other numbers.
        """
        dialogues = [self.prompts.question(term.passage.text, term.text) for term in terms]
        replies = self._model.write(dialogues, _QUESTION_TOKENS, QUESTION_END)
        drafts = [self._read(term, reply, request.seed) for term, reply in zip(terms, replies, strict=True)]
        sound = {at: question for at, (question, flags) in enumerate(drafts) if not flags}
        keys = [each.answer for each in sound.values()]
        siblings = find_siblings(keys, taught, self._language.primary, self._embedder)
        reused = request.reuse(list(sound.values())) if request.reuse else [{} for _ in sound]
        for (at, draft), alike, from_bank in zip(sound.items(), siblings, reused, strict=True):
            texts = [
                *sorted(from_bank, key=from_bank.__getitem__, reverse=True)[:_OTHERS],
                *draft.distractors,
                *alike[:_OTHERS],
                *other_numbers(draft, request.seed)[:_OTHERS],
            ]
            candidates = tuple(fitting(texts, draft))[:_CANDIDATES]
            drafts[at] = Judged(draft.model_copy(update={"distractors": candidates}))
        return drafts

    def _read(self, term: Term, reply: Continuation, seed: int) -> Judged:
        written = self.prompts.read_question(reply)
        stem, key, wrong = written or Written(reply.text, term.text, [])
        evidence = term.passage.evidence(key, stem)
        draft = Question(
            stem=stem,
            answer=key,
            distractors=tuple(wrong),
            kind=Kind.QUESTION,
            level=Level.RECALL,
            language=self._language.code,
            passage=term.passage.text,
            evidence=evidence,
            feedback=evidence.text,
            topic=section_topic(term.passage.headings),
            marked=any(map(markup.looks_marked, (stem, key, *wrong))),
            provenance=provenance(self._model, seed),
        )
        if not (written and key and not is_long(key)):
            return faulty(draft, "no-stem", "No question with a short answer was written.")
        if not self._language.is_english and detect_language(stem) == "en":
            return faulty(draft, "language", "It is in English, and the source is not.")
        if not is_grounded(key, term.passage.text):
            return faulty(draft, "unsupported", "The passage does not hold the key.")
        if is_said(key, stem):
            return faulty(draft, "giveaway", "The stem holds the key.")
        return Judged(draft)

    def as_cloze(self, drafts: Sequence[Judged]) -> list[Judged]:
        """Each sound question is restated with its key, which is then blanked."""
        dialogues = [self.prompts.statement(each.question) for each in drafts if not each.flags]
        replies = iter(self._model.write(dialogues, _STATEMENT_TOKENS, "\n"))
        return [each if each.flags else self._blanked(each.question, next(replies)) for each in drafts]

    def _blanked(self, draft: Question, reply: Continuation) -> Judged:
        key = regex.compile(rf"(?iV1)(?<!{_LETTER}){regex.escape(draft.answer)}(?!{_LETTER}|[+#])")
        stem, blanks = key.subn(BLANK, self._language.respell(reply.text.strip()))
        if blanks != 1 or not reply.ended:
            return faulty(draft, "no-stem", "No statement was written that holds the key once.")
        return Judged(draft.model_copy(update={"stem": stem, "kind": Kind.CLOZE}))
