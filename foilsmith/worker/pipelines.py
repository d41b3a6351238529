"""The methods that handlers call, joined to the models. Models stay loaded for the life of the process."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from foilsmith.core.answerers import AnswererRecipe
from foilsmith.core.answering import Answerer
from foilsmith.core.completion import DistractorPipeline
from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.instruct import InstructModel
from foilsmith.core.languages import require_language
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Question
from foilsmith.core.settings import Settings
from foilsmith.core.splits import Split
from foilsmith.core.training import Trainer
from foilsmith.methods.check import check
from foilsmith.methods.gate.builtin import builtin_gate
from foilsmith.methods.gate.repeats import find_repeats
from foilsmith.methods.generators import BuiltInGenerator
from foilsmith.models.loading import load_instruct, load_models
from foilsmith.models.residency import resident
from foilsmith.models.runtime import detect_runtime
from foilsmith.worker.single_cache import SingleCache


class ModelPipelines:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._analysed, self._answering = SingleCache[BuiltInGenerator](), SingleCache[Answerer]()

    @cached_property
    def _models(self) -> Models:
        return load_models(self._settings.models, self._settings.model_cache)

    @cached_property
    def _instruct(self) -> InstructModel | None:
        name = self._settings.instruct_model
        return load_instruct(name, self._settings.model_cache) if name else None

    @cached_property
    def distractors(self) -> DistractorPipeline:
        from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline  # slow to import

        return ModelDistractorPipeline(self._models, self._settings.model_cache, self._instruct)

    def generate(
        self, documents: Sequence[Document], request: Request, checkpoint: Callable[[], None]
    ) -> Batch:
        def analyse() -> BuiltInGenerator:
            language = require_language(request.language)
            return BuiltInGenerator(documents, language, self._models, self._instruct)

        # Analysing a text takes seconds, and the next chunk is usually of the same one.
        return self._analysed.get((documents, request.language), analyse).make(request)

    def check_each(self, questions: Sequence[Question], sources: Sequence[Document]) -> list[list[Flag]]:
        return check(builtin_gate(self._models, sources), questions)

    def find_repeats(self, questions: Sequence[Question]) -> list[list[Flag]]:
        return find_repeats(questions, self._models)

    def answerer(self, folder: Path | None) -> Answerer:
        return self._answering.get(folder, lambda: self._load_answerer(folder))

    def _load_answerer(self, folder: Path | None) -> Answerer:
        # These import torch.
        from foilsmith.models.likelihood_answerer import LikelihoodAnswerer
        from foilsmith.models.polytuplet.saved import TrainedAnswerer

        return resident(
            lambda: (
                TrainedAnswerer(folder, detect_runtime())
                if folder
                else LikelihoodAnswerer(self._settings.answerer)
            )
        )

    def answerer_trainer(self, base: str, split: Split, recipe: AnswererRecipe) -> Trainer:
        from foilsmith.models.training.answerers import answerer_trainer

        return answerer_trainer(base, split, recipe, detect_runtime())
