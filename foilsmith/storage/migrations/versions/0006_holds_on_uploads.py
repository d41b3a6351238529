"""Holds on uploads, so that those which nothing uses can be deleted."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_UNTIL_USED = 1e11


def upgrade() -> None:
    op.create_index(op.f("ix_question_source_id"), "question", ["source_id"])
    for table in ("source", "question_set", "stored_text"):
        op.add_column(table, sa.Column("held_until", sa.Double(), nullable=True))
        op.create_index(op.f(f"ix_{table}_held_until"), table, ["held_until"])
        # Any of them may have been uploaded for a job that is still to come.
        op.execute(sa.text(f"UPDATE {table} SET held_until = :until").bindparams(until=_UNTIL_USED))
    op.execute("UPDATE source SET held_until = NULL WHERE id IN (SELECT source_id FROM bank_source)")
