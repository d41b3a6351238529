"""RAD's results, the verdicts that questions keep, and stored texts."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# The search index's scope gains a word. A question with no verdict lacks it, so old entries stay right.
_SCOPE = """'bank' || ifnull({0}.bank_id, '') || ' job' || ifnull({0}.job_id, '') || ' ' || {0}.state
    || ' flagged' || {0}.flagged || ' kind' || hex({0}.kind) || ' topic' || hex({0}.topic_key)
    || coalesce(' verdict' || replace({0}.verdict, '-', ''), '')"""
_INDEX_NEW = f"""INSERT INTO question_search (rowid, search_text, scope)
    VALUES (new.id, new.search_text, {_SCOPE.format("new")});"""
_FORGET_OLD = f"""INSERT INTO question_search (question_search, rowid, search_text, scope)
    VALUES ('delete', old.id, old.search_text, {_SCOPE.format("old")});"""
_SQLITE_SEARCH = (
    *(f"DROP TRIGGER question_search_{event}" for event in ("insert", "delete", "update")),
    f"CREATE TRIGGER question_search_insert AFTER INSERT ON question BEGIN {_INDEX_NEW} END",
    f"CREATE TRIGGER question_search_delete AFTER DELETE ON question BEGIN {_FORGET_OLD} END",
    f"""CREATE TRIGGER question_search_update
    AFTER UPDATE OF search_text, bank_id, job_id, state, flagged, kind, topic_key, verdict ON question
    BEGIN {_FORGET_OLD} {_INDEX_NEW} END""",
)
_VERDICTS = ("guessable", "discriminating", "not-answerable", "suspect-key")


def upgrade() -> None:
    verdict = sa.Enum(*_VERDICTS, name="radverdict", native_enum=False, length=20)
    op.add_column("question", sa.Column("verdict", verdict, nullable=True))
    op.add_column("question", sa.Column("finding_data", sa.JSON(), nullable=True))
    op.create_index(op.f("ix_question_bank_id_verdict_id"), "question", ["bank_id", "verdict", "id"])
    op.create_index(
        op.f("ix_question_bank_id_verdict_state_id"), "question", ["bank_id", "verdict", "state", "id"]
    )
    if op.get_bind().dialect.name == "sqlite":
        for statement in _SQLITE_SEARCH:
            op.execute(statement)
    op.create_table(
        "rad_result",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=True),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.Column("learned", sa.Boolean(), nullable=False),
        sa.Column("skipped", sa.String(), nullable=True),
        sa.Column("score_data", sa.JSON(), nullable=True),
        sa.Column("verdict", verdict, nullable=True),
        sa.Column("closed_book", sa.Double(), nullable=True),
        sa.Column("open_book", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["job_id"], ["job.id"], name=op.f("fk_rad_result_job_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rad_result")),
    )
    op.create_index(op.f("ix_rad_result_job_id_id"), "rad_result", ["job_id", "id"])
    op.create_index(op.f("ix_rad_result_job_id_verdict_id"), "rad_result", ["job_id", "verdict", "id"])
    op.create_table(
        "stored_text",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_stored_text")),
        sa.UniqueConstraint("digest", name=op.f("uq_stored_text_digest")),
        sqlite_autoincrement=True,
    )
