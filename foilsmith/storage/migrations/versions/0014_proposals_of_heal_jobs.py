"""Proposals of heal jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "proposal",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bank_id", sa.Integer(), nullable=False),
        sa.Column("answered_version_id", sa.Integer(), nullable=False),
        sa.Column(
            "remedy",
            sa.Enum("key", "question", "distractors", name="remedy", native_enum=False, length=20),
            nullable=False,
        ),
        sa.Column("grounds", sa.JSON(), nullable=False),
        sa.Column(
            "state",
            sa.Enum(
                "open", "accepted", "dismissed", "retired", name="proposalstate", native_enum=False, length=20
            ),
            nullable=False,
        ),
        sa.Column("swaps", sa.JSON(), nullable=False),
        sa.Column("option_feedback", sa.JSON(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=True),
        sa.Column("source_id", sa.Integer(), nullable=True),
        sa.Column("block", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["answered_version_id"],
            ["answered_version.id"],
            name=op.f("fk_proposal_answered_version_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["bank.id"], name=op.f("fk_proposal_bank_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_proposal")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_proposal_answered_version_id"), "proposal", ["answered_version_id"], unique=False
    )
    op.create_index(op.f("ix_proposal_bank_id"), "proposal", ["bank_id"], unique=False)
