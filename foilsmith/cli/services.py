"""What every command works with."""

import os
import sys
from collections.abc import Sequence
from functools import cached_property

import click
from pydantic import ValidationError
from pydantic_settings import SettingsError

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import explain
from foilsmith.core.settings import Settings
from foilsmith.models.residency import MEGABYTE, SHELF
from foilsmith.models.runtime import take_device
from foilsmith.storage.banks import bank_named
from foilsmith.storage.database import Database
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.handler import Toolkit


class Services:
    # How to start this program again. -P keeps the current folder's files from being imported.
    program: Sequence[str] = (sys.executable, "-P", "-m", "foilsmith")

    @cached_property
    def settings(self) -> Settings:
        try:
            return Settings()
        except (ValidationError, SettingsError) as error:
            fault = explain(error) if isinstance(error, ValidationError) else error
            raise InputError(f"A FOILSMITH_ environment variable is wrong: {fault}") from error

    @cached_property
    def queue(self) -> JobQueue:
        return JobQueue(self.settings)

    @cached_property
    def toolkit(self) -> Toolkit:
        from foilsmith.worker.toolkit import ModelToolkit  # slow to import, and few commands compute

        take_device(self.settings.device)
        SHELF.budget = self.settings.model_memory_mb and self.settings.model_memory_mb * MEGABYTE
        return ModelToolkit(self.settings)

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
