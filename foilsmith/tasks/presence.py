"""Proof that a worker on this machine has died, so that its work need not wait out the lease.

A worker holds a lock on a file for as long as it lives. Workers elsewhere leave no file here.
"""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from foilsmith.core.settings import Settings


def presence_file(settings: Settings, worker_id: str) -> Path:
    return settings.home / "workers" / f"{worker_id}.lock"


def presence_lock(settings: Settings, worker_id: str) -> BaseFileLock:
    return FileLock(presence_file(settings, worker_id), blocking=False)


def has_died(settings: Settings, worker_id: str) -> bool:
    if not presence_file(settings, worker_id).exists():
        return False
    try:
        with presence_lock(settings, worker_id):
            return True
    except Timeout:
        return False
