"""The user's files, read in place through a bounded number of descriptors."""

import os
from collections import OrderedDict

from logtui.sources.base import InputError, Source
from logtui.sources.limits import MAX_OPEN_FILES

# Without O_NONBLOCK, opening a FIFO would wait for its writer.
READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)

Identity = tuple[int, int]


def identity(status: os.stat_result) -> Identity:
    return status.st_dev, status.st_ino


def unreadable(name: str, error: OSError) -> InputError:
    return InputError(f"{name}: {error.strerror or error}")


def read_at(descriptor: int, offset: int, length: int) -> bytes:
    if hasattr(os, "pread"):
        return os.pread(descriptor, length, offset)
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.read(descriptor, length)


class Descriptors:
    """Keeps the most recently used files open. For the main thread only."""

    def __init__(self) -> None:
        self._open: OrderedDict[Identity, int] = OrderedDict()

    def open(self, path: str) -> "DiskFile":
        descriptor = os.open(path, READ_FLAGS)
        status = os.fstat(descriptor)
        if identity(status) in self._open:
            os.close(descriptor)
        else:
            self._open[identity(status)] = descriptor
            if len(self._open) > MAX_OPEN_FILES:
                os.close(self._open.popitem(last=False)[1])
        return DiskFile(self, path, status)

    def of(self, file: "DiskFile") -> int:
        if file.identity not in self._open and self.open(file.path).identity != file.identity:
            raise FileNotFoundError(file.path)
        self._open.move_to_end(file.identity)
        return self._open[file.identity]

    def close(self) -> None:
        while self._open:
            os.close(self._open.popitem()[1])


class DiskFile:
    """One file, which stays the same one when its path is given to another."""

    def __init__(self, descriptors: Descriptors, path: str, status: os.stat_result) -> None:
        self.path = path
        self.identity = identity(status)
        self.size_when_opened = status.st_size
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


class InPlace(Source):
    """A finished file of plain text."""

    def __init__(self, file: DiskFile) -> None:
        self.name, self.size, self.ended = file.path, file.size_when_opened, True
        self._file = file

    def read(self, offset: int, length: int) -> bytes:
        return self._file.read(offset, length)
