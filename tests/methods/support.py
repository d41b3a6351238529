"""The built-in sources and gate, put together as the worker does."""

from foilsmith.methods.check import check
from foilsmith.methods.gate.builtin import builtin_gate
from foilsmith.methods.generate import generate
from foilsmith.methods.sources.definitions.source import Definitions


class Generator:
    def __init__(self, documents, models, source=None):
        self.documents, self.models = documents, models
        self.source = source or Definitions(documents, models)

    def make(self, request):
        return generate(self.source, builtin_gate(self.models, self.documents), self.documents, request)


def check_each(questions, sources, models):
    return check(builtin_gate(models, sources), questions)
