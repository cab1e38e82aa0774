"""Takes the layers off a stream until text is left, and spools that. Runs on a job's thread."""

import io
import sys
from collections.abc import Iterator

from logtui.sources.base import InputError
from logtui.sources.forms import BINARY, form_of
from logtui.sources.job import Job, Stopped, Unreadable
from logtui.sources.limits import MAX_NESTING
from logtui.sources.restoring import Restorer
from logtui.sources.stream import PIECE_BYTES, Stream, pieces_of


class Binary(Unreadable):
    def __init__(self) -> None:
        super().__init__(BINARY)


def read_file(job: Job, path: str) -> None:
    with open(path, "rb") as file:
        if form_of(file.peek()).packing == "zip":
            from logtui.sources.archives import read_zip

            read_zip(job, path, file, depth=1)  # in place, where a stream would need a copy
        else:
            read_stream(job, path, Stream(pieces_of(file)))


def read_stream(job: Job, name: str, stream: Stream, depth: int = 0) -> None:
    form = form_of(stream.head())
    if form.binary:
        raise Binary
    if form.is_text:
        _read_text(job, name, stream, Restorer(form))
    elif depth >= MAX_NESTING:
        raise Unreadable(f"is packed more than {MAX_NESTING} layers deep")
    elif form.packing in ("zip", "tar"):
        from logtui.sources import archives

        read = archives.read_tar if form.packing == "tar" else archives.read_streamed_zip
        read(job, name, stream, depth + 1)
    else:
        inner = Stream(_decompress(job, stream, form.packing), stream.paused)
        read_stream(job, name, inner, depth + 1)


def _read_text(job: Job, name: str, stream: Stream, restorer: Restorer) -> None:
    source = job.new_source(name)
    for notice in restorer.notices:
        job.tell(f"{name}: {notice}")
    try:
        while piece := stream.piece():
            job.write(source, restorer.restore(piece))
            if restorer.notices and stream.paused():  # only pasted forms hold text back
                job.write(source, restorer.restore(b"", flush=True))
    finally:
        job.write(source, restorer.restore(b"", flush=True))


def _decompress(job: Job, stream: Stream, packing: str) -> Iterator[bytes]:
    file = _decompressor(stream, packing)
    while True:
        try:
            piece = file.read1(PIECE_BYTES)
        except (InputError, Stopped):
            raise
        except EOFError as error:
            raise Unreadable(f"the {packing} data is cut off") from error
        except Exception as error:  # each library has its own kinds
            raise Unreadable(f"the {packing} data is damaged ({error})") from error
        if not piece:
            return
        job.count_expanded(len(piece))
        yield piece


def _decompressor(stream: Stream, packing: str) -> io.BufferedIOBase:
    if packing == "gzip":
        import gzip

        return gzip.GzipFile(fileobj=stream)
    if packing == "bzip2":
        import bz2

        return bz2.BZ2File(stream)
    if packing == "xz":
        import lzma

        return lzma.LZMAFile(stream)  # type: ignore[arg-type]
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd.ZstdFile(stream)
