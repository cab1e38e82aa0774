"""Works on a log's file in a second process, while this one imports Textual.

A thread would gain nothing, since both need Python's lock, and a new interpreter would take as long
to start as the work does. So the process forks, before it has any thread.
"""

import atexit
import os
import pickle
import select
import signal
import stat
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, Generic, TypeVar

from logtui.workers.sharing import usable_cores

T = TypeVar("T")


class HeadStart(Generic[T]):
    def __init__(self, path: str, work: Callable[[BinaryIO], T]) -> None:
        self.path = path
        self._pipe, writing = os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                os.close(self._pipe)
                with open(path, "rb") as file, open(writing, "wb") as pipe:
                    pickle.dump(work(file), pipe)
            finally:
                os._exit(0)
        os.close(writing)
        atexit.register(self._end)

    def is_done(self, seconds: float = 0) -> bool:
        """It waits for that long."""
        return bool(select.select([self._pipe], [], [], seconds)[0])

    def take(self) -> T | None:
        """The result, once. None if the other process has failed."""
        with open(self._pipe, "rb") as pipe:
            message = pipe.read()
        self._end()
        with suppress(EOFError, pickle.UnpicklingError):
            result: T = pickle.loads(message)
            return result
        return None

    def _end(self) -> None:
        atexit.unregister(self._end)
        with suppress(OSError):
            if not os.waitpid(self._pid, os.WNOHANG)[0]:
                os.kill(self._pid, signal.SIGKILL)
                os.waitpid(self._pid, 0)


def head_start(
    path: str, work: Callable[[BinaryIO], T], sizes: range, quiet_seconds: float = 0
) -> HeadStart[T] | None:
    """For a file of one of these sizes, that has not been written for that long."""
    # Only on Linux is it safe to go on in a forked process.
    if sys.platform != "linux" or usable_cores() < 2 or threading.active_count() > 1:
        return None
    with suppress(OSError, ValueError):
        file = os.stat(path)
        is_quiet = time.time() - file.st_mtime >= quiet_seconds
        if stat.S_ISREG(file.st_mode) and file.st_size in sizes and is_quiet:
            return HeadStart(path, work)
    return None
