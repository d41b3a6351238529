"""Completion and its training, joined to the models. The last bank and generator stay loaded."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foilsmith.core.completion import ApprovedQuestions, Completion, Resources, TrainedGenerator
from foilsmith.core.distractors import DistractorRecipe, Proposer
from foilsmith.core.errors import InputError
from foilsmith.core.estimates import Estimate
from foilsmith.core.instruct import InstructModel
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Provenance, Question
from foilsmith.core.splits import Split
from foilsmith.core.training import Trainer
from foilsmith.methods import reading_completion as reading
from foilsmith.methods.builtin_completion import TermCompleter
from foilsmith.methods.evaluation.held_out import score_generator
from foilsmith.methods.sources.bank.source import BankOptions, Places
from foilsmith.methods.sources.bank.trees import fit_trees
from foilsmith.methods.sources.bank.votes import Bank, BankVectors
from foilsmith.methods.sources.local.completing import top_up
from foilsmith.methods.sources.seq2seq.templates import READING, examples
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.reading_kinds import reading_kind
from foilsmith.models.residency import resident
from foilsmith.models.runtime import Runtime, detect_runtime
from foilsmith.worker.ranker_cache import cached
from foilsmith.worker.single_cache import SingleCache

if TYPE_CHECKING:
    from foilsmith.models.bertscore import BertScorer
    from foilsmith.models.translating import Translator

_MAX_JUDGES = 300
_JUDGE_SHARE = 0.1


@dataclass(frozen=True)
class _FittedBank:
    identity: tuple[object, ...]
    bank: Bank
    trees: Any | None
    judges: Sequence[Question]  # they taught neither the trees nor the generator
    places: Places  # of the judges, in the bank


class ModelDistractorPipeline:
    def __init__(self, models: Models, cache_dir: Path, instruct: InstructModel | None = None) -> None:
        self._models, self._cache_dir, self._instruct = models, cache_dir, instruct
        self._bank, self._proposer = SingleCache[_FittedBank](), SingleCache[Proposer]()
        self._translator: SingleCache[Translator] = SingleCache()
        self._scorer: SingleCache[BertScorer] = SingleCache()
        self._reused = SingleCache[list[dict[str, float]]]()

    @cached_property
    def _runtime(self) -> Runtime:
        return detect_runtime()

    def _load(self, name: str, cache_dir: Path) -> Proposer:
        from foilsmith.models.converted_proposer import load_proposer

        return self._proposer.get(name, lambda: load_proposer(name, self._runtime, cache_dir))

    def proposer(self, generator: TrainedGenerator) -> Proposer:
        # The converted weights lie inside the version's folder, so that they are deleted with it.
        return self._load(str(generator.folder), generator.folder / "converted")

    def _fit(
        self, approved: ApprovedQuestions, generator: TrainedGenerator | None, checkpoint: Callable[[], None]
    ) -> _FittedBank:
        identity = approved.version, generator and str(generator.folder), self._models.names.model_dump_json()

        def fit() -> _FittedBank:
            questions, embedder = approved.load(), self._models.embedder
            size = min(_MAX_JUDGES, int(_JUDGE_SHARE * len(questions)))
            judges = (
                generator.held_out[:_MAX_JUDGES] if generator else random.Random(0).sample(questions, size)
            )
            numbers = {(each.stem, each.answer): index for index, each in enumerate(questions)}
            places = {(each.stem, each.answer): numbers.get((each.stem, each.answer)) for each in judges}

            def learn() -> tuple[Any, ...]:
                bank = Bank(questions, embedder)
                return *bank.vectors, fit_trees(bank, set(places.values()), checkpoint)

            *vectors, trees = cached(self._cache_dir / "rankers", identity, learn)
            return _FittedBank(
                identity, Bank(questions, embedder, BankVectors(*vectors)), trees, judges, places
            )

        return self._bank.get(identity, fit)

    def complete(
        self, questions: Sequence[Question], count: int, resources: Resources, checkpoint: Callable[[], None]
    ) -> list[Completion]:
        """Each step takes the questions that suit it and are still short of distractors."""
        readable = [resources.method in reading.METHODS and reading.can_read(each) for each in questions]
        if resources.untuned and not all(readable):
            raise InputError("An untuned model is a baseline for questions about a passage only.")
        results = [Completion(question, (), ()) for question in questions]
        generator, local = resources.generator, self._instruct
        reads = resources.untuned or (generator and generator.template == READING)
        only_local = local is not None and not (resources.approved or generator)

        def suits_terms(question: Question) -> bool:
            sentences = reading_kind(question) or (only_local and reading.needs_sentences(question))
            return not (reads or sentences) and question_language(question) == "en"

        if due := [at for at, each in enumerate(questions) if not readable[at] or suits_terms(each)]:
            made = self._by_terms([questions[at] for at in due], count, resources, checkpoint)
            for at, new in zip(due, made, strict=True):
                results[at] = new
        if due := [
            at for at, each in enumerate(results) if readable[at] and len(each.question.distractors) < count
        ]:
            made = self._by_reading([results[at].question for at in due], count, resources)
            for at, new in zip(due, made, strict=True):
                old = results[at]
                results[at] = Completion(
                    new.question, old.before_gate or new.before_gate, old.flags + new.flags
                )
        if local is not None and resources.method == "ranked" and not resources.untuned:
            due = [at for at, each in enumerate(questions) if not reading.needs_sentences(each)]
            asked, done = [questions[at] for at in due], [results[at] for at in due]
            for at, new in zip(due, top_up(asked, done, count, resources, local, self._models), strict=True):
                results[at] = new
        return results

    def _by_reading(
        self, questions: Sequence[Question], count: int, resources: Resources
    ) -> list[Completion]:
        generator, method, proposer, name = resources.generator, resources.method, None, ""
        if untuned := resources.untuned:
            proposer, method, name = self._load(untuned, self._cache_dir), "sequence", untuned
        elif generator and generator.template == READING:
            proposer, name = self.proposer(generator), generator.name
        completer = reading.ReadingCompleter(self._models, self._instruct, proposer, name, resources.seed)
        return completer.complete(questions, count, method)

    def _by_terms(
        self, questions: Sequence[Question], count: int, resources: Resources, checkpoint: Callable[[], None]
    ) -> list[Completion]:
        generator, method = resources.generator, resources.method
        completer = TermCompleter(self._models, resources.documents, seed=resources.seed)
        if generator:
            completer = replace(completer, proposer=self.proposer(generator), template=generator.template)
        weights = completer.fixed_weights()
        if resources.approved and method in ("ranked", "reuse"):
            fitted = self._fit(resources.approved, generator, checkpoint)
            completer = replace(completer, bank=fitted.bank, trees=fitted.trees)
            if method == "ranked":
                weights = cached(
                    self._cache_dir / "rankers",
                    (*fitted.identity, "weights"),
                    lambda: completer.learn_weights(fitted.judges, fitted.places),
                )
        names = self._models.names
        writers = [generator.name] if generator else [names.filler, names.continuer]
        provenance = Provenance(method=f"complete: {method}", model=", ".join(writers), seed=resources.seed)
        return completer.complete(questions, count, method, weights, provenance)

    def reuse(
        self, drafts: Sequence[Question], approved: ApprovedQuestions, checkpoint: Callable[[], None]
    ) -> list[dict[str, float]]:
        def offer() -> list[dict[str, float]]:
            fitted = self._fit(approved, None, checkpoint)
            return BankOptions(fitted.bank, fitted.trees, self._models.embedder).confident(drafts)

        # Every chunk of a text asks about the same drafts.
        return self._reused.get((approved.version, drafts), offer)

    def translate(self, model: str, texts: Sequence[str]) -> list[str | None]:
        from foilsmith.models.translating import Translator

        translator = self._translator.get(
            model, lambda: resident(lambda: Translator(model, self._runtime, self._cache_dir))
        )
        return translator.translate(texts)

    def bert_scores(self, model: str, layer: int, pairs: Sequence[tuple[str, str]]) -> list[float]:
        from foilsmith.models.bertscore import BertScorer

        scorer = self._scorer.get(model, lambda: resident(lambda: BertScorer(model, self._runtime)))
        return scorer.score(pairs, layer)

    def trainer(self, base: str, split: Split, template: str, recipe: DistractorRecipe) -> Trainer:
        from foilsmith.models.training.distractors import DistractorTask
        from foilsmith.models.training.loop import Loop

        training, held_out = (examples(part, template) for part in split)
        return Loop(
            lambda: DistractorTask(base, training, held_out, recipe, self._runtime), recipe, self._runtime
        )

    def held_out_scores(
        self, generator: TrainedGenerator, checkpoint: Callable[[], None]
    ) -> dict[str, Estimate]:
        return score_generator(self.proposer(generator), generator.template, generator.held_out, checkpoint)
