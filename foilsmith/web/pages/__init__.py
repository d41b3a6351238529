"""The server-rendered pages. To add a section, add its blueprint and its line of the navigation here."""

from typing import NamedTuple

from flask import Flask

from foilsmith.web.pages import (
    accounts,
    banks,
    complete,
    create,
    datasets,
    documents,
    edit,
    evaluations,
    exams,
    healing,
    jobs,
    members,
    models,
    results,
    review,
    schedules,
    signin,
    wording,
    workers,
)


class Section(NamedTuple):
    label: str
    endpoint: str
    blueprints: tuple[str, ...]  # whose pages belong to it; the first also names its icon
    for_administrators: bool = False


NAVIGATION = (
    Section("Create", "create.form", ("create",)),
    Section("Complete", "complete.form", ("complete",)),
    Section("Banks", "banks.index", ("banks", "members", "exams", "results", "healing")),
    Section("Review", "review.index", ("review", "edit")),
    Section("Jobs", "jobs.index", ("jobs",)),
    Section("Documents", "documents.index", ("documents",)),
    Section("Models", "models.index", ("models", "datasets")),
    Section("Evaluations", "evaluations.index", ("evaluations",)),
    Section("Schedules", "schedules.index", ("schedules",)),
    Section("Workers", "workers.index", ("workers",)),
    Section("Accounts", "accounts.index", ("accounts",), for_administrators=True),
)


def install(app: Flask) -> None:
    sections = (accounts, banks, complete, create, evaluations, jobs, models, review, schedules, workers)
    for module in (*sections, datasets, documents, edit, exams, healing, members, results, signin):
        app.register_blueprint(module.blueprint)
    app.register_blueprint(accounts.profile)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(wording.GLOBALS, navigation=NAVIGATION)
    app.jinja_env.filters.update(wording.FILTERS)
