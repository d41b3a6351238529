"""Keeps a worker process running, and leaves none behind."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

GRACE_SECONDS = 8
_LONGEST_PAUSE = 30.0

logger = logging.getLogger(__name__)


def supervise(command: Sequence[str], stop: threading.Event) -> None:
    """Runs a command that calls `end_with_supervisor`, again whenever it dies, until `stop` is set."""
    pause = 0.5
    while not stop.is_set():
        started = time.monotonic()
        # In its own session, so that Ctrl-C reaches only the supervisor, which stops it in good order.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as child:
            while child.poll() is None and not stop.wait(0.2):
                pass
            if stop.is_set():
                try:
                    child.communicate(timeout=GRACE_SECONDS + 1)  # closes the pipe
                except subprocess.TimeoutExpired:
                    child.kill()
                return
        pause = 1 if time.monotonic() - started > _LONGEST_PAUSE else min(2 * pause, _LONGEST_PAUSE)
        logger.warning("The worker ended with status %d; starting another.", child.returncode)
        stop.wait(pause)


def end_with_supervisor() -> None:
    """Stops this process when the supervisor closes its pipe, as even a killed supervisor does."""
    # On Windows, loading a library such as numpy's hangs while a thread is reading standard input. So the
    # pipe is read under another descriptor, and standard input becomes empty.
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())

    def watch() -> None:
        os.read(pipe, 1)
        signal.raise_signal(signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os._exit(1)  # still inside a model call; the sweeper recovers its chunk

    threading.Thread(target=watch, daemon=True).start()
