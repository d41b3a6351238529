"""The bank as a source of candidates, and of features for every other source's."""

from collections.abc import Mapping, Sequence
from typing import Any

from foilsmith.core.batching import batches
from foilsmith.core.cancellation import stop_if_cancelled
from foilsmith.core.documents import Document
from foilsmith.core.generation import Candidate
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Provenance, Question
from foilsmith.methods.sources import Features, Judged
from foilsmith.methods.sources.bank.trees import describe, log_odds, voted_options
from foilsmith.methods.sources.bank.votes import Bank, Query, Votes
from foilsmith.methods.text.english.forms import bare

_CONFIDENT = -2.2  # log-odds: one in ten
_BATCH = 50

Places = Mapping[tuple[str, str], int | None]  # of questions in the bank, by stem and key


class BankOptions:
    provenance = Provenance(method="reuse")

    def __init__(
        self, bank: Bank, trees: Any | None, embedder: Embedder, held_out: Places | None = None
    ) -> None:
        """A question that is `held_out` is one of the bank's own, and has no vote on itself."""
        self._bank, self._trees, self._embedder, self._held_out = bank, trees, embedder, held_out or {}
        self._last: dict[tuple[str, str], tuple[Query, Votes]] = {}

    def _consult(self, questions: Sequence[Question]) -> list[tuple[Query, Votes]]:
        """The last batch's votes are kept, since each step asks about the same questions."""
        asked = [(each.stem, each.answer) for each in questions]
        if not self._last.keys() >= set(asked):
            keys = self._embedder.embed([bare(key) for _, key in asked])
            stems = self._embedder.embed([stem for stem, _ in asked])
            queries = {
                each: Query(each[1], key, stem, self._held_out.get(each))
                for each, key, stem in zip(asked, keys, stems, strict=True)
            }
            self._last = {each: (query, self._bank.consult(query)) for each, query in queries.items()}
        return [self._last[each] for each in asked]

    def _scored(self, questions: Sequence[Question]) -> list[dict[str, float]]:
        """Best first, with the log-odds that a teacher of the bank would have written each."""
        lists = [
            voted_options(each, *found)
            for each, found in zip(questions, self._consult(questions), strict=True)
        ]
        odds = iter(log_odds(self._trees, list(filter(None, lists))))
        scored = [zip(each.texts, next(odds).tolist(), strict=True) if each else () for each in lists]
        return [dict(sorted(each, key=lambda pair: -pair[1])) for each in scored]

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        return [list(map(Candidate, each)) for each in self._scored([each.question for each in questions])]

    def features(
        self, questions: Sequence[Question], options: Sequence[Sequence[str]]
    ) -> list[list[Features]]:
        consulted = list(zip(questions, self._consult(questions), options, strict=True))
        lists = [
            describe(question, query, votes, list(texts), list(map(votes.number, texts)), vectors)
            for question, (query, votes), texts in consulted
            for vectors in [self._embedder.embed(list(map(bare, texts)))]
        ]
        return [
            [
                {
                    "bank": odds,
                    "paired": votes.has_paired(text),
                    "keyed": votes.number(text) in votes.same_answers,
                }
                for text, odds in zip(texts, scores.tolist(), strict=True)
            ]
            for (_, (_, votes), texts), scores in zip(consulted, log_odds(self._trees, lists), strict=True)
        ]

    def confident(self, drafts: Sequence[Question]) -> list[dict[str, float]]:
        """The options that the bank is fairly sure of, with their log-odds."""
        found = []
        for some in batches(drafts, _BATCH):
            stop_if_cancelled()
            found += [
                {text: odds for text, odds in each.items() if odds >= _CONFIDENT}
                for each in self._scored(some)
            ]
        return found
