"""Stored exports, and marks for each format. A question that was exported before counts as so in all."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def _owner(table: str, owner: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{owner}_id")
    return sa.ForeignKeyConstraint([f"{owner}_id"], [f"{owner}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "export",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bank_id", sa.Integer(), nullable=False),
        sa.Column("format", sa.String(), nullable=False),
        sa.Column("selection", sa.String(), nullable=False),
        sa.Column("written", sa.Integer(), nullable=False),
        sa.Column("refused", sa.Integer(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("request_key", sa.String(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        _owner("export", "bank"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_export")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_export_bank_id_id"), "export", ["bank_id", "id"])
    op.create_table(
        "export_piece",
        sa.Column("export_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        _owner("export_piece", "export"),
        sa.PrimaryKeyConstraint("export_id", "number", name=op.f("pk_export_piece")),
    )
    op.create_table(
        "export_mark",
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("format", sa.String(), nullable=False),
        _owner("export_mark", "question"),
        sa.PrimaryKeyConstraint("question_id", "format", name=op.f("pk_export_mark")),
    )
    op.execute(
        "INSERT INTO export_mark (question_id, format) "
        "SELECT id, '' FROM question WHERE exported_at IS NOT NULL"
    )
