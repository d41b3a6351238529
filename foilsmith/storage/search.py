"""Listing, filtering and searching questions, at a cost that does not grow with the bank."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import column, false, func, literal_column, table
from sqlmodel import Session, col, select

from foilsmith.core.documents import HAN_CHARACTER
from foilsmith.core.item_statistics import ItemRule
from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Kind, Level, Question
from foilsmith.core.rad import RadVerdict
from foilsmith.core.wording import name_key
from foilsmith.storage.banks import topic_key
from foilsmith.storage.database import Database, require
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.item_statistics import ResultsFilter, flagged_by_results, has_flags
from foilsmith.storage.paging import PAGE_SIZE, Page, paginate
from foilsmith.storage.postgresql import indexable
from foilsmith.storage.tables import QuestionState, StoredQuestion, Tally

# SQLite's full-text index, kept by the triggers that the migrations make.
_INDEX = table("question_search", column("rowid"), column("question_search"))
# PostgreSQL's, a generated column.
_VECTOR: Any = column("question_search")
_WORD = re.compile(r"\w+")
_MAX_WORDS = 20
_MAX_LISTED_TOPICS = 200
# Each is kept as a word of the full-text index, which finds any mix of them with no index for each.
_LABELS = ("level", "difficulty", "objective", "points")
BATCH = 1000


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
    search: str = ""  # whole words, in any inflection, of the id, stem, options, topic, objective or tags
    category: str | None = None  # a topic and all beneath it: "Biology" finds "Biology/Week 1" too
    level: Level | None = None
    difficulty: str | None = None
    objective: str | None = None
    points: float | None = None
    results: ResultsFilter | None = None


def _folded(text: str) -> str:
    """CO₂ is indexed as co2. Chinese has no spaces, so each of its characters is indexed as a word."""
    if not unicodedata.is_normalized("NFKC", text):
        text = _WORD.sub(lambda word: unicodedata.normalize("NFKC", word[0]), text)  # not signs, such as ™
    return HAN_CHARACTER.sub(r" \g<0> ", text.casefold().replace("\0", " "))


def _label_words(labelled: Question | QuestionFilter) -> list[str]:
    """A word that no text holds for each label that is set. Its digits keep stemmers off it."""
    words = []
    for name in _LABELS:
        if (value := getattr(labelled, name)) is not None:
            key = name_key(value) if isinstance(value, str) else repr(float(value))
            words.append(f"{name}{int.from_bytes(hashlib.sha256(key.encode()).digest()[:8])}")
    return words


def search_text(question: Question) -> str:
    asked = [to_plain(text, question.marked) for text in (question.stem, *question.options)]
    texts = [question.id, *asked, question.topic, question.objective, *question.tags]
    return " ".join([*_label_words(question), _folded(" ".join(filter(None, texts)))])


def get_question(session: Session, question_id: int) -> StoredQuestion:
    return require(session, StoredQuestion, question_id)


def question_labelled(session: Session, bank_id: int, label: str) -> StoredQuestion:
    """The question that carries this id in a bank's files."""
    query = select(StoredQuestion).where(
        StoredQuestion.bank_id == bank_id, StoredQuestion.label == indexable(label)
    )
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
    conditions: Sequence[Any] = (),
) -> Page[StoredQuestion]:
    # Without results, an index finds the flagged.
    if where.flagged is not None and where.bank_id and has_flags(session, where.bank_id):
        either = col(StoredQuestion.flagged) | flagged_by_results(None)
        where, conditions = replace(where, flagged=None), [*conditions, either if where.flagged else ~either]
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
    query = query.where(*conditions)
    if where.results:
        rule = None if where.results == ResultsFilter.FLAGGED else ItemRule(where.results)
        query = query.where(flagged_by_results(rule))
    if where.points == 1:  # which is also what a question without points is worth
        query = query.where(func.coalesce(col(StoredQuestion.content)["points"].as_float(), 1) == 1)
        where = replace(where, points=None)
    if where.category is not None:
        if (in_category := _in_category(session, where.bank_id, where.category)) is None:
            return Page([], None)
        query = query.where(in_category)
    key: Any = StoredQuestion.id
    words = [_folded(word) for word in where.search.split() if any(map(str.isalnum, word))][:_MAX_WORDS]
    if where.search.strip() and not words:
        query = query.where(false())
    words += _label_words(where)
    if words and session.get_bind().dialect.name == "sqlite":
        key = _INDEX.c.rowid
        query = query.join(_INDEX, key == StoredQuestion.id)
        query = query.where(_INDEX.c.question_search.match(_match_expression(where, words)))
    else:
        query = query.where(*(_VECTOR.bool_op("@@")(_phrase(word)) for word in words))
    return paginate(session, query, key, after, limit, newest_first=newest_first)


def states_with_matches(session: Session, where: QuestionFilter) -> list[QuestionState]:
    """The states, but for the filter's own, in which the rest of it finds something."""
    others = [state for state in QuestionState if where.state not in (None, state)]
    return [state for state in others if list_questions(session, replace(where, state=state), limit=1).items]


def _in_category(session: Session, bank_id: int | None, category: str) -> Any:
    """None if no question is."""
    path, topic = topic_key(category).removesuffix("/") + "/", col(StoredQuestion.topic_key)
    if bank_id is not None:
        # A few topics are quickest to look up. Among many, a walk through the bank soon fills a page.
        known = session.exec(select(Tally.topic).where(Tally.bank_id == bank_id, Tally.questions > 0))
        keys = {key for key in map(topic_key, known) if f"{key}/".startswith(path)}
        if len(keys) <= _MAX_LISTED_TOPICS:
            return topic.in_(keys) if keys else None
    return (topic + "/").startswith(path, autoescape=True)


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


def question_batches(
    database: Database, where: QuestionFilter, *conditions: Any
) -> Iterator[Sequence[StoredQuestion]]:
    """Every match, oldest first, with no transaction open between batches."""
    cursor: int | None = 0
    while cursor is not None:
        with database.read() as session:
            page = list_questions(session, where, cursor, BATCH, conditions=conditions)
        yield page.items
        cursor = page.next_cursor
