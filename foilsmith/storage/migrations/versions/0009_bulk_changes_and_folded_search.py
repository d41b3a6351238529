"""What bulk actions replaced, and a search text in which CO₂ is co2."""

import re
import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_BATCH = 5000


def upgrade() -> None:
    op.create_table(
        "bulk_change",
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("bulk_id", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["question_id"],
            ["question.id"],
            name=op.f("fk_bulk_change_question_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("question_id", name=op.f("pk_bulk_change")),
    )
    op.create_index(op.f("ix_bulk_change_bulk_id_question_id"), "bulk_change", ["bulk_id", "question_id"])
    _fold_search_texts(op.get_bind())


def _fold_search_texts(connection: sa.Connection) -> None:
    read = sa.text("SELECT id, search_text FROM question WHERE id > :after ORDER BY id LIMIT :size")
    write = sa.text("UPDATE question SET search_text = :text WHERE id = :id")
    after = 0
    while rows := connection.execute(read, {"after": after, "size": _BATCH}).all():
        if changed := [{"id": number, "text": new} for number, old in rows if (new := _folded(old)) != old]:
            connection.execute(write, changed)
        after = rows[-1].id


def _folded(text: str) -> str:
    if unicodedata.is_normalized("NFKC", text):
        return text
    return re.sub(r"\w+", lambda word: unicodedata.normalize("NFKC", word[0]), text).casefold()
