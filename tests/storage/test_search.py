import pytest
from alembic import command
from sqlalchemy import MetaData, Table, create_engine, event

from foilsmith.core.questions import Kind
from foilsmith.core.settings import Settings
from foilsmith.storage import banks, review
from foilsmith.storage.database import migration_config
from foilsmith.storage.questions import NewQuestion, Scope, with_answer_keys
from foilsmith.storage.search import QuestionFilter, list_questions
from foilsmith.storage.tables import QuestionState as State
from foilsmith.tasks.queue import JobQueue
from tests.services import on_both_backends, on_embedded
from tests.stocking import make_bank, question, stored


@pytest.fixture
def bank_id(queue):
    make_bank(queue, "Other", stock=[question(0, stem="Which cells divide?")])
    stock = [
        question(1, id="a", stem="Which cells divide?", kind=Kind.QUESTION, topic="Mitosis"),
        question(2, id="b", stem='Is a "cell" wall NOT alive?', distractors=("Gödel",), tags=("week3",)),
        question(3, id="c", stem="细胞的能量来自哪里？", level="apply", difficulty="Very hard", points=2),
        question(4, id="d", stem="Где находится Ядро?", level="apply", objective="Name organelles"),
        question(5, id="e", stem="Is CO₂ in Java or H2O?", topic="Mitosis/Late", points=2.5),
        question(6, id="f", topic="Mitosis 2", stem=r"Is $\mathrm{SO_2}$ a gas?", marked=True),
    ]
    return make_bank(queue, stock=stock)


@pytest.mark.parametrize(
    ("where", "labels"),
    [
        ({"search": "CELL"}, "ab"),
        ({"search": "cell divided"}, "a"),
        ({"search": "gödel"}, "b"),
        ({"search": "godel"}, "b"),
        ({"search": "week3"}, "b"),
        ({"search": "cel"}, ""),
        ({"search": "来自哪里"}, "c"),
        ({"search": "量能"}, ""),
        ({"search": "wall-not is"}, "b"),
        ({"search": "cell\\ !wall:* | a'"}, "b"),
        ({"search": "能量"}, "c"),
        ({"search": "ядро"}, "d"),
        ({"search": '"cell NOT (wall*'}, "b"),
        ({"search": "draft"}, ""),
        ({"search": "%"}, ""),
        ({"search": "cell", "kind": Kind.QUESTION}, "a"),
        ({"topic": "mitosis"}, "a"),
        ({"topic": ""}, "bcd"),
        ({"search": "CO2"}, "e"),
        ({"search": "so2"}, "f"),
        ({"search": "H₂O java"}, "e"),
        ({"category": "mitosis"}, "ae"),
        ({"category": "Mitosis/late", "search": "java"}, "e"),
        ({"category": "mito"}, ""),
        ({"level": "apply"}, "cd"),
        ({"level": "apply", "difficulty": "very  HARD"}, "c"),
        ({"difficulty": "hard"}, ""),
        ({"objective": "name organelles"}, "d"),
        ({"search": "organelle"}, "d"),
        ({"search": "apply"}, ""),
        ({"points": 2}, "c"),
        ({"points": 1}, "abdf"),
        ({"points": 2.5, "state": State.DRAFT}, "e"),
    ],
)
@on_both_backends
def test_filters_and_search(queue, bank_id, where, labels):
    assert [row.label for row in stored(queue, bank_id=bank_id, **where)] == list(labels)


@on_both_backends
def test_search_follows_edits_and_states(queue, bank_id):
    row = stored(queue, bank_id=bank_id)[0]
    with queue.database.write() as session:
        review.edit_question(session, row.id, 1, question(1, stem="Which neurons fire?"), "ada")
        review.set_state(session, row.id, 2, State.APPROVED, "ada")
    assert stored(queue, bank_id=bank_id, search="divide") == []
    assert stored(queue, bank_id=bank_id, search="neuron", state=State.DRAFT) == []
    assert [row.label for row in stored(queue, bank_id=bank_id, search="neuron", state=State.APPROVED)] == [
        "a"
    ]


@on_both_backends
def test_a_category_of_many_topics(queue):
    topics = [*(f"100%/{n}" for n in range(250)), "100%", "100% more", "1000/1"]
    bank_id = make_bank(queue, stock=[question(n, topic=topic) for n, topic in enumerate(topics)])
    assert [row.question.topic for row in stored(queue, bank_id=bank_id, category="100%")] == topics[:251]


@on_embedded
def test_a_bank_from_before_subscripts_were_folded_is_searched_alike(home):
    engine, config = create_engine(f"sqlite:///{home / 'foilsmith.db'}"), migration_config()
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0006")
        connection.exec_driver_sql("INSERT INTO bank (name, created_at) VALUES ('Old', 0)")
        row = {"bank_id": 1, "state": "draft", "reason": "", "version": 1, "flagged": False, "created_at": 0}
        rows = [
            NewQuestion(question(n)).columns
            | row
            | {"flag_data": [], "search_text": "co₂" if n % 5000 < 1 else "air"}
            for n in range(5001)
        ]
        connection.execute(Table("question", MetaData(), autoload_with=connection).insert(), rows)
    engine.dispose()
    queue = JobQueue(Settings())
    assert [row.id for row in stored(queue, bank_id=1, search="CO2")] == [1, 5001]
    queue.database.close()


@pytest.mark.parametrize("search", ["", "comes"])
@pytest.mark.parametrize("newest_first", [False, True])
@on_both_backends
def test_pages_hold_every_question_once(queue, search, newest_first):
    where = QuestionFilter(make_bank(queue, stock=[question(n) for n in range(9)]), search=search)
    pages, cursor = [], None
    with queue.database.read() as session:
        while not pages or cursor:
            page = list_questions(session, where, cursor, 3, newest_first=newest_first)
            pages.append([row.id for row in page.items])
            cursor = page.next_cursor
    assert [len(ids) for ids in pages] == [3, 3, 3]
    assert [n for ids in pages for n in ids] == sorted(range(1, 10), reverse=newest_first)


@on_embedded
def test_the_work_of_a_page_does_not_grow_with_the_bank(queue):
    """Counted in steps of SQLite's virtual machine, which no other load on the machine affects."""
    ids = [
        make_bank(queue, str(size), stock=[question(n, topic="T", difficulty="easy") for n in range(size)])
        for size in (200, 2000)
    ]
    steps = []
    event.listen(
        queue.database.engine,
        "checkout",
        lambda driver, *_: driver.set_progress_handler(lambda: steps.append(1), 10),
    )

    def cost(look, bank_id):
        with queue.database.read() as session:
            look(session, bank_id)
            steps.clear()
            look(session, bank_id)
        return len(steps) + 10

    filters = [{}, {"state": State.APPROVED}, {"topic": "t"}, {"flagged": True}, {"kind": Kind.CLOZE}]
    filters += [{"search": "comes"}, {"search": "n150"}, {"search": "comes", "state": State.RETIRED}]
    filters += [{"topic": "t", "state": State.RETIRED}, {"flagged": True, "state": State.DRAFT}]
    filters += [{"topic": "other", "state": State.DRAFT}, {"kind": Kind.CLOZE, "state": State.DRAFT}]
    filters += [
        {"verdict": "guessable", **more} for more in ({}, {"state": State.DRAFT}, {"search": "comes"})
    ]
    filters += [{"level": "apply"}, {"difficulty": "easy", "state": State.RETIRED}, {"difficulty": "easy"}]
    filters += [{"category": "t"}, {"category": "other", "state": State.DRAFT}]
    looks = {
        str(where): lambda session, bank_id, where=where: list_questions(
            session, QuestionFilter(bank_id, **where)
        )
        for where in filters
    }
    looks["status"] = banks.bank_status
    looks["repeats"] = lambda session, bank_id: with_answer_keys(session, Scope(bank_id), ["n7", "n8"])
    assert [name for name, look in looks.items() if cost(look, ids[1]) > 2 * cost(look, ids[0])] == []
