"""Folders in the database, and search on PostgreSQL."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# As SQLite's index reads text: accents dropped, split at anything but letters and digits, no stop words.
_PUNCTUATION = (
    r"\u0001-/:-@\[-`{-\u00a9\u00ab-\u00b1\u00b4\u00b6-\u00b8\u00bb\u00bf\u00d7\u00f7\u0964\u0965"
    r"\u2000-\u206f\u20a0-\u20cf\u2190-\u23ff\u3000-\u3004\u3008-\u3020\ufffd"
    r"\uff01-\uff0f\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65"
)
_POSTGRESQL = (
    "CREATE TEXT SEARCH DICTIONARY question_stems (TEMPLATE = snowball, LANGUAGE = english)",
    "CREATE TEXT SEARCH CONFIGURATION question_search (COPY = simple)",
    "ALTER TEXT SEARCH CONFIGURATION question_search ALTER MAPPING FOR asciiword WITH question_stems",
    rf"""CREATE FUNCTION question_search_words(text) RETURNS text IMMUTABLE PARALLEL SAFE LANGUAGE sql AS $$
    SELECT regexp_replace(
        regexp_replace(normalize(left($1, 100000), NFD), '([a-z])[\u0300-\u036f]+', '\1', 'g'),
        '[{_PUNCTUATION}]+', ' ', 'g'
    ) $$""",
    """ALTER TABLE question ADD question_search tsvector
    GENERATED ALWAYS AS (to_tsvector('question_search', question_search_words(search_text))) STORED""",
    "CREATE INDEX question_search_index ON question USING gin (question_search)",
    # Statistics that predate a bank say that it is empty, and the planner then walks it for each look-up.
    "ALTER TABLE question ALTER bank_id SET STATISTICS 0",
    "ALTER TABLE folder_piece ALTER data SET STORAGE EXTERNAL",  # weights do not compress
)


def upgrade() -> None:
    op.drop_index(op.f("ix_chunk_state_queue_lane_id"), table_name="chunk")
    op.drop_index(op.f("ix_chunk_job_id_state_lane"), table_name="chunk")
    op.create_index(op.f("ix_chunk_state_worker"), "chunk", ["state", "worker"])
    op.create_index(op.f("ix_chunk_job_id_state_lane_id"), "chunk", ["job_id", "state", "lane", "id"])
    op.create_table(
        "stored_folder",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("sizes", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_stored_folder")),
    )
    op.create_table(
        "folder_piece",
        sa.Column("folder", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["folder"], ["stored_folder.name"], name=op.f("fk_folder_piece_folder"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("folder", "path", "number", name=op.f("pk_folder_piece")),
    )
    if op.get_bind().dialect.name == "postgresql":
        for statement in _POSTGRESQL:
            op.get_bind().exec_driver_sql(statement)
