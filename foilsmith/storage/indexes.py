"""Where each home keeps the search indexes that it has built from stored sources, and its banks' rankers.

An index holds its sources' words, so it goes when one of them is deleted or leaves its last bank, and when
it lies unused. A ranker holds embeddings of a bank's questions, so it goes with the bank.
"""

import hashlib
import json
import shutil
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlmodel import Session, col, select

from foilsmith.core.jobs import OPEN_STATES
from foilsmith.core.settings import Settings
from foilsmith.storage.database import Database
from foilsmith.storage.folders import is_stale, store_identity
from foilsmith.storage.tables import Bank, BankSource, Job, Source

_LABEL = "banked-sources.json"


def _banked(session: Session, source_ids: Sequence[int]) -> list[int]:
    query = select(BankSource.source_id).where(col(BankSource.source_id).in_(source_ids))
    return sorted(set(session.exec(query)))


def plan_index(session: Session, source_ids: Sequence[int]) -> dict[str, Any]:
    """For a job's plan, under "index". The index is kept while that job is open."""
    banked = _banked(session, source_ids)
    return {
        "name": hashlib.sha256(repr((list(source_ids), banked)).encode()).hexdigest()[:24],
        "banked": banked,
        "sources": list(source_ids),
    }


class Indexes:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        with database.read() as session:
            self._store = store_identity(session)
        self._root, self._rankers = settings.home / "indexes" / self._store, settings.model_cache / "rankers"

    def open(self, index: Mapping[str, Any]) -> Path:
        """The folder to build it in, or to find it in. It counts as used from now."""
        folder = self._root / Path(index["name"]).name
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        label = folder / uuid.uuid4().hex
        label.write_text(json.dumps(dict(index)))
        label.replace(folder / _LABEL)
        return folder

    def delete_unused(self) -> None:
        self._delete_indexes()
        self._delete_rankers()

    def _delete_rankers(self) -> None:
        """Their names begin "STORE-BANK-"; see `worker.approved`."""
        if files := list(self._rankers.glob(f"{self._store}-*")):
            with self._database.read() as session:
                banks = set(map(str, session.exec(select(Bank.id))))
            for file in files:
                if file.name.split("-")[1] not in banks:
                    file.unlink(missing_ok=True)

    def _delete_indexes(self) -> None:
        labels = list(self._root.glob(f"*/{_LABEL}"))
        if not labels:
            return
        with self._database.read() as session:
            unused = {
                label.parent for label in labels if is_stale(label) or _has_lost_a_source(session, label)
            }
            if unused:
                plans = select(Job.plan).where(col(Job.state).in_(OPEN_STATES), Job.type == "evaluate-rad")
                unused -= {
                    self._root / plan["index"]["name"] for plan in session.exec(plans) if "index" in plan
                }
        for folder in unused:
            shutil.rmtree(folder, ignore_errors=True)  # another sweeper may be at it too


def _has_lost_a_source(session: Session, label: Path) -> bool:
    with suppress(FileNotFoundError, ValueError, LookupError, TypeError):  # then it can be built again
        index = json.loads(label.read_text())
        stored = session.exec(select(Source.id).where(col(Source.id).in_(index["sources"])))
        return set(stored) != set(index["sources"]) or _banked(session, index["banked"]) != index["banked"]
    return True
