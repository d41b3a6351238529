"""Runs migrations on the connection that the caller has put in the configuration."""

from alembic import context
from sqlmodel import SQLModel

from foilsmith.storage.migrations.drafting import OPTIONS

context.configure(
    connection=context.config.attributes["connection"], target_metadata=SQLModel.metadata, **OPTIONS
)
with context.begin_transaction():
    context.run_migrations()
