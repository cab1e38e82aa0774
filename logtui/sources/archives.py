"""ZIP and tar archives. A member's name is only a label: nothing is ever written under it."""

import io
import os
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, TYPE_CHECKING

from logtui.sources.base import InputError
from logtui.sources.document import Document
from logtui.sources.folders import natural, skipped_notice
from logtui.sources.job import Job, Stopped, Unreadable
from logtui.sources.run_layout import Member, RunJob, find_jobs
from logtui.sources.spool import Spooled
from logtui.sources.stream import PIECE_BYTES, Stream, pieces_of
from logtui.sources.unpacking import Binary, read_stream

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_LOCAL_MARK = b"PK\x03\x04"
# The mark, the method, the packed size, and the lengths of the name and of the extra field.
_LOCAL_HEADER = struct.Struct("<4s4xH8xI4xHH")


def read_zip(job: Job, name: str, file: IO[bytes], depth: int) -> None:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        members = list(_salvage(job, file))
        if not any(member.size for member in members):
            raise Unreadable("the ZIP is cut off or damaged") from None
        job.tell(f"{name}: the ZIP is cut off or damaged; showing what could be recovered")
    else:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        job.count_members(len(entries))
        members = [
            Member(e.filename, e.file_size, partial(_unzip, job, archive, e)) for e in entries
        ]
    jobs, others = find_jobs([member for member in members if not _is_hidden(member.name)])
    job.refuse_over_limit(sum(member.size for member in others) + sum(map(_size, jobs)))
    _read_jobs(job, jobs)
    others.sort(key=lambda member: natural(member.name))
    if not _read_members(job, name, others, depth) and not jobs:
        raise Unreadable("has no logs in it")


def read_streamed_zip(job: Job, name: str, stream: Stream, depth: int) -> None:
    """A ZIP's directory is at its end, so all of it must arrive first."""
    copy = Spooled(job.document.spool, name)
    try:
        while piece := stream.piece():
            job.refuse_over_limit(copy.written + len(piece))
            job.write(copy, piece)
    except Unreadable as error:
        job.tell(f"{name}: {error}")
    if job.activity:
        job.activity = "unpacking"
    read_zip(job, name, io.BufferedReader(_Seekable(copy)), depth)


def read_tar(job: Job, name: str, stream: Stream, depth: int) -> None:
    def content(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Iterator[bytes]:
        job.refuse_over_limit(entry.size)  # a sparse member is larger than its archive
        file = archive.extractfile(entry)
        assert file
        # tarfile drops all of a read that the archive's end cuts short, so reads are small.
        while piece := file.read(tarfile.RECORDSIZE):
            if entry.issparse():
                job.count_expanded(len(piece))
            yield piece

    def members(archive: tarfile.TarFile) -> Iterator[Member]:
        for entry in archive:
            job.count_members(1)
            path = entry.name.removeprefix("./")
            if entry.isfile() and not _is_hidden(path):
                yield Member(path, entry.size, partial(content, archive, entry))

    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:
            if not _read_members(job, name, members(archive), depth):
                raise Unreadable("has no logs in it")
    except tarfile.TarError as error:
        raise Unreadable("the tar archive is cut off or damaged") from error


def read_unpacked_run(document: Document, root: str, paths: list[str]) -> bool:
    """Read a folder as a run's ZIP, if that is what it was: its files repeat one another."""

    def content(path: str) -> Iterator[bytes]:
        with open(path, "rb") as file:
            yield from pieces_of(file)

    def member(path: str) -> Member:
        name = os.path.relpath(path, root).replace(os.sep, "/")
        return Member(name, os.path.getsize(path), partial(content, path))

    try:
        jobs, others = find_jobs([member(path) for path in paths])
    except OSError:
        return False
    if not jobs or others:
        return False
    job = Job(document, root, "unpacking")
    job.start(lambda: _read_jobs(job, jobs), in_turn=True)
    return True


def _is_hidden(name: str) -> bool:
    parts = [part for part in name.split("/") if part not in (".", "..")]
    return any(part.startswith(".") or part == "__MACOSX" for part in parts)


def _size(job: RunJob) -> int:
    return job.whole.size if job.whole else sum(step.size for _, step in job.steps)


def _read_members(job: Job, name: str, members: Iterable[Member], depth: int) -> bool:
    """Read them as the files of a folder, and say whether any was a log."""
    binary, found = [], False
    for member in members:
        path = f"{name}/{member.name}"
        try:
            read_stream(job, path, Stream(member.read()), depth)
        except Binary:
            binary.append(path)
            continue
        except Unreadable as error:
            job.tell(f"{path}: {error}")
        found = True
    if binary:
        job.tell(skipped_notice(binary, "binary"))
    return found


def _read_jobs(job: Job, jobs: list[RunJob]) -> None:
    for name, steps, whole in jobs:
        source = job.new_source(name)
        try:
            for piece in whole.read() if whole else _in_columns(name, steps):
                job.write(source, piece)
        except Unreadable as error:
            job.tell(f"{job.name}: {name}: {error}")


def _in_columns(job: str, steps: list[tuple[str, Member]]) -> Iterator[bytes]:
    """The steps' lines as `gh run view --log` prints them: job, tab, step, tab, line."""
    for step, member in steps:
        columns = (" ".join(column.split()) for column in (job, step))
        prefix = "".join(f"{column}\t" for column in columns).encode(errors="replace")
        lead = prefix
        for piece in member.read():
            body = piece.removesuffix(b"\n")
            yield lead + body.replace(b"\n", b"\n" + prefix) + piece[len(body) :]
            lead = prefix if piece.endswith(b"\n") else b""
        if not lead:
            yield b"\n"


def _unzip(job: Job, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & 1:
        raise Unreadable("is encrypted")
    try:
        with archive.open(entry) as file:
            for piece in pieces_of(file):
                job.count_expanded(len(piece))
                yield piece
    except (InputError, Stopped):
        raise
    except Exception as error:  # each method of compression has its own kinds
        raise Unreadable(f"cannot be unpacked ({error})") from error


def _salvage(job: Job, file: IO[bytes]) -> Iterator[Member]:
    """The members of a ZIP that has lost its directory, found by the header before each."""
    file.seek(0)
    while len(header := file.read(_LOCAL_HEADER.size)) == _LOCAL_HEADER.size:
        mark, method, size, name_length, extra_length = _LOCAL_HEADER.unpack(header)
        if mark != _LOCAL_MARK or method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return
        job.count_members(1)
        name = file.read(name_length).decode(errors="replace")
        file.seek(extra_length, os.SEEK_CUR)
        copy = Spooled(job.document.spool, name)
        for piece in _inflate(file) if method else _take(file, size):
            job.count_expanded(len(piece))
            copy.append(piece)
        if not name.endswith("/"):
            yield Member(name, copy.written, partial(_spooled_pieces, copy))
        # Up to 24 bytes of sizes and checksum may come before the next header.
        position = file.tell()
        file.seek(position + max(file.read(24 + len(_LOCAL_MARK)).find(_LOCAL_MARK), 0))


def _inflate(file: IO[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof and (data := inflater.unconsumed_tail or file.read(4096)):
        try:
            yield inflater.decompress(data, PIECE_BYTES)
        except zlib.error:
            return
    file.seek(-len(inflater.unused_data), os.SEEK_CUR)


def _take(file: IO[bytes], size: int) -> Iterator[bytes]:
    while piece := file.read(min(size, PIECE_BYTES)):
        size -= len(piece)
        yield piece


def _spooled_pieces(copy: Spooled) -> Iterator[bytes]:
    for offset in range(0, copy.written, PIECE_BYTES):
        yield copy.read(offset, PIECE_BYTES)


class _Seekable(io.RawIOBase):
    def __init__(self, copy: Spooled) -> None:
        self._copy, self._position = copy, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._copy.written)[whence]
        if position < 0:
            raise OSError("seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._copy.read(self._position, len(view))
        view[: len(data)] = data
        self._position += len(data)
        return len(data)
