"""Takes the layers off a stream until text is left, and spools that. Runs on a reader thread."""

import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import IO, TYPE_CHECKING

from logtui.sources.base import Inputs
from logtui.sources.disk import Fingerprint
from logtui.sources.errors import Binary, InputError, Unreadable
from logtui.sources.folders import skipped
from logtui.sources.limits import MAX_NESTING
from logtui.sources.reader_thread import UNPACKING, ReaderThread
from logtui.sources.saved_forms.forms import Form, form_of
from logtui.sources.saved_forms.restoring import Restorer
from logtui.sources.stream import PIECE_BYTES, Stream, pieces_of

if TYPE_CHECKING:
    from logtui.sources.unpacking.runs import Member

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_MODULES = {"gzip": "gzip", "bzip2": "bz2", "xz": "lzma", "zstd": _ZSTD}


def unpack_file(
    inputs: Inputs, path: str, packing: str, required: bool, shown: Sequence[Fingerprint] = ()
) -> None:
    """If it holds one of the texts that are `shown` already, only what follows that is read."""

    def work() -> None:
        with open(path, "rb") as file:
            if repeated := max(map(partial(_repeated, path, packing), shown), default=0):
                rest = Stream(_decompressed(reader, file, packing, start=repeated))
                if rest.head():
                    read_stream(reader, path, rest, depth=1)
            elif packing == "zip":  # in place, where a stream would need a copy
                _read_zip(reader, path, file, depth=1)
            else:
                read_stream(reader, path, Stream(pieces_of(file)))

    reader = ReaderThread(inputs, path, UNPACKING, required)
    reader.start(work)


def read_stream(reader: ReaderThread, name: str, stream: Stream, depth: int = 0) -> None:
    form = form_of(stream.head(), stream.after_head())
    if form.binary:
        raise Binary
    if form.is_text:
        _read_text(reader, name, stream, form)
    elif depth >= MAX_NESTING:
        raise Unreadable(f"is packed more than {MAX_NESTING} layers deep")
    elif form.packing in _MODULES:
        pieces = _decompressed(reader, stream, form.packing)
        read_stream(reader, name, Stream(pieces, stream.paused), depth + 1)
    else:
        from logtui.sources.unpacking.archives import copy_of, tar_members

        if form.packing == "zip":
            with copy_of(reader, stream) as copy:
                _read_zip(reader, name, copy, depth + 1)
        else:
            with tar_members(reader, stream) as members:
                _read_members(reader, name, members, depth + 1)


def _read_text(reader: ReaderThread, name: str, stream: Stream, form: Form) -> None:
    source, restorer = reader.new_source(name), Restorer(form)
    for notice in restorer.notices:
        reader.tell(f"{name}: {notice}")
    try:
        while piece := stream.piece():
            # Only the forms that have a notice hold text back.
            flush = bool(restorer.notices) and stream.paused()
            reader.write(source, restorer.restore(piece, flush))
    finally:
        reader.write(source, restorer.restore(b"", flush=True))


def _read_zip(reader: ReaderThread, name: str, file: IO[bytes], depth: int) -> None:
    from logtui.sources.unpacking.archives import zip_members
    from logtui.sources.unpacking.runs import find_jobs, read_jobs

    jobs, others = find_jobs(zip_members(reader, name, file))
    reader.refuse_over_limit(sum(job.size for job in jobs) + sum(other.size for other in others))
    read_jobs(reader, jobs)
    _read_members(reader, name, others, depth, has_logs=bool(jobs))


def _read_members(
    reader: ReaderThread, name: str, members: Iterable["Member"], depth: int, has_logs: bool = False
) -> None:
    """As the files of a folder."""
    binary = []
    for member in members:
        path = f"{name}/{member.name}"
        try:
            read_stream(reader, path, Stream(member.read()), depth)
        except Binary:
            binary.append(path)
            continue
        except Unreadable as error:
            reader.lose(f"{path}: {error}")
        has_logs = True
    if binary:
        reader.tell(*skipped(binary, "binary"))
    if not has_logs:
        raise Unreadable("has no logs in it")


def _decompressed(
    reader: ReaderThread, packed: Stream | IO[bytes], packing: str, start: int = 0
) -> Iterator[bytes]:
    file: io.BufferedIOBase = import_module(_MODULES[packing]).open(packed)
    try:
        if start:
            file.seek(start)
        yield from reader.counted(iter(partial(file.read1, PIECE_BYTES), b""))
    except InputError:
        raise
    except EOFError as error:
        raise Unreadable(f"the {packing} data is cut off") from error
    except Exception as error:  # each library has its own kinds
        raise Unreadable(f"the {packing} data is damaged ({error})") from error


def _repeated(path: str, packing: str, text: Fingerprint) -> int:
    def read(offset: int, length: int) -> bytes:
        file.seek(offset)
        return bytes(file.read(length))

    # Whatever is wrong with the file is told when it is read.
    with suppress(Exception), import_module(_MODULES[packing]).open(path) as file:
        return text.shared_with(read, file.seek(text.size))
    return 0
