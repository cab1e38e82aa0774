"""The user's files, read in place through a bounded number of descriptors."""

import os
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from logtui.model.lines import Source
from logtui.sources.limits import MAX_OPEN_FOLDERS
from logtui.sources.saved_forms.forms import HEAD_BYTES, MAX_AHEAD_BYTES, Form, form_of

# Without O_NONBLOCK, opening a FIFO would wait for its writer.
READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)

# A file that has the same bytes as before at its start and at its old end has only grown.
FINGERPRINT_BYTES = 1024

Identity = tuple[int, int]
Read = Callable[[int, int], bytes]


def identity(status: os.stat_result) -> Identity:
    return status.st_dev, status.st_ino


def read_at(descriptor: int, offset: int, length: int) -> bytes:
    if hasattr(os, "pread"):
        return os.pread(descriptor, length, offset)
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.read(descriptor, length)


class Descriptors:
    """Keeps the most recently used files open. For the main thread only."""

    def __init__(self, most: int) -> None:
        allowed = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else 512
        self._most = min(most, allowed // 3) if allowed > 0 else most
        self._open: OrderedDict[Identity, int] = OrderedDict()
        self._folders: dict[str, int] = {}  # by what the paths of their files begin with

    def hold_folder(self, path: str) -> None:
        """Its files can then be opened again even after it has been renamed."""
        start = os.path.join(path, "")
        room = len(self._folders) < min(MAX_OPEN_FOLDERS, self._most // 4)
        if path and room and start not in self._folders and os.open in os.supports_dir_fd:
            with suppress(OSError):
                self._folders[start] = os.open(path, os.O_RDONLY | os.O_DIRECTORY)

    def open(self, path: str, folder: int | None = None) -> "DiskFile":
        descriptor = os.open(path, READ_FLAGS, dir_fd=folder)
        status = os.fstat(descriptor)
        if identity(status) in self._open:
            os.close(descriptor)
        else:
            self._open[identity(status)] = descriptor
            if len(self._open) > self._most:
                os.close(self._open.popitem(last=False)[1])
        return DiskFile(self, path, status)

    def of(self, file: "DiskFile") -> int:
        if file.identity not in self._open:
            self._reopen(file)
        self._open.move_to_end(file.identity)
        return self._open[file.identity]

    def close(self) -> None:
        for held in (self._open, self._folders):
            while held:
                os.close(held.popitem()[1])

    def _reopen(self, file: "DiskFile") -> None:
        ways: list[tuple[str, int | None]] = [(file.path, None)]
        for start, folder in self._folders.items():
            if file.path.startswith(start):
                ways.append((file.path.removeprefix(start), folder))
        for way in ways:
            with suppress(OSError):
                if self.open(*way).identity == file.identity:
                    return
        raise FileNotFoundError(file.path)


class DiskFile(Source):
    """A file as it was when opened. It stays the same one when its path is given to another."""

    def __init__(self, descriptors: Descriptors, path: str, status: os.stat_result) -> None:
        self.name = self.path = path
        self.identity, self.size, self.ended = identity(status), status.st_size, True
        self._descriptors = descriptors

    def status(self) -> os.stat_result | None:
        try:
            return os.fstat(self._descriptors.of(self))
        except OSError:
            return None

    def read(self, offset: int, length: int) -> bytes:
        try:
            return read_at(self._descriptors.of(self), offset, length)
        except OSError:
            return b""

    def form(self) -> Form:
        pieces = (self.read(offset, HEAD_BYTES) for offset in range(0, MAX_AHEAD_BYTES, HEAD_BYTES))
        return form_of(next(pieces), takewhile(bool, pieces))


class Fingerprint(NamedTuple):
    """The two ends of what has been read from a file, by which it or a copy is recognised."""

    read: Read  # short where the text is no longer at hand
    size: int = 0
    first: bytes = b""
    last: bytes = b""

    def extended(self, data: bytes) -> "Fingerprint":
        first = self.first + data[: FINGERPRINT_BYTES - len(self.first)]
        last = (self.last + data[-FINGERPRINT_BYTES:])[-FINGERPRINT_BYTES:]
        return Fingerprint(self.read, self.size + len(data), first, last)

    def shared_with(self, read: Read, size: int) -> int:
        """The length of the shorter of two texts, if the other begins with it; otherwise 0."""
        size = min(size, self.size)
        length = min(size, FINGERPRINT_BYTES)
        if read(0, length) != self.first[:length]:
            return 0
        own = self.last if size == self.size else self.read(size - length, length)
        return size if read(size - length, length) == own else 0
