"""The methods that handlers call, joined to the models. Models stay loaded for the life of the process."""

from collections.abc import Callable, Sequence
from functools import cached_property

from foilsmith.core.completion import DistractorKit
from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.protocols import Models
from foilsmith.core.questions import Flag, Question
from foilsmith.core.settings import Settings
from foilsmith.methods import checking
from foilsmith.methods.generator import Generator
from foilsmith.models.loading import load_models


class ModelToolkit:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._analysed: tuple[Sequence[Document], Generator] | None = None

    @cached_property
    def _models(self) -> Models:
        return load_models(self._settings.models, self._settings.model_cache)

    @cached_property
    def distractors(self) -> DistractorKit:
        from foilsmith.worker.distractor_kit import ModelDistractorKit  # slow to import

        return ModelDistractorKit(self._models, self._settings.model_cache)

    def generate(
        self, documents: Sequence[Document], request: Request, checkpoint: Callable[[], None]
    ) -> Batch:
        # Analysing a text takes seconds, and the next chunk is usually of the same one.
        if self._analysed is None or self._analysed[0] != documents:
            self._analysed = None  # so that two analyses are never in memory at once
            self._analysed = documents, Generator(documents, self._models)
        return self._analysed[1].make(request, checkpoint)

    def check_each(self, questions: Sequence[Question], sources: Sequence[Document]) -> list[list[Flag]]:
        return checking.check_each(questions, sources, self._models)

    def find_repeats(self, questions: Sequence[Question]) -> list[list[Flag]]:
        return checking.find_repeats(questions, self._models)
