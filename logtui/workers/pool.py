"""Hands sources to worker processes, a few at a time, and collects their trees.

The executor is loky's: `multiprocessing` would either fork while threads hold locks, or run the
`__main__` of a script that calls `logtui.read` again.
"""

import gc
import os
import pickle
import shutil
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, redirect_stderr, suppress

from loky import ProcessPoolExecutor

from logtui.model.lines import Source
from logtui.model.outcome import Outcome
from logtui.model.slicing import pause
from logtui.parsers.engine.setup import Setup
from logtui.workers.pickling import Folded, pack

# Given the pickled setup and a source's name, job and copy; returns a pickled `Folded`.
WorkerFold = Callable[..., tuple[bytes, Outcome | None]]

PIECE_BYTES = 1 << 20
GC_THRESHOLD = 50_000  # as in `cli`
# No module is imported from the current folder, nothing is printed, and BLAS starts no threads.
_ENVIRONMENT = {"PYTHONSAFEPATH": "1", "PYTHONWARNINGS": "ignore", "OPENBLAS_NUM_THREADS": "1"}


class Pool:
    """Whatever goes wrong with a source, it just gets no result, and the caller folds it."""

    def __init__(
        self,
        sources: Mapping[int, Source],
        count: int,
        setup: Setup,
        fold: WorkerFold,
        on_result: Callable[[int, Outcome | None], object],
    ) -> None:
        """The sources are begun in the order given. `fold` is what runs in a worker."""
        self.results: dict[int, Folded] = {}
        self._sources, self._count, self._fold, self._on_result = sources, count, fold, on_result
        self._waiting: deque[int] = deque()
        self._sent: dict[Future[tuple[bytes, Outcome | None]], int] = {}
        self._folder = ""
        self._executor: ProcessPoolExecutor | None = None
        with suppress(Exception), _starting_processes():
            self._setup, self._folder = pack(setup), tempfile.mkdtemp(prefix="logtui-")
            self._executor = ProcessPoolExecutor(
                count, initializer=_prepare, initargs=[os.getpid(), self._folder], env=_ENVIRONMENT
            )
            self._executor.submit(int)  # which starts the workers
            self._waiting.extend(sources)

    def expects(self, source: int) -> bool:
        return source in self._waiting or source in self._sent.values()

    def serve(self, seconds: float) -> None:
        """Keep the workers supplied, and take in the results that come within this time."""
        while self._waiting and len(self._sent) <= self._count:  # one more, so that none is idle
            with suppress(Exception):
                self._send(self._waiting.popleft())
        for future in wait(self._sent, seconds, FIRST_COMPLETED).done:
            source = self._sent.pop(future)
            if future.exception() is None:
                folded, outcome = future.result()
                self.results[source] = pickle.loads(folded)
                self._on_result(source, outcome)

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(kill_workers=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _send(self, index: int) -> None:
        """Through a file, which is quicker than the executor's pipe and takes no memory."""
        source, path = self._sources[index], os.path.join(self._folder, str(index))
        with open(path, "wb") as copy:
            for offset in range(0, source.size, PIECE_BYTES):
                pause()
                copy.write(source.read(offset, min(PIECE_BYTES, source.size - offset)))
        if self._executor and os.path.getsize(path) == source.size:
            future = self._executor.submit(self._fold, self._setup, source.name, source.job, path)
            self._sent[future] = index


@contextmanager
def _starting_processes() -> Iterator[None]:
    """loky's helper processes take our own environment, and a stderr that is not the viewer's."""
    added = _ENVIRONMENT.keys() - os.environ.keys()
    os.environ.update({name: _ENVIRONMENT[name] for name in added})
    try:
        with redirect_stderr(sys.__stderr__):
            yield
    finally:
        for name in added:
            del os.environ[name]


def _prepare(parent: int, folder: str) -> None:
    """Runs in each worker, which then ends with logtui, even a killed one, and not at Ctrl+C."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    gc.set_threshold(GC_THRESHOLD)
    os.setsid()
    threading.Thread(target=end_with_parent, daemon=True).start()
