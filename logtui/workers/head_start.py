"""Folds an everyday log in a second process, while this one imports Textual.

A thread would gain nothing, since both are Python's own work, and a new interpreter would take as
long to start as the fold does. So the process forks, before it has any thread.
"""

import os
import pickle
import select
import stat
import sys
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from logtui.model.lines import Source
from logtui.model.slicing import pause
from logtui.sources.base import InMemory
from logtui.workers.sharing import usable_cores

if TYPE_CHECKING:
    from logtui.workers.pickling import Folded

# A smaller file folds at once. A larger one is better shown bit by bit, as it is folded.
MIN_BYTES, MAX_BYTES = 256 << 10, 8 << 20
# If the file grows, it is folded again here. One that was written this recently probably will.
QUIET_SECONDS = 5
_WAIT_SECONDS = 0.005


class HeadStart:
    def __init__(self, path: str, fold: Callable[[Source], bytes]) -> None:
        """`fold` runs in the other process, and gives a pickled `Folded` for a file's bytes."""
        self._path = path
        self._pipe, writing = os.pipe()
        self._pid = os.fork()
        if not self._pid:
            try:
                os.close(self._pipe)
                with open(path, "rb") as file, open(writing, "wb") as pipe:
                    data = file.read(MAX_BYTES)
                    folded = fold(InMemory(path, None, data))
                    pickle.dump((len(data), zlib.crc32(data), folded), pipe)
            finally:
                os._exit(0)
        os.close(writing)

    def take(self, source: Source, size: int) -> "Folded | None":
        """Wait for the tree. None if none comes, or it is not of just these bytes of the source."""
        while not select.select([self._pipe], [], [], _WAIT_SECONDS)[0]:
            pause()
        with open(self._pipe, "rb") as pipe:
            message = pipe.read()
        with suppress(ChildProcessError):
            os.waitpid(self._pid, 0)
        with suppress(EOFError, pickle.UnpicklingError):
            its_size, checksum, packed = pickle.loads(message)
            alike = (source.name, size, source.job) == (self._path, its_size, None)
            if alike and zlib.crc32(source.read(0, size)) == checksum:
                folded: Folded = pickle.loads(packed)
                return folded
        return None


def head_start(path: str, fold: Callable[[Source], bytes]) -> HeadStart | None:
    """None where it would not pay. Only on Linux is it safe to go on in a forked process."""
    if sys.platform != "linux" or usable_cores() < 2 or threading.active_count() > 1:
        return None
    with suppress(OSError, ValueError):
        file = os.stat(path)
        is_quiet = time.time() - file.st_mtime > QUIET_SECONDS
        if stat.S_ISREG(file.st_mode) and MIN_BYTES <= file.st_size <= MAX_BYTES and is_quiet:
            return HeadStart(path, fold)
    return None
