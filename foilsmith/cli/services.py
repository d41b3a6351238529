"""What every command works with."""

import os
import sys
from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

import click
from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsError

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import explain
from foilsmith.core.settings import Settings
from foilsmith.storage.banks import bank_named
from foilsmith.storage.database import Database
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.handler import Pipelines

AnySettings = TypeVar("AnySettings", bound=BaseSettings)


def read_settings(kind: type[AnySettings]) -> AnySettings:
    try:
        return kind()
    except (ValidationError, SettingsError) as error:
        fault = explain(error) if isinstance(error, ValidationError) else error
        raise InputError(f"A FOILSMITH_ environment variable is wrong: {fault}") from error


class Services:
    # How to start this program again. -P keeps the current folder's files from being imported.
    program: Sequence[str] = (sys.executable, "-P", "-m", "foilsmith")

    @cached_property
    def settings(self) -> Settings:
        return read_settings(Settings)

    @cached_property
    def queue(self) -> JobQueue:
        return JobQueue(self.settings)

    @cached_property
    def pipelines(self) -> Pipelines:
        from foilsmith.worker.pipelines import ModelPipelines  # slow to import, and few commands compute

        self.prepare_device()
        return ModelPipelines(self.settings)

    def prepare_device(self) -> None:
        from foilsmith.models.residency import LOADED_MODELS, MEGABYTE
        from foilsmith.models.runtime import take_device

        take_device(self.settings.device)
        LOADED_MODELS.budget = self.settings.model_memory_mb and self.settings.model_memory_mb * MEGABYTE

    @property
    def database(self) -> Database:
        return self.queue.database

    @property
    def author(self) -> str:
        user = os.environ.get("USER") or os.environ.get("USERNAME")
        return f"{user} (command line)" if user else "command line"

    def bank_id(self, name: str) -> int:
        with self.database.read() as session:
            return bank_named(session, name).id


pass_services = click.make_pass_decorator(Services, ensure=True)
