"""ZIP and tar archives. A member's name is only a label: nothing is ever written under it."""

import os
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Self

from logtui.sources.base import Inputs
from logtui.sources.errors import Binary, InputError, Stopped, Unreadable
from logtui.sources.folders import is_left_out, natural, skipped
from logtui.sources.reader_thread import ReaderThread
from logtui.sources.spool import Spooled
from logtui.sources.stream import PIECE_BYTES, Stream, pieces_of
from logtui.sources.unpacking.job_logs import read_jobs
from logtui.sources.unpacking.run_layout import Member, RunJob, find_jobs

# Reads a member, given its name, which may be packed in its turn.
ReadMember = Callable[[str, Stream], None]

_NO_ZIP = (zipfile.BadZipFile, NotImplementedError, ValueError, OSError)


def read_zip(reader: ReaderThread, name: str, file: IO[bytes], read: ReadMember) -> None:
    try:
        archive = zipfile.ZipFile(file)
    except _NO_ZIP:
        members = _salvage(reader, file)
        if not any(member.size for member in members):
            raise Unreadable("the ZIP is cut off or damaged") from None
        reader.lose(f"{name}: the ZIP is cut off or damaged; showing what could be recovered")
    else:
        members = _members(reader, archive)
    jobs, others = find_jobs([member for member in members if not is_left_out(member.name)])
    reader.refuse_over_limit(sum(member.size for member in others) + sum(j.size for j in jobs))
    read_jobs(reader, jobs)
    others.sort(key=lambda member: natural(member.name))
    if not _read_members(reader, name, others, read) and not jobs:
        raise Unreadable("has no logs in it")


def read_streamed_zip(reader: ReaderThread, name: str, stream: Stream, read: ReadMember) -> None:
    """A ZIP's directory is at its end, so all of it must arrive first."""
    with TemporaryFile(prefix="logtui-") as copy:
        try:
            _copy(reader, stream, copy)
        except Unreadable as error:
            reader.lose(f"{name}: {error}")
        if reader.activity:
            reader.activity = "unpacking"
        read_zip(reader, name, copy, read)


@contextmanager
def jobs_in_zip(reader: ReaderThread, stream: Stream) -> Iterator[list[RunJob]]:
    """Those of a run's ZIP, which must be whole."""
    try:
        with TemporaryFile(prefix="logtui-") as copy:
            _copy(reader, stream, copy)
            yield find_jobs(_members(reader, zipfile.ZipFile(copy)))[0]
    except _NO_ZIP:
        raise Unreadable("the ZIP is cut off or damaged") from None


class _CheckedHeader(tarfile.TarInfo):
    """tarfile takes a missing or damaged header for the archive's end, which is a block of NULs."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise tarfile.ReadError from error


def read_tar(reader: ReaderThread, name: str, stream: Stream, read: ReadMember) -> None:
    def content(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Iterator[bytes]:
        reader.refuse_over_limit(entry.size)  # a sparse member is larger than its archive
        file = archive.extractfile(entry)
        assert file
        # tarfile drops all of a read that the archive's end cuts short, so reads are small.
        while piece := file.read(tarfile.RECORDSIZE):
            if entry.issparse():
                reader.count_expanded(len(piece))
            yield piece

    def members(archive: tarfile.TarFile) -> Iterator[Member]:
        for entry in archive:
            reader.count_members(1)
            path = entry.name.removeprefix("./")
            if entry.isfile() and not is_left_out(path):
                yield Member(path, entry.size, partial(content, archive, entry))

    try:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader) as archive:
            if not _read_members(reader, name, members(archive), read):
                raise Unreadable("has no logs in it")
    except tarfile.TarError as error:
        raise Unreadable("the tar archive is cut off or damaged") from error


def read_unpacked_run(inputs: Inputs, root: str, paths: list[str]) -> bool:
    """Read a folder as a run's ZIP, if that is what it was: its files repeat one another."""

    def content(path: str) -> Iterator[bytes]:
        with open(path, "rb") as file:
            yield from pieces_of(file)

    def member(path: str) -> Member:
        name = os.path.relpath(path, root).replace(os.sep, "/")
        file = inputs.descriptors.open(path)
        return Member(name, file.size_when_opened, partial(content, path), file)

    try:
        jobs, others = find_jobs([member(path) for path in paths])
    except OSError:
        return False
    if not jobs or others:
        return False
    reader = ReaderThread(inputs, root, "unpacking")
    reader.start(lambda: read_jobs(reader, jobs), in_turn=True)
    return True


def _copy(reader: ReaderThread, stream: Stream, copy: IO[bytes]) -> None:
    while piece := stream.piece():
        reader.refuse_over_limit(copy.tell() + len(piece))
        reader.check()
        copy.write(piece)


def _members(reader: ReaderThread, archive: zipfile.ZipFile) -> list[Member]:
    entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    reader.count_members(len(entries))
    return [Member(e.filename, e.file_size, partial(_unzip, reader, archive, e)) for e in entries]


def _read_members(
    reader: ReaderThread, name: str, members: Iterable[Member], read: ReadMember
) -> bool:
    """Read them as the files of a folder, and say whether any was a log."""
    binary, found = [], False
    for member in members:
        path = f"{name}/{member.name}"
        try:
            read(path, Stream(member.read()))
        except Binary:
            binary.append(path)
            continue
        except Unreadable as error:
            reader.lose(f"{path}: {error}")
        found = True
    if binary:
        reader.tell(*skipped(binary, "binary"))
    return found


def _unzip(
    reader: ReaderThread, archive: zipfile.ZipFile, entry: zipfile.ZipInfo
) -> Iterator[bytes]:
    if entry.flag_bits & 1:
        raise Unreadable("is encrypted")
    try:
        with archive.open(entry) as file:
            for piece in pieces_of(file):
                reader.count_expanded(len(piece))
                yield piece
    except (InputError, Stopped):
        raise
    except Exception as error:  # each method of compression has its own kinds
        raise Unreadable(f"cannot be unpacked ({error})") from error


def _salvage(reader: ReaderThread, file: IO[bytes]) -> list[Member]:
    """The members of a ZIP that has lost its directory, as far as they can be read."""
    from stream_unzip import UnzipError, stream_unzip

    file.seek(0)
    copies = []
    with suppress(UnzipError):
        for name, _, pieces in stream_unzip(pieces_of(file)):
            reader.count_members(1)
            copies.append(copy := Spooled(reader.inputs.spool, name.decode(errors="replace")))
            for piece in pieces:
                reader.count_expanded(len(piece))
                copy.append(piece)
    files = (copy for copy in copies if not copy.name.endswith("/"))
    return [Member(copy.name, copy.written, partial(_spooled_pieces, copy)) for copy in files]


def _spooled_pieces(copy: Spooled) -> Iterator[bytes]:
    for offset in range(0, copy.written, PIECE_BYTES):
        yield copy.read(offset, PIECE_BYTES)
