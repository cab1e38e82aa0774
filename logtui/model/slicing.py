"""Long work in short slices, so that the viewer can draw and answer keys in between.

The work is written as plain code, and runs on a stack of its own. It gives way inside `pause`,
which the tree and the lines call wherever they are fit to be read. A loop over very many things
that touches neither goes through `paced`. Outside a `Sliced`, as in a report, both do nothing.
"""

import heapq
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")

# Even the costliest loop does this many turns in a few milliseconds.
_TURNS_BETWEEN_PAUSES = 100
_SORTED_AT_ONCE = 5000

# Each greenlet, like each thread, has a context of its own.
_running: ContextVar["Sliced | None"] = ContextVar("running", default=None)


class Sliced:
    def __init__(self, work: Callable[[], object]) -> None:
        from greenlet import greenlet

        def run() -> None:
            _running.set(self)
            work()

        self._stack = greenlet(run)
        self._deadline = 0.0
        self._paused_at = time.thread_time()
        self._idle = 0.0

    def resume(self, seconds: float) -> bool:
        """Work for about this long, and say whether it is done. What the work raises comes here."""
        self._idle += time.thread_time() - self._paused_at
        self._deadline = time.perf_counter() + seconds
        self._stack.switch()
        self._paused_at = time.thread_time()
        return bool(self._stack.dead)

    def cancel(self) -> None:
        self._stack.throw()


def pause() -> None:
    """Give way if the slice is used up."""
    if (work := _running.get()) and time.perf_counter() > work._deadline:
        work._stack.parent.switch()


def paced(items: Iterable[T]) -> Iterable[T]:
    """The same items, with a `pause` now and then. They are fetched a little ahead."""
    return chain.from_iterable(_batches(iter(items))) if _running.get() else items


def paced_sort(items: list[T], key: Callable[[T], Any]) -> list[T]:
    """As `sorted`."""
    if len(items) <= _SORTED_AT_ONCE or not _running.get():
        return sorted(items, key=key)
    runs = []
    for start in range(0, len(items), _SORTED_AT_ONCE):
        pause()
        runs.append(sorted(items[start : start + _SORTED_AT_ONCE], key=key))
    return list(paced(heapq.merge(*runs, key=key)))


def working_time() -> float:
    """The work's own CPU seconds. A busy machine must not make it seem slower than it is."""
    work = _running.get()
    return time.thread_time() - (work._idle if work else 0.0)


def _batches(items: Iterator[T]) -> Iterator[list[T]]:
    while batch := list(islice(items, _TURNS_BETWEEN_PAUSES)):
        pause()
        yield batch
