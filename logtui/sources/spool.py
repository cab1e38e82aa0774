"""Bytes that have no file of their own: pipes, archives, downloads and copies.

They all share one temporary file, so a thousand gzipped logs cost one descriptor. The file has no
name, so nothing is left behind however the process ends.
"""

import io
import os
import threading
from bisect import bisect_right
from operator import itemgetter

from logtui.model.lines import Source
from logtui.sources.disk import read_at
from logtui.sources.errors import InputError, NoRoom


class Spool:
    def __init__(self) -> None:
        self._file: io.FileIO | None = None
        self._size = 0
        self._closed = False
        self._lock = threading.Lock()

    def write(self, data: bytes | memoryview) -> tuple[int, int]:
        """Append as much as fits: where it went, and how much it was."""
        with self._lock:
            if self._closed:
                raise InputError("the log has been closed")
            try:
                if self._file is None:
                    import tempfile

                    self._file = tempfile.TemporaryFile(buffering=0, prefix="logtui-")  # noqa: SIM115
                self._file.seek(self._size)
                count = os.write(self._file.fileno(), data)
            except OSError as error:
                raise NoRoom(
                    f"cannot write a temporary file ({error.strerror});"
                    " free some space, or set TMPDIR to a larger disk"
                ) from error
            self._size += count
            return self._size - count, count

    def read(self, offset: int, length: int) -> bytes:
        with self._lock:
            try:
                return read_at(self._file.fileno(), offset, length) if self._file else b""
            except OSError:
                return b""

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._file:
                self._file.close()
                self._file = None


class Spooled(Source):
    """One thread appends; the main thread publishes what is there, and reads it."""

    def __init__(self, spool: Spool, name: str) -> None:
        self.name, self._spool = name, spool
        self.complete = False
        self.clear()

    def clear(self) -> None:
        self.size = self.written = 0
        self._extents: list[tuple[int, int]] = []  # where each starts here, and in the spool
        self._spool_end = -1

    def append(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            position, count = self._spool.write(rest)
            if position != self._spool_end:
                self._extents.append((self.written, position))
            self._spool_end = position + count
            self.written += count
            rest = rest[count:]

    def publish(self) -> None:
        self.ended = self.complete  # first, so that an ended source has its final size
        self.size = self.written

    def read(self, offset: int, length: int) -> bytes:
        stop = min(offset + length, self.written)
        index = bisect_right(self._extents, offset, key=itemgetter(0)) - 1
        pieces = []
        while offset < stop:
            start, position = self._extents[index]
            index += 1
            end = min(self._extents[index][0], stop) if index < len(self._extents) else stop
            pieces.append(self._spool.read(position + offset - start, end - offset))
            offset = end
        return b"".join(pieces)
