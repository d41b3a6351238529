"""Responses and item statistics."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "analysis",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bank_id", sa.Integer(), nullable=False),
        sa.Column("exam_id", sa.Integer(), nullable=True),
        sa.Column("import_ids", sa.JSON(), nullable=False),
        sa.Column("version_ids", sa.JSON(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["bank.id"], name=op.f("fk_analysis_bank_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exam.id"], name=op.f("fk_analysis_exam_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_analysis")),
    )
    op.create_index(op.f("ix_analysis_bank_id"), "analysis", ["bank_id"])
    op.create_table(
        "response_import",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bank_id", sa.Integer(), nullable=False),
        sa.Column("exam_id", sa.Integer(), nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("layout", sa.String(), nullable=False),
        sa.Column("students", sa.Integer(), nullable=False),
        sa.Column("responses", sa.Integer(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["bank.id"], name=op.f("fk_response_import_bank_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["exam_id"], ["exam.id"], name=op.f("fk_response_import_exam_id"), ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_response_import")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_response_import_bank_id"), "response_import", ["bank_id"])
    op.create_table(
        "attempt",
        sa.Column("response_import_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("bank_id", sa.Integer(), nullable=False),
        sa.Column("answers", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["bank.id"], name=op.f("fk_attempt_bank_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["response_import_id"],
            ["response_import.id"],
            name=op.f("fk_attempt_response_import_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("response_import_id", "digest", name=op.f("pk_attempt")),
        sa.UniqueConstraint("bank_id", "digest", name=op.f("uq_attempt_bank_id_digest")),
    )
    op.create_table(
        "answered_version",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bank_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("statistics_data", sa.JSON(), nullable=True),
        sa.Column("difficulty", sa.Double(), nullable=True),
        sa.Column("rules", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["bank.id"], name=op.f("fk_answered_version_bank_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["question_id"], ["question.id"], name=op.f("fk_answered_version_question_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_answered_version")),
        sa.UniqueConstraint(
            "question_id", "fingerprint", name=op.f("uq_answered_version_question_id_fingerprint")
        ),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_answered_version_bank_id"), "answered_version", ["bank_id"])
    op.add_column("question", sa.Column("suspect_fingerprints", sa.JSON(), nullable=True))
