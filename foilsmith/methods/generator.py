"""The main job: checked questions from course material."""

from collections.abc import Callable, Sequence

from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.protocols import Models
from foilsmith.core.questions import STATEMENT_KINDS, Kind
from foilsmith.methods.material import Material
from foilsmith.methods.statements import StatementMaker
from foilsmith.methods.term_questions import make_term_questions
from foilsmith.methods.workshop import Workshop


class Generator:
    """Analyses the documents once. A batch depends on its request alone, never on earlier calls."""

    def __init__(self, documents: Sequence[Document], models: Models) -> None:
        self._models = models
        self._material = Material(documents, models)

    def make(self, request: Request, on_question: Callable[[], None] = lambda: None) -> Batch:
        shop = Workshop(self._material, self._models, request)
        statements = StatementMaker(shop)

        def attempt(kind: Kind, count: int) -> bool:
            if kind in STATEMENT_KINDS:
                return statements.make(kind, count)
            return make_term_questions(shop, kind, count)

        return shop.fill(attempt, on_question)
