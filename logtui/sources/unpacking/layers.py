"""Takes the layers off a stream until text is left, and spools that. Runs on a reader thread."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import cast

from logtui.sources.errors import BINARY, Binary, InputError, Stopped, Unreadable
from logtui.sources.following.rotation import Fingerprint
from logtui.sources.limits import MAX_NESTING
from logtui.sources.reader_thread import ReaderThread
from logtui.sources.saved_forms.forms import form_of
from logtui.sources.saved_forms.restoring import Restorer
from logtui.sources.stream import PIECE_BYTES, Stream, pieces_of

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_MODULES = {"gzip": "gzip", "bzip2": "bz2", "xz": "lzma", "zstd": _ZSTD}


def read_file(reader: ReaderThread, path: str, shown: Sequence[Fingerprint] = ()) -> None:
    """If it holds one of the texts that are `shown` already, only what follows that is read."""
    repeated = max((_repeated(path, text) for text in shown), default=0)
    with open(path, "rb") as file:
        packing = form_of(file.peek()).packing
        if repeated:
            unpacked = _decompressor(file, packing)
            unpacked.seek(repeated)
            rest = Stream(_decompress(reader, unpacked, packing))
            if rest.head():
                read_stream(reader, path, rest, depth=1)
        elif packing == "zip":
            from logtui.sources.unpacking.archives import read_zip

            # In place, where a stream would need a copy.
            read_zip(reader, path, file, partial(read_stream, reader, depth=1))
        else:
            read_stream(reader, path, Stream(pieces_of(file)))


def read_stream(reader: ReaderThread, name: str, stream: Stream, depth: int = 0) -> None:
    form = stream.form()
    if form.binary:
        raise Binary(BINARY)
    if form.is_text:
        _read_text(reader, name, stream, Restorer(form))
    elif depth >= MAX_NESTING:
        raise Unreadable(f"is packed more than {MAX_NESTING} layers deep")
    elif form.packing in ("zip", "tar"):
        from logtui.sources.unpacking import archives

        read = archives.read_tar if form.packing == "tar" else archives.read_streamed_zip
        read(reader, name, stream, partial(read_stream, reader, depth=depth + 1))
    else:
        pieces = _decompress(reader, _decompressor(stream, form.packing), form.packing)
        read_stream(reader, name, Stream(pieces, stream.paused), depth + 1)


def _repeated(path: str, text: Fingerprint) -> int:
    # Whatever is wrong with the file is told when it is read.
    with suppress(Exception), open(path, "rb") as file:
        unpacked = _decompressor(file, form_of(file.peek()).packing)

        def read(offset: int, length: int) -> bytes:
            unpacked.seek(offset)
            return unpacked.read(length)

        return text.shared_with(read, unpacked.seek(text.size))
    return 0


def _read_text(reader: ReaderThread, name: str, stream: Stream, restorer: Restorer) -> None:
    source = reader.new_source(name)
    for notice in restorer.notices:
        reader.tell(f"{name}: {notice}")
    try:
        while piece := stream.piece():
            reader.write(source, restorer.restore(piece))
            if restorer.notices and stream.paused():  # only pasted forms hold text back
                reader.write(source, restorer.restore(b"", flush=True))
    finally:
        reader.write(source, restorer.restore(b"", flush=True))


def _decompress(reader: ReaderThread, file: io.BufferedIOBase, packing: str) -> Iterator[bytes]:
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
        reader.count_expanded(len(piece))
        yield piece


def _decompressor(stream: Stream | io.BufferedReader, packing: str) -> io.BufferedIOBase:
    return cast(io.BufferedIOBase, import_module(_MODULES[packing]).open(stream))
