"""Pipes, FIFOs and anything else that is read once from a descriptor."""

import os
import select
from collections.abc import Iterator

from logtui.sources.base import Inputs
from logtui.sources.errors import NoRoom
from logtui.sources.reader_thread import ReaderThread
from logtui.sources.stream import PIECE_BYTES, Stream
from logtui.sources.unpacking.layers import read_stream

# After this much silence, the viewer shows what has come rather than wait to see its form.
PAUSE_SECONDS = 0.02
# How often a thread that waits for input looks whether it is to stop.
STOP_CHECK_SECONDS = 0.25


def has_input(descriptor: int, seconds: float) -> bool:
    return bool(select.select([descriptor], [], [], seconds)[0])


def read_pipe(inputs: Inputs, name: str, descriptor: int) -> None:
    """Takes over `descriptor`."""
    reader = ReaderThread(inputs, name)
    can_select = os.name == "posix"  # elsewhere a read blocks, and `select` takes only sockets

    def pieces() -> Iterator[bytes]:
        while not reader.stopped.is_set():
            if can_select and not has_input(descriptor, STOP_CHECK_SECONDS):
                continue
            try:
                piece = os.read(descriptor, PIECE_BYTES)
            except BlockingIOError:
                continue
            if not piece:
                return
            yield piece
        reader.check()

    def paused() -> bool:
        return inputs.live and not (can_select and has_input(descriptor, PAUSE_SECONDS))

    def work() -> None:
        try:
            read_stream(reader, name, Stream(pieces(), paused))
        except NoRoom as error:
            reader.fail(error)
            for _ in pieces():  # closing the pipe would kill the job that writes to it
                pass
        finally:
            os.close(descriptor)

    reader.start(work)
