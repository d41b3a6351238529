"""A capable chat model as the source of whole questions, and of distractors for a user's own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any

from pydantic import AfterValidator, Field, OnErrorOmit, StringConstraints

from foilsmith.core import markup
from foilsmith.core.batching import batches
from foilsmith.core.chat import Chat, NoReplyError, Shape, in_halves
from foilsmith.core.documents import Document
from foilsmith.core.generation import Aim, Request, Style
from foilsmith.core.questions import BLANK, Evidence, Kind, Level, Provenance, Question
from foilsmith.methods.planning import CALL_QUESTIONS
from foilsmith.methods.prompts import Prompt, load_prompt
from foilsmith.methods.sources import Candidate, Drafts, Judged
from foilsmith.methods.text.headings import section_topic
from foilsmith.methods.text.passages import find_quotation, passage_text

_TOKENS_A_QUESTION = 900  # a limit, with room for scripts that tokenise badly
_TOKENS_A_DISTRACTOR = 150
_SURVEYED_PASSAGES = 10
_ASKED_CHARACTERS = 240
_AT_MOST: dict[str, Any] = {"maxItems": CALL_QUESTIONS + 1}  # or a weak model may never end a list
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[A-Za-z]{2,4})?")

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Marked = Annotated[Text, AfterValidator(markup.normalise)]


class _Distractor(Shape):
    text: Marked
    mistake: Marked


class _Draft(Shape):
    """A model writes the fields in this order, so the working comes before the key."""

    aim: int
    level: Level
    kind: Kind
    evidence: Text
    stem: Marked
    explanation: Marked
    key: Marked
    distractors: list[_Distractor] = Field(json_schema_extra={"minItems": 3, "maxItems": 3})


class _Written(Shape):
    language: Text
    points: list[str] = Field(json_schema_extra=_AT_MOST)
    questions: list[OnErrorOmit[_Draft]] = Field(json_schema_extra=_AT_MOST)


class _Revised(Shape):
    questions: list[OnErrorOmit[_Draft]]


class _Proposal(Shape):
    number: int
    distractors: list[OnErrorOmit[_Distractor]]


class _Proposals(Shape):
    questions: list[OnErrorOmit[_Proposal]]


class _Coverage(Shape):
    aim: int
    passages: list[int]


class _Survey(Shape):
    aims: list[_Coverage]


@dataclass(frozen=True)
class Author:
    chat: Chat
    style: Style
    wish: str = ""  # a reviewer's instruction for a rewrite

    @property
    def provenance(self) -> Provenance:
        return Provenance(
            method="complete: author", model=self.chat.name, prompt=load_prompt("distract").label
        )

    def survey(self, passages: Sequence[Document], aims: Sequence[Aim], faults: list[str]) -> list[list[int]]:
        """For each aim, the positions of the passages that teach it. `faults` gains why any went unread."""

        def read(some: Sequence[Document]) -> list[set[int]]:
            request = load_prompt("survey").request(
                (20 + 3 * len(some)) * len(aims) + 50,
                passages=_numbered([{"text": passage_text(passage)} for passage in some]),
                aims=_numbered([_describe(aim) for aim in aims]),
            )
            found = self.chat.ask(request, _Survey).aims
            return [{each.aim - 1 for each in found if at + 1 in each.passages} for at in range(len(some))]

        def give_up(_: Document, error: NoReplyError) -> set[int]:
            faults.append(str(error))
            return set()

        groups = batches(passages, _SURVEYED_PASSAGES) if aims else []
        taught = list(chain.from_iterable(self.chat.map(lambda some: in_halves(read, some, give_up), groups)))
        return [[at for at, own in enumerate(taught) if aim in own] for aim in range(len(aims))]

    def draft(self, documents: Sequence[Document], request: Request) -> Drafts:
        count, prompt = request.total + request.spare, load_prompt("write")
        asked = prompt.request(
            count * _TOKENS_A_QUESTION,
            **self._brief(documents, request),
            asked=[f"{each.stem[-_ASKED_CHARACTERS:]} → {each.answer}" for each in request.held],
            count=count,
            levels=request.levels,
            kinds={kind: request.counts.get(kind, 0) for kind in request.substitutes},
        )
        reply = self.chat.ask(asked, _Written)
        if reply.points and not reply.questions:
            raise NoReplyError("The author planned questions, but wrote none that could be read.")
        language = reply.language if _LANGUAGE_CODE.fullmatch(reply.language) else None
        drafts = self._questions(reply.questions[:count], documents, request, prompt, language)
        return Drafts(drafts, exhausted=max(len(reply.points), len(drafts)) < request.total)

    def revise(
        self, documents: Sequence[Document], request: Request, failed: Sequence[Judged]
    ) -> list[Question]:
        prompt = load_prompt("revise")
        asked = prompt.request(
            len(failed) * _TOKENS_A_QUESTION,
            **self._brief(documents, request),
            levels=list(request.levels),
            kinds=request.substitutes,
            wish=self.wish,
            drafts=[
                _shown(question)
                | {"level": question.level, "kind": question.kind, "faults": [f.message for f in flags]}
                for question, flags in failed
            ],
        )
        drafts = self.chat.ask(asked, _Revised).questions[: len(failed)]
        return self._questions(drafts, documents, request, prompt, failed[0].question.language)

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        items = [
            _shown(question, "has") | ({"turned_down": [flag.message for flag in flags]} if flags else {})
            for question, flags in questions
        ]
        asked = load_prompt("distract").request(
            len(items) * count * _TOKENS_A_DISTRACTOR,
            source=[passage_text(document) for document in documents],
            examples=[_shown(example) for example in self.style.examples],
            wish=self.wish,
            count=count,
            questions=_numbered(items),
        )
        found = {each.number: each.distractors for each in self.chat.ask(asked, _Proposals).questions}
        return [
            [_candidate(each, question) for each in found.get(number, [])[:count] if each.text]
            for number, (question, _) in enumerate(questions, start=1)
        ]

    def _brief(self, documents: Sequence[Document], request: Request) -> dict[str, Any]:
        aims = [_describe(aim) | {"count": count} for aim, count in request.aims.items()]
        return {
            "source": [passage_text(document) for document in documents],
            "language": request.language,
            "examples": [_shown(example) for example in self.style.examples],
            "complaints": self.style.complaints,
            "aims": _numbered(aims) if any(map(any, request.aims)) else [],
        }

    def _questions(
        self,
        drafts: Sequence[_Draft],
        documents: Sequence[Document],
        request: Request,
        prompt: Prompt,
        language: str | None,
    ) -> list[Question]:
        aims = dict(enumerate(request.aims, start=1))
        provenance = Provenance(method="author", model=self.chat.name, seed=request.seed, prompt=prompt.label)

        def question(draft: _Draft) -> Question:
            found, aim = find_quotation(draft.evidence, documents), aims.get(draft.aim, Aim())
            return Question(
                stem=re.sub(r"(?<!\w)_{3,}(?!\w)", BLANK, draft.stem),
                answer=draft.key,
                distractors=tuple(each.text for each in draft.distractors),
                kind=draft.kind,
                level=draft.level,
                language=request.language or language,
                evidence=found[0] if found else Evidence(text=draft.evidence),
                feedback=draft.explanation,
                option_feedback={each.text: each.mistake for each in draft.distractors},
                topic=aim.topic or (section_topic(found[1].headings) if found else None),
                objective=aim.objective or None,
                marked=True,
                provenance=provenance,
            )

        return list(map(question, drafts))


def _candidate(distractor: _Distractor, question: Question) -> Candidate:
    """A question in literal text would show markup as it is typed."""
    texts = distractor.text, distractor.mistake
    return Candidate(*(text if question.marked else markup.to_plain(text, True) for text in texts))


def _numbered(items: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [{"number": number, **item} for number, item in enumerate(items, start=1)]


def _describe(aim: Aim) -> dict[str, Any]:
    return {name: text for name, text in aim._asdict().items() if text}


def _shown(question: Question, distractors: str = "distractors") -> dict[str, Any]:
    passage = {"passage": question.passage} if question.passage else {}
    return passage | {"stem": question.stem, "key": question.answer, distractors: question.distractors}
