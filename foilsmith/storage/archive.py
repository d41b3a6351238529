"""The backup file: a zip of a manifest, each table's rows as JSON lines, and the trained models' files."""

import json
import shutil
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.storage.pieces import stays_inside

MAX_ROW_BYTES = 512 * 2**20
_MAX_MANIFEST_BYTES = 16 * 2**20
_BATCH_BYTES = 4 * 2**20
_MANIFEST = "manifest.json"
_ROWS = ConfigDict(
    strict=True, ser_json_bytes="base64", val_json_bytes="base64", ser_json_inf_nan="constants"
)
_KINDS = {sa.Boolean: bool, sa.Integer: int, sa.Float: float, sa.LargeBinary: bytes}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, RecursionError)
_ENCRYPTED = 0x1


def _inside(path: str) -> str:
    if not stays_inside(path):
        raise ValueError("a file would lie outside its folder")
    return path


FolderName = Annotated[str, Field(pattern=r"^chunk-[0-9]{1,19}-attempt-[0-9]{1,19}$")]
FileName = Annotated[str, AfterValidator(_inside)]


class TableEntry(BaseModel):
    columns: list[str]
    rows: int
    last_id: Annotated[int, Field(ge=0, lt=2**63)] = 0  # the highest ever given out, deleted or not


class Manifest(BaseModel):
    format: Literal["foilsmith-backup-1"]
    revision: Annotated[str, Field(pattern=r"^\w{1,32}$")]  # of the schema
    tables: dict[str, TableEntry]
    folders: dict[FolderName, list[FileName]]


def _member(table: sa.Table) -> str:
    return f"tables/{table.name}.jsonl"


def _row_type(columns: Sequence[sa.Column[Any]]) -> TypeAdapter[tuple[Any, ...]]:
    """SQLite would store any value in any column, so rows are checked here. JSON is held as its text."""

    def kind(column: sa.Column[Any]) -> Any:
        if isinstance(column.type, sa.Enum):
            return Literal[tuple(column.type.enums)]
        return next((each for sql, each in _KINDS.items() if isinstance(column.type, sql)), str)

    kinds = tuple(kind(column) | None if column.nullable else kind(column) for column in columns)
    return TypeAdapter(tuple[kinds], config=_ROWS)  # type: ignore[valid-type]


def _stored_rows(connection: sa.Connection, table: sa.Table) -> Iterator[tuple[Any, ...]]:
    plain = [sa.cast(each, sa.Text) if isinstance(each.type, sa.JSON | sa.Enum) else each for each in table.c]
    query = sa.select(*plain).order_by(*table.primary_key).execution_options(yield_per=100)
    with connection.execute(query) as rows:
        yield from map(tuple, rows)


class ArchiveWriter:
    def __init__(self, archive: zipfile.ZipFile, revision: str) -> None:
        self._zip = archive
        self.manifest = Manifest(format="foilsmith-backup-1", revision=revision, tables={}, folders={})

    def add_table(self, connection: sa.Connection, table: sa.Table, last_id: int) -> None:
        entry = self.manifest.tables[table.name] = TableEntry(columns=table.c.keys(), rows=0, last_id=last_id)
        row_type = _row_type(list(table.c))
        with self._zip.open(_member(table), "w", force_zip64=True) as member:
            for row in _stored_rows(connection, table):
                if len(line := row_type.dump_json(row) + b"\n") > MAX_ROW_BYTES:
                    raise FoilsmithError(f"A row of the table {table.name} is too large for a backup.")
                member.write(line)
                entry.rows += 1

    def add_folder(self, name: str, folder: Path, files: Sequence[str]) -> None:
        for file in files:
            # Weights hardly shrink, and compressing them would take most of the time.
            self._zip.write(folder / file, f"folders/{name}/{file}", zipfile.ZIP_STORED)
        self.manifest.folders[name] = list(files)


@contextmanager
def writing_archive(file: IO[bytes], revision: str) -> Iterator[ArchiveWriter]:
    with zipfile.ZipFile(
        file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        yield (writer := ArchiveWriter(archive, revision))
        # Last, so that a backup which stopped early is not taken for a whole one.
        contents = writer.manifest.model_dump_json(indent=1)
        Manifest.model_validate_json(contents)  # what could not be restored fails now
        archive.writestr(_MANIFEST, contents)


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        with _reporting_damage("its list of contents"):
            self._zip = zipfile.ZipFile(file)
            with self._open(_MANIFEST) as member:
                self.manifest = Manifest.model_validate_json(member.read(_MAX_MANIFEST_BYTES))
        # zipfile reads no further than the sizes declared.
        self.unpacked_bytes = sum(member.file_size for member in self._zip.infolist())

    def read_through(self, tables: Sequence[sa.Table]) -> None:
        """Reads every row and file as a restore would, and keeps none."""
        self.require_tables(tables)
        for table in tables:
            deque(self.batches(table), maxlen=0)
        for name, files in self.manifest.folders.items():
            with _reporting_damage(f"the folder {name}"):
                for file in files:
                    with self._open(f"folders/{name}/{file}") as member:
                        while member.read(_BATCH_BYTES):  # zipfile compares the checksum at the end
                            pass

    def unpack(self, name: str, folder: Path) -> None:
        folder.mkdir(parents=True)
        with _reporting_damage(f"the folder {name}"):
            for file in self.manifest.folders[name]:
                (folder / file).parent.mkdir(parents=True, exist_ok=True)
                with self._open(f"folders/{name}/{file}") as member, (folder / file).open("xb") as copy:
                    shutil.copyfileobj(member, copy)

    def _open(self, name: str) -> IO[bytes]:
        if name not in self._zip.namelist():
            raise ValueError(f"{name} is missing")
        member = self._zip.getinfo(name)
        # zipfile unpacks the other methods without any bound on one step's output.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("an unusual compression method")
        if member.flag_bits & _ENCRYPTED or member.header_offset < 0:
            raise ValueError("encrypted, or part of it is missing")
        return self._zip.open(member)

    def require_tables(self, tables: Sequence[sa.Table]) -> None:
        held = {name: sorted(entry.columns) for name, entry in self.manifest.tables.items()}
        with _reporting_damage("its list of contents"):
            if held != {table.name: sorted(table.c.keys()) for table in tables}:
                raise ValueError(f"the tables are not those of schema {self.manifest.revision}")

    def batches(self, table: sa.Table) -> Iterator[list[dict[str, Any]]]:
        """Rows ready to insert. Damage may show only at the end, so insert them in a transaction."""
        entry = self.manifest.tables[table.name]
        columns = [table.c[name] for name in entry.columns]
        row_type, rows, size = _row_type(columns), 0, 0
        documents = [column.name for column in columns if isinstance(column.type, sa.JSON)]
        batch: list[dict[str, Any]] = []
        with _reporting_damage(f"the table {table.name}"), self._open(_member(table)) as member:
            while line := member.readline(MAX_ROW_BYTES):
                if not line.endswith(b"\n"):
                    raise ValueError("a row is cut short or too large")
                row = dict(zip(entry.columns, row_type.validate_json(line), strict=True))
                batch.append(row | {name: _document(row[name]) for name in documents})
                rows, size = rows + 1, size + len(line)
                if size > _BATCH_BYTES:
                    yield batch
                    batch, size = [], 0
            if rows != entry.rows:
                raise ValueError(f"{rows} rows in place of {entry.rows}")
        if batch:
            yield batch


def _document(text: str | None) -> Any:
    """For a column that stores None as SQL's NULL, which JSON's own null is kept apart from."""
    return sa.JSON.NULL if text == "null" else None if text is None else json.loads(text)


@contextmanager
def _reporting_damage(where: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        # Pydantic's own message quotes its input, which may be a password's hash.
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise InputError(f"This is no Foilsmith backup, or it is damaged in {where} ({cause}).") from None
