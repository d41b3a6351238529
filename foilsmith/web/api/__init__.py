"""The JSON API. Importing a module here adds its routes to the blueprint."""

from foilsmith.web.api import (
    accounts,
    banks,
    documents,
    exams,
    healing,
    jobs,
    members,
    models,
    questions,
    results,
    schedules,
)
from foilsmith.web.api.routing import blueprint

__all__ = [
    "accounts",
    "banks",
    "blueprint",
    "documents",
    "exams",
    "healing",
    "jobs",
    "members",
    "models",
    "questions",
    "results",
    "schedules",
]
