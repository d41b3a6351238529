"""Grammar exercises: a sentence of the text with one word taken out, and that word's other forms."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.questions import BLANK, Flag, Kind, Provenance, Question, Rejection
from foilsmith.core.repeats import answer_key
from foilsmith.methods.morphology.carriers import Carrier, find_carriers
from foilsmith.methods.morphology.choosing import Blank, Choice, Form, choose, plain_tokens
from foilsmith.methods.morphology.completing import METHOD, SPARES
from foilsmith.methods.morphology.model import Morphology
from foilsmith.methods.morphology.spelling import MARKS, tokens

DISTRACTORS = 3
# The margin that every distractor must have. The lower is used when the text has no more of the higher.
_MIN_MARGINS = (3.5, 2.5)
_MIN_KINSHIP = 0.6
_ROUND = 4  # drafts compared for each question
_SEED_NOISE = 0.3
_ENDING_CHARACTERS = 2
_EASE, _REUSED_ENDING = 2.0, 0.5  # of merit


class _Draft(NamedTuple):
    carrier: Carrier
    blank: Blank
    forms: list[Form]
    flags: list[Flag]


class ExerciseMaker:
    """Splits the documents once. A batch depends on its request alone, never on earlier calls."""

    def __init__(self, model: Morphology, documents: Sequence[Document], name: str = "") -> None:
        self._model, self._name = model, name
        self._carriers = find_carriers(model, documents)
        self._choices: dict[Blank, Choice] = {}

    def make(self, request: Request, checkpoint: Callable[[], None] = lambda: None) -> Batch:
        batch = Batch(exhausted={kind for kind, n in request.counts.items() if n and kind is not Kind.CLOZE})
        wanted = request.counts.get(Kind.CLOZE, 0)
        topics = self._topics(request.topics)
        used = _Used(self._model, self._carriers)
        for held in request.held:
            used.add(held)
        for least in _MIN_MARGINS:
            pool = [each for each in topics if f"{METHOD}:{least}:{each.id}" not in request.tried]
            noise = {each: random.Random(f"{request.seed}:{each.id}").random() for each in pool}
            while len(batch.questions) < wanted and pool:
                drafts: list[_Draft] = []
                for carrier in sorted(pool, key=lambda c: -used.freshness(c) - _SEED_NOISE * noise[c]):
                    checkpoint()
                    if found := [each for each in self._drafts(carrier, least) if used.allows(each)]:
                        drafts.append(max(found, key=used.merit))
                        if len(drafts) == _ROUND:
                            break
                    else:
                        pool.remove(carrier)
                        batch.tried.add(f"{METHOD}:{least}:{carrier.id}")
                if drafts:
                    draft = max(drafts, key=used.merit)
                    pool.remove(draft.carrier)
                    batch.tried.add(f"{METHOD}:{least}:{draft.carrier.id}")
                    if question := self._keep(draft, topics[draft.carrier], request, batch):
                        used.add(question)
        if len(batch.questions) < wanted:
            batch.exhausted.add(Kind.CLOZE)
        return batch

    def _topics(self, keywords: Sequence[str]) -> dict[Carrier, str | None]:
        """The sentences to ask about, each with its topic. A keyword is matched in any of its forms."""
        if not keywords:
            return {each: next(reversed(each.headings[:2]), None) for each in self._carriers}
        model = self._model
        topics: dict[Carrier, str | None] = {}
        for keyword in keywords:
            words = [word for word in plain_tokens(model, keyword) if word not in MARKS]
            spellings = [{word, *model.relatives(word)} for word in words]
            for carrier in self._carriers:
                if carrier not in topics and (
                    carrier.names(keyword) or (words and all(forms & carrier.about for forms in spellings))
                ):
                    topics[carrier] = keyword
        return topics

    def _drafts(self, carrier: Carrier, least: float) -> Iterator[_Draft]:
        for blank in carrier.blanks(self._model):
            if blank not in self._choices:
                self._choices[blank] = choose(self._model, blank)
            _, passed, flags = self._choices[blank]
            forms = [form for form in passed if form.margin >= least and form.kinship >= _MIN_KINSHIP]
            if len(forms) >= DISTRACTORS:
                yield _Draft(carrier, blank, forms, flags)

    def _keep(self, draft: _Draft, topic: str | None, request: Request, batch: Batch) -> Question | None:
        blank, texts = draft.blank, [form.text for form in draft.forms]
        stem = f"{blank.before}{BLANK}{blank.after}"
        in_bank = request.with_answer_keys([answer_key(blank.key)])
        repeats = any(tokens(other.stem) == tokens(stem) for other in in_bank)
        flags = (
            [Flag(rule="repeat", message="Another question already asks this.")] if repeats else draft.flags
        )
        batch.rejections += [
            Rejection(kind=Kind.CLOZE, stem=stem, answer=blank.key, flag=flag) for flag in flags
        ]
        if repeats:
            return None
        question = Question(
            kind=Kind.CLOZE,
            stem=stem,
            answer=blank.key,
            distractors=tuple(texts[:DISTRACTORS]),
            spares=tuple(texts[DISTRACTORS:][:SPARES]),
            language=self._model.lexicon.language,
            evidence=draft.carrier.evidence,
            topic=topic,
            provenance=Provenance(method=METHOD, model=self._name, seed=request.seed),
        )
        batch.questions.append(question)
        return question


class _Used:
    """What earlier questions have taken, so that new ones repeat nothing and spread over the text."""

    def __init__(self, model: Morphology, carriers: Sequence[Carrier]) -> None:
        self._model = model
        self._places = {carrier.evidence.text: carrier.index for carrier in carriers}
        self._distances = np.full(len(carriers), np.inf)
        self._cited: set[str] = set()
        self._words: set[str] = set()
        self._endings: Counter[str] = Counter()

    def add(self, question: Question) -> None:
        key = self._model.plain(question.answer)
        self._words.update(map(self._model.plain, question.options))
        self._endings[key[-_ENDING_CHARACTERS:]] += 1
        text = question.evidence.text if question.evidence else question.stem.replace(BLANK, question.answer)
        if text in self._places:
            self._cited.add(text)
            gaps = abs(np.arange(len(self._distances)) - self._places[text])
            self._distances = np.minimum(self._distances, gaps)

    def allows(self, draft: _Draft) -> bool:
        """A sentence is asked once, and so is a word, in whichever form."""
        words = {self._model.plain(draft.blank.key), *(form.plain for form in draft.forms[:DISTRACTORS])}
        return draft.carrier.evidence.text not in self._cited and not words & self._words

    def freshness(self, carrier: Carrier) -> float:
        """From 0 beside another question to 1 in a stretch that has none."""
        spacing = len(self._distances) / (len(self._cited) + 2)
        return 1 - math.exp(-2 * self._distances[carrier.index] / spacing)

    def merit(self, draft: _Draft) -> float:
        """Surely wrong distractors, an easy sentence, and an ending that has not been drilled yet."""
        ending = self._model.plain(draft.blank.key)[-_ENDING_CHARACTERS:]
        weakest = min(form.merit for form in draft.forms[:DISTRACTORS])
        return weakest + _EASE * draft.carrier.ease - _REUSED_ENDING * self._endings[ending]
