"""Alembic migrations. `python -m foilsmith.storage.migrations MESSAGE` drafts the next one."""
