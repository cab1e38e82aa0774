"""Worker processes, and the exchange with each. There are no threads, and nothing here blocks.

Workers are fresh interpreters. A fork could inherit a lock from another thread, and the
`multiprocessing` module would run the caller's `__main__` again.
"""

import pickle
import selectors
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from typing import Any

from logtui.model.lines import Readable
from logtui.model.outcome import Outcome
from logtui.parsers.engine.dispatcher import Setup
from logtui.workers.messages import LENGTH, Assignment, Folded, pack

PIECE_BYTES = 1 << 20
# With our own `sys.path`, so that it is this logtui, and nothing from the current folder.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; from logtui.loading.worker_process import main; main()"
)
_NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)


class Pool:
    def __init__(
        self,
        sources: Mapping[int, Readable],
        setup: Setup,
        count: int,
        concluding: bool,
        on_landing: Callable[[int, Outcome | None], object],
    ) -> None:
        """The sources are begun in the order given. Without `concluding`, they get no outcome."""
        self._on_landing = on_landing
        self.results: dict[int, Folded] = {}
        self.expected = set(sources)  # one that leaves this with no result is the caller's to fold
        self._waiting = deque(sources.items())
        self._selector = selectors.DefaultSelector()
        self._workers: list[_Worker] = []
        # No more processes or descriptors are to be had, or a parser cannot be sent.
        with suppress(OSError, pickle.PicklingError, AttributeError):
            greeting = pack((setup, concluding))
            for _ in range(count):
                self._workers.append(worker := _Worker())
                exchange = self._exchange(worker, greeting)
                self._selector.register(worker.link, selectors.EVENT_WRITE, (worker, exchange))
        self._check_for_workers()

    def serve(self, seconds: float) -> None:
        """Go on with each worker that is ready, after waiting at most so long for one."""
        for key, _ in self._selector.select(seconds):
            self._advance(*key.data)

    def close(self) -> None:
        self.expected.clear()
        while self._workers:
            self._workers.pop().close()
        self._selector.close()

    def _advance(self, worker: "_Worker", exchange: Iterator[int]) -> None:
        try:
            self._selector.modify(worker.link, next(exchange), (worker, exchange))
        except (StopIteration, OSError, EOFError):
            self._selector.unregister(worker.link)
            self._workers.remove(worker)
            worker.close()
            self._check_for_workers()

    def _check_for_workers(self) -> None:
        if not self._workers:
            self.expected.clear()

    def _exchange(self, worker: "_Worker", greeting: bytes) -> Iterator[int]:
        """One worker's whole life. It yields the event that it waits for."""
        yield from worker.send(greeting)
        while self._waiting:
            index, source = self._waiting.popleft()
            try:
                yield from worker.send(pack(Assignment(source.name, source.size, source.job)))
                for piece in _pieces(source):
                    yield from worker.send(piece)
                folded = yield from worker.receive()
                self._on_landing(index, (yield from worker.receive()))
                self.results[index] = folded
            finally:
                self.expected.discard(index)


def _pieces(source: Readable) -> Iterator[bytes]:
    for offset in range(0, source.size, PIECE_BYTES):
        length = min(PIECE_BYTES, source.size - offset)
        if len(piece := source.read(offset, length)) < length:
            raise EOFError
        yield piece


class _Worker:
    def __init__(self) -> None:
        self.link, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _PROGRAM, str(theirs.fileno()), *map(str, sys.path)],
                    stdin=subprocess.PIPE,  # it ends when this closes, however logtui ends
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,  # Ctrl+C is for logtui, which may want to finish
                )
            except OSError:
                self.link.close()
                raise
        self.link.setblocking(False)
        with suppress(OSError):  # only a matter of speed
            self.link.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, PIECE_BYTES)

    def send(self, data: bytes) -> Iterator[int]:
        rest = memoryview(data)
        while rest:
            yield selectors.EVENT_WRITE
            rest = rest[self.link.send(rest, _NO_SIGPIPE) :]

    def receive(self) -> Generator[int, None, Any]:
        (length,) = LENGTH.unpack((yield from self._read(LENGTH.size)))
        return pickle.loads((yield from self._read(length)))

    def _read(self, length: int) -> Generator[int, None, bytearray]:
        rest = memoryview(data := bytearray(length))
        while rest:
            yield selectors.EVENT_READ
            if not (count := self.link.recv_into(rest)):
                raise EOFError
            rest = rest[count:]
        return data

    def close(self) -> None:
        self.link.close()
        with self._process:
            self._process.kill()
