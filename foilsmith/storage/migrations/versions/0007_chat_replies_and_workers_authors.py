"""Chat replies, and the author that each worker has."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "chat_reply",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("request", sa.String(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["job_id"], ["job.id"], name=op.f("fk_chat_reply_job_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("job_id", "request", name=op.f("pk_chat_reply")),
    )
    for column in ("chat_model", "chat_url"):
        op.add_column("worker", sa.Column(column, sa.String(), nullable=False, server_default=""))
