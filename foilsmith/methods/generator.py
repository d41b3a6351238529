"""The main job: checked questions from course material."""

from collections.abc import Callable, Sequence
from functools import partial

from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.protocols import Models
from foilsmith.core.questions import GENERATED_KINDS, STATEMENT_KINDS, Kind
from foilsmith.methods.material import Material
from foilsmith.methods.statements import StatementMaker
from foilsmith.methods.term_questions import make_term_questions
from foilsmith.methods.workshop import BARS, Bar, Workshop

# In the order in which they stand in. At one bar, a question on a term is more often sound than statements.
_SUBSTITUTES = (
    *((kind, bar) for bar in BARS[:2] for kind in (Kind.QUESTION, Kind.CLOZE)),
    (Kind.FALSE_STATEMENT, BARS[0]),
    (Kind.QUESTION, BARS[2]),
    (Kind.CLOZE, BARS[2]),
    *((Kind.FALSE_STATEMENT, bar) for bar in BARS[1:3]),
)
_ROUND = 8  # drafts tried together: enough to fill a batch, few enough that cancelling is prompt


class Generator:
    """Analyses the documents once. A batch depends on its request alone, never on earlier calls."""

    def __init__(self, documents: Sequence[Document], models: Models) -> None:
        self._models = models
        self._material = Material(documents, models)

    def make(self, request: Request, on_question: Callable[[], None] = lambda: None) -> Batch:
        shop = Workshop(self._material, self._models, request)
        attempt_term, attempt_statement = partial(make_term_questions, shop), StatementMaker(shop).make

        def fill(kind: Kind, bars: Sequence[Bar], goal: int) -> None:
            attempt = attempt_statement if kind in STATEMENT_KINDS else attempt_term
            for bar in bars:
                shop.bar = bar
                # Only as many drafts as are missing are verified, so work follows the number asked for.
                while (missing := goal - len(shop.batch.questions)) > 0 and attempt(
                    kind, min(missing, _ROUND)
                ):
                    on_question()

        high = [bar for bar in BARS if bar.strict]
        for kind in filter(request.counts.get, GENERATED_KINDS):
            goal = len(shop.batch.questions) + request.counts[kind]
            fill(kind, high, goal)
            if all(question.kind is not kind for question in (*request.held, *shop.batch.questions)):
                fill(kind, BARS, len(shop.batch.questions) + 1)  # a mix has one of each if it can
            for other, bar in _SUBSTITUTES:
                if other in request.substitutes:
                    fill(other, [bar], goal)
            fill(kind, BARS, goal)
            if len(shop.batch.questions) < goal:
                shop.batch.exhausted.add(kind)
        return shop.batch
