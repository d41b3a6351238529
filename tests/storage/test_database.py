from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, Table, create_engine, text
from sqlmodel import SQLModel

from foilsmith.core.errors import FoilsmithError
from foilsmith.core.settings import Settings
from foilsmith.storage import banks, sources
from foilsmith.storage.chunks import waiting_chunks
from foilsmith.storage.database import Database, migration_config, require
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.migrations.drafting import OPTIONS, import_tables
from foilsmith.storage.questions import NewQuestion
from foilsmith.storage.tables import Bank
from foilsmith.tasks.queue import JobQueue
from tests.scripted import chapter, run_job
from tests.services import on_both_backends, on_embedded
from tests.stocking import bank_status, make_bank, rad_questions, stored, submit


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
