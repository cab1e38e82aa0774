"""The members of ZIP and tar archives. A name is only a label: nothing is written under it."""

import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Self

from logtui.sources.errors import InputError, Unreadable
from logtui.sources.folders import is_left_out, natural
from logtui.sources.reader_thread import UNPACKING, ReaderThread
from logtui.sources.spool import Spooled
from logtui.sources.stream import PIECE_BYTES, Stream, pieces_of
from logtui.sources.unpacking.runs import Member

_DAMAGED_ZIP = "the ZIP is cut off or damaged"


@contextmanager
def copy_of(reader: ReaderThread, stream: Stream) -> Iterator[IO[bytes]]:
    """A ZIP's directory is at its end, so all of it must arrive first."""
    with TemporaryFile(prefix="logtui-") as copy:
        with suppress(Unreadable):  # it then lacks that directory
            for piece in iter(stream.piece, b""):
                reader.refuse_over_limit(copy.tell() + len(piece))
                reader.check()
                copy.write(piece)
        reader.activity = reader.activity and UNPACKING
        yield copy


def zip_members(
    reader: ReaderThread, name: str, file: IO[bytes], salvaging: bool = True
) -> list[Member]:
    """In reading order."""
    try:
        members = _listed(reader, zipfile.ZipFile(file))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        members = _salvaged(reader, file) if salvaging else []
        if not any(member.size for member in members):
            raise Unreadable(_DAMAGED_ZIP) from None
        reader.lose(f"{name}: {_DAMAGED_ZIP}; showing what could be recovered")
    files = (each for each in members if not (each.name.endswith("/") or is_left_out(each.name)))
    return sorted(files, key=lambda member: natural(member.name))


def _listed(reader: ReaderThread, archive: zipfile.ZipFile) -> list[Member]:
    def content(entry: zipfile.ZipInfo) -> Iterator[bytes]:
        if entry.flag_bits & 1:
            raise Unreadable("is encrypted")
        try:
            with archive.open(entry) as file:
                yield from reader.counted(pieces_of(file))
        except InputError:
            raise
        except Exception as error:  # each method of compression has its own kinds
            raise Unreadable(f"cannot be unpacked ({error})") from error

    entries = archive.infolist()
    # Where its own directory is cut off, zipfile may find that of a ZIP inside it.
    if min((entry.header_offset for entry in entries), default=0):
        raise zipfile.BadZipFile
    reader.count_members(sum(not entry.filename.endswith("/") for entry in entries))
    return [Member(entry.filename, entry.file_size, partial(content, entry)) for entry in entries]


def _salvaged(reader: ReaderThread, file: IO[bytes]) -> list[Member]:
    """The members of a ZIP that has lost its directory, as far as they can be read."""
    from stream_unzip import UnzipError, stream_unzip

    def content(copy: Spooled) -> Iterator[bytes]:
        return (copy.read(offset, PIECE_BYTES) for offset in range(0, copy.written, PIECE_BYTES))

    file.seek(0)
    copies = []
    with suppress(UnzipError):
        for name, _, pieces in stream_unzip(pieces_of(file)):
            reader.count_members(1)
            copies.append(copy := Spooled(reader.inputs.spool, name.decode(errors="replace")))
            for piece in reader.counted(pieces):
                copy.append(piece)
    return [Member(copy.name, copy.written, partial(content, copy)) for copy in copies]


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


@contextmanager
def tar_members(reader: ReaderThread, stream: Stream) -> Iterator[Iterator[Member]]:
    """Each can be read only until the next is taken."""

    def content(entry: tarfile.TarInfo) -> Iterator[bytes]:
        reader.refuse_over_limit(entry.size)  # a sparse member is larger than its archive
        file = archive.extractfile(entry)
        assert file
        # tarfile drops all of a read that the archive's end cuts short, so reads are small.
        pieces = iter(partial(file.read, tarfile.RECORDSIZE), b"")
        return reader.counted(pieces) if entry.issparse() else pieces

    def members() -> Iterator[Member]:
        for entry in archive:
            reader.count_members(1)
            if entry.isfile() and not is_left_out(entry.name):
                yield Member(entry.name.removeprefix("./"), entry.size, partial(content, entry))

    try:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader) as archive:
            yield members()
    except tarfile.TarError as error:
        raise Unreadable("the tar archive is cut off or damaged") from error
