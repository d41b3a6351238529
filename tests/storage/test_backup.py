import io
import json
import random
import shutil
import threading
import zipfile
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from alembic import command
from click.testing import CliRunner

from foilsmith.cli.main import cli
from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.core.settings import Settings
from foilsmith.storage import archive, backup, chunks, tokens, trained
from foilsmith.storage.database import migration_config
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.folders import Folders, recorded_folders, store_identity
from foilsmith.storage.questions import NewQuestion
from foilsmith.tasks import editing
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.runner import Runner
from tests.scripted import ScriptedPipelines, run_job
from tests.services import on_both_backends
from tests.stocking import bank_status, examples, make_bank, question, stored, submit
from tests.storage.released import FOLDER, fill

RELEASED = (FOLDER / "0.1.0.zip").read_bytes()


def saved(queue):
    backup.back_up(queue.database, queue.folders, file := io.BytesIO())
    return file.getvalue()


def restore(queue, data):
    backup.restore(queue.database, queue.folders, io.BytesIO(data), queue.settings.home)


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def contents(queue):
    with queue.database.read() as session:
        rows = {
            table.name: session.connection().execute(table.select().order_by(*table.primary_key)).all()
            for table in backup.store_tables()
        }
        folders = {name: queue.folders.open(name) for name in recorded_folders(session)}
    return rows, {
        name: {file.name: file.read_bytes() for file in path.iterdir()} for name, path in folders.items()
    }


def upgraded_contents(queue):
    """An upgrade holds unused uploads for a week from when it runs, so two upgrades differ in that alone."""
    rows, folders = contents(queue)
    return {
        name: [row._asdict() | {"held_until": None} for row in each] for name, each in rows.items()
    }, folders


def assert_untouched(queue):
    rows, _ = contents(queue)
    assert not any(rows.values())
    assert not list(queue.settings.home.glob("trained/*/*"))


@pytest.fixture
def new_store(request, tmp_path_factory):
    with ExitStack() as stack:

        def new_store(kind="sqlite"):
            url = ""
            if kind == "postgresql":
                postgres = request.getfixturevalue("postgres")
                url = postgres.url(postgres.create_database())
            queue = JobQueue(Settings(home=tmp_path_factory.mktemp("home"), database_url=url, broker_url=""))
            stack.enter_context(closing(queue.database))
            return queue

        yield new_store


def test_a_store_goes_to_postgresql_and_back_unchanged(queue, new_store):
    fill(queue)
    server, laptop = new_store("postgresql"), new_store()
    with server.database.write() as session:  # as a web server leaves it
        tokens.signing_key(session), tokens.issue_setup(session)
    restore(server, saved(queue))
    shutil.rmtree(server.settings.home / "trained")  # another machine's worker has only the database
    restore(laptop, saved(server))
    rows, folders = contents(queue)
    assert len(folders) == 2 and len(rows["question"]) > 50
    assert contents(server) == contents(laptop) == (rows, folders)
    identities = set()
    for each in (queue, server, laptop):
        assert make_bank(each, "Next") == 5
        with each.database.read() as session:
            identities.add(store_identity(session))
    assert len(identities) == 3


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_table_of_several_batches_restores(queue, new_store, kind):
    make_bank(queue, stock=[question(number, feedback="x" * 20_000) for number in range(500)])
    data = saved(queue)
    assert len(members(data)["tables/question.jsonl"]) > 2 * archive._BATCH_BYTES
    restore(target := new_store(kind), data)
    assert contents(target) == contents(queue)


def test_an_older_backup_of_several_batches_restores(new_store, monkeypatch):
    restore(whole := new_store(), RELEASED)
    monkeypatch.setattr(archive, "_BATCH_BYTES", 1000)
    restore(batched := new_store(), RELEASED)
    assert upgraded_contents(batched) == upgraded_contents(whole)


@on_both_backends
def test_a_backup_is_of_one_moment_and_holds_up_no_writer(queue, new_store, monkeypatch):
    make_bank(queue, "Before", stock=examples(3))
    before, add_table = contents(queue), archive.ArchiveWriter.add_table

    def add_and_write(writer, connection, table, last_id):
        add_table(writer, connection, table, last_id)
        if table.name == "bank":
            make_bank(queue, "Meanwhile", stock=examples(5))

    monkeypatch.setattr(archive.ArchiveWriter, "add_table", add_and_write)
    restore(target := new_store(), saved(queue))
    assert contents(target) == before != contents(queue)


@on_both_backends
@pytest.mark.parametrize("replaced", [False, True])
def test_a_training_goes_on_after_a_restore(new_store, monkeypatch, backend, replaced):
    monkeypatch.setenv("FOILSMITH_STRETCH_SECONDS", "0")
    source = new_store("sqlite" if backend == "embedded" else "postgresql")
    bank_id = make_bank(source, approved=examples())
    job_id = submit(source, "train-distractors", name="Rocks", bank_id=bank_id, recipe={"epochs": 1})

    def take_chunk():
        with source.database.read() as session:
            (chunk_id,) = chunks.waiting_chunks(session, 1, job_id)
        Runner(source, ScriptedPipelines(), job_id).run(chunk_id)

    def open_late(name):
        del source.folders.open
        take_chunk()
        return source.folders.open(name)

    take_chunk(), take_chunk()
    if replaced:
        source.folders.open = open_late
    restore(target := new_store(), saved(source))
    assert bool(target.status(job_id).job.folder) != replaced
    assert run_job(target, job_id).job.state == "succeeded"
    assert [each["model.json"] for each in contents(target)[1].values()] == [b"[1, 2, 3, 4]"]


@pytest.mark.parametrize("damaged", [b"What comes", b"11, 12]"], ids=["row", "model"])
def test_a_backup_that_cannot_be_read_back_fails(queue, monkeypatch, damaged):
    class BadDisk(io.BytesIO):
        def write(self, data):
            return super().write(bytes(data).replace(damaged, damaged[::-1]))

    restore(queue, RELEASED)
    stored_plainly = SimpleNamespace(**vars(zipfile) | {"ZIP_DEFLATED": zipfile.ZIP_STORED})
    monkeypatch.setattr(archive, "zipfile", stored_plainly)  # so that rows lie open to the damage
    with pytest.raises(FoilsmithError, match=r"could not be read back.*damaged in the (table|folder)"):
        backup.back_up(queue.database, queue.folders, BadDisk())


def test_a_value_that_a_restore_would_refuse_fails_the_backup(queue):
    make_bank(queue)
    with queue.database.write() as session:
        session.connection().exec_driver_sql("UPDATE bank SET target = 'many'")  # SQLite takes it
    with pytest.raises(FoilsmithError, match=r"read back.*table bank"), pytest.warns(UserWarning):
        saved(queue)


def test_a_backup_goes_through_a_pipe(queue, new_store):
    restore(queue, RELEASED)
    restore(target := new_store(), CliRunner().invoke(cli, ["backup", "-"]).stdout_bytes)
    assert contents(target) == contents(queue)


def test_a_missing_model_fails_the_backup(queue):
    restore(queue, RELEASED)
    shutil.rmtree(queue.settings.home / "trained")
    with pytest.raises(FoilsmithError, match="files of a trained model"):
        saved(queue)


@on_both_backends
def test_a_store_with_data_is_left_alone(queue):
    make_bank(queue, "Mine")
    before = contents(queue)
    with pytest.raises(ConflictError, match="already holds data"):
        restore(queue, RELEASED)
    assert contents(queue) == before


@on_both_backends
def test_a_running_sweeper_spares_the_models_being_restored(queue, monkeypatch):
    sweepers, save = [], Folders.save

    def save_and_sweep(*arguments):
        sweepers.append(threading.Thread(target=queue.folders.delete_unused))
        sweepers[-1].start()
        sweepers[-1].join(0.3)
        save(*arguments)

    monkeypatch.setattr(Folders, "save", save_and_sweep)
    restore(queue, RELEASED)
    for sweeper in sweepers:
        sweeper.join()
    assert [list(files) for files in contents(queue)[1].values()] == [["model.json"]] * 2


@on_both_backends
def test_a_backup_of_an_older_schema_is_migrated(queue):
    config, file = migration_config(), io.BytesIO()
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0002")
        connection.exec_driver_sql(
            "INSERT INTO bank (id, name, created_at) VALUES (3, 'Old', 0), (9, 'Gone', 0)"
        )
        connection.exec_driver_sql("DELETE FROM bank WHERE id = 9")
        row = {"bank_id": 3, "state": "draft", "reason": "", "version": 1, "flagged": False, "flag_data": []}
        table = sa.Table("question", sa.MetaData(), autoload_with=connection)
        connection.execute(table.insert(), NewQuestion(question(7)).columns | row | {"created_at": 0})
        backup.write_rows(connection, file)
    restore(queue, file.getvalue())
    assert [each.question.answer for each in stored(queue, bank_id=3, search="comes")] == ["n8"]
    assert make_bank(queue) == 10


def test_what_only_sqlite_would_index_restores_whole_on_postgresql(queue, new_store):
    chance = random.Random(0)
    long = "".join(chance.choices("абвгдежзик лмнопрст", k=5000)).strip()  # too random to be compressed
    awkward = [
        question(1, id=long, topic=long),
        question(
            2, id="nul\0", topic=f"{long} too", feedback="a\0b", provenance={"method": "x", "seed": 10**30}
        ),
    ]
    config, file = migration_config(), io.BytesIO()
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).begin() as connection:  # as 0.2.0 stored them
        config.attributes["connection"] = connection
        command.upgrade(config, "0006")
        tables = sa.MetaData()
        tables.reflect(connection, only=["question", "tally"])
        connection.exec_driver_sql("INSERT INTO bank (id, name, created_at) VALUES (1, 'Old', 0)")
        for each in awkward:
            row = {
                "bank_id": 1,
                "state": "draft",
                "reason": "",
                "version": 1,
                "flagged": False,
                "flag_data": [],
            }
            row |= {"label": each.id, "topic_key": each.topic, "created_at": 0}
            connection.execute(tables.tables["question"].insert(), NewQuestion(each).columns | row)
            connection.execute(tables.tables["tally"].insert().values((1, each.topic, "draft", 1)))
        backup.write_rows(connection, file)
    restore(queue, file.getvalue())
    for data in (file.getvalue(), saved(queue)):
        restore(server := new_store("postgresql"), data)
        (stock,) = bank_status(server, 1).topics
        assert stock.live == 2
        assert [each.question for each in stored(server, bank_id=1, topic=stock.topic)] == awkward
        with server.database.write() as session:
            editing.edit(session, 1, 1, {"stem": "Edited?", "topic": "Short"}, "ada")
        assert [each.live for each in bank_status(server, 1).topics] == [1, 1]


def test_the_models_of_an_older_store_get_their_history(queue):
    restore(queue, RELEASED)
    with queue.database.read() as session:
        ((model, _),) = trained.list_models(session)
        history = [(each.number, each.kind) for each in trained.list_switches(session, model.id)]
        assert (history, trained.predecessor(session, model).number) == ([(2, "trained"), (1, "trained")], 1)


def altered(change, method=zipfile.ZIP_STORED):
    files, out = members(RELEASED), io.BytesIO()
    manifest = json.loads(files["manifest.json"])
    change(files, manifest)
    with zipfile.ZipFile(out, "w", method) as zipped:
        for name, data in (files | {"manifest.json": json.dumps(manifest)}).items():
            zipped.writestr(name, data)
    return out.getvalue()


def replacing(table, old, new):
    def change(files, manifest):
        assert old in files[f"tables/{table}.jsonl"]
        files[f"tables/{table}.jsonl"] = files[f"tables/{table}.jsonl"].replace(old, new)

    return change


def escaping(path):
    def change(files, manifest):
        name = max(manifest["folders"])
        manifest["folders"][name].append(path)
        files[f"folders/{name}/{path}"] = b"planted"

    return change


@on_both_backends
def test_a_damaged_or_hostile_backup_changes_nothing(queue, tmp_path):
    last_model = max(name for name in members(RELEASED) if name.startswith("folders/"))
    changes = [
        ("newer Foilsmith", lambda files, manifest: manifest.update(revision="9999")),
        (
            "not those of schema",
            lambda files, manifest: manifest["tables"]["bank"]["columns"].append("x); --"),
        ),
        ("not those of schema", lambda files, manifest: manifest["tables"].pop("revision")),
        ("0 rows in place of 2", lambda files, manifest: files.update({"tables/revision.jsonl": b""})),
        ("is missing", lambda files, manifest: files.pop(last_model)),
        ("lacks 2 of its trained models", lambda files, manifest: manifest["folders"].clear()),
        ("match pattern", lambda files, manifest: manifest["folders"].update({"..": []})),
        *(("outside its folder", escaping(path)) for path in ("../../../x", f"{tmp_path}/x", "..\\x", "C:x")),
        ("trained models", replacing("model_version", b'"chunk-', b'"../chunk-')),
        ("table account", replacing("account", b'"administrator"', b'"root"')),
        ("table account", replacing("account", b"true", b'"yes"')),
        ("table account", replacing("account", b"[1,", b"[" + b"9" * 30 + b",")),
        ("table revision", replacing("revision", b'"[]"', b'"' + b"[" * 100_000 + b'"')),
        ("table bank_source does not fit", replacing("bank_source", b"[1,1]", b"[77,1]")),
    ]
    broken = [(cause, altered(change)) for cause, change in changes]
    broken += [("no Foilsmith backup", data) for data in (b"", b"SQLite format 3", RELEASED[:-200])]
    broken += [("compression", altered(lambda *_: None, zipfile.ZIP_BZIP2))]
    broken += [("CRC", altered(lambda *_: None).replace(b"11, 12]", b"11, 13]"))]
    for cause, data in broken:
        with pytest.raises(InputError, match=cause) as caught:
            restore(queue, data)
        assert "scrypt" not in str(caught.value)
        assert_untouched(queue)
    assert not list(tmp_path.iterdir())
    assert make_bank(queue) == 1


def test_random_damage_is_refused_or_harmless(new_store):
    target, chance, refused = new_store(), random.Random(0), 0
    while refused < 12:
        data = bytearray(RELEASED)
        data[chance.choice([chance.randrange(len(data)), -chance.randrange(1, 2000)])] ^= (
            1 << chance.randrange(8)
        )
        try:
            restore(target, bytes(data))
        except InputError:
            refused += 1
            assert_untouched(target)
        else:
            restore(expected := new_store(), RELEASED)
            assert upgraded_contents(target) == upgraded_contents(expected)
            target = new_store()


def test_a_backup_past_the_limits_is_refused(queue, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ROW_BYTES", 5000)
    with pytest.raises(InputError, match="too large"):
        restore(queue, RELEASED)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10_000))
    with pytest.raises(InputError, match="too much for"):
        restore(queue, RELEASED)


def test_the_commands_keep_a_backup_private_and_never_replace_one(queue, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
        return result.exit_code, result.stderr

    assert run("restore", FOLDER / "0.1.0.zip")[1].startswith("Restored 3 banks")
    assert "2 model versions, 1 account" in run("backup", file := tmp_path / "monday.zip")[1]
    assert file.stat().st_mode & 0o077 == 0
    assert run("backup", file) == (
        1,
        f"Error: {file} exists already. Choose another name, so that no backup is lost.\n",
    )
    assert "No such file" in run("backup", tmp_path / "no" / "folder.zip")[1]
    shutil.rmtree(queue.settings.home / "trained")
    assert run("backup", tmp_path / "failed.zip")[0] == 1
    assert list(tmp_path.iterdir()) == [file]
