"""Listing, filtering and searching questions, at a cost that does not grow with the bank."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import column, false, func, literal_column, table
from sqlmodel import Session, col, select

from foilsmith.core.questions import Kind, Question
from foilsmith.core.rad import RadVerdict
from foilsmith.storage.banks import topic_key
from foilsmith.storage.database import Database, require
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.paging import PAGE_SIZE, Page, paginate
from foilsmith.storage.tables import QuestionState, StoredQuestion

# SQLite's full-text index, kept by the triggers that the migrations make.
_INDEX = table("question_search", column("rowid"), column("question_search"))
# PostgreSQL's, a generated column.
_VECTOR: Any = column("question_search")
_HAN = re.compile(r"([\u3400-\u9fff])")
_MAX_WORDS = 20
_BATCH = 1000


@dataclass(frozen=True)
class QuestionFilter:
    """Name a bank, a job or both. Every other field that is set narrows the list."""

    bank_id: int | None = None
    job_id: int | None = None
    state: QuestionState | None = None
    topic: str | None = None  # "" finds the questions with no topic
    kind: Kind | None = None
    flagged: bool | None = None
    verdict: RadVerdict | None = None
    unexported: bool = False
    search: str = ""  # whole words, in any inflection, of the id, stem, options, topic or tags


def _spaced(text: str) -> str:
    """Chinese has no spaces, so each character is indexed as a word."""
    return _HAN.sub(r" \1 ", text.casefold().replace("\0", " "))


def search_text(question: Question) -> str:
    return _spaced(
        " ".join([question.id, question.stem, *question.options, question.topic or "", *question.tags])
    )


def get_question(session: Session, question_id: int) -> StoredQuestion:
    return require(session, StoredQuestion, question_id)


def question_labelled(session: Session, bank_id: int, label: str) -> StoredQuestion:
    """The question that carries this id in a bank's files."""
    query = select(StoredQuestion).where(StoredQuestion.bank_id == bank_id, StoredQuestion.label == label)
    stored = session.exec(query).first()
    if stored is None:
        raise NotFoundError(f'The bank has no question "{label}".')
    return stored


def list_questions(
    session: Session,
    where: QuestionFilter,
    after: int | None = None,
    limit: int = PAGE_SIZE,
    *,
    newest_first: bool = False,
) -> Page[StoredQuestion]:
    wanted: list[tuple[Any, object]] = [
        (StoredQuestion.bank_id, where.bank_id),
        (StoredQuestion.job_id, where.job_id),
        (StoredQuestion.state, where.state),
        (StoredQuestion.topic_key, None if where.topic is None else topic_key(where.topic)),
        (StoredQuestion.kind, where.kind),
        (StoredQuestion.flagged, where.flagged),
        (StoredQuestion.verdict, where.verdict),
    ]
    query = select(StoredQuestion).where(*(field == value for field, value in wanted if value is not None))
    if where.unexported:
        query = query.where(col(StoredQuestion.exported_at).is_(None))
    key: Any = StoredQuestion.id
    words = [_spaced(word) for word in where.search.split() if any(map(str.isalnum, word))][:_MAX_WORDS]
    if where.search.strip() and not words:
        query = query.where(false())
    elif words and session.get_bind().dialect.name == "sqlite":
        key = _INDEX.c.rowid
        query = query.join(_INDEX, key == StoredQuestion.id)
        query = query.where(_INDEX.c.question_search.match(_match_expression(where, words)))
    else:
        query = query.where(*(_VECTOR.bool_op("@@")(_phrase(word)) for word in words))
    return paginate(session, query, key, after, limit, newest_first=newest_first)


def _phrase(word: str) -> Any:
    return func.phraseto_tsquery(literal_column("'question_search'"), func.question_search_words(word))


def _match_expression(where: QuestionFilter, words: Sequence[str]) -> str:
    # Quoted, so that nothing typed is read as the index's query syntax.
    terms = ['search_text:"{}"'.format(word.replace('"', '""')) for word in words]
    scopes = {
        "bank": where.bank_id,
        "job": where.job_id,
        "": where.state,
        "flagged": None if where.flagged is None else int(where.flagged),
        "verdict": where.verdict and where.verdict.replace("-", ""),
        "kind": where.kind and where.kind.encode().hex(),
        "topic": where.topic and topic_key(where.topic).encode().hex(),
    }
    terms += [f'scope:"{name}{value}"' for name, value in scopes.items() if value is not None]
    return " AND ".join(terms)


def question_batches(database: Database, where: QuestionFilter) -> Iterator[Sequence[StoredQuestion]]:
    """Every match, oldest first, with no transaction open between batches."""
    cursor: int | None = 0
    while cursor is not None:
        with database.read() as session:
            page = list_questions(session, where, cursor, _BATCH)
        yield page.items
        cursor = page.next_cursor
