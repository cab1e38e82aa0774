"""A worker process: it folds the sources that `workers.pool` sends it, one at a time."""

import gc
import os
import pickle
import socket
import sys
import threading
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any

from logtui.sources.base import Inputs, Source

if TYPE_CHECKING:
    from logtui.workers.messages import Assignment

# A larger source goes to a temporary file.
MAX_BYTES_IN_MEMORY = 64 << 20
PIECE_BYTES = 1 << 20
GC_THRESHOLD = 50_000


class _Received(Source):
    def __init__(self, assignment: "Assignment", link: IO[bytes], file: IO[bytes]) -> None:
        self.name, self.size, self.job = assignment
        self.ended, self._file = True, file
        for offset in range(0, self.size, PIECE_BYTES):
            file.write(link.read(min(PIECE_BYTES, self.size - offset)))

    def read(self, offset: int, length: int) -> bytes:
        self._file.seek(offset)
        return self._file.read(length)


def main() -> None:
    """Any exception ends the worker, and logtui then folds that source itself."""
    threading.Thread(target=_end_with_logtui, daemon=True).start()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(GC_THRESHOLD)
    from logtui.loading.log import Log
    from logtui.workers.messages import LENGTH, Folded, pack

    connection = socket.socket(fileno=int(sys.argv[1]))
    link = connection.makefile("rb")

    def receive() -> Any:
        return pickle.loads(link.read(*LENGTH.unpack(link.read(LENGTH.size))))

    setup, concluding = receive()
    while True:
        with SpooledTemporaryFile(MAX_BYTES_IN_MEMORY, prefix="logtui-") as file:
            source = _Received(receive(), link, file)
            log = Log(Inputs(source.name, [source]), setup)
            log.fold_whole()
            # The tree goes first, since concluding writes to it.
            connection.sendall(pack(Folded(log.tree, log.broken, log.folding.notices)))
            connection.sendall(pack(log.load().outcome if concluding else None))


def _end_with_logtui() -> None:
    os.read(0, 1)
    os._exit(0)
