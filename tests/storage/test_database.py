import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, Table, create_engine, text
from sqlmodel import SQLModel

from foilsmith.core.errors import FoilsmithError
from foilsmith.core.settings import Settings
from foilsmith.storage import banks, review, sources
from foilsmith.storage.chunks import waiting_chunks
from foilsmith.storage.database import Database, migration_config, require
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.migrations.drafting import OPTIONS, import_tables
from foilsmith.storage.questions import NewQuestion, Scope, with_answer_keys
from foilsmith.storage.tables import Bank, Job, QuestionState
from foilsmith.tasks.exchange import import_questions
from foilsmith.tasks.queue import JobQueue
from foilsmith.web.app import create_app
from tests.cluster import Cluster
from tests.scripted import chapter, run_job
from tests.services import on_both_backends, on_embedded, on_servers
from tests.stocking import bank_status, make_bank, question, rad_questions, stored, submit, submit_generate


@on_both_backends
def test_the_migrations_build_exactly_the_tables(queue):
    import_tables()
    with queue.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=OPTIONS), SQLModel.metadata) == []


@on_both_backends
def test_concurrent_writers_lose_no_update(queue, backend):
    bank_id = make_bank(queue, target=1)

    def increment(_):
        with queue.database.write() as session:
            require(session, Bank, bank_id, lock=backend == "servers").target += 1

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(increment, range(120)))
    assert bank_status(queue, bank_id).bank.target == 121


@on_both_backends
def test_a_store_from_a_newer_release_is_refused(queue):
    with queue.database.write() as session:
        session.exec(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(FoilsmithError, match="newer Foilsmith"):
        Database(Settings())


@on_embedded
def test_a_damaged_store_is_named(home):
    (home / "foilsmith.db").write_bytes(b"not a database" * 100)
    with pytest.raises(FoilsmithError, match="Cannot open the database: file is not a database"):
        Database(Settings())


@on_embedded
def test_home_may_have_any_name(tmp_path):
    home = tmp_path / "50% of Zoë's files; why#"
    Database(Settings(home=home)).close()
    assert (home / "foilsmith.db").exists()


@pytest.mark.parametrize("bank_id", [0, -1, 7, 10**30])
@on_both_backends
def test_any_unknown_id_is_not_found(queue, bank_id):
    with pytest.raises(NotFoundError):
        bank_status(queue, bank_id)


@on_embedded
def test_a_job_queued_before_there_were_two_queues_still_runs(home):
    engine, config = create_engine(f"sqlite:///{home / 'foilsmith.db'}"), migration_config()
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0002")
        for statement in (
            """INSERT INTO question_set VALUES (1, 'd', 'n', '[{"stem": "Which?", "answer": "oak"}]')""",
            """INSERT INTO job (type, spec, state, author, done, total, rejections, plan, created_at)
            VALUES ('check', '{"type": "check", "question_set_id": 1}', 'queued',
            'ada', 0, 0, '{}', '{}', 0)""",
            """INSERT INTO chunk (job_id, lane, state, attempt, crashes, errors, payload, result)
            VALUES (1, 0, 'queued', 0, 0, 0, '{}', '{}')""",
        ):
            connection.exec_driver_sql(statement)
    engine.dispose()
    queue = JobQueue(Settings())
    with queue.database.read() as session:
        assert waiting_chunks(session, 5) == [1]
    job = run_job(queue, 1).job
    assert (job.state, job.done, job.warnings) == ("succeeded", 1, [])
    queue.database.close()


@on_embedded
def test_questions_stored_before_there_were_verdicts_get_them_and_stay_searchable(home):
    engine, config = create_engine(f"sqlite:///{home / 'foilsmith.db'}"), migration_config()
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0003")
        connection.exec_driver_sql("INSERT INTO bank (name, created_at) VALUES ('Old', 0)")
        rows = [
            NewQuestion(each).columns
            | {"bank_id": 1, "state": "draft", "reason": "", "version": 1, "flagged": False}
            | {"flag_data": [], "created_at": 0}
            for each in rad_questions()[:2]
        ]
        connection.execute(Table("question", MetaData(), autoload_with=connection).insert(), rows)
    engine.dispose()
    queue = JobQueue(Settings())

    def found(**where):
        return [row.id for row in stored(queue, bank_id=1, search="cell", **where)]

    assert (found(), found(verdict="guessable")) == ([1, 2], [])
    with queue.database.write() as session:
        sources.add_source(session, chapter(30), 1)
    run_job(queue, submit(queue, "evaluate-rad", bank_id=1))
    assert (found(), found(verdict="guessable")) == ([1, 2], [2])
    with queue.database.write() as session:
        banks.delete_bank(session, 1)
        left = text(
            "SELECT rowid FROM question_search WHERE question_search MATCH 'cell OR verdictguessable'"
        )
        assert not session.exec(left).all()
    queue.database.close()


@on_both_backends
def test_processes_that_start_at_once_on_a_new_store_migrate_it_once(request, backend, tmp_path):
    url = f"sqlite:///{tmp_path / 'new.db'}"
    if backend == "servers":
        postgres = request.getfixturevalue("postgres")
        url = postgres.url(postgres.create_database()).replace("postgresql:", "postgres:")
    with Cluster(tmp_path) as cluster:
        cluster.start("banks").join()  # so that the others start together
        started = [
            cluster.start("banks", "create", name, FOILSMITH_DATABASE_URL=url, FOILSMITH_HOME=tmp_path / name)
            for name in "abcd"
        ]
        for process in started:
            process.join()
            assert process.exitcode == 0, process.log.read_text()


@pytest.mark.parametrize(
    "url", ["mysql://ada:secret@localhost/x", "ada:secret@x", "postgresql://a:secret", "sqlite://"]
)
def test_a_url_that_will_not_do_is_explained_without_its_password(url):
    with pytest.raises(FoilsmithError, match="must be like postgresql://") as refusal:
        Database(Settings(database_url=url))
    assert "secret" not in str(refusal.value)


def test_a_database_that_is_not_in_utf8_is_refused(postgres):
    postgres.execute("CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1'")
    with pytest.raises(FoilsmithError, match="must be in UTF-8"):
        Database(Settings(database_url=postgres.url("latin")))


@on_both_backends
def test_a_question_keeps_a_nul_wherever_it_has_one(queue):
    odd = [question(n, id=f"q\0{n}", stem=f"Cell\0wall {n}?", answer="a\0", topic="T\0") for n in range(2)]
    bank_id = make_bank(queue, stock=odd[:1])
    assert import_questions(queue.database, bank_id, odd, approve=False).added == 1
    with queue.database.write() as session:
        review.set_state(session, 1, 1, QuestionState.REJECTED, "ada", "no\0")
        assert with_answer_keys(session, Scope(bank_id), ["a\0"]) == odd
    assert [row.question for row in stored(queue, bank_id=bank_id, topic="t\0", search="wall\0")] == odd
    assert [topic.live for topic in bank_status(queue, bank_id).topics] == [1]


@on_servers
def test_ids_too_long_for_an_index_stay_whole_and_apart(queue):
    long_id = random.Random(0).randbytes(3000).hex()
    make_bank(queue, stock=[question(1, id=long_id), question(2, id=f"{long_id}2")])
    first, second = stored(queue, bank_id=1)
    assert first.question.id == long_id and first.label != second.label


@on_both_backends
def test_a_number_that_json_lacks_is_stored_as_null(queue):
    job_id = submit_generate(queue, [chapter(5)], 2)
    with queue.database.write() as session:
        session.get(Job, job_id).plan = {"validation": float("nan")}
    assert queue.status(job_id).job.plan == {"validation": None}


@on_servers
def test_the_web_app_answers_503_while_the_database_is_away(postgres):
    app = create_app(Settings())
    client = app.test_client()
    postgres.stop()
    for path in ("/api/banks", "/sign-in"):
        response = client.get(path, headers={"Authorization": "Bearer none"})
        assert (response.status_code, response.headers["Retry-After"]) == (503, "5")
    postgres.start()
    assert client.get("/healthz").status_code == 200
    app.extensions["foilsmith.queue"].database.close()
