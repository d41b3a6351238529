"""Records of which version of a model was current, and index keys that fit PostgreSQL."""

from collections import Counter

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

_INDEXED = 400  # characters of an id or a topic


def upgrade() -> None:
    _add_switches()
    _shorten_question_keys(op.get_bind())
    _shorten_tallied_topics(op.get_bind())


def _add_switches() -> None:
    kind = sa.Enum("trained", "chosen", "rolled-back", name="switchkind", native_enum=False, length=20)
    op.create_table(
        "model_switch",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("kind", kind, nullable=False),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["model_id"], ["trained_model.id"], name=op.f("fk_model_switch_model_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_switch")),
    )
    op.create_index(op.f("ix_model_switch_model_id"), "model_switch", ["model_id"])
    insert = "INSERT INTO model_switch (model_id, number, kind, author, created_at)"
    op.execute(
        f"""{insert} SELECT model_id, number, 'trained', author, created_at
        FROM model_version WHERE promoted ORDER BY id"""
    )
    # Someone has moved a model whose current version is not the last that was promoted.
    op.execute(
        f"""{insert}
        SELECT m.id, v.number, CASE WHEN v.promoted THEN 'rolled-back' ELSE 'chosen' END, '', NULL
        FROM trained_model m JOIN model_version v ON v.model_id = m.id AND v.number = m.current
        WHERE NOT v.promoted
        OR EXISTS (SELECT 1 FROM model_version WHERE model_id = m.id AND promoted AND number > v.number)"""
    )


def _shorten_question_keys(connection: sa.Connection) -> None:
    """SQLite indexed ids and topics of any length. A question's content keeps the whole."""
    content = sa.column("content", sa.JSON)
    question = sa.table("question", *map(sa.column, ("id", "label", "topic_key")), content)
    changes = {}
    # Measured here, since SQLite's length() stops at a NUL.
    for row in connection.execute(sa.select(question).execution_options(yield_per=1000)):
        topic = row.content.get("topic") or ""
        if max(len(row.label), len(topic)) > _INDEXED:
            key = " ".join(topic[:_INDEXED].split()).casefold()
            changes[row.id] = {"label": row.label[:_INDEXED], "topic_key": key}
    for row_id, values in changes.items():
        connection.execute(question.update().where(question.c.id == row_id).values(values))


def _shorten_tallied_topics(connection: sa.Connection) -> None:
    tally = sa.table("tally", *map(sa.column, ("bank_id", "topic", "state", "questions")))
    long_enough = sa.func.length(tally.c.topic) >= _INDEXED
    counts: Counter[tuple[int, str, str]] = Counter()
    for bank_id, topic, state, questions in connection.execute(sa.select(tally).where(long_enough)).all():
        counts[bank_id, topic[:_INDEXED], state] += questions
    connection.execute(tally.delete().where(long_enough))
    for key, questions in counts.items():
        connection.execute(tally.insert().values((*key, questions)))
