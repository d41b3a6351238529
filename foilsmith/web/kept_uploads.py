"""The files of a refused form, kept for its next try, since no page can fill a file box.

They wait in this process's memory, for their sender alone, and never reach a disk or a backup.
"""

import io
import secrets
import threading
import time
from collections import defaultdict
from typing import NamedTuple

from flask import g, request
from werkzeug.datastructures import FileStorage, ImmutableMultiDict

from foilsmith.core.errors import InputError
from foilsmith.formats.limits import MAX_FILE_BYTES
from foilsmith.web.files import File, chosen
from foilsmith.web.subprocesses import UnreadableError

KEEP_SECONDS = 15 * 60
_MAX_BYTES = MAX_FILE_BYTES  # of all together; the oldest go first
# The names of the ticks in `parts/kept_files.html`. In a box for one file, a new file wins.
_ALWAYS, _UNLESS_REPLACED = "kept_files", "kept_file"


class _Kept(NamedTuple):
    account_id: int
    field: str
    file: File
    until: float


_kept: dict[str, _Kept] = {}
_lock = threading.Lock()


def _ticked() -> list[str]:
    return [*request.form.getlist(_ALWAYS), *request.form.getlist(_UNLESS_REPLACED)]


def _own(token: str) -> _Kept | None:
    kept = _kept.get(token)
    return kept if kept and g.account and kept.account_id == g.account.id else None


def restore() -> None:
    """Puts the kept files that the form names among the request's own."""
    _expire()
    if not _ticked():
        return
    sent = [(field, upload) for field, upload in request.files.items(multi=True) if upload.filename]
    restored = []
    for token in _ticked():
        if not (kept := _own(token)):
            raise InputError("The file that you chose before is no longer here. Choose it again.")
        single = token in request.form.getlist(_UNLESS_REPLACED)
        if not any(field == kept.field and (single or new.filename == kept.file.name) for field, new in sent):
            restored.append((kept.field, FileStorage(io.BytesIO(kept.file.data), kept.file.name, kept.field)))
    request.files = ImmutableMultiDict([*restored, *sent])


def keep(refusal: Exception) -> dict[str, dict[str, str]]:
    """Returns the files' names by field and token. One that could not be read is not kept."""
    unreadable = refusal.file_name if isinstance(refusal, UnreadableError) else None
    names: dict[str, dict[str, str]] = defaultdict(dict)
    for field, uploads in request.files.lists() if g.account else ():
        for upload in uploads:
            upload.seek(0)
        for file in chosen(uploads):
            if file.name != unreadable:
                names[field][token := secrets.token_hex(16)] = file.name
                with _lock:
                    _kept[token] = _Kept(g.account.id, field, file, time.monotonic() + KEEP_SECONDS)
    _expire()
    return dict(names)


def forget() -> None:
    """For a form that has been accepted."""
    with _lock:
        for token in filter(_own, _ticked()):
            del _kept[token]


def _expire() -> None:
    with _lock:
        size = sum(len(kept.file.data) for kept in _kept.values())
        for token, kept in list(_kept.items()):
            if size > _MAX_BYTES or kept.until <= time.monotonic():
                size -= len(_kept.pop(token).file.data)
