"""Trained models, and a queue for training."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("job", sa.Column("warnings", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("job", sa.Column("summary", sa.String(), nullable=True))
    op.add_column("job", sa.Column("folder", sa.String(), nullable=True))
    op.create_index(op.f("ix_job_folder"), "job", ["folder"], unique=False)
    queue = sa.Enum("general", "training", name="queue", native_enum=False, length=20)
    op.add_column("chunk", sa.Column("queue", queue, nullable=False, server_default="general"))
    op.drop_index(op.f("ix_chunk_state_lane_id"), table_name="chunk")
    op.create_index(op.f("ix_chunk_state_queue_lane_id"), "chunk", ["state", "queue", "lane", "id"])
    op.add_column("worker", sa.Column("queues", sa.JSON(), nullable=False, server_default="[]"))
    identity = op.create_table(
        "store_identity",
        sa.Column("id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_store_identity")),
    )
    op.bulk_insert(identity, [{"id": uuid.uuid4().hex[:12]}])
    op.create_table(
        "trained_model",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("name_key", sa.String(), nullable=False),
        sa.Column("family", sa.String(), nullable=False),
        sa.Column("held_out_set_id", sa.Integer(), nullable=False),
        sa.Column("current", sa.Integer(), nullable=False),
        sa.Column("last_number", sa.Integer(), nullable=False),
        sa.Column("last_data_hash", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["held_out_set_id"], ["question_set.id"], name=op.f("fk_trained_model_held_out_set_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_trained_model")),
        sa.UniqueConstraint("name_key", name=op.f("uq_trained_model_name_key")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "model_version",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=True),
        sa.Column("folder", sa.String(), nullable=False),
        sa.Column("base", sa.String(), nullable=False),
        sa.Column("template", sa.String(), nullable=False),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("data_hash", sa.String(), nullable=False),
        sa.Column("training_set_id", sa.Integer(), nullable=False),
        sa.Column("examples", sa.Integer(), nullable=False),
        sa.Column("score_data", sa.JSON(), nullable=False),
        sa.Column("promoted", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["model_id"], ["trained_model.id"], name=op.f("fk_model_version_model_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["job_id"], ["job.id"], name=op.f("fk_model_version_job_id"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["training_set_id"], ["question_set.id"], name=op.f("fk_model_version_training_set_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_version")),
        sa.UniqueConstraint("model_id", "number", name=op.f("uq_model_version_model_id_number")),
        sqlite_autoincrement=True,
    )
