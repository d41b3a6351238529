"""Members of banks, and owners of jobs, uploads and trained models. Existing banks and models stay shared."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_UPLOADS = {
    "source": ("source_ids",),
    "question_set": ("question_set_id", "question_set_ids", "predictions_set_id"),
    "stored_text": ("text_ids", "tags_id"),
}
_WEEK = 7 * 86400


def _cascade(table: str, parent: str) -> sa.ForeignKeyConstraint:
    name = op.f(f"fk_{table}_{parent}_id")
    return sa.ForeignKeyConstraint([f"{parent}_id"], [f"{parent}.id"], name=name, ondelete="CASCADE")


def upgrade() -> None:
    right = sa.Enum("view", "edit", "approve", name="right", native_enum=False, length=20)
    op.create_table(
        "member",
        sa.Column("bank_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("right", right, nullable=False),
        _cascade("member", "bank"),
        _cascade("member", "account"),
        sa.PrimaryKeyConstraint("bank_id", "account_id", name=op.f("pk_member")),
    )
    op.create_index(op.f("ix_member_account_id"), "member", ["account_id"])
    owners = op.create_table(
        "upload_owner",
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("upload_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        _cascade("upload_owner", "account"),
        sa.PrimaryKeyConstraint("kind", "upload_id", "account_id", name=op.f("pk_upload_owner")),
    )
    op.create_index(op.f("ix_upload_owner_account_id"), "upload_owner", ["account_id"])
    op.add_column("bank", sa.Column("shared", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("trained_model", sa.Column("owner", sa.String(), nullable=True))
    op.add_column("model_version", sa.Column("bank_id", sa.Integer(), nullable=True))
    op.execute("UPDATE model_version SET bank_id = (SELECT bank_id FROM job WHERE id = model_version.job_id)")
    for table in ("job", "schedule"):
        op.add_column(table, sa.Column("private", sa.Boolean(), nullable=False, server_default=sa.false()))
        _mark_private(sa.table(table, sa.column("id"), sa.column("spec", sa.JSON), sa.column("private")))
    op.bulk_insert(owners, _owners())
    for table in _UPLOADS:  # those that were held until their first job
        lapse = sa.text(f"UPDATE {table} SET held_until = :until WHERE held_until > :until")
        op.execute(lapse.bindparams(until=time.time() + _WEEK))


def _mark_private(table: sa.TableClause) -> None:
    connection, own_files = op.get_bind(), (*_UPLOADS["question_set"], *_UPLOADS["stored_text"])
    for row_id, spec in connection.execute(sa.select(table.c.id, table.c.spec)).all():
        if not spec.get("bank_id") or any(map(spec.get, own_files)):
            connection.execute(table.update().where(table.c.id == row_id).values(private=sa.true()))


def _owners() -> list[dict[str, object]]:
    """An upload belongs to whoever has started a job with it."""
    connection = op.get_bind()
    jobs = sa.text("SELECT a.id, j.spec, j.created_at FROM job j JOIN account a ON a.name = j.author")
    first_used: dict[tuple[str, int, int], float] = {}
    for account_id, spec, created_at in connection.execute(jobs.columns(spec=sa.JSON)).all():
        for kind, fields in _UPLOADS.items():
            for value in filter(None, map(spec.get, fields)):
                for upload_id in value if isinstance(value, list) else [value]:
                    first_used.setdefault((kind, upload_id, account_id), created_at)
    return [
        {"kind": kind, "upload_id": upload_id, "account_id": account_id, "created_at": created_at}
        for (kind, upload_id, account_id), created_at in first_used.items()
    ]
