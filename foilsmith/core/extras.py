"""Optional dependencies. Each extra of `pyproject.toml` is named here with what needs it."""

from importlib.util import find_spec

from foilsmith.core.errors import FoilsmithError

# The module that shows it to be installed, and what it is for.
EXTRAS = {
    "bertscore": ("torchmetrics", "BERTScore"),
    "lucene": ("pyserini", "The Lucene retriever"),
    "morphology": ("gensim", "Training a morphology model"),
    "postgresql": ("psycopg", "PostgreSQL"),
    "redis": ("redis", "Redis"),
    "search": ("optuna", "A search of training settings"),
}


def require_extra(name: str) -> None:
    module, purpose = EXTRAS[name]
    if not find_spec(module):
        raise FoilsmithError(f'{purpose} needs the {name} extra: run pip install ".[{name}]".')
